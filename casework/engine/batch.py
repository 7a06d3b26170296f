"""Many lanes stepped by one compiled call, for the Gymnasium and SB3 vector environments."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, partial
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import ArrayLike

from casework.engine.drivers import COST, FIRST_MEASURE, SCORE, drivers_for
from casework.engine.lanes import Lane, Lanes, entry_point
from casework.engine.records import Floats, Head, Mask, Records, record_dtype
from casework.engine.rules import Layout, Rules
from casework.engine.threads import OneCaller, Workers
from casework.errors import NotRunningError

Step = Callable[..., bool]  # takes the actions and the outputs; False if an action is unknown


class Task(Protocol):
    """What a batch needs of a task."""

    @property
    def id(self) -> str: ...
    @property
    def layout(self) -> Layout: ...


class Outputs(NamedTuple):
    """One step's results, in arrays that no other step shares."""

    observations: Any  # an array, or in the board view a dict of arrays
    masks: Mask
    numbers: Records  # a column for each lane, and the rows that `drivers` names
    flags: Records  # rows: done, invalid
    worlds: Records  # the world ids of the lanes that have just finished


class Batch(Lanes):
    """Lanes that each play a task. Every lane has rows enough for the largest task."""

    def __init__(
        self, rules: Rules, tasks: Sequence[Task], split: str, num_threads: int = 1
    ) -> None:
        if num_threads < 1:
            raise ValueError("A batch needs at least one thread.")
        super().__init__(rules, largest_layout(tasks), split, len(tasks))
        self.tasks = list(tasks)  # one for each lane
        self._upcoming: dict[int, Task] = {}  # for the lanes that change task when they restart
        self.num_threads = min(num_threads, len(tasks))
        self.action_count = len(rules.action_names)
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

    def start(self, lanes: Records, observations: Floats, masks: Mask, anew: bool = True) -> None:
        if anew and self._upcoming:
            self._change_tasks(lanes)
        for layout, members in self._groups:
            own = lanes if len(self._groups) == 1 else lanes[members[lanes]]
            self._start(layout, own, observations, masks, anew)

    def step(self, actions: ArrayLike) -> Outputs:
        """Play one action in each lane. A lane that had finished starts anew instead."""
        if not self.started:
            raise NotRunningError
        actions = self._checked(actions)
        if self._upcoming:
            self._change_tasks(np.flatnonzero(self.heads["done"]))
        outputs = self._new_outputs()
        if not self._step_lanes(actions, *outputs):
            last = self.action_count - 1
            lane = np.flatnonzero((actions < 0) | (actions > last))[0]
            raise ValueError(f"Action {actions[lane]} in lane {lane} is outside 0 to {last}.")
        return outputs

    def set_tasks(self, tasks: Sequence[Task]) -> None:
        """Give each lane the task that it plays from its next episode on."""
        self._upcoming = {
            lane: task for lane, task in enumerate(tasks) if task is not self.tasks[lane]
        }
        layout = largest_layout(tasks)
        if (missing := layout.case_count - self.layout.case_count) > 0:
            self.layout = layout
            self.tables_of_cases = np.pad(self.tables_of_cases, ((0, 0), (0, missing)), "empty")
            self._forget_cached()

    def lane(self, index: int) -> Lane:
        """One lane by itself, in the batch's own memory."""
        layout = self.tasks[index].layout
        lane = Lane(self.rules, layout, "train")
        lane.heads = self.heads[index : index + 1]
        lane.tables_of_cases = self.tables_of_cases[index : index + 1, : layout.case_count]
        lane.seeded, lane.started, lane.num_worlds = self.seeded, self.started, self.num_worlds
        return lane

    def copies_of(self, observations: Any, lanes: Records) -> Iterable[Any]:
        """The observation of each of these lanes, safe from a later write to `observations`."""
        copies: Iterable[Any] = observations[lanes]
        return copies

    @cached_property
    def task_ids(self) -> Records:
        """The id of the task that each lane is playing."""
        return np.array([task.id for task in self.tasks], object)

    @cached_property
    def number_rows(self) -> dict[str, int]:
        """The row of `Outputs.numbers` that holds each of an info's numbers."""
        measures = enumerate(self.rules.measure_names, FIRST_MEASURE)
        cost = {"cost": COST} if self.rules.cost_field else {}
        return {"score": SCORE, **cost, **{name: row for row, name in measures}}

    def _change_tasks(self, restarting: Records) -> None:
        for lane in self._upcoming.keys() & restarting.tolist():
            self.tasks[lane] = self._upcoming.pop(lane)
            # Rules expect to find their own task's last episode in a lane, or zeros.
            head: Records = np.zeros(1, self.heads.dtype)
            for name in record_dtype(Head).names or ():
                head[name] = self.heads[name][lane]
            self.heads[lane], self.tables_of_cases[lane] = head[0], 0
            self._forget_cached()

    def _checked(self, actions: ArrayLike) -> Records:
        array = np.asarray(actions)
        if array.shape != self.heads.shape or array.dtype.kind not in "iu":
            raise ValueError(
                f"Expected integer actions of shape {self.heads.shape}, "
                f"not {array.dtype} of shape {array.shape}."
            )
        return np.ascontiguousarray(array, np.int64)

    def _new_outputs(self) -> Outputs:
        count = len(self.heads)
        numbers = np.zeros((FIRST_MEASURE + len(self.rules.measure_names), count))
        flags, worlds = np.zeros((2, count), bool), np.zeros(count, np.uint64)
        return Outputs(*self.blank_outputs(), numbers, flags, worlds)

    @cached_property
    def _groups(self) -> list[tuple[Layout, Records]]:
        """Each task that is being played, with booleans that mark its lanes."""
        identities = np.array([id(task) for task in self.tasks])
        firsts = np.unique(identities, return_index=True)[1]
        return [(self.tasks[first].layout, identities == identities[first]) for first in firsts]

    @cached_property
    def _step_lanes(self) -> Step:
        """`step_many` over every lane. Each thread takes its share of each task's lanes."""
        shares = zip(*(self._steps_for(*group) for group in self._groups), strict=True)
        jobs = [steps[0] if len(steps) == 1 else partial(in_turn, steps) for steps in shares]
        return jobs[0] if len(jobs) == 1 else partial(self.workers.run, jobs)

    def _steps_for(self, layout: Layout, members: Records) -> list[Step]:
        # Unsigned numbers spare every index a sign check.
        shares = np.array_split(np.flatnonzero(members).astype(np.uint32), self.num_threads)
        return [self._step_for(layout, lanes) for lanes in shares]

    def _step_for(self, layout: Layout, lanes: Records) -> Step:
        fixed = (*self._driver_arguments(layout), lanes)
        examples = np.zeros(1, np.int64), *self._new_outputs()
        return partial(entry_point(drivers_for(self.rules).step_many, (*fixed, *examples)), *fixed)


def in_turn(steps: Sequence[Step], *arrays: Records) -> bool:
    return all(step(*arrays) for step in steps)


def largest_layout(tasks: Sequence[Task]) -> Layout:
    return max((task.layout for task in tasks), key=lambda layout: layout.case_count)
