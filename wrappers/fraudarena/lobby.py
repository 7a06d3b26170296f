"""All the matches of a server, live and archived."""

import time
from collections import OrderedDict
from typing import Annotated

from pydantic import BaseModel, Field

from casework.serving import Options
from fraudarena.arena.tasks import match_task
from wrappers.fraudarena.results import LastResults
from wrappers.fraudarena.table import Table
from wrappers.shared.refusals import Cause, RefusalError, clipped
from wrappers.shared.resets import ResetRequest, Worlds
from wrappers.shared.store import Store

ARCHIVE_SIZE = 200

Name = Annotated[str, Field(max_length=64)]


class MatchSettings(BaseModel):
    max_rounds: int | None = Field(default=None, ge=1, le=20)
    max_proposals: int | None = Field(default=None, ge=0, le=50)
    max_fraudster_actions_per_turn: int | None = Field(default=None, ge=1, le=10)
    max_investigator_actions_per_turn: int | None = Field(default=None, ge=1, le=30)
    allowed_categories: list[Name] | None = Field(default=None, max_length=64)


class MatchRequest(ResetRequest, MatchSettings):
    baselines: dict[Name, Name] = Field(
        default={}, description="The seats that the server plays, each with a baseline's name."
    )


class Lobby:
    def __init__(self, options: Options, worlds: Worlds, results: LastResults) -> None:
        self.options = options
        self.worlds = worlds
        self.results = results
        self.live: Store[Table] = Store(options, self._archive, lambda table: bool(table.seated))
        self.archive: OrderedDict[str, Table] = OrderedDict()
        self.created = self.finished = 0

    def create(self, request: MatchRequest, caller: str) -> Table:
        world = self.worlds.choose(request)
        if (namesake := self.live.get(world.episode_id)) and not namesake.match.done:
            raise RefusalError(Cause.BAD_RESET, "That episode_id is in use. Choose another.")
        settings = request.model_dump(include=set(MatchSettings.model_fields), exclude_none=True)
        try:
            task = match_task(world.task.id, **{**self.options.settings, **settings})
            table = Table(world._replace(task=task), request.baselines, f"live-{self.created + 1}")
        except ValueError as error:
            raise RefusalError(Cause.BAD_RESET, str(error)) from None
        table.callers[None] = caller
        self.live.add(table.id, table)
        self.created += 1
        return table

    def is_live(self, table: Table) -> bool:
        return self.live.get(table.id) is table

    def find(self, match_id: str, *, archived: bool = False) -> Table:
        if table := self.live.get(match_id) or (archived and self.archive.get(match_id)):
            return table
        raise RefusalError(Cause.UNKNOWN_MATCH, f"No match has the id {clipped(match_id)!r}.")

    def step(self, table: Table, role: str, action: BaseModel) -> None:
        table.step(role, action)
        self.live.touch(table.id)
        if table.match.done:
            self.finished += 1
            result = table.result()
            for caller in table.callers.values():
                self.results.record(caller, result)

    def sit(self, table: Table, role: str, caller: str) -> None:
        if role in table.seated or role in table.baselines:
            raise RefusalError(Cause.SEAT_TAKEN, f"The {role}'s seat is taken.")
        table.seated.add(role)
        table.callers[role] = caller
        self.live.touch(table.id)

    def leave(self, table: Table, role: str | None) -> None:
        table.seated -= {role}
        if table.match.done and not table.seated and self.is_live(table):
            self.live.drop(table.id)

    def _archive(self, match_id: str, table: Table) -> None:
        # A flood of abandoned resets must not push out the matches that were played.
        if table.started:
            table.archived_at = time.time()
            self.archive.pop(match_id, None)
            self.archive[match_id] = table
            if len(self.archive) > ARCHIVE_SIZE:
                self.archive.popitem(last=False)
