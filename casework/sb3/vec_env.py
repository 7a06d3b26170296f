"""The numeric view as a native Stable-Baselines3 `VecEnv`."""

import time
from collections.abc import Sequence
from typing import Any

import gymnasium as gym
import numpy as np
from stable_baselines3.common.monitor import Monitor
from stable_baselines3.common.vec_env.base_vec_env import VecEnv, VecEnvIndices, VecEnvStepReturn

from casework.base_env import metadata_of, refuse_options
from casework.engine.batch import Batch, Outputs
from casework.engine.draws import GOLDEN_GAMMA
from casework.engine.lanes import checked_seed
from casework.engine.records import Floats, Records
from casework.game import Game
from casework.numeric_env import blank_info
from casework.policy import Info
from casework.render import check_render_mode, render_lanes
from casework.spaces import numeric_spaces


class SB3VecEnv(VecEnv):
    """Resets on the same step, offers masks, and reports episodes as `Monitor` does."""

    def __init__(
        self,
        game: Game,
        task: Any,
        n_envs: int,
        split: str = "train",
        num_threads: int = 1,
        render_mode: str | None = None,
    ) -> None:
        self.game, self.task = game, task
        self.batch = Batch(game.rules, task.layout, split, n_envs, num_threads)
        self.render_mode = check_render_mode(render_mode)
        self.observation_names = game.rules.observation_names
        self.action_names = game.rules.action_names
        super().__init__(n_envs, *numeric_spaces(game.rules))
        self.metadata = {**metadata_of(game), **self.metadata}  # SB3 chooses the render modes
        self._blank_info = blank_info(game.rules.measure_names)
        self._lengths = np.zeros(n_envs, np.int64)
        self._start_time = time.time()

    def seed(self, seed: int | None = None) -> Sequence[int | None]:
        """Seed the next reset, and give each lane's seed. Lane 0 gets `seed` itself.

        Every algorithm calls this with its own seed. Stable-Baselines3's `seed + i` would give the
        runs with seeds 1 and 2 nearly the same worlds, so these seeds lie far apart.
        """
        first = checked_seed(super().seed(seed)[0])
        self._seeds = [(first + lane * int(GOLDEN_GAMMA)) % 2**64 for lane in range(self.num_envs)]
        return self._seeds

    def reset(self) -> Floats:
        refuse_options(next(filter(None, self._options), None))
        with self.batch.one_caller:
            self.batch.seed(self._seeds)
            self._reset_seeds()
            outputs = self.batch.reset()
            self._lengths[:] = 0
        self.reset_infos = self._infos(outputs)
        return outputs.observations

    def step_async(self, actions: Records) -> None:
        self._actions = actions

    def step_wait(self) -> VecEnvStepReturn:
        with self.batch.one_caller:
            outputs = self.batch.step(self._actions)
            self._lengths += 1
            infos = self._infos(outputs)
            dones = outputs.flags[0]
            if dones.any():
                self._restart_finished(np.flatnonzero(dones), outputs, infos)
        return outputs.observations, outputs.numbers[0].astype(np.float32), dones, infos

    def action_masks(self) -> Records:
        return self.batch.action_masks()

    def get_images(self) -> Sequence[Records | None]:
        return render_lanes(self.game, self.task, self.batch, "rgb_array")

    def close(self) -> None:
        self.batch.workers.close()

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        return [getattr(self, attr_name) for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        raise AttributeError(f"Lanes have no attributes to set. Pass {attr_name!r} to make_sb3.")

    def env_method(
        self, method_name: str, *method_args: Any, indices: VecEnvIndices = None, **kwargs: Any
    ) -> list[Any]:
        if method_name != "action_masks":
            raise AttributeError(f"Lanes have one method, action_masks, and no {method_name!r}.")
        return list(self.action_masks()[list(self._get_indices(indices))])

    def env_is_wrapped(
        self, wrapper_class: type[gym.Wrapper[Any, Any, Any, Any]], indices: VecEnvIndices = None
    ) -> list[bool]:
        # SB3 asks this to learn whether infos carry episode statistics, and they do.
        return [wrapper_class is Monitor for _ in self._get_indices(indices)]

    def _infos(self, outputs: Outputs) -> list[Info]:
        blank = {**self._blank_info, "TimeLimit.truncated": False}
        invalid_flags, scores = outputs.flags[1].tolist(), outputs.numbers[1].tolist()
        return [
            {**blank, "action_mask": mask, "invalid_action": invalid, "score": score}
            for mask, invalid, score in zip(outputs.masks, invalid_flags, scores, strict=True)
        ]

    def _restart_finished(self, finished: Records, outputs: Outputs, infos: list[Info]) -> None:
        new_masks = np.empty_like(outputs.masks)
        elapsed = round(time.time() - self._start_time, 6)
        for lane in finished.tolist():
            info = infos[lane]
            measures = outputs.numbers[2:, lane].tolist()
            info.update(zip(self.game.rules.measure_names, measures, strict=True))
            info["terminal_observation"] = outputs.observations[lane].copy()
            info["episode"] = {"r": info["score"], "l": int(self._lengths[lane]), "t": elapsed}
            self.reset_infos[lane] = {**self._blank_info, "action_mask": new_masks[lane]}
        self._lengths[finished] = 0
        self.batch.start(finished, outputs.observations, new_masks)
