"""The two formats of an inventory, read into rows that are yet to be validated."""

import json
import re
from pathlib import Path
from typing import Any, NamedTuple

from cloudsense.account.csv_files import Columns, Sheet, read_text, squeezed
from cloudsense.account.errors import AccountError
from cloudsense.state import MOST_RESOURCES

COLUMNS = Columns(
    required=("resource_id", "resource_type"),
    words=(
        *("resource_id", "resource_type", "name", "environment", "dependencies", "cpu_trace"),
        *("is_critical", "has_backups", "is_reserved", "multi_az"),
        *("instance_type", "node_type", "engine", "storage_class", "volume_type"),
    ),
    amounts=("monthly_cost", "node_count", "size_gb", "storage_gb", "gb_processed_monthly"),
    percentages=("cpu_percent", "cpu_peak_percent", "memory_percent"),
)
ID_SEPARATOR = re.compile(r"""[;,|\n\[\]"']""")
TOTALS = ("total", "totals", "grandtotal", "subtotal")
JSON_START = re.compile(r"\s*(\{|\[\s*[{\]])")


class RawRow(NamedTuple):
    place: str
    fields: dict[str, Any]
    problems: list[str]


def read_rows(path: Path) -> list[RawRow]:
    text = read_text(path)
    is_json = path.suffix.lower() == ".json" or JSON_START.match(text)
    return json_rows(path, text) if is_json else sheet_rows(path, text)


def sheet_rows(path: Path, text: str) -> list[RawRow]:
    sheet, rows = Sheet(path, text, COLUMNS, MOST_RESOURCES), []
    for line in sheet.lines:
        fields, problems = sheet.values(line)
        if "resource_type" not in fields and squeezed(fields.get("resource_id", "")) in TOTALS:
            continue
        names = ID_SEPARATOR.split(fields.get("dependencies", ""))
        fields["dependencies"] = [name for name in names if name.strip()]
        rows.append(RawRow(line.place, fields, problems))
    return rows


def json_rows(path: Path, text: str) -> list[RawRow]:
    """A list of resources, or anything that the protocol returns with one inside."""
    try:
        # NaN is not JSON, though some tools write it for a missing value.
        resources = json.loads(text, parse_constant=lambda name: None)
    except (ValueError, RecursionError) as error:
        raise AccountError(path, [f"it is not valid JSON: {error}"]) from None
    for key in ("observation", "resources"):
        if isinstance(resources, dict) and key in resources:
            resources = resources[key]
    if not isinstance(resources, list):
        problem = 'it holds neither a list of resources nor an object with one under "resources"'
        raise AccountError(path, [problem])
    if len(resources) > MOST_RESOURCES:
        problem = f"it has more than {MOST_RESOURCES:,} resources, which is the limit"
        raise AccountError(path, [problem])
    return [
        RawRow(f"resource {number}", fields, [])
        if isinstance(fields, dict)
        else RawRow(f"resource {number}", {}, ["it is not an object"])
        for number, fields in enumerate(resources, start=1)
    ]
