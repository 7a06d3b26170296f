"""A description of a state for people, which terminals, pictures and pages all draw."""

import re
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

Tone = Literal["plain", "focus", "good", "bad", "muted"]

FIGURE_OR_BLANK = re.compile(r"[-+$\d,.%]*")


@dataclass(frozen=True)
class Row:
    cells: tuple[str, ...]
    tone: Tone = "plain"


@dataclass(frozen=True)
class Gauge:
    label: str
    share: float  # from 0 to 1


@dataclass(frozen=True)
class Panel:
    """A title, a few lines, a few bars and a table. All strings are plain text, never markup."""

    title: str
    lines: tuple[str, ...] = ()
    gauges: tuple[Gauge, ...] = ()
    columns: tuple[str, ...] = ()
    rows: tuple[Row, ...] = ()

    def cropped(self, room: int) -> "Panel":
        """With at most `room` rows, those around the one in focus."""
        focus = next((at for at, row in enumerate(self.rows) if row.tone == "focus"), 0)
        first = max(0, min(focus - room // 2, len(self.rows) - room))
        return replace(self, rows=self.rows[first : first + room])

    def figure_columns(self) -> list[bool]:
        """Which columns hold only figures, which read best aligned to the right."""
        columns = zip(*(row.cells for row in self.rows), strict=True)
        return [any(cells) and all(map(FIGURE_OR_BLANK.fullmatch, cells)) for cells in columns]


class Entry(NamedTuple):
    """One line of a scorecard: a move, or a chance that was missed."""

    move: str
    gain: float  # in points of score
    why: str
    best: str = ""  # what would have gained most instead, if anything would


class Scorecard(NamedTuple):
    """A finished episode's score, move by move."""

    ending: str  # why it ended
    entries: list[Entry]
