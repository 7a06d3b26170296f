"""What an environment gives the engine to compile."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

from casework.engine.records import Floats, Records, record_dtype

MAX_ACTIONS = 32  # the width of `Head.legal`


class Layout(NamedTuple):
    """A task in the form that compiled code reads."""

    settings: Records  # one record, which rules receive as `task`
    case_count: int  # rows in each lane
    tables: tuple[Records, ...] = ()  # read-only arrays of any length, for `start` alone


@dataclass(frozen=True)
class Rules:
    """An environment's state, and the functions that make it a numeric game.

    Each function is a `rule` that allocates nothing. All take `(task, head, cases)` first: the
    settings record, the lane's head and its rows.
    """

    head: type  # extends `Head`
    case: type

    # (..., tables): draw the world of `head.world`. The records still hold the last episode.
    start: Callable[[Any, Any, Any, Any], None]
    # The legal actions as a bitset, never empty. Not called once the episode is done.
    legal: Callable[[Any, Any, Any], int]
    # (..., action): play a legal action and return its reward. Sets `head.done` at the end.
    act: Callable[[Any, Any, Any, int], float]
    # Spend a step on an invalid action and return its reward. Sets `head.done` at the end.
    refuse: Callable[[Any, Any, Any], float]
    # (..., out): fill a zeroed observation. Also called once the episode is done.
    observe: Callable[[Any, Any, Any, Floats], None]
    # (..., out): fill the zeroed measures of a finished episode.
    measure: Callable[[Any, Any, Any, Any], None]

    observation_names: tuple[str, ...]
    action_names: tuple[str, ...]
    measure_names: tuple[str, ...]
    # (...): in a batch, `prefetch` the rows that the lane's next step will read.
    look_ahead: Callable[[Any, Any, Any], None] | None = None
    observation_range: tuple[float, float] = (-1.0, 1.0)
    # The field of the head that adds up the harm done, which should be a measure too. Its rise in
    # each numeric step is `info["cost"]`.
    cost_field: str | None = None

    def __post_init__(self) -> None:
        if len(self.action_names) > MAX_ACTIONS:
            raise ValueError(f"An environment has at most {MAX_ACTIONS} numeric actions.")
        if self.cost_field and self.cost_field not in (record_dtype(self.head).names or ()):
            raise ValueError(f"{self.head.__name__} has no cost field {self.cost_field!r}.")
