"""Reading an inventory, and reporting all that is wrong with it at once."""

from glob import escape
from os import PathLike
from pathlib import Path

from casework.errors import echo
from cloudsense.account.account import Account, assemble
from cloudsense.account.blueprints import facts_of
from cloudsense.account.errors import AccountError, causes
from cloudsense.account.formats import RawRow, read_rows
from cloudsense.account.price_file import load_prices
from cloudsense.account.schema import Entry, entry_of
from cloudsense.account.traces import Trace, load_trace
from cloudsense.prices import PriceList, shipped_prices

FilePath = str | PathLike[str]


def load_account(path: FilePath, prices: FilePath | PriceList | None = None) -> Account:
    """Read an inventory in CSV or JSON. `prices` names a file that adds or overrides prices.

    Raises `AccountError`, a `ValueError`, with every problem that the file has.
    """
    path = Path(path)
    if not isinstance(prices, PriceList):
        prices = shipped_prices() if prices is None else load_prices(prices)
    rows = read_rows(path)
    retired = {id_key(row) for row in rows if is_terminated(row)}
    rows = [row for row in rows if not is_terminated(row)]
    row_of = index_ids(rows)
    traces = Traces(path.parent)
    entries, facts, needs = [], [], []
    for index, row in enumerate(rows):
        needs.append(find_dependencies(row, index, row_of, retired))
        try:
            entries.append(entry_of(row.fields))
            facts.append(facts_of(entries[-1], traces.of(entries[-1], row), prices))
        except ValueError as error:
            row.problems.extend(causes(error))
    problems = [f"{place_of(row)}: {problem}" for row in rows for problem in row.problems]
    if problems or not rows:
        raise AccountError(path, problems or ["it lists no resources"])
    return assemble(path, entries, facts, needs, prices)


def is_terminated(row: RawRow) -> bool:
    """A saved state still lists what its episode removed."""
    config = row.fields.get("current_config")
    return isinstance(config, dict) and config.get("terminated") is True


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
