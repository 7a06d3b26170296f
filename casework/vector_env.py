"""The numeric view as a native Gymnasium `VectorEnv`."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.vector import AutoresetMode
from gymnasium.vector.utils import batch_space

from casework.base_env import metadata_of, refuse_models, refuse_options
from casework.engine.batch import Batch, Outputs
from casework.engine.drivers import REWARD
from casework.engine.lanes import checked_seed
from casework.engine.records import Floats, Records
from casework.errors import NotRunningError
from casework.game import load_game
from casework.numeric_env import NumericEnv, blank_info
from casework.policy import Info


class VectorEnv(gym.vector.VectorEnv[Floats, Any, Records]):
    """Many episodes, called lanes, stepped at once. `gym.make_vec` passes its keywords here.

    Lane i plays exactly as a single environment seeded with `seed + i`.

    Args:
        game: The environment's package, which the id supplies.
        num_envs: How many lanes there are.
        task_id: The task to play, or a list of tasks, which is dealt to the lanes in turn.
        split: "train", or "test" for worlds that "train" never draws.
        config: Task settings to override, in every task.
        autoreset_mode: When a finished lane restarts: "NextStep", "SameStep" or "Disabled".
        num_threads: How many threads share each step. The results are those of one.
        render_mode: "ansi" or "rgb_array".
        num_worlds: Play only the worlds of the seeds 0 to `num_worlds - 1`. By default, any.
        **settings: More task settings to override.
    """

    def __init__(
        self,
        game: str,
        num_envs: int = 1,
        task_id: str | Sequence[str] | None = None,
        split: str = "train",
        config: Mapping[str, Any] | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        num_threads: int = 1,
        render_mode: str | None = None,
        num_worlds: int | None = None,
        **settings: Any,
    ) -> None:
        if num_envs < 1:
            raise ValueError("A batch needs at least one environment.")
        mode = AutoresetMode(autoreset_mode)
        self.game, self.num_envs = load_game(game), num_envs
        self.metadata = {**metadata_of(self.game), "autoreset_mode": mode}
        self._settings = {**(config or {}), **settings}
        self._tasks_by_id: dict[str | None, Any] = {}
        self.mixes_tasks = isinstance(task_id, list | tuple)
        self.batch = self._new_batch(self._dealt(task_id), split, num_threads)
        self.batch.limit_worlds(num_worlds)
        self.single = single = self._new_single(render_mode)
        self.render_mode = single.render_mode
        self.single_observation_space = single.observation_space
        self.single_action_space = single.action_space
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)
        self.observation_names, self.action_names = single.observation_names, single.action_names
        self._same_step = mode is AutoresetMode.SAME_STEP
        self._resets_itself = mode is not AutoresetMode.DISABLED
        self._presence_keys = tuple(f"_{key}" for key in blank_info(self.game.rules))
        self._every_lane = np.ones(num_envs, bool)

    @property
    def task(self) -> Any:
        """The task that lane 0 is playing. `get_attr("task")` gives every lane's."""
        return self.batch.tasks[0]

    def set_tasks(self, task_id: str | Sequence[str]) -> None:
        """Change the tasks, as a curriculum does. Each lane first finishes its episode.

        Args:
            task_id: One task, or a list of tasks, which is dealt to the lanes in turn.
        """
        with self.batch.one_caller:
            self.batch.set_tasks(self._dealt(task_id))
        self.mixes_tasks = True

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
            if seed is None or (isinstance(seed, int) and chosen.all()):
                self.batch.seed_from(seed)
            else:
                self.batch.seed(self._seeds_of(chosen, seed))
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
            final = self._restart_finished(outputs) if self._same_step and dones.any() else None
            info = self._info(outputs, self._every_lane.copy())
            if final:
                info.update(final)
        truncations = np.zeros(self.num_envs, bool)
        return outputs.observations, outputs.numbers[REWARD], dones, truncations, info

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
        found = (getattr(env, name) for env in self.lane_envs(range(self.num_envs), name))
        return tuple(value(*args, **kwargs) if callable(value) else value for value in found)

    def lane_envs(self, lanes: Iterable[int], name: str) -> list[Any]:
        """The given lanes as single environments, for a look at their attribute `name`."""
        if name in ("reset", "step", "close"):
            raise ValueError(f"Call {name}() on the batch itself.")
        self.batch.seed_from(None)
        return [self._lane_env(lane) for lane in lanes]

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

    def _new_batch(self, tasks: Sequence[Any], split: str, num_threads: int) -> Batch:
        return Batch(self.game.rules, tasks, split, num_threads)

    def _new_single(self, render_mode: str | None) -> Any:
        """A single environment with the spaces of one lane."""
        return NumericEnv(self.game.address, render_mode=render_mode)

    def _lane_env(self, lane: int) -> Any:
        return self.single.playing(self.batch.tasks[lane], self.batch.lane(lane))

    def _dealt(self, task_id: Any) -> list[Any]:
        """A task for each lane."""
        ids = task_id if isinstance(task_id, list | tuple) else [task_id]
        if not 0 < len(ids) <= self.num_envs:
            raise ValueError(
                f"{self.num_envs} lanes take 1 to {self.num_envs} tasks, not {len(ids)}."
            )
        for one in ids:
            if one not in self._tasks_by_id:
                self._tasks_by_id[one] = self.game.task(one, self._settings)
                refuse_models(self._tasks_by_id[one])
        return [self._tasks_by_id[ids[lane % len(ids)]] for lane in range(self.num_envs)]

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
        _, masks, numbers, flags, worlds = outputs
        info = dict.fromkeys(self._presence_keys, present)
        info["action_mask"], info["invalid_action"], info["world"] = masks, flags[1], worlds
        for key, row in self.batch.number_rows.items():
            info[key] = numbers[row]
        if self.mixes_tasks:
            info["task_id"], info["_task_id"] = self.batch.task_ids.copy(), present
        return info

    def _restart_finished(self, outputs: Outputs) -> Info:
        """Move finished lanes' results into the `final_` keys, and show their new episodes."""
        observations, masks, numbers, flags, worlds = outputs
        dones = flags[0].copy()
        finished = np.flatnonzero(dones)
        final_observations = np.full(self.num_envs, None, object)
        final_observations[finished] = np.fromiter(
            self.batch.copies_of(observations, finished), object
        )
        final = masks * dones[:, None], numbers * dones, flags & dones, worlds.copy()
        final_info = self._info(Outputs(observations, *final), dones)
        numbers[REWARD + 1 :, finished] = 0.0
        flags[1, finished] = False
        worlds[finished] = 0
        self.batch.start(finished, observations, masks)
        return {
            "final_obs": final_observations,
            "_final_obs": dones,
            "final_info": final_info,
            "_final_info": dones,
        }
