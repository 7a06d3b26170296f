"""A match on the server: who sits at it, and what each of them is sent."""

import time
from random import Random
from typing import Any

from pydantic import BaseModel

from fraudarena.arena import ROLES, role_number
from fraudarena.arena.match import Match, OutOfTurnError
from fraudarena.arena.seats.players import Player, player
from fraudarena.arena.seats.tasks import POOL, POOLS
from fraudarena.episode.grading import true_rings
from wrappers.fraudarena.results import RingDebrief
from wrappers.fraudarena.review import LONG_FIELDS
from wrappers.shared.messages import dumps, merged
from wrappers.shared.refusals import Cause, RefusalError
from wrappers.shared.resets import World
from wrappers.shared.session import require_end
from wrappers.shared.writer import ObservationWriter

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


class Table:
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
        self.started = False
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
    def in_play(self) -> bool:
        return self.started and not self.match.done

    def step(self, role: str, action: BaseModel) -> None:
        try:
            self.match.step(role, action)
        except OutOfTurnError as error:
            raise RefusalError(Cause.OUT_OF_TURN, str(error)) from None
        self.started, self.played_at = True, time.monotonic()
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
