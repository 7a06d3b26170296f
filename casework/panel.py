"""A description of a state for people, which terminals, pictures and pages all draw."""

from dataclasses import dataclass
from typing import Literal

Tone = Literal["plain", "focus", "good", "bad", "muted"]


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
