"""Files of any format, read into rows that are yet to be validated."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from casework.errors import echo
from cloudsense.account import aws
from cloudsense.account.cloudwatch import METRIC_KEYS, Series, series_in
from cloudsense.account.csv_files import Columns, NoHeaderError, Sheet, read_text, squeezed
from cloudsense.account.errors import AccountError
from cloudsense.state import MOST_RESOURCES

ALIASES = {
    "node_count": ("nodes",),
    "is_critical": ("critical",),
    "is_reserved": ("reserved",),
    "has_backups": ("backups", "backed_up"),
    "dependencies": ("depends_on",),
    "monthly_cost": ("monthly_cost_usd", "cost_per_month"),
    "environment": ("env",),
    "state": ("instance_state",),
    "cpu_percent": ("avg_cpu", "cpu_avg"),
    "cpu_peak_percent": ("max_cpu", "cpu_max", "peak_cpu", "cpu_peak"),
}
COLUMNS = Columns(
    required=("resource_id", "resource_type"),
    words=(
        *("resource_id", "resource_type", "name", "environment", "dependencies", "cpu_trace"),
        *("is_critical", "has_backups", "is_reserved", "multi_az", "state", "region"),
        *("instance_type", "node_type", "engine", "storage_class", "volume_type"),
    ),
    amounts=(
        *("monthly_cost", "node_count", "size_gb", "storage_gb"),
        *("gb_processed_monthly", "connections", "requests_per_second"),
    ),
    percentages=("cpu_percent", "cpu_peak_percent", "memory_percent", "read_percent_monthly"),
    aliases={alias: name for name, aliases in ALIASES.items() for alias in aliases},
)
ID_SEPARATOR = re.compile(r"""[;,|\n\[\]"']""")
TOTALS = ("total", "totals", "grandtotal", "subtotal")
JSON_START = re.compile(r"\s*(\{|\[\s*[{\]])")


class RawRow(NamedTuple):
    place: str
    fields: dict[str, Any]
    problems: list[str]
    folder: Path  # of its file, where its trace is looked for


@dataclass
class Contents:
    """What a set of files holds."""

    rows: list[RawRow] = field(default_factory=list)
    series: list[Series] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # on what was not used


def read_files(paths: Sequence[Path]) -> Contents:
    """A folder stands for its JSON files, and for those of its CSV files that are inventories."""
    contents = Contents()
    from_aws: list[RawRow] = []
    for path in paths:
        is_folder = path.is_dir()
        inside = (
            (file for file in path.iterdir() if file.suffix.lower() in (".json", ".csv"))
            if is_folder
            else [path]
        )
        for file in sorted(inside):
            prefix = f"{file.name}, " * (is_folder or len(paths) > 1)
            try:
                rows, is_from_aws = read_file(file, contents)
            except NoHeaderError:
                if not is_folder:
                    raise
                contents.notes.append(
                    f"{file.name} is no inventory: it lacks the required columns."
                )
                continue
            (from_aws if is_from_aws else contents.rows).extend(
                row._replace(place=prefix + row.place) for row in rows
            )
    # AWS promises no order, and overlapping replies may list a resource twice.
    distinct = {json.dumps(row.fields, sort_keys=True): row for row in from_aws}
    contents.rows += sorted(distinct.values(), key=lambda row: row.fields["resource_id"])
    if len(contents.rows) > MOST_RESOURCES:
        raise AccountError(
            paths[0], [f"it has more than {MOST_RESOURCES:,} resources, which is the limit"]
        )
    return contents


def read_file(path: Path, contents: Contents) -> tuple[list[RawRow], bool]:
    """Its rows, and whether AWS wrote them. Its metrics and notes go into `contents`."""
    text = read_text(path)
    if path.suffix.lower() != ".json" and not JSON_START.match(text):
        return sheet_rows(path, text, contents.notes), False
    try:
        # NaN is not JSON, though some tools write it for a missing value.
        document = json.loads(text, parse_constant=lambda name: None)
    except (ValueError, RecursionError) as error:
        raise AccountError(path, [f"it is not valid JSON: {error}"]) from None
    if not isinstance(document, dict) or not document.keys() & {*aws.READERS, *METRIC_KEYS}:
        return json_rows(path, document), False
    if any(map(document.get, aws.PAGE_KEYS)):
        contents.notes.append(f"{path.name} is one page of a longer reply. Add any others.")
    try:
        contents.series += series_in(document, path.name)
        return [RawRow("resource", each, [], path.parent) for each in aws.described(document)], True
    except (KeyError, TypeError, ValueError, AttributeError) as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else str(error)
        problem = f"it is not as the AWS CLI writes it with --output json and no --query: {cause}"
        raise AccountError(path, [problem]) from None


def sheet_rows(path: Path, text: str, notes: list[str]) -> list[RawRow]:
    sheet, rows = Sheet(path, text, COLUMNS, MOST_RESOURCES), []
    if unused := ", ".join(map(echo, sorted(sheet.unused))):
        notes.append(f"{path.name}: these columns were not used: {unused}.")
    for line in sheet.lines:
        fields, problems = sheet.values(line)
        if "resource_type" not in fields and squeezed(fields.get("resource_id", "")) in TOTALS:
            continue
        names = ID_SEPARATOR.split(fields.get("dependencies", ""))
        fields["dependencies"] = [name for name in names if name.strip()]
        rows.append(RawRow(line.place, fields, problems, path.parent))
    return rows


def json_rows(path: Path, resources: Any) -> list[RawRow]:
    """A list of resources, or anything that the protocol returns with one inside."""
    for key in ("observation", "resources"):
        if isinstance(resources, dict) and key in resources:
            resources = resources[key]
    if not isinstance(resources, list):
        problem = "it holds neither a list of resources nor a reply of the AWS CLI that is read"
        raise AccountError(path, [problem])
    return [
        RawRow(f"resource {number}", fields, [], path.parent)
        if isinstance(fields, dict)
        else RawRow(f"resource {number}", {}, ["it is not an object"], path.parent)
        for number, fields in enumerate(resources, start=1)
    ]
