"""Everything that an environment package hands to the shared adapters."""

from argparse import ArgumentParser
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from importlib import import_module
from typing import Any, Literal

from pydantic import BaseModel

from casework.engine.board import Board
from casework.engine.lanes import Lane
from casework.engine.rules import Rules
from casework.episode import Episode
from casework.panel import Panel, Scorecard
from casework.policy import Baseline
from casework.task import Task, find_task
from casework.text.replies import read_json_action, write_json_action
from casework.text.shorthand import Move

View = Literal["numeric", "board", "text"]

SEVERAL_ACTIONS = (
    "To play several actions in one reply, send a JSON array of them. They are played in order, "
    "each at its usual cost, until one is invalid or your turn ends."
)


@dataclass(frozen=True)
class TextView:
    """How a typed episode is put into words. The first three functions take the episode."""

    instructions: Callable[[Any], str]  # the task and the reply format
    situation: Callable[[Any], str]  # all that is known now, standing alone
    update: Callable[[Any], str]  # what the last step changed, then a line on what is still open
    action: type[BaseModel]
    # (action model, reply) to action, or `InvalidActionError`
    read: Callable[[Any, str], Any] = read_json_action
    write: Callable[[Any], str] = write_json_action
    moves: tuple[Move, ...] = ()  # what a person may type in `casework play` instead of a reply
    several_actions: bool = True  # False if each action ends the player's turn

    def whole_prompt(self, episode: Any) -> str:
        """The instructions and the situation, which is all that a player needs."""
        reply_format = f"\n\n{SEVERAL_ACTIONS}" if self.several_actions else ""
        return f"{self.instructions(episode)}{reply_format}\n\n{self.situation(episode)}"


@dataclass(frozen=True, eq=False)
class Game:
    """One environment. Its package exports this object as `GAME` and calls `register` on it."""

    name: str  # the package's name
    summary: str
    numeric_id: str
    text_id: str
    tasks: tuple[Task, ...]  # easiest first
    rules: Rules
    idle_action: str  # the numeric action that does nothing, always legal
    episode: type[Episode[Any, Any, Any]]
    text: TextView
    # The typed action that a legal numeric action equals in this state; None for `next`.
    typed_action: Callable[[Any, Lane, int], Any]
    # `reference` and `oracle`, the typed `idle` and `random`, and any others. The numeric `idle`,
    # `random` and `always_<action>` are supplied; an entry of the same name takes precedence.
    baselines: Mapping[str, Baseline]
    panel: Callable[[Any, Lane], Panel]  # (task, lane): the visible state, in either view
    debrief: Callable[[Any, Lane], Panel]  # (task, lane): a finished episode, with the hidden truth
    board: Board | None = None  # a second numeric view, which shows every case at once
    scorecard: Callable[[Any], Scorecard] | None = None  # given a finished typed episode
    rules_revision: int = 1  # rises, at most once a release, when the same moves score differently
    # (command, parser): add this environment's own flags, or set another `run`.
    extend_command: Callable[[str, ArgumentParser], None] | None = None
    # With several agents, each role's seat is a game of its own, in which the others play along.
    seat: Callable[[str], "Game"] | None = None  # that game, given the role
    roles: tuple[str, ...] = ()  # those that `seat` takes
    role: str | None = None  # set in those games

    def task(
        self, task_id: str | None = None, config: Mapping[str, Any] | None = None, **settings: Any
    ) -> Any:
        """A task by id, the easiest by default, with any settings overridden."""
        return find_task(self.tasks, task_id).overridden({**(config or {}), **settings})

    def env_id(self, view: View = "numeric") -> str:
        """The id that `gym.make` takes for a view."""
        if view not in self.ids:
            raise ValueError(f"{self.address} has no {view} view, only: {', '.join(self.ids)}.")
        return f"{self.name}:{self.ids[view]}"

    @property
    def ids(self) -> dict[View, str]:
        """The name that each view is registered under."""
        ids: dict[View, str] = {"numeric": self.numeric_id, "text": self.text_id}
        return {**ids, "board": self.board.id} if self.board else ids

    def __reduce__(self) -> tuple[Any, ...]:
        return load_game, (self.address,)

    @property
    def address(self) -> str:
        """What `load_game` finds this game by: "package" or "package/role"."""
        return f"{self.name}/{self.role}" if self.role else self.name

    def for_role(self, role: str | None) -> "Game":
        if role is None:
            return self
        if self.seat is None:
            raise ValueError(f"{self.name} has one agent, so it takes no role.")
        return self.seat(role)


def load_game(address: str) -> Game:
    package, _, role = address.partition("/")
    game: Game = import_module(package).GAME
    return game.for_role(role or None)
