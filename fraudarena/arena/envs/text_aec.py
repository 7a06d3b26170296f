"""The text view of the match, as a PettingZoo AEC environment."""

from collections.abc import Mapping
from typing import Any

from casework.errors import NotRunningError
from casework.policy import Info
from casework.spaces import AnyText
from casework.text.tools import Schema, tools_of
from casework.text.turns import Played, play_reply
from fraudarena.arena import ROLES
from fraudarena.arena.envs.aec import AGENTS, ROLE_OF, ArenaEnv
from fraudarena.arena.match import Match
from fraudarena.arena.state import OVER
from fraudarena.arena.tasks import match_task
from fraudarena.arena.text.views import TEXT_VIEWS


class Prompt(str):
    """A string with the dtype of its space, which PettingZoo's `api_test` asks for."""

    dtype = AnyText().dtype


class MatchSeat:
    """One role's side of the match."""

    def __init__(self, match: Match, role: int) -> None:
        self.match, self.role = match, ROLES[role]

    def step(self, action: Any) -> float:
        return self.match.step(self.role, action)

    def refuse(self, reason: str) -> float:
        return self.match.refuse(self.role, reason)

    @property
    def error(self) -> str | None:
        return self.match.errors[self.role]

    @property
    def done(self) -> bool:
        return self.match.done

    @property
    def turn_ended(self) -> bool:
        return self.match.turn != self.role


class TextArenaEnv(ArenaEnv):
    view = "text"

    def __init__(
        self,
        task_id: str | None = None,
        split: str = "train",
        config: Mapping[str, Any] | None = None,
        full_prompt: bool = False,
        render_mode: str | None = None,
        num_worlds: int | None = None,
        **settings: Any,
    ) -> None:
        super().__init__("FraudArenaText-v0", render_mode)
        self.task = match_task(task_id, config, **settings)
        self.match = Match(self.task, split)
        self.lane, self.full_prompt = self.match.lane, full_prompt
        self.lane.limit_worlds(num_worlds)
        self.observation_spaces = {agent: AnyText() for agent in AGENTS}
        self.action_spaces = {agent: AnyText() for agent in AGENTS}

    @property
    def observation(self) -> Any:
        """The typed observation of the agent to move."""
        return self.match.observation(ROLES[ROLE_OF[self.agent_selection]])

    @property
    def tools(self) -> dict[str, list[Schema]]:
        """Each agent's tools, in OpenAI's function format. `step` takes their calls."""
        return {agent: tools_of(TEXT_VIEWS[role].action) for agent, role in ROLE_OF.items()}

    def _start(self, seed: int | None) -> None:
        self.match.reset(seed)
        self._played: dict[int, Played] = {}  # by role: what came of its last reply

    def _show(self, role: int, info: Info) -> Info:
        return info

    def observe(self, agent: str) -> str:
        if not self.lane.started:
            raise NotRunningError
        role = ROLE_OF[agent]
        whole = self.full_prompt or role not in self._played
        played = self._played.get(role, Played())
        return Prompt(played.prompt(TEXT_VIEWS[role], MatchSeat(self.match, role), whole))

    def step(self, action: Any) -> None:
        if not self.agents or self._phase == OVER:
            return self._step_dead(action)
        role, seat = self._phase, MatchSeat(self.match, self._phase)
        self._played[role] = play_reply(TEXT_VIEWS[role], seat, action)
        self._invalid[role] = seat.error is not None
        return self._book(int(self.lane.head["phase"]), tuple(self.match.scores.values()))
