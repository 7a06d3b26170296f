"""The numeric view as a Gymnasium `Env`."""

from collections.abc import Mapping
from copy import copy
from operator import index
from typing import Any, Self

import numpy as np

from casework.base_env import BaseEnv
from casework.engine.lanes import Lane
from casework.engine.records import Floats, Records
from casework.engine.rules import Rules
from casework.errors import NotRunningError
from casework.game import load_game
from casework.policy import Info
from casework.spaces import numeric_spaces

# Ready-made dtypes spare `np.empty` a conversion on every step.
FLOAT32, INT8 = np.dtype(np.float32), np.dtype(np.int8)


class NumericEnv(BaseEnv[Floats, Any]):
    """Numbers in, numbers out. `gym.make` passes its keywords here.

    Args:
        game: The environment's package, which the id supplies.
        task_id: The task to play. By default, the easiest.
        split: "train", or "test" for worlds that "train" never draws.
        config: Task settings to override.
        render_mode: "ansi" or "rgb_array".
        num_worlds: Play only the worlds of the seeds 0 to `num_worlds - 1`. By default, any.
        **settings: More task settings to override.
    """

    view = "numeric"

    def __init__(
        self,
        game: str,
        task_id: str | None = None,
        split: str = "train",
        config: Mapping[str, Any] | None = None,
        render_mode: str | None = None,
        num_worlds: int | None = None,
        **settings: Any,
    ) -> None:
        loaded = load_game(game)
        super().__init__(loaded, loaded.task(task_id, config, **settings), render_mode)
        rules = loaded.rules
        self.lane = Lane(rules, self.task.layout, split)
        self.lane.limit_worlds(num_worlds)
        self.observation_space, self.action_space = numeric_spaces(rules)
        self.observation_names, self.action_names = rules.observation_names, rules.action_names
        self._observation_size = len(rules.observation_names)
        self._action_count = len(rules.action_names)
        self._blank_info = blank_info(rules)
        self._running = False

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Floats, Info]:
        self._prepare_reset(seed, options)
        observation, mask = self.lane.reset(seed)
        self._running = True
        return observation, {**self._blank_info, "action_mask": mask}

    def step(self, action: Any) -> tuple[Floats, float, bool, bool, Info]:
        if not self._running:
            raise NotRunningError
        try:
            number = index(action)
        except TypeError:
            number = -1
        if not 0 <= number < self._action_count:
            raise ValueError(f"Action {action!r} is outside {self.action_space}.")
        observation = np.empty(self._observation_size, FLOAT32)
        info = self._blank_info.copy()
        info["action_mask"] = mask = np.empty(self._action_count, INT8)
        reward, done, info["score"], info["invalid_action"], cost, world = self.lane.step(
            number, observation, mask
        )
        if cost:
            info["cost"] = cost
        if done:
            self._running = False
            info["world"] = np.uint64(world)
            info.update(self.lane.measures())
        return observation, reward, done, False, info

    def action_masks(self) -> Records:
        """The legal actions as booleans, under the name that MaskablePPO looks for."""
        if not self.lane.started:
            raise NotRunningError
        return np.asarray(self.lane.action_masks()[0])

    def playing(self, task: Any, lane: Lane) -> Self:
        """An environment like this one whose state is the given lane of a batch."""
        env = copy(self)
        env.task, env.lane = task, lane
        env._running = lane.started and not lane.head["done"]
        env._np_random_seed = int(lane.head["seed"])
        return env


def blank_info(rules: Rules) -> Info:
    """The info at the start of an episode. Every later one has the same keys."""
    return {
        "action_mask": None,
        "invalid_action": False,
        "score": 0.0,
        **({"cost": 0.0} if rules.cost_field else {}),
        "world": np.uint64(0),  # Gymnasium would batch a plain int as int64, which is too small
        **dict.fromkeys(rules.measure_names, 0.0),
    }
