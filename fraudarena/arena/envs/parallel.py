"""The match in PettingZoo's Parallel API.

PettingZoo's own converter adds a string to the infos after some steps, which breaks trainers that
want numbers under fixed keys. Here `info["to_move"]` says whose action counts.
"""

from copy import copy
from typing import Any

from gymnasium import spaces
from pettingzoo import ParallelEnv

from casework.errors import NotRunningError
from fraudarena.arena.envs.aec import ArenaEnv

ByAgent = dict[str, Any]


class ParallelArenaEnv(ParallelEnv[str, Any, Any]):
    def __init__(self, arena: ArenaEnv) -> None:
        self.arena = arena
        self.metadata, self.render_mode = arena.metadata, arena.render_mode
        self.possible_agents, self.agents = arena.possible_agents, []
        self.observation_spaces, self.action_spaces = arena.observation_spaces, arena.action_spaces
        if hasattr(arena, "state_space"):
            self.state_space = arena.state_space

    @property
    def unwrapped(self) -> Any:
        return self.arena

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[ByAgent, ByAgent]:
        self.arena.reset(seed, options)
        self.agents = list(self.possible_agents)
        return self._observations(), self._infos()

    def step(self, actions: ByAgent) -> tuple[ByAgent, ByAgent, ByAgent, ByAgent, ByAgent]:
        if not self.agents:
            raise NotRunningError
        arena = self.arena
        if arena.agent_selection not in actions:
            raise ValueError(f"{arena.agent_selection} is to move, but has no action.")
        arena.step(actions[arena.agent_selection])
        if arena.terminations[arena.agent_selection]:
            self.agents = []
        ends = dict(arena.terminations), dict(arena.truncations)
        return self._observations(), dict(arena.rewards), *ends, self._infos()

    def state(self) -> Any:
        return self.arena.state()

    def render(self) -> Any:
        return self.arena.render()

    def _observations(self) -> ByAgent:
        return {agent: self.arena.observe(agent) for agent in self.possible_agents}

    def _infos(self) -> ByAgent:
        return {agent: copy(info) for agent, info in self.arena.infos.items()}
