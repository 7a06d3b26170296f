"""The matches of a server, live and archived: who sits at each, and what they are sent."""

import time
from random import Random
from typing import Annotated, Any

from cachetools import FIFOCache
from pydantic import BaseModel, Field

from casework.panel import Panel
from casework.scorecard import scorecard_panel
from casework.serving import Options
from fraudarena.advertisers import TONES
from fraudarena.arena import ROLES, role_number
from fraudarena.arena.match import Match, OutOfTurnError
from fraudarena.arena.match.scorecard import scorecard
from fraudarena.arena.rules.proposals import FRESH_COST, LURE_PAY, REUSE_COST
from fraudarena.arena.seats.players import Player, player
from fraudarena.arena.seats.tasks import POOL, POOLS
from fraudarena.arena.tasks import MatchTask, match_task
from fraudarena.episode.grading import true_rings
from wrappers.fraudarena.session import LONG_FIELDS, LastResults, ReviewReset, RingDebrief
from wrappers.shared.messages import dumps, merged, validate
from wrappers.shared.observations import ObservationWriter
from wrappers.shared.refusals import Cause, RefusalError, clipped
from wrappers.shared.resets import World, Worlds
from wrappers.shared.session import require_end
from wrappers.shared.store import Store

ARCHIVE_SIZE = 200
SUMMARY_FIELDS = {
    "task_id",
    "phase",
    "round_number",
    "max_rounds",
    "proposals_used",
    "max_proposals",
    "fraudster_committed",
    "grader_score",
    "end_reason",
}

Name = Annotated[str, Field(max_length=64)]


class MatchSettings(BaseModel):
    """What a reset may change of its task, which checks the values."""

    audit: Name | None = None
    max_looks: int | None = None
    max_rounds: int | None = None
    max_proposals: int | None = None
    max_fraudster_actions_per_turn: int | None = None
    max_investigator_actions_per_turn: int | None = None
    allowed_categories: Annotated[list[Name], Field(fail_fast=True)] | None = None


class MatchRequest(ReviewReset, MatchSettings):
    baselines: dict[Name, Name] = Field(
        default={}, description="The seats that the server plays, each with a baseline's name."
    )


class HostedMatch:
    def __init__(self, world: World, baselines: dict[str, str], alias: str) -> None:
        self.world = world
        self.id = world.episode_id  # whoever knows it can take a free seat
        self.alias = alias  # what listings call it until the end
        self.match = Match(world.task, world.split)
        self.match.reset(world.seed, self.id)
        self.baselines = {role: self._baseline(role, name) for role, name in baselines.items()}
        self.seated: set[str] = set()  # the roles that have a live socket
        self.callers: dict[str | None, str] = {}  # who last held each seat; None made the match
        self._writers = {
            role: ObservationWriter(LONG_FIELDS if role == "investigator" else ()) for role in ROLES
        }
        self.steps = 0  # those that a client asked for
        self.played_at = time.monotonic()
        self.archived_at: float | None = None
        if not self.is_exhibition:
            self._play_baselines()

    def _baseline(self, role: str, name: str) -> Player:
        if name == POOL:
            name = Random(f"{role} {self.world.seed}").choice(POOLS[role_number(role)])
        return player(self.match, role, name, self.world.seed)

    @property
    def is_exhibition(self) -> bool:
        """Baselines hold every seat, so it waits for a spectator and hides nothing from one."""
        return len(self.baselines) == len(ROLES)

    @property
    def done(self) -> bool:
        return self.match.done

    def step(self, role: str, action: BaseModel) -> None:
        try:
            self.match.step(role, action)
        except OutOfTurnError as error:
            raise RefusalError(Cause.OUT_OF_TURN, str(error)) from None
        self.steps, self.played_at = self.steps + 1, time.monotonic()
        if not self.is_exhibition:
            self._play_baselines()

    def _play_baselines(self) -> None:
        while (role := self.match.turn) in self.baselines:
            self.match.step(role, self.baselines[role]())

    def observation(self, role: str, *, case_files: bool) -> str:
        match = self.match
        setting: dict[str, Any] = {
            "match_id": self.id,
            "role": role,
            "phase": match.phase,
            "round_number": match.round_number,
            "max_rounds": match.task.max_rounds,
            "rounds_remaining": match.rounds_remaining,
        }
        if match.done:
            setting["metadata"] = {"seed": self.world.seed}
        if role == "investigator":
            fields = match.review.observation_fields(case_files=case_files)
        else:
            fields = vars(match.observation(role))
        return self._writers[role].write(fields | setting)

    def state(self, role: str | None) -> str:
        return merged(dumps(self.match.state(role)), dumps({"match_id": self.id}))

    def summary(self, name: str) -> dict[str, Any]:
        """What any onlooker may know, under the given name."""
        state = self.match.state(None)
        return {
            "match_id": name,
            **state.model_dump(include=SUMMARY_FIELDS),
            "rewards": {role: getattr(state, f"{role}_reward") for role in ROLES},
            "connected_roles": [role for role in ROLES if role in self.seated],
            "done": self.match.done,
        }

    def listing(self) -> dict[str, Any]:
        return self.summary(self.id if self.match.done else self.alias)

    def result(self) -> dict[str, Any]:
        """For `/grader`."""
        ours = {"match_id": self.id, "mode": "multi_agent", "seed": self.world.seed}
        return self.match.grading() | ours

    def debrief(self, role: str | None) -> RingDebrief:
        require_end(self.match.done)
        return RingDebrief(
            seed=self.world.seed,
            score=self.match.scores[role or "investigator"],
            panel=self.match.debrief(),
            rings=[ring.ad_ids for ring in true_rings(self.match.lane)],
        )

    def scorecard(self, role: str | None) -> Panel:
        """A role's score move by move, beside `reference` in every seat that no baseline held."""
        role = role or "investigator"
        names = dict.fromkeys(ROLES, "reference") | self.world.request.baselines
        reference = None
        if not self.world.task.calls_models:
            again = HostedMatch(self.world, names | {role: "reference"}, self.alias)
            again._play_baselines()
            reference = again.match.scores[role]
        return scorecard_panel(scorecard(self.match, role), self.match.scores[role], reference)

    def table(self) -> dict[str, Any]:
        """Who plays, and the limits and prices that every player may know."""
        task, match = self.match.task, self.match
        is_capped = not match.committed and match.rounds_remaining > 1
        return {
            "task_id": task.id,
            "turn": match.turn,
            "open_seats": [one for one in ROLES if one not in {*self.seated, *self.baselines}],
            "has_guests": len(self.baselines) < len(ROLES) - 1,
            "turn_cap": task.max_investigator_actions_per_turn if is_capped else None,
            "turn_moves": int(match.lane.head["turn_actions"]) * (match.turn == "investigator"),
            "prices": {
                "lures": dict(zip(TONES, LURE_PAY.tolist(), strict=True)),
                "cover": task.cover_price,
                "fresh": FRESH_COST,
                "reuse": REUSE_COST,
            },
        }


class Lobby:
    def __init__(self, options: Options, worlds: Worlds, results: LastResults) -> None:
        self.options = options
        self.worlds = worlds
        self.results = results
        self.live: Store[HostedMatch] = Store(
            options, self._archive, lambda hosted: bool(hosted.seated)
        )
        self.archive: FIFOCache[str, HostedMatch] = FIFOCache(ARCHIVE_SIZE)
        self.created = self.finished = 0

    def create(self, request: MatchRequest, caller: str) -> HostedMatch:
        world = self.worlds.choose(request)
        if (namesake := self.live.get(world.episode_id)) and not namesake.done:
            raise RefusalError(Cause.BAD_RESET, "That episode_id is in use. Choose another.")
        settings = request.model_dump(include=set(MatchSettings.model_fields), exclude_none=True)
        try:
            usual = match_task(world.task.id, self.options.settings)
            task = validate(MatchTask, usual.model_dump() | settings, Cause.BAD_SETTING)
            hosted = HostedMatch(
                world._replace(task=task), request.baselines, f"live-{self.created + 1}"
            )
        except ValueError as error:
            raise RefusalError(Cause.BAD_RESET, str(error)) from None
        hosted.callers[None] = caller
        self.live.add(hosted.id, hosted)
        self.created += 1
        return hosted

    def is_live(self, hosted: HostedMatch) -> bool:
        return self.live.get(hosted.id) is hosted

    def find(self, match_id: str, *, archived: bool = False) -> HostedMatch:
        if hosted := self.live.get(match_id) or (archived and self.archive.get(match_id)):
            return hosted
        raise RefusalError(Cause.UNKNOWN_MATCH, f"No match has the id {clipped(match_id)!r}.")

    def step(self, hosted: HostedMatch, role: str, action: BaseModel) -> None:
        hosted.step(role, action)
        self.live.touch(hosted.id)
        if hosted.done:
            self.finished += 1
            result = hosted.result()
            for caller in hosted.callers.values():
                self.results[caller] = result

    def sit(self, hosted: HostedMatch, role: str, caller: str) -> None:
        if role in hosted.seated or role in hosted.baselines:
            raise RefusalError(Cause.SEAT_TAKEN, f"The {role}'s seat is taken.")
        hosted.seated.add(role)
        hosted.callers[role] = caller
        self.live.touch(hosted.id)

    def leave(self, hosted: HostedMatch, role: str | None) -> None:
        hosted.seated -= {role}
        if hosted.done and not hosted.seated and self.is_live(hosted):
            self.live.drop(hosted.id)

    def _archive(self, match_id: str, hosted: HostedMatch) -> None:
        # A flood of abandoned resets must not push out the matches that were played.
        if hosted.steps:
            hosted.archived_at = time.time()
            self.archive.pop(match_id, None)
            self.archive[match_id] = hosted
