"""The state of one or many episodes, and the door to the compiled drivers.

Compiled code checks no bounds, so everything that reaches it from here has the right shape.
"""

import secrets
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from typing import Any, Literal, TypeVar, get_args

import numba
import numpy as np

from casework.engine.draws import world_id
from casework.engine.drivers import caller_for, drivers_for
from casework.engine.records import Floats, Mask, Records, record_dtype
from casework.engine.rules import Layout, Rules

Split = Literal["train", "test"]
Result = TypeVar("Result")

ONLY_LANE = np.zeros(1, np.int64)


class Lanes:
    """A head and a table of cases for each of `count` independent episodes."""

    def __init__(self, rules: Rules, layout: Layout, split: str, count: int) -> None:
        if split not in get_args(Split):
            raise ValueError(f"Unknown split {split!r}. Choose 'train' or 'test'.")
        self.rules = rules
        self.layout = layout
        self.heads = np.zeros(count, record_dtype(rules.head))
        self.tables_of_cases = np.zeros((count, layout.case_count), record_dtype(rules.case))
        self.heads["test_split"] = split == "test"
        self.seeded = self.started = False
        self.num_worlds = 0  # no limit

    def limit_worlds(self, num_worlds: int | None) -> None:
        """Play only the worlds of the seeds below this number, or with None any world."""
        if num_worlds is None:
            return
        if not isinstance(num_worlds, int | np.integer) or not 0 < num_worlds < 2**63:
            raise ValueError(
                f"num_worlds is a whole number from 1 up, or None for no limit, not {num_worlds!r}."
            )
        self.num_worlds = int(num_worlds)
        self._forget_cached()

    def seed(self, seeds: Sequence[int | None]) -> None:
        """Make each lane's next episode the first one of its seed. With None, a lane carries on."""
        lanes = [lane for lane, seed in enumerate(seeds) if seed is not None]
        numbers = [checked_seed(seeds[lane]) % 2**64 for lane in lanes]
        self.seed_from(None)
        self.heads["seed"][lanes] = numbers
        self.heads["episode"][lanes] = 0

    def seed_from(self, seed: int | None) -> None:
        """Give lane i the seed `seed + i`. With None, lanes that have seeds carry on."""
        if seed is None and self.seeded:
            return
        first = secrets.randbits(63) if seed is None else checked_seed(seed)
        self.heads["seed"] = np.arange(len(self.heads), dtype=np.uint64) + np.uint64(first % 2**64)
        self.heads["episode"] = 0
        self.seeded = True

    def start(self, lanes: Records, observations: Floats, masks: Mask, anew: bool = True) -> None:
        """Begin the next episode in the given lanes, and write their rows of the two outputs.

        Without `anew`, the lanes stay as they are and only their rows are written.
        """
        self._start(self.layout, lanes, observations, masks, anew)

    def blank_outputs(self) -> tuple[Floats, Mask]:
        count, rules = len(self.heads), self.rules
        return (
            np.empty((count, len(rules.observation_names)), np.float32),
            np.empty((count, len(rules.action_names)), np.int8),
        )

    def action_masks(self) -> Records:
        """Which actions are legal now, as booleans with a row for each lane."""
        actions = np.arange(len(self.rules.action_names))
        return np.asarray((self.heads["legal"][:, None] >> actions) & 1, dtype=bool)

    @property
    def arrays(self) -> tuple[Records, Records, Records]:
        return self.layout.settings, self.heads, self.tables_of_cases

    def _start(
        self, layout: Layout, lanes: Records, observations: Floats, masks: Mask, anew: bool
    ) -> None:
        start_many = drivers_for(self.rules).start_many
        start_many(*self._driver_arguments(layout), lanes, anew, observations, masks)
        self.seeded = self.started = True

    def _driver_arguments(self, layout: Layout) -> tuple[object, ...]:
        """The first arguments of `start_many` and `step_many`, for lanes that play this layout."""
        state = self.heads, self.tables_of_cases
        return layout.settings, *state, layout.tables, int(layout.case_count), self.num_worlds

    def _bind(self, driver: Any, *examples: object) -> Callable[..., Any]:
        # The entry point skips Numba's type dispatch, which costs as much as a whole step.
        return partial(entry_point(driver, (*self.arrays, *examples)), *self.arrays)

    def _forget_cached(self) -> None:
        self.__dict__ = self.__getstate__()

    def __getstate__(self) -> dict[str, Any]:
        # Cached properties point into this object's arrays, so a copy makes its own.
        return {
            name: value
            for name, value in vars(self).items()
            if not isinstance(getattr(type(self), name, None), cached_property)
        }


class Lane(Lanes):
    """A single episode's state. It holds the hidden truth, so only views and oracles read it."""

    def __init__(self, rules: Rules, layout: Layout, split: str) -> None:
        super().__init__(rules, layout, split, count=1)

    @cached_property
    def task(self) -> Any:
        return self.layout.settings[0]

    @cached_property
    def head(self) -> Any:
        """A live view. In Python `head["done"]` is several times faster than `head.done`."""
        return self.heads[0]

    @cached_property
    def fields(self) -> Any:
        """The head again, by `fields["done"]` only, which skips NumPy's Python-level lookup."""
        return self.heads.view(np.dtype((np.void, self.heads.dtype)))[0]

    @cached_property
    def cases(self) -> Any:
        return self.tables_of_cases[0]

    def reset(self, seed: int | None = None) -> tuple[Floats, Mask]:
        self.seed_from(seed)
        observations, masks = self.blank_outputs()
        self._start_next(observations, masks)
        self.started = True
        return observations[0], masks[0]

    def call(self, rule: Callable[..., Result], *arguments: object) -> Result:
        """Run `rule(task, head, cases, *arguments)`, compiled. Arguments are numbers or arrays."""
        result: Result = caller_for(rule)(*self.arrays, *arguments)
        return result

    def bind(self, rule: Callable[..., Result], *examples: object) -> Callable[..., Result]:
        """A faster `call`, whose arguments must have exactly the types of the examples.

        The result cannot be copied or pickled, so keep it in a `cached_property` of a subclass.
        """
        # The compiled caller takes its variable arguments as one tuple.
        bound = self._bind(caller_for(rule), examples)
        return lambda *arguments: bound(arguments)

    @cached_property
    def step(self) -> Callable[[int, Floats, Mask], tuple[float, bool, float, bool, float, int]]:
        """Play a numeric action and fill two outputs.

        Gives the reward, done, the score, invalid, the cost and, at the end, the world's id.
        """
        observations, masks = self.blank_outputs()
        step_one = self._bind(drivers_for(self.rules).step_one, 0, 0, observations[0], masks[0])
        return partial(step_one, self.num_worlds)

    def world_id(self) -> int:
        """The seed that plays this episode's world again."""
        return int(world_id(self.head, self.num_worlds))

    def measures(self) -> dict[str, float]:
        """The environment's own measures of a finished episode."""
        values = np.zeros(len(self.rules.measure_names))
        self._measure(values)
        return dict(zip(self.rules.measure_names, values.tolist(), strict=True))

    @cached_property
    def _start_next(self) -> Callable[[Floats, Mask], None]:
        fixed = *self._driver_arguments(self.layout), ONLY_LANE, True
        start_many = drivers_for(self.rules).start_many
        return partial(entry_point(start_many, (*fixed, *self.blank_outputs())), *fixed)

    @cached_property
    def _measure(self) -> Callable[[Records], None]:
        return self.bind(self.rules.measure, np.zeros(1))


_ENTRY_POINTS: dict[tuple[object, object], Any] = {}


def entry_point(driver: Any, arguments: tuple[object, ...]) -> Any:
    """The driver compiled for such arguments. Finding it takes longer than a whole episode."""
    key = driver, kind_of(arguments)
    if key not in _ENTRY_POINTS:
        _ENTRY_POINTS[key] = driver.compile(tuple(map(numba.typeof, arguments)))
    return _ENTRY_POINTS[key]


def kind_of(value: object) -> object:
    """All that decides a value's Numba type."""
    if isinstance(value, np.ndarray):
        return value.dtype, value.ndim, value.flags.num
    return tuple(map(kind_of, value)) if isinstance(value, tuple) else type(value)


def checked_seed(seed: object) -> int:
    if not isinstance(seed, int | np.integer) or seed < 0:
        raise ValueError(f"A seed is a whole number from 0 up, not {seed!r}.")
    return int(seed)
