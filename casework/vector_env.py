"""The numeric view as a native Gymnasium `VectorEnv`."""

from collections.abc import Mapping, Sequence
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.vector import AutoresetMode
from gymnasium.vector.utils import batch_space

from casework.base_env import metadata_of, refuse_options
from casework.engine.batch import Batch, Outputs
from casework.engine.lanes import checked_seed
from casework.engine.records import Floats, Records
from casework.errors import NotRunningError
from casework.numeric_env import NumericEnv
from casework.policy import Info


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
        self._single = single = NumericEnv(game, task_id, split, config, render_mode, **settings)
        self.game, self.task, self.render_mode = single.game, single.task, single.render_mode
        self.metadata = {**metadata_of(self.game), "autoreset_mode": mode}
        rules = self.game.rules
        self.batch = Batch(rules, self.task.layout, split, num_envs, num_threads)
        self.num_envs = num_envs
        self.single_observation_space = single.observation_space
        self.single_action_space = single.action_space
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)
        self.observation_names, self.action_names = rules.observation_names, rules.action_names
        self._same_step = mode is AutoresetMode.SAME_STEP
        self._resets_itself = mode is not AutoresetMode.DISABLED
        self._number_rows = tuple(enumerate(("score", *rules.measure_names), start=1))
        keys = ("action_mask", "invalid_action", "score", *rules.measure_names)
        self._presence_keys = tuple(f"_{key}" for key in keys)
        self._every_lane = np.ones(num_envs, bool)

    def reset(
        self,
        *,
        seed: int | Sequence[int | None] | None = None,
        options: dict[str, Any] | None = None,
    ) -> tuple[Floats, Info]:
        """Start the next episode in every lane.

        Args:
            seed: One seed, which gives lane i `seed + i`, or a list with one for each lane. A lane
                whose seed is None goes on to the next world of the seed that it has.
            options: `{"reset_mask": booleans}` resets only the lanes that are true.
        """
        options = dict(options or {})
        chosen = self._checked_mask(options.pop("reset_mask", self._every_lane))
        refuse_options(options)
        with self.batch.one_caller:
            if seed is not None:
                self.batch.seed(self._seeds_of(chosen, seed))
            self.batch.seed_from(None)
            outputs = self.batch.reset(chosen)
        outputs.masks[~chosen] = 0  # as in Gymnasium, only the lanes that were reset have an info
        return outputs.observations, self._info(outputs, chosen)

    def step(self, actions: Any) -> tuple[Floats, Records, Records, Records, Info]:
        """Play one action in each lane."""
        with self.batch.one_caller:
            if not self._resets_itself:
                self._require_every_lane_running()
            outputs = self.batch.step(actions)
            dones = outputs.flags[0]
            info = self._info(outputs, self._every_lane.copy())
            if self._same_step and dones.any():
                info.update(self._restart_finished(outputs))
        return outputs.observations, outputs.numbers[0], dones, np.zeros(self.num_envs, bool), info

    def action_masks(self) -> Records:
        """The legal actions as booleans, with a row for each lane."""
        return self.batch.action_masks()

    def render(self) -> tuple[Any, ...] | None:
        """A frame for each lane."""
        return self.call("render") if self.render_mode else None

    def call(self, name: str, *args: Any, **kwargs: Any) -> tuple[Any, ...]:
        """Call a method of the single environment in each lane, or read an attribute of it.

        Args:
            name: Such as "debrief" or "task".
            *args: Passed to the method.
            **kwargs: Passed to the method.
        """
        if name in ("reset", "step", "close"):
            raise ValueError(f"Call {name}() on the batch itself.")
        self.batch.seed_from(None)
        envs = (self._single.playing(self.batch.lane(lane)) for lane in range(self.num_envs))
        found = (getattr(env, name) for env in envs)
        return tuple(value(*args, **kwargs) if callable(value) else value for value in found)

    def get_attr(self, name: str) -> tuple[Any, ...]:
        """The attribute `name` of the single environment in each lane."""
        return self.call(name)

    @property
    def np_random_seed(self) -> tuple[int, ...]:  # type: ignore[override]
        """Each lane's seed, which was drawn at random if none was given."""
        return self.get_attr("np_random_seed")

    def close_extras(self, **kwargs: Any) -> None:
        """End the batch's threads."""
        self.batch.workers.close()

    def _checked_mask(self, mask: Any) -> Records:
        chosen = np.array(mask)
        if chosen.shape != (self.num_envs,) or chosen.dtype != bool:
            raise ValueError(
                f"A reset_mask has {self.num_envs} booleans, one a lane, "
                f"not {chosen.dtype} of shape {chosen.shape}."
            )
        if not self.batch.started and not chosen.all():
            raise NotRunningError("The first reset() must start every lane.")
        return chosen

    def _seeds_of(self, chosen: Records, seed: Any) -> list[int | None]:
        if not isinstance(seed, Sequence | np.ndarray):
            seed = range(checked_seed(seed), int(seed) + self.num_envs)
        if len(seed) != self.num_envs:
            raise ValueError(f"Expected {self.num_envs} seeds, one a lane, not {len(seed)}.")
        return [one if is_chosen else None for one, is_chosen in zip(seed, chosen, strict=True)]

    def _require_every_lane_running(self) -> None:
        finished = np.flatnonzero(self.batch.heads["done"])
        if len(finished):
            raise NotRunningError(
                f"Lane {finished[0]} has finished and autoreset is disabled. "
                "Call reset(options={'reset_mask': terminated}) first."
            )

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
