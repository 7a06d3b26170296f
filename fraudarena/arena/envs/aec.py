"""What both views of the match share as PettingZoo AEC environments."""

from abc import abstractmethod
from typing import Any

from gymnasium import spaces
from pettingzoo import AECEnv

from casework.engine.lanes import Lane
from casework.errors import NotRunningError
from casework.policy import Info
from casework.render import RENDER_MODES, check_render_mode, render_panel
from fraudarena.arena import AUDITOR, FRAUDSTER, ROLE_COUNT, ROLES, panels
from fraudarena.arena.state import OVER
from fraudarena.arena.tasks import MatchTask
from fraudarena.rules import RULES_REVISION

AGENTS = tuple(f"{role}_0" for role in ROLES)
ROLE_OF = {agent: role for role, agent in enumerate(AGENTS)}


class ArenaEnv(AECEnv[str, Any, Any]):
    """What the two views share. An agent may move many times in a row, and all end together."""

    view: str
    task: MatchTask
    lane: Lane

    def __init__(self, name: str, render_mode: str | None) -> None:
        self.metadata = {
            "name": name,
            "render_modes": list(RENDER_MODES),
            "render_fps": 2,
            "is_parallelizable": False,
            "rules_revision": RULES_REVISION,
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
    def _show(self, role: int, info: Info) -> Info:
        """Refresh a role's observation, and return its info with what this view adds."""

    @property
    def world(self) -> int:
        """The seed that plays this match's world again."""
        if not self.lane.started:
            raise NotRunningError
        return self.lane.world_id()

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
            agent: self._show(
                role,
                {
                    "to_move": role == self._phase,
                    "invalid_action": self._invalid[role],
                    "score": self._scores[role],
                },
            )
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
        task = self.task.for_view(self.view)
        return render_panel(panels.panel(self._phase, task, self.lane), self.render_mode)

    def close(self) -> None:
        """A match holds nothing but memory."""
