"""Many lanes of the board view, stepped by one compiled call."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from casework.engine.batch import Batch, Outputs, Step, Task, largest_layout
from casework.engine.board import Board
from casework.engine.board_drivers import board_drivers_for, new_board_arrays
from casework.engine.lanes import entry_point
from casework.engine.records import Mask, Records
from casework.engine.rules import Layout, Rules


class BoardBatch(Batch):
    """Keeps each lane's board between steps, and hands out copies, as dicts of arrays."""

    def __init__(
        self, rules: Rules, board: Board, tasks: Sequence[Task], split: str, num_threads: int = 1
    ) -> None:
        super().__init__(rules, tasks, split, num_threads)
        self.board, self.rows = board, self.layout.case_count
        self.action_count = board.action_count(self.rows)
        self.shown = new_board_arrays(board, len(tasks), self.rows)
        self.parts = ("cases", "relations", "summary", *("links",) * bool(board.link))

    def step(self, actions: ArrayLike) -> Outputs:
        outputs = super().step(actions)
        self._hand_out(slice(None), outputs.observations, outputs.masks)
        return outputs

    def set_tasks(self, tasks: Sequence[Task]) -> None:
        if (needed := largest_layout(tasks).case_count) > self.rows:
            raise ValueError(
                f"This board has {self.rows} rows, too few for {needed} cases. "
                "Its size is that of the largest task that it was made with."
            )
        super().set_tasks(tasks)

    def blank_outputs(self) -> tuple[Any, Mask]:
        observations = {part: np.empty_like(getattr(self.shown, part)) for part in self.parts}
        return observations, np.empty_like(self.shown.masks)

    def copies_of(self, observations: Any, lanes: Records) -> Iterable[Any]:
        return ({part: observations[part][lane].copy() for part in self.parts} for lane in lanes)

    def action_masks(self) -> Records:
        return self.shown.masks.astype(bool)

    def _start(
        self, layout: Layout, lanes: Records, observations: Any, masks: Mask, anew: bool
    ) -> None:
        if anew:
            start_many = board_drivers_for(self.rules, self.board).start_many
            start_many(*self._driver_arguments(layout), self.shown, lanes.astype(np.uint32))
        self._hand_out(lanes, observations, masks)
        self.seeded = self.started = True

    def _hand_out(self, lanes: Records | slice, observations: Any, masks: Mask) -> None:
        for part in self.parts:
            observations[part][lanes] = getattr(self.shown, part)[lanes]
        masks[lanes] = self.shown.masks[lanes]

    def _step_for(self, layout: Layout, lanes: Records) -> Step:
        scratch = {"features": self.shown.features.copy(), "changed": self.shown.changed.copy()}
        fixed = (*self._driver_arguments(layout), self.shown._replace(**scratch), lanes)
        examples = np.zeros(1, np.int64), *self._new_outputs()[2:]
        step_many = board_drivers_for(self.rules, self.board).step_many
        step = partial(entry_point(step_many, (*fixed, *examples)), *fixed)
        return lambda actions, observations, masks, *results: step(actions, *results)
