"""CSV files as people save them: any separator, a title on top, either decimal mark."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterator, Mapping
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import charset_normalizer

from casework.errors import echo
from cloudsense.account.errors import AccountError

LARGEST_FILE_MB = 64
ENCODINGS = ["utf_8", "utf_16", "cp1252"]  # what spreadsheets write
SEPARATORS = ",;\t|"
LAST_HEADER_ROW = 50
BLANKS = frozenset(["", "-", "n/a", "#n/a", "na", "nan", "none", "null"])
# By decimal mark: the other mark may only separate thousands.
NUMBERS = {
    ".": re.compile(r"[+-]?([1-9]\d{0,2}(,\d{3})+|\d*)(\.\d*)?(e[+-]?\d+)?", re.ASCII),
    ",": re.compile(r"[+-]?([1-9]\d{0,2}(\.\d{3})+|\d*)(,\d*)?(e[+-]?\d+)?", re.ASCII),
}
OVERLONG = "it has more cells than the header. Put quotes around a value that holds the separator"
DECORATION = re.compile(r"us\$|usd|[$%\s'’]")


class NoHeaderError(AccountError):
    """The file is not of the kind that was looked for."""


class Line(NamedTuple):
    place: str  # such as "row 12", as a spreadsheet counts
    cells: dict[str, str]  # by column, without the blank ones
    is_overlong: bool


class Columns(NamedTuple):
    """The columns that are read from one kind of file."""

    required: tuple[str, ...]
    words: tuple[str, ...] = ()
    amounts: tuple[str, ...] = ()
    percentages: tuple[str, ...] = ()
    aliases: Mapping[str, str] = {}


class Sheet:
    """The rows under the first header that has the required columns."""

    def __init__(self, path: Path, text: str, columns: Columns, most_rows: int) -> None:
        self.path, self.columns, self.separator = path, columns, ""
        self.unused: list[str] = []  # the headers of the other columns
        names = (*columns.words, *columns.amounts, *columns.percentages)
        spellings = {name: name for name in names} | dict(columns.aliases)
        self._named = {squeezed(spelling): name for spelling, name in spellings.items()}
        try:
            self.lines = list(islice(self._read(text), most_rows + 1))
        except csv.Error as error:
            raise AccountError(path, [f"it is not valid CSV: {error}"]) from None
        if len(self.lines) > most_rows:
            raise AccountError(path, [f"it has more than {most_rows:,} rows, which is the limit"])
        self._marks = self._decimal_marks()

    def values(self, line: Line) -> tuple[dict[str, Any], list[str]]:
        """A row with its numbers read, and what is wrong with it."""
        values: dict[str, Any] = dict(line.cells)
        problems = [OVERLONG] * line.is_overlong
        for column, found in self._readings(line):
            if len(set(found.values())) == 1:
                values[column] = next(iter(found.values()))
            elif found and len(self._marks) == 1:
                values[column] = found[next(iter(self._marks))]
            else:
                problems.append(f"{column} is {echo(values.pop(column))}, {doubt(found)}")
        return values, problems

    def _read(self, text: str) -> Iterator[Line]:
        required = self.columns.required
        for separator in SEPARATORS:
            reader = csv.reader(
                io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True
            )
            rows = enumerate(reader, start=1)
            for _, cells in islice(rows, LAST_HEADER_ROW):
                header = self._header(cells)
                if all(column in header for column in required):
                    self.separator = separator
                    named = zip(cells, header, strict=True)
                    self.unused = [
                        cell.strip() for cell, name in named if cell.strip() and not name
                    ]
                    return self._lines(header, rows)
        problem = f"no header row has the columns {', '.join(required[:-1])} and {required[-1]}"
        raise NoHeaderError(self.path, [problem])

    def _header(self, cells: list[str]) -> list[str | None]:
        """A column's own name wins over an alias for it, which then goes unused."""
        spellings = list(map(squeezed, cells))
        names = [self._named.get(spelling) for spelling in spellings]
        return [
            None if name and spelling != squeezed(name) and squeezed(name) in spellings else name
            for spelling, name in zip(spellings, names, strict=True)
        ]

    def _lines(
        self, header: list[str | None], rows: Iterator[tuple[int, list[str]]]
    ) -> Iterator[Line]:
        if repeated := sorted({name for name in header if name and header.count(name) > 1}):
            raise AccountError(self.path, [f"two columns both give {name}" for name in repeated])
        for number, row in rows:
            cells = [cell.strip() for cell in row]
            if any(cells):
                known = {
                    column: cell
                    for column, cell in zip(header, cells, strict=False)
                    if column and cell.lower() not in BLANKS
                }
                yield Line(f"row {number}", known, any(cells[len(header) :]))

    def _readings(self, line: Line) -> Iterator[tuple[str, dict[str, float]]]:
        for column, cell in line.cells.items():
            if column not in self.columns.words:
                yield column, readings(cell, column in self.columns.percentages)

    def _decimal_marks(self) -> set[str]:
        """Cells that can be read in only one way settle what 1,234 means in the others."""
        all_found = (found for line in self.lines for _, found in self._readings(line))
        marks = {mark for found in all_found if len(found) == 1 for mark in found}
        return marks or ({"."} if self.separator == "," else set())


def doubt(found: Mapping[str, float]) -> str:
    if not found:
        return "which is not a number"
    low, high = sorted(found.values())
    return (
        f"which could be {low:g} or {high:g}. "
        "Write it without a thousands separator, or with a fourth decimal"
    )


def readings(cell: str, is_percentage: bool) -> dict[str, float]:
    """What a cell such as `$1,234.50` or `12,5 %` is worth under each decimal mark that fits."""
    digits = DECORATION.sub("", cell.lower())
    found = {}
    for mark, thousands in ((".", ","), (",", ".")):
        is_possible = not (is_percentage and thousands in digits)
        if is_possible and NUMBERS[mark].fullmatch(digits) and re.match(r"[^e\d]*\d", digits):
            found[mark] = float(digits.replace(thousands, "").replace(mark, "."))
    return found


def squeezed(text: str) -> str:
    """A name without its letter case, spaces or punctuation."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", text).casefold())


def read_text(path: Path) -> str:
    if path.stat().st_size > LARGEST_FILE_MB << 20:
        raise AccountError(path, [f"it is larger than {LARGEST_FILE_MB} MB, which is the limit"])
    text = charset_normalizer.from_bytes(path.read_bytes(), cp_isolation=ENCODINGS).best()
    if text is None:
        raise AccountError(path, ["it is not text. Save it as CSV or JSON, in UTF-8"])
    return str(text)
