"""Tables of text, for the terminal and for a section of a Markdown page."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from rich import box
from rich.console import Console
from rich.table import Column
from rich.table import Table as RichTable

from casework.storage.files import whole_file

WIDEST_TABLE = 240  # Rich would cut figures short to fit a narrow terminal
MARKDOWN_SPECIALS = re.compile(r"[\\|<\[*&]")


class Table(NamedTuple):
    title: str
    headings: Sequence[str]
    rows: Sequence[Sequence[str]]
    labels: int = 1  # how many leading columns hold words rather than figures


def print_table(table: Table) -> None:
    columns = [
        Column(heading, justify="left" if index < table.labels else "right")
        for index, heading in enumerate(table.headings)
    ]
    shown = RichTable(*columns, box=box.SIMPLE_HEAD, pad_edge=False)
    for row in table.rows:
        shown.add_row(*row)
    Console(width=WIDEST_TABLE, markup=False, highlight=False).print(table.title, shown)


def markdown_table(table: Table) -> str:
    def line(cells: Iterable[str]) -> str:
        plain = (MARKDOWN_SPECIALS.sub(r"\\\g<0>", " ".join(cell.split())) for cell in cells)
        return f"| {' | '.join(plain)} |"

    rule = ["---" if index < table.labels else "--:" for index in range(len(table.headings))]
    return "\n".join([f"### {table.title}\n", *map(line, [table.headings, rule, *table.rows])])


def write_section(page: Path, name: str, blocks: Iterable[str]) -> None:
    """Replace the page's generated section of this name, or add it. The rest is left as it is."""
    start, end = f"<!-- casework bench: {name} -->", f"<!-- end of {name} -->"
    text = page.read_bytes().decode() if page.exists() else ""
    if start not in text:
        text += f"\n{start}{end}\n"
    before, _, rest = text.partition(start)
    _, found, after = rest.partition(end)
    if not found:
        raise ValueError(f"{page} has {start} without {end} after it.")
    with whole_file(page, replace=True) as draft:
        draft.write_bytes((before + "\n\n".join([start, *blocks, end]) + after).encode())
