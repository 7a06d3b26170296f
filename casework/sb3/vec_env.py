"""A numeric view as a native Stable-Baselines3 `VecEnv`."""

import time
from collections.abc import Sequence
from typing import Any

import gymnasium as gym
import numpy as np
from stable_baselines3.common.monitor import Monitor
from stable_baselines3.common.vec_env.base_vec_env import VecEnv, VecEnvIndices, VecEnvStepReturn

from casework.base_env import metadata_of, refuse_options
from casework.engine.batch import Outputs
from casework.engine.draws import GOLDEN_GAMMA
from casework.engine.drivers import COST, FIRST_MEASURE, REWARD, SCORE
from casework.engine.lanes import checked_seed
from casework.engine.records import Records
from casework.numeric_env import blank_info
from casework.policy import Info
from casework.render import render_panel
from casework.vector_env import VectorEnv


class SB3VecEnv(VecEnv):
    """Resets on the same step, offers masks, and reports episodes as `Monitor` does."""

    def __init__(self, envs: VectorEnv) -> None:
        self.gymnasium_envs, self.batch, self.game = envs, envs.batch, envs.game
        self.observation_names, self.action_names = envs.observation_names, envs.action_names
        super().__init__(envs.num_envs, envs.single_observation_space, envs.single_action_space)
        self.metadata = {**metadata_of(self.game), **self.metadata}  # SB3 chooses the render modes
        self._blank_info = blank_info(self.game.rules)
        self._lengths = np.zeros(self.num_envs, np.int64)
        self._start_time = time.time()

    @property
    def task(self) -> Any:
        """The task that lane 0 is playing. `get_attr("task")` gives every lane's."""
        return self.gymnasium_envs.task

    def set_tasks(self, task_id: str | Sequence[str]) -> None:
        """Change the tasks, as a curriculum does. Each lane first finishes its episode.

        Args:
            task_id: One task, or a list of tasks, which is dealt to the lanes in turn.
        """
        self.gymnasium_envs.set_tasks(task_id)

    def seed(self, seed: int | None = None) -> Sequence[int | None]:
        """Seed the next reset, and give each lane's seed. Lane 0 gets `seed` itself.

        Every algorithm calls this with its own seed. Stable-Baselines3's `seed + i` would give the
        runs with seeds 1 and 2 nearly the same worlds, so these seeds lie far apart.
        """
        first = checked_seed(super().seed(seed)[0])
        self._seeds = [(first + lane * int(GOLDEN_GAMMA)) % 2**64 for lane in range(self.num_envs)]
        return self._seeds

    def reset(self) -> Any:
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
        return outputs.observations, outputs.numbers[REWARD].astype(np.float32), dones, infos

    def action_masks(self) -> Records:
        return self.batch.action_masks()

    def get_images(self) -> Sequence[Records | None]:
        return [render_panel(panel, "rgb_array") for panel in self.env_method("panel")]

    def close(self) -> None:
        self.batch.workers.close()

    def has_attr(self, attr_name: str) -> bool:
        return hasattr(self.gymnasium_envs.single, attr_name)

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        lanes = [range(self.num_envs)[lane] for lane in self._get_indices(indices)]
        return [getattr(env, attr_name) for env in self.gymnasium_envs.lane_envs(lanes, attr_name)]

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        raise AttributeError(f"Lanes have no attributes to set. Pass {attr_name!r} to make_sb3.")

    def env_method(
        self, method_name: str, *method_args: Any, indices: VecEnvIndices = None, **kwargs: Any
    ) -> list[Any]:
        if method_name == "action_masks":  # MaskablePPO asks on every step
            return list(self.action_masks()[list(self._get_indices(indices))])
        return [method(*method_args, **kwargs) for method in self.get_attr(method_name, indices)]

    def env_is_wrapped(
        self, wrapper_class: type[gym.Wrapper[Any, Any, Any, Any]], indices: VecEnvIndices = None
    ) -> list[bool]:
        # SB3 asks this to learn whether infos carry episode statistics, and they do.
        return [wrapper_class is Monitor for _ in self._get_indices(indices)]

    def _infos(self, outputs: Outputs) -> list[Info]:
        blank = {**self._blank_info, "TimeLimit.truncated": False}
        invalid_flags, scores = outputs.flags[1].tolist(), outputs.numbers[SCORE].tolist()
        infos = [
            {**blank, "action_mask": mask, "invalid_action": invalid, "score": score}
            for mask, invalid, score in zip(outputs.masks, invalid_flags, scores, strict=True)
        ]
        costs = outputs.numbers[COST]
        for lane in costs.nonzero()[0].tolist():
            infos[lane]["cost"] = costs.item(lane)
        return infos

    def _restart_finished(self, finished: Records, outputs: Outputs, infos: list[Info]) -> None:
        new_masks = np.empty_like(outputs.masks)
        elapsed = round(time.time() - self._start_time, 6)
        last_observations = self.batch.copies_of(outputs.observations, finished)
        for lane, last_observation in zip(finished.tolist(), last_observations, strict=True):
            info = infos[lane]
            measures = outputs.numbers[FIRST_MEASURE:, lane].tolist()
            info.update(zip(self.game.rules.measure_names, measures, strict=True))
            info["world"] = outputs.worlds[lane]
            if self.gymnasium_envs.mixes_tasks:
                info["task_id"] = self.batch.tasks[lane].id
            info["terminal_observation"] = last_observation
            info["episode"] = {"r": info["score"], "l": int(self._lengths[lane]), "t": elapsed}
            self.reset_infos[lane] = {**self._blank_info, "action_mask": new_masks[lane]}
        self._lengths[finished] = 0
        self.batch.start(finished, outputs.observations, new_masks)
