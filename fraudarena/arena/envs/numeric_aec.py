"""The numeric view of the match, as a PettingZoo AEC environment."""

from collections.abc import Callable, Mapping
from functools import cached_property
from operator import index
from typing import Any

import numpy as np
from gymnasium import spaces

from casework.base_env import refuse_models
from casework.engine.lanes import Lane
from casework.engine.records import Floats, Mask
from casework.errors import NotRunningError
from casework.numeric_env import FLOAT32, INT8
from casework.policy import Info
from fraudarena.arena import AUDITOR, numeric
from fraudarena.arena.envs.aec import AGENTS, ArenaEnv
from fraudarena.arena.numeric import ACTION_COUNT, OBSERVATION_SIZE, STATE_NAMES
from fraudarena.arena.state import OVER
from fraudarena.arena.tasks import match_task

NO_REWARDS = dict.fromkeys(AGENTS, 0.0)


class InfoWithMask(dict[str, Any]):
    """An info that gives its `action_mask` when asked for it, but does not list it.

    A policy written for one agent looks there. TorchRL fails if the mask is listed both in the info
    and in the observation.
    """

    __slots__ = ("mask",)
    mask: Mask

    def __missing__(self, key: str) -> Mask:
        if key != "action_mask":
            raise KeyError(key)
        return self.mask

    def get(self, key: str, default: Any = None) -> Any:
        return self[key] if key == "action_mask" else super().get(key, default)


class ArenaLane(Lane):
    @cached_property
    def play(self) -> Callable[[int, Floats, Mask], tuple[int, bool, tuple[float, ...]]]:
        observations, masks = self.blank_outputs()
        return self.bind(numeric.step, 0, observations[0], masks[0])

    @cached_property
    def show(self) -> Callable[[int, Floats, Mask], None]:
        observations, masks = self.blank_outputs()
        return self.bind(numeric.show, 0, observations[0], masks[0])


class NumericArenaEnv(ArenaEnv):
    view = "numeric"
    lane: ArenaLane
    state_names = STATE_NAMES

    def __init__(
        self,
        task_id: str | None = None,
        split: str = "train",
        config: Mapping[str, Any] | None = None,
        render_mode: str | None = None,
        mask_in_info: bool | None = None,
        flat: bool = False,
        num_worlds: int | None = None,
        **settings: Any,
    ) -> None:
        super().__init__("FraudArena-v0", render_mode)
        self.flat, self.mask_in_info = flat, flat if mask_in_info is None else mask_in_info
        self.task = match_task(task_id, config, **settings)
        refuse_models(self.task)
        self.lane = ArenaLane(numeric.RULES, self.task.layout, split)
        self.lane.limit_worlds(num_worlds)
        self.observation_names = dict(zip(AGENTS, numeric.OBSERVATION_NAMES, strict=True))
        self.action_names = dict(zip(AGENTS, numeric.ACTION_NAMES, strict=True))
        self.observation_spaces = {
            agent: spaces.Dict(
                observation=spaces.Box(0, 1, (OBSERVATION_SIZE,), np.float32),
                action_mask=spaces.Box(0, 1, (ACTION_COUNT,), np.int8),
            )
            for agent in AGENTS
        }
        if flat:
            self.observation_spaces = {
                agent: spaces.Box(0, 1, (OBSERVATION_SIZE,), np.float32) for agent in AGENTS
            }
        self.action_spaces = {agent: spaces.Discrete(ACTION_COUNT) for agent in AGENTS}
        self.state_space = spaces.Box(0, 1, (len(STATE_NAMES),), np.float32)
        self._shown: dict[str, tuple[Floats, Mask]] = {}

    def _start(self, seed: int | None) -> None:
        self.lane.reset(seed)

    def _show(self, role: int, info: Info) -> Info:
        features = np.empty(OBSERVATION_SIZE, FLOAT32), np.empty(ACTION_COUNT, INT8)
        self.lane.show(role, *features)
        self._shown[AGENTS[role]] = features
        return self._with_mask(info, features[1])

    def _with_mask(self, info: Info, mask: Mask) -> Info:
        if self.mask_in_info:
            info["action_mask"] = mask
            return info
        unlisted = InfoWithMask(info)
        unlisted.mask = mask
        return unlisted

    def observe(self, agent: str) -> Any:
        """A waiting agent sees the match as it stood when the current turn began."""
        if not self._shown:
            raise NotRunningError
        observation, mask = self._shown[agent]
        return observation if self.flat else {"observation": observation, "action_mask": mask}

    def step(self, action: Any) -> None:
        if not self.agents or self._phase == OVER:
            return self._step_dead(action)
        try:
            number = index(action)
        except TypeError:
            number = -1
        if not 0 <= number < ACTION_COUNT:
            raise ValueError(f"Action {action!r} is outside Discrete({ACTION_COUNT}).")
        role, agent = self._phase, self.agent_selection
        features = observation, mask = (
            np.empty(OBSERVATION_SIZE, FLOAT32),
            np.empty(ACTION_COUNT, INT8),
        )
        phase, invalid, scores = self.lane.play(number, observation, mask)
        self._invalid[role] = invalid
        if phase != role or role == AUDITOR:
            return self._book(phase, scores)
        # Most steps concern the mover alone, and need not touch the other two.
        self.rewards = NO_REWARDS.copy()
        self.rewards[agent] = self._cumulative_rewards[agent] = scores[role] - self._scores[role]
        self._scores, self._shown[agent] = scores, features
        info: Info = {"to_move": True, "invalid_action": invalid, "score": scores[role]}
        self.infos[agent] = self._with_mask(info, mask)
        return None

    def state(self) -> Floats:
        """For centralised critics: every observation, the phase, and the truth in focus."""
        if not self.lane.started:
            raise NotRunningError
        state = np.zeros(len(STATE_NAMES), FLOAT32)
        self.lane.call(numeric.observe_all, state)
        return state
