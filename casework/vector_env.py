"""The numeric view as a native Gymnasium `VectorEnv`."""

from collections.abc import Mapping, Sequence
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.vector import AutoresetMode
from gymnasium.vector.utils import batch_space

from casework.base_env import refuse_options
from casework.engine.batch import Batch, Outputs
from casework.engine.records import Floats, Records
from casework.game import load_game
from casework.policy import Info
from casework.render import RENDER_MODES, check_render_mode, render_lanes
from casework.spaces import numeric_spaces


class VectorEnv(gym.vector.VectorEnv[Floats, Any, Records]):
    """Lane i plays exactly as a single environment seeded with `seed + i`."""

    def __init__(
        self,
        game: str,
        num_envs: int = 1,
        task_id: str | None = None,
        split: str = "train",
        config: Mapping[str, Any] | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        num_threads: int = 1,
        render_mode: str | None = None,
        **settings: Any,
    ) -> None:
        mode = AutoresetMode(autoreset_mode)
        if mode is AutoresetMode.DISABLED:
            raise ValueError("The native batch resets on the next step or on the same step.")
        self.metadata = {"autoreset_mode": mode, "render_modes": [*RENDER_MODES], "render_fps": 2}
        self.render_mode = check_render_mode(render_mode)
        self.game = load_game(game)
        self.task = self.game.task(task_id, config, **settings)
        rules = self.game.rules
        self.batch = Batch(rules, self.task.layout, split, num_envs, num_threads)
        self.num_envs = num_envs
        self.single_observation_space, self.single_action_space = numeric_spaces(rules)
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)
        self.observation_names, self.action_names = rules.observation_names, rules.action_names
        self._same_step = mode is AutoresetMode.SAME_STEP
        self._number_rows = tuple(enumerate(("score", *rules.measure_names), start=1))
        keys = ("action_mask", "invalid_action", "score", *rules.measure_names)
        self._presence_keys = tuple(f"_{key}" for key in keys)
        self._every_lane = np.ones(num_envs, bool)

    def reset(
        self, *, seed: int | Sequence[int] | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Floats, Info]:
        refuse_options(options)
        if isinstance(seed, Sequence):
            self.batch.seed(seed)
        else:
            self.batch.seed_from(seed)
        outputs = self.batch.reset()
        return outputs.observations, self._info(outputs, self._every_lane.copy())

    def step(self, actions: Any) -> tuple[Floats, Records, Records, Records, Info]:
        outputs = self.batch.step(actions)
        dones = outputs.flags[0]
        info = self._info(outputs, self._every_lane.copy())
        if self._same_step and dones.any():
            info.update(self._restart_finished(outputs))
        return outputs.observations, outputs.numbers[0], dones, np.zeros(self.num_envs, bool), info

    def action_masks(self) -> Records:
        return self.batch.action_masks()

    def render(self) -> tuple[Any, ...] | None:
        if self.render_mode is None:
            return None
        return tuple(render_lanes(self.game, self.task, self.batch, self.render_mode))

    def _info(self, outputs: Outputs, present: Records) -> Info:
        _, masks, numbers, flags = outputs
        info = dict.fromkeys(self._presence_keys, present)
        info["action_mask"], info["invalid_action"] = masks, flags[1]
        for row, key in self._number_rows:
            info[key] = numbers[row]
        return info

    def _restart_finished(self, outputs: Outputs) -> Info:
        """Move finished lanes' results into the `final_` keys, and show their new episodes."""
        observations, masks, numbers, flags = outputs
        dones = flags[0].copy()
        finished = np.flatnonzero(dones)
        final_observations = np.full(self.num_envs, None, object)
        final_observations[finished] = np.fromiter(observations[finished], object)
        final = Outputs(observations, masks * dones[:, None], numbers * dones, flags & dones)
        numbers[1:, finished] = 0.0
        flags[1, finished] = False
        self.batch.start(finished, observations, masks)
        return {
            "final_obs": final_observations,
            "_final_obs": dones,
            "final_info": self._info(final, dones),
            "_final_info": dones,
        }
