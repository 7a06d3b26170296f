"""The match as a PettingZoo AEC environment, in both views."""

from abc import abstractmethod
from collections.abc import Callable, Mapping
from functools import cached_property
from operator import index
from typing import Any

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv

from casework.engine.lanes import Lane
from casework.engine.records import Floats, Mask
from casework.errors import InvalidActionError, NotRunningError
from casework.numeric_env import FLOAT32, INT8
from casework.policy import Info
from casework.render import RENDER_MODES, check_render_mode, render_panel
from casework.replies import read_action
from casework.spaces import AnyText
from fraudarena.arena import AUDITOR, FRAUDSTER, ROLE_COUNT, ROLES, numeric, panels, text
from fraudarena.arena.match import Match
from fraudarena.arena.numeric import ACTION_COUNT, OBSERVATION_SIZE, STATE_NAMES
from fraudarena.arena.state import OVER
from fraudarena.arena.tasks import MatchTask, match_task
from fraudarena.models import ACTION_MODELS

AGENTS = tuple(f"{role}_0" for role in ROLES)
ROLE_OF = {agent: role for role, agent in enumerate(AGENTS)}
NO_REWARDS = dict.fromkeys(AGENTS, 0.0)


class ArenaEnv(AECEnv[str, Any, Any]):
    """What the two views share. An agent may move many times in a row, and all end together."""

    task: MatchTask
    lane: Lane

    def __init__(self, name: str, render_mode: str | None) -> None:
        self.metadata = {
            "name": name,
            "render_modes": list(RENDER_MODES),
            "render_fps": 2,
            "is_parallelizable": False,
        }
        self.render_mode = check_render_mode(render_mode)
        self.possible_agents, self.agents = list(AGENTS), []

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """There are no options. PettingZoo requires that any be accepted."""
        self._start(seed)
        self.agents = list(AGENTS)
        self.rewards = dict.fromkeys(AGENTS, 0.0)
        self._cumulative_rewards = dict.fromkeys(AGENTS, 0.0)
        self.terminations = dict.fromkeys(AGENTS, False)
        self.truncations = dict.fromkeys(AGENTS, False)
        self._scores: tuple[float, ...] = (0.0,) * ROLE_COUNT
        self._invalid = [False] * ROLE_COUNT
        self._phase = FRAUDSTER
        self._hand_over()

    @abstractmethod
    def _start(self, seed: int | None) -> None: ...

    @abstractmethod
    def _show(self, role: int) -> Info:
        """Refresh a role's observation, and return the keys that this view adds to its info."""

    def _step_dead(self, action: Any) -> None:
        if not self.agents:
            raise NotRunningError
        self._was_dead_step(action)

    def _book(self, phase: int, scores: tuple[float, ...]) -> None:
        """Pay every agent, and pass the turn on."""
        self._cumulative_rewards[self.agent_selection] = 0.0
        paid = zip(AGENTS, scores, self._scores, strict=True)
        self.rewards = {agent: score - before for agent, score, before in paid}
        self._accumulate_rewards()
        self._phase, self._scores = phase, scores
        if phase == OVER:
            self.terminations = dict.fromkeys(AGENTS, True)
        self._hand_over()

    def _hand_over(self) -> None:
        self.agent_selection = AGENTS[min(self._phase, AUDITOR)]
        self.infos = {
            agent: {
                **self._show(role),
                "to_move": role == self._phase,
                "invalid_action": self._invalid[role],
                "score": self._scores[role],
            }
            for role, agent in enumerate(AGENTS)
        }

    def render(self) -> Any:
        """What the agent to move may see, or at the end the truth."""
        if self.render_mode is None:
            return None
        if not self.lane.started:
            raise NotRunningError
        if self._phase == OVER:
            return render_panel(panels.debrief(self.task, self.lane), self.render_mode)
        return render_panel(panels.panel(self._phase, self.task, self.lane), self.render_mode)

    def close(self) -> None:
        """A match holds nothing but memory."""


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
        mask_in_info: bool = True,
        **settings: Any,
    ) -> None:
        super().__init__("FraudArena-v0", render_mode)
        # Some trainers look for the mask in the info alone, and TorchRL fails if it is in both.
        self.mask_in_info = mask_in_info
        self.task = match_task(task_id, config, **settings)
        self.lane = ArenaLane(numeric.RULES, self.task.layout, split)
        self.observation_names = dict(zip(AGENTS, numeric.OBSERVATION_NAMES, strict=True))
        self.action_names = dict(zip(AGENTS, numeric.ACTION_NAMES, strict=True))
        self.observation_spaces = {
            agent: spaces.Dict(
                observation=spaces.Box(0, 1, (OBSERVATION_SIZE,), np.float32),
                action_mask=spaces.Box(0, 1, (ACTION_COUNT,), np.int8),
            )
            for agent in AGENTS
        }
        self.action_spaces = {agent: spaces.Discrete(ACTION_COUNT) for agent in AGENTS}
        self.state_space = spaces.Box(0, 1, (len(STATE_NAMES),), np.float32)
        self._sights: dict[str, tuple[Floats, Mask]] = {}

    def _start(self, seed: int | None) -> None:
        self.lane.reset(seed)

    def _show(self, role: int) -> Info:
        sight = np.empty(OBSERVATION_SIZE, FLOAT32), np.empty(ACTION_COUNT, INT8)
        self.lane.show(role, *sight)
        self._sights[AGENTS[role]] = sight
        return {"action_mask": sight[1]} if self.mask_in_info else {}

    def observe(self, agent: str) -> dict[str, Any]:
        """A waiting agent sees the match as it stood when the current turn began."""
        if not self._sights:
            raise NotRunningError
        observation, mask = self._sights[agent]
        return {"observation": observation, "action_mask": mask}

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
        sight = observation, mask = (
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
        self._scores, self._sights[agent] = scores, sight
        info: Info = {"to_move": True, "invalid_action": invalid, "score": scores[role]}
        if self.mask_in_info:
            info["action_mask"] = mask
        self.infos[agent] = info
        return None

    def state(self) -> Floats:
        """For centralised critics: every observation, the phase, and the truth in focus."""
        if not self.lane.started:
            raise NotRunningError
        state = np.zeros(len(STATE_NAMES), FLOAT32)
        self.lane.call(numeric.observe_all, state)
        return state


class Prompt(str):
    """A string with the dtype of its space, which PettingZoo's `api_test` asks for."""

    dtype = AnyText().dtype


class TextArenaEnv(ArenaEnv):
    view = "text"

    def __init__(
        self,
        task_id: str | None = None,
        split: str = "train",
        config: Mapping[str, Any] | None = None,
        full_prompt: bool = False,
        render_mode: str | None = None,
        **settings: Any,
    ) -> None:
        super().__init__("FraudArenaText-v0", render_mode)
        self.task = match_task(task_id, config, **settings)
        self.match = Match(self.task, split)
        self.lane, self.full_prompt = self.match.lane, full_prompt
        self.observation_spaces = {agent: AnyText() for agent in AGENTS}
        self.action_spaces = {agent: AnyText() for agent in AGENTS}

    @property
    def observation(self) -> Any:
        """The typed observation of the agent to move."""
        return self.match.observation(ROLES[ROLE_OF[self.agent_selection]])

    def _start(self, seed: int | None) -> None:
        self.match.reset(seed)
        self._has_moved = [False] * ROLE_COUNT

    def _show(self, role: int) -> Info:
        return {}

    def observe(self, agent: str) -> str:
        if not self.lane.started:
            raise NotRunningError
        role = ROLE_OF[agent]
        if self._has_moved[role] and not self.full_prompt:
            return Prompt(text.UPDATES[role](self.match))
        instructions, situation = text.INSTRUCTIONS[role], text.SITUATIONS[role]
        return Prompt(f"{instructions(self.match)}\n\n{situation(self.match)}")

    def step(self, action: Any) -> None:
        if not self.agents or self._phase == OVER:
            return self._step_dead(action)
        match, role = self.match, ROLES[self._phase]
        try:
            typed = read_action(ACTION_MODELS[role], action)
        except InvalidActionError as error:
            match.refuse(role, str(error))
        else:
            match.step(role, typed)
        self._has_moved[self._phase], self._invalid[self._phase] = True, bool(match.errors[role])
        return self._book(int(self.lane.head["phase"]), tuple(match.scores.values()))
