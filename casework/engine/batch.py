"""Many lanes stepped by one compiled call, for the Gymnasium and SB3 vector environments."""

from collections.abc import Callable
from functools import cached_property, partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from casework.engine.drivers import drivers_for
from casework.engine.lanes import Lanes
from casework.engine.records import Floats, Mask, Records
from casework.engine.rules import Layout, Rules
from casework.engine.threads import OneCaller, Workers
from casework.errors import NotRunningError


class Outputs(NamedTuple):
    """One step's results, in arrays that no other step shares."""

    observations: Floats
    masks: Mask
    numbers: Records  # rows: reward, score, then each measure
    flags: Records  # rows: done, invalid


class Batch(Lanes):
    def __init__(
        self, rules: Rules, layout: Layout, split: str, count: int, num_threads: int = 1
    ) -> None:
        if count < 1 or num_threads < 1:
            raise ValueError("A batch needs at least one environment and one thread.")
        super().__init__(rules, layout, split, count)
        edges = np.linspace(0, count, min(num_threads, count) + 1).astype(int).tolist()
        self.slices = list(pairwise(edges))
        self.workers = Workers()
        self.one_caller = OneCaller()  # adapters hold this through each whole reset or step

    def reset(self, chosen: Records | None = None) -> Outputs:
        """Start the next episode in every lane, or in those that are true in `chosen`."""
        outputs = self._new_outputs()
        shown = outputs.observations, outputs.masks
        if chosen is None:
            self.start(np.arange(len(self.heads)), *shown)
        else:
            self.start(np.flatnonzero(chosen), *shown)
            self.start(np.flatnonzero(~chosen), *shown, anew=False)
        return outputs

    def step(self, actions: ArrayLike) -> Outputs:
        """Play one action in each lane. A lane that had finished starts anew instead."""
        if not self.started:
            raise NotRunningError
        actions = self._checked(actions)
        outputs = self._new_outputs()
        if not self._step_lanes(actions, *outputs):
            last = len(self.rules.action_names) - 1
            lane = np.flatnonzero((actions < 0) | (actions > last))[0]
            raise ValueError(f"Action {actions[lane]} in lane {lane} is outside 0 to {last}.")
        return outputs

    def _checked(self, actions: ArrayLike) -> Records:
        array = np.asarray(actions)
        if array.shape != self.heads.shape or array.dtype.kind not in "iu":
            raise ValueError(
                f"Expected integer actions of shape {self.heads.shape}, "
                f"not {array.dtype} of shape {array.shape}."
            )
        return np.ascontiguousarray(array, np.int64)

    def _new_outputs(self) -> Outputs:
        observations, masks = self.blank_outputs()
        count = len(self.heads)
        numbers = np.zeros((2 + len(self.rules.measure_names), count))
        return Outputs(observations, masks, numbers, np.zeros((2, count), bool))

    @cached_property
    def _step_lanes(self) -> Callable[..., bool]:
        """`step_many` over every slice, given the actions and the outputs."""
        tables, actions = self.layout.tables, np.zeros(1, np.int64)
        step_many = drivers_for(self.rules).step_many
        step = self._bind(step_many, tables, 0, 0, actions, *self._new_outputs())
        steps = [partial(step, tables, *span) for span in self.slices]
        return steps[0] if len(steps) == 1 else partial(self.workers.run, steps)
