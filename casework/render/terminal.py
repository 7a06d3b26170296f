"""Panels as terminal text."""

import io

from rich import box
from rich.console import Console, Group
from rich.table import Column, Table
from rich.text import Text

from casework.panel import Gauge, Panel

STYLES = {"plain": "", "focus": "bold cyan", "good": "green", "bad": "red", "muted": "dim"}
MARKERS = {"focus": ">", "good": "+", "bad": "!"}  # tones stay readable without colour
GAUGE_WIDTH = 20
TEXT_WIDTH = 140


def as_renderable(panel: Panel) -> Group:
    """For printing with Rich. `Text` keeps names from users' files from being read as markup."""
    parts: list[Text | Table] = [Text(printable(panel.title), style="bold")]
    parts += [Text(printable(line)) for line in panel.lines]
    parts += [Text(gauge_line(gauge)) for gauge in panel.gauges]
    if panel.rows:
        columns = (
            Column(Text(printable(name)), justify="right" if is_figure else "left", overflow="fold")
            for name, is_figure in zip(panel.columns, panel.figure_columns(), strict=True)
        )
        table = Table("", *columns, box=box.SIMPLE_HEAD, padding=(0, 1, 0, 0))
        for row in panel.rows:
            cells = (Text(printable(cell)) for cell in row.cells)
            table.add_row(MARKERS.get(row.tone, ""), *cells, style=STYLES[row.tone])
        parts.append(table)
    return Group(*parts)


def as_text(panel: Panel) -> str:
    output = io.StringIO()
    Console(file=output, width=TEXT_WIDTH, color_system=None).print(as_renderable(panel))
    return "\n".join(line.rstrip() for line in output.getvalue().splitlines()).rstrip()


def gauge_line(gauge: Gauge) -> str:
    filled = round(min(max(gauge.share, 0), 1) * GAUGE_WIDTH)
    return f"{'█' * filled}{'░' * (GAUGE_WIDTH - filled)} {printable(gauge.label)}"


def printable(text: str) -> str:
    """Text without control characters, which a terminal would obey."""
    return "".join(character if character.isprintable() else " " for character in text)
