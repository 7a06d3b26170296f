"""What an environment gives the engine for its board view, which shows every case at once."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from casework.engine.lanes import Lane
from casework.engine.records import Floats, Records

FULL = 255  # features are bytes, as pixels are, because a table of floats is too slow to copy
UNRELATED = -1  # in place of a row's number


@dataclass(frozen=True)
class Board:
    """The functions that make a game's rules playable on any case, in any order.

    Each `rule` takes `(task, head, cases)` first. The world is drawn, invalid actions are charged
    and episodes are measured by the game's own `Rules`.
    """

    id: str  # for `gym.make`
    feature_names: tuple[str, ...]  # the first is 1 for a case and 0 for padding
    relation_names: tuple[str, ...]
    summary_names: tuple[str, ...]
    move_names: tuple[str, ...]

    # (..., index, features, relations): fill a case's zeroed features, from 0 to 1, and set the
    # rows that it is known to be related to.
    describe: Callable[[Any, Any, Any, int, Floats, Records], None]
    # (..., out): fill the summary, from 0 to 1.
    summarise: Callable[[Any, Any, Any, Floats], None]
    # (..., index): the case's legal moves, as a bitset.
    legal: Callable[[Any, Any, Any, int], int]
    # (..., index, move): play a legal move and return its reward. Sets `head.done` at the end.
    act: Callable[[Any, Any, Any, int, int], float]
    # End the episode early, and return the reward.
    finish: Callable[[Any, Any, Any], float]
    # (..., index, out): after a step that named this case, list the cases that may look different,
    # and return how many. The others are not described again. `out` has room for four a case.
    changed: Callable[[Any, Any, Any, int, Records], int]
    # Not a rule. (lane, action): the case and the move that a legal action of the focus view
    # equals, or None if it only moves the focus or ends the episode.
    from_focus: Callable[[Lane, int], tuple[int, int] | None]
    # (..., tables, relations): set the relations that are known from the start.
    relate: Callable[[Any, Any, Any, Any, Records], None] | None = None
    # (..., index, other): link two cases that no earlier links join, and return the reward.
    link: Callable[[Any, Any, Any, int, int], float] | None = None

    def moves_per_case(self, rows: int) -> int:
        """Action `case * moves_per_case + move`. Move `len(move_names) + i` links to case i."""
        return len(self.move_names) + (rows if self.link else 0)

    def action_count(self, rows: int) -> int:
        """The last action finishes the episode."""
        return rows * self.moves_per_case(rows) + 1
