"""Reading an inventory, and reporting all that is wrong with it at once."""

from collections.abc import Sequence
from functools import cache
from glob import escape
from os import PathLike
from pathlib import Path

from casework.errors import echo
from cloudsense.account.account import Account, LeftAlone, Part
from cloudsense.account.blueprints import facts_of
from cloudsense.account.cloudwatch import MEMORY, Metrics
from cloudsense.account.csv_files import squeezed
from cloudsense.account.errors import AccountError, UnmodelledError, causes
from cloudsense.account.formats import RawRow, read_files
from cloudsense.account.price_file import load_prices
from cloudsense.account.schema import ATTACHMENTS, ENGINE_ALIASES, KNOWN_TYPES, Entry, entry_of
from cloudsense.account.traces import Trace, load_trace
from cloudsense.models import TRAFFIC_KEYS
from cloudsense.prices import ENGINE_POOLS, PriceList, shipped_prices, size_name
from cloudsense.terms import KIND_NAMES

FilePath = str | PathLike[str]

GONE = ("terminated", "shuttingdown", "deleted", "deleting")
STOPPED = ("stopped", "stopping")
RUNNING = ("running", "active", "backingup", "storageoptimization", *ATTACHMENTS)


def load_account(
    path: FilePath | Sequence[FilePath], prices: FilePath | PriceList | None = None
) -> Account:
    """Read an inventory. Nothing connects to AWS.

    Args:
        path: A file, a folder or a list of them. A file is CSV, JSON or a reply of the AWS CLI.
        prices: A CSV file that adds or overrides prices.

    Raises:
        AccountError: A `ValueError` with every problem that the files have.
    """
    paths = [Path(each) for each in ([path] if isinstance(path, str | PathLike) else path)]
    if not paths:
        raise ValueError("An account needs at least one file.")
    if not isinstance(prices, PriceList):
        prices = shipped_prices() if prices is None else load_prices(prices)
    contents = read_files(paths)
    retired = {id_key(row) for row in contents.rows if is_terminated(row)}
    rows = [row for row in contents.rows if not is_terminated(row)]
    metrics = Metrics(contents.series, list(map(id_key, contents.rows)))
    named = (str(value_of(row, "instance_type") or value_of(row, "node_type")) for row in rows)
    all_prices = prices.with_ec2_families(map(size_name, named))
    traces_in = cache(Traces)

    parts, left_alone = {}, []
    for index, (row, needs) in enumerate(zip(rows, all_needs(rows, retired), strict=True)):
        try:
            check_modelled(row)
            trace = add_metrics(row, metrics)
            entry = entry_of(row.fields)
            trace = traces_in(row.folder).of(entry, row) or trace
            parts[index] = Part(entry, facts_of(entry, trace, all_prices), trace, needs)
        except UnmodelledError as reason:
            about = (str(row.fields.get(key) or "") for key in LeftAlone._fields[:4])
            kept = tuple(id_key(rows[other]) for other in needs)
            left_alone.append(LeftAlone._make([*about, f"{reason}.", kept]))
        except ValueError as error:
            row.problems.extend(causes(error))
    problems = [f"{place_of(row)}: {problem}" for row in rows for problem in row.problems]
    if not problems and not parts:
        problems = [f"{echo(item.resource_id)}: {item.reason}" for item in left_alone]
        problems.append("it lists no resources" + " that can be played" * bool(left_alone))
    if problems:
        raise AccountError(paths[0], problems)

    new_row = {old: new for new, old in enumerate(parts)}
    played = tuple(
        part._replace(needs=tuple(new_row[other] for other in part.needs if other in new_row))
        for part in parts.values()
    )
    notes = tuple(sorted({*contents.notes, *metrics.notes}))
    return Account(paths[0], played, tuple(left_alone), notes, prices, all_prices)


def value_of(row: RawRow, key: str) -> object:
    config = row.fields.get("current_config")
    return row.fields.get(key) or (config.get(key) if isinstance(config, dict) else None)


def is_terminated(row: RawRow) -> bool:
    """AWS, and a saved state, still list what has been removed."""
    return value_of(row, "terminated") is True or squeezed(str(row.fields.get("state"))) in GONE


def check_modelled(row: RawRow) -> None:
    """Raise `UnmodelledError` for a resource that is to be left alone whatever its size."""
    named, engine = row.fields.get("resource_type"), value_of(row, "engine")
    if not id_key(row) or named is None:
        return  # validation says what is missing
    kind = KNOWN_TYPES.get(squeezed(str(named)))
    if kind is None:
        raise UnmodelledError(f"Its type is not one of {', '.join(KIND_NAMES)}")
    state = squeezed(str(row.fields.get("state") or "running"))
    if state in STOPPED:
        restarts = ", and AWS starts it again after 7 days" * (kind == "rds")
        raise UnmodelledError(f"It is stopped, so only its storage is billed{restarts}")
    if state not in RUNNING:
        raise UnmodelledError(f"Its state, {echo(row.fields['state'])}, is not one of normal use")
    if reason := row.fields.get("left_alone"):
        raise UnmodelledError(reason)
    if kind == "rds" and engine and squeezed(str(engine)) not in {*ENGINE_POOLS, *ENGINE_ALIASES}:
        raise UnmodelledError(f"The price list has no engine {echo(engine)}")


def add_metrics(row: RawRow, metrics: Metrics) -> Trace | None:
    """Give a row what CloudWatch measured and the row does not state."""
    if not metrics.points:
        return None
    key = id_key(row)
    (mean, trace), traffic = metrics.cpu(key), metrics.traffic(key)
    measured: dict[str, object] = {
        "cpu_percent": mean,
        "memory_percent": metrics.highest(key, MEMORY),
    }
    kind = KNOWN_TYPES.get(squeezed(str(row.fields.get("resource_type"))))
    if traffic and kind != "rds":  # a count for each period is not in the unit of its traffic
        measured["usage_pattern"] = "always_on"
    elif kind:
        measured[TRAFFIC_KEYS[KIND_NAMES.index(kind)]] = traffic
    row.fields.update(
        {name: value for name, value in measured.items() if row.fields.get(name) is None}
    )
    return trace


def all_needs(rows: list[RawRow], retired: set[str]) -> list[tuple[int, ...]]:
    """For each row, those that it needs. AWS's links may lead to resources that no file lists."""
    row_of = index_ids(rows)
    needs = [list(find_dependencies(row, index, row_of, retired)) for index, row in enumerate(rows)]

    def linked(row: RawRow, key: str) -> list[int]:
        names = row.fields.get(key)
        keys = (str(name).casefold() for name in (names if isinstance(names, list) else ()))
        return [row_of[key] for key in keys if key in row_of]

    for index, row in enumerate(rows):
        needs[index] += linked(row, "needs")
        for dependent in linked(row, "needed_by"):
            needs[dependent].append(index)
    return [tuple(dict.fromkeys(others)) for others in needs]


def id_key(row: RawRow) -> str:
    return str(row.fields.get("resource_id", "")).strip().casefold()


def place_of(row: RawRow) -> str:
    return f"{row.place} ({echo(row.fields['resource_id'])})" if id_key(row) else row.place


def index_ids(rows: list[RawRow]) -> dict[str, int]:
    row_of: dict[str, int] = {}
    for index, row in enumerate(rows):
        first = row_of.setdefault(id_key(row), index)
        if first != index and id_key(row):
            row.problems.append(f"duplicate resource_id, first used in {rows[first].place}")
    return row_of


def find_dependencies(
    row: RawRow, index: int, row_of: dict[str, int], retired: set[str]
) -> tuple[int, ...]:
    stated = row.fields.get("dependencies")
    found = []
    for text in map(str, stated if isinstance(stated, list) else []):
        # Spaces separate ids too, unless they are part of one.
        for name in [text] if text.strip().casefold() in row_of else text.split():
            key = name.strip().casefold()
            if key in row_of:
                found.append(row_of[key])
            elif key not in retired:
                row.problems.append(f"it depends on {echo(name)}, which is a missing resource_id")
    return tuple(other for other in dict.fromkeys(found) if other != index)


class Traces:
    """The traces in an inventory's folder, each read once."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder.resolve()
        self.loaded: dict[str, Trace | str] = {}  # a trace, or what is wrong with it

    def of(self, entry: Entry, row: RawRow) -> Trace | None:
        name = entry.cpu_trace
        if name is None:
            return None
        if name not in self.loaded:
            self.loaded[name] = self.load(name)
        trace = self.loaded[name]
        if isinstance(trace, str):
            row.problems.append(f"cpu_trace {echo(name)}: {trace}")
            return None
        return trace

    def load(self, name: str) -> Trace | str:
        path = self.folder / name.replace("\\", "/")
        try:
            if not path.exists():
                path = next(path.parent.glob(any_case(path.name)), path)
            # An inventory from someone else must not be able to quote files from anywhere.
            if not path.resolve().is_relative_to(self.folder):
                return "it must be in the inventory's folder, or below it"
            return load_trace(path)
        except OSError as error:
            return str(error.strerror)
        except AccountError as error:
            more = len(error.problems) - 1
            return error.problems[0] + f" (and {more:,} more)" * bool(more)


def any_case(name: str) -> str:
    """A glob pattern for a file name in any letter case."""
    return "".join(f"[{c.lower()}{c.upper()}]" if c.isalpha() else escape(c) for c in name)
