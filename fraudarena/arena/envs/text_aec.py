"""The text view of the match, as a PettingZoo AEC environment."""

from collections.abc import Mapping
from typing import Any

from casework.errors import InvalidActionError, NotRunningError
from casework.policy import Info
from casework.spaces import AnyText
from casework.text.replies import read_action
from fraudarena.arena import ROLE_COUNT, ROLES
from fraudarena.arena.envs.aec import AGENTS, ROLE_OF, ArenaEnv
from fraudarena.arena.match import Match
from fraudarena.arena.state import OVER
from fraudarena.arena.tasks import match_task
from fraudarena.arena.text import prompts as text
from fraudarena.models import ACTION_MODELS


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
