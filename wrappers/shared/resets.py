"""From a reset request to the world that it asks for."""

import secrets
from collections.abc import Sequence
from typing import Any, NamedTuple

from pydantic import BaseModel, Field

from casework.engine.lanes import Split
from casework.game import Game
from casework.serving import Options
from wrappers.shared.refusals import Cause, RefusalError, clipped

SEED_BITS = 53  # too many to search, and exact in JavaScript
LONGEST_ID = 255


class ResetRequest(BaseModel):
    """Other keys are ignored."""

    task_id: str | None = None
    seed: int | None = Field(default=None, ge=0, lt=2**64)
    split: Split | None = None
    episode_id: str | None = Field(default=None, max_length=LONGEST_ID)


NO_CHOICES = ResetRequest()  # as the default of a route, it makes the body optional


class World(NamedTuple):
    """All that is needed to start an episode, or to start the same one again."""

    task: Any
    split: Split
    seed: int  # it gives away the hidden truth, so it is shown only at the end
    episode_id: str
    request: Any  # the reset, in its server's own model

    @property
    def seed_was_given(self) -> bool:
        """If not, the server chose the world, and lets it be played once."""
        return self.request.seed is not None


class Worlds:
    """A game's tasks as this server was told to set them."""

    def __init__(self, game: Game, options: Options) -> None:
        self.tasks = {task.id: game.task(task.id, options.settings) for task in game.tasks}
        self.default_task_id = game.task(options.task_id).id
        self.default_split = options.split
        self.call_models = any(task.calls_models for task in self.tasks.values())

    def listing(self, fields: Sequence[str]) -> list[dict[str, Any]]:
        return [{name: getattr(task, name) for name in fields} for task in self.tasks.values()]

    def choose(self, request: ResetRequest) -> World:
        task_id = request.task_id or self.default_task_id
        if task_id not in self.tasks:
            message = f"Unknown task {clipped(task_id)!r}. Choose from: {', '.join(self.tasks)}."
            raise RefusalError(Cause.BAD_RESET, message)
        return World(
            self.tasks[task_id],
            request.split or self.default_split,
            secrets.randbits(SEED_BITS) if request.seed is None else request.seed,
            request.episode_id or secrets.token_hex(16),
            request,
        )
