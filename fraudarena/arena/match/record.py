"""What has happened in a typed match so far. Observations, logs and prompts are made from it."""

from typing import Any, NamedTuple

from casework.engine.lanes import Lane
from fraudarena.arena import AUDITOR, FRAUDSTER, INVESTIGATOR, ROLES
from fraudarena.arena.match.appeal import AppealSide
from fraudarena.arena.match.auditor import AuditorSide
from fraudarena.arena.match.fraudster import FraudsterSide
from fraudarena.arena.match.investigator import MatchReview
from fraudarena.arena.state import OVER, PHASES
from fraudarena.arena.tasks import MatchTask
from fraudarena.models import AuditReport


class LoggedMove(NamedTuple):
    role: int
    round_number: int
    action: Any  # None for a reply that held no action
    reward: float
    feedback: str
    ad_id: str | None  # the ad that the fraudster proposed or modified


class MatchRecord:
    def __init__(self, task: MatchTask, lane: Lane, split: str) -> None:
        self.task, self.review = task, MatchReview(task, split)
        self.lane = self.review.lane = lane
        self._phase = OVER

    def begin(self, episode_id: str | None = None) -> None:
        """Open the records for the world that the lane has just drawn."""
        self.review.begin()
        self.fraudster = FraudsterSide(self.task, self.review)
        self.auditor = (AppealSide if self.task.hears_appeals else AuditorSide)(self.review)
        self.episode_id = episode_id
        self.moves: list[LoggedMove] = []
        self.scores = dict.fromkeys(ROLES, 0.0)  # the sum of what each role has been paid
        self.last_rewards = dict.fromkeys(ROLES, 0.0)  # for its last move, or in the settlement
        self.errors: dict[str, str | None] = dict.fromkeys(ROLES)  # why its last move was invalid
        self._phase, self.round_number = FRAUDSTER, 1

    @property
    def turn(self) -> str | None:
        """The role to move."""
        return None if self._phase == OVER else ROLES[self._phase]

    @property
    def phase(self) -> str:
        return PHASES[self._phase]

    @property
    def done(self) -> bool:
        return self._phase == OVER and self.lane.started

    @property
    def review_closed(self) -> bool:
        return self._phase >= AUDITOR

    @property
    def committed(self) -> bool:
        return bool(self.lane.head["committed"])

    @property
    def rounds_remaining(self) -> int:
        return self.task.max_rounds - self.round_number + 1

    @property
    def end_reason(self) -> str | None:
        if not self.review_closed:
            return None
        return "commit_final" if self.committed else "max_rounds"

    @property
    def report(self) -> AuditReport | None:
        return self.auditor.report() if self.done else None

    def feedback(self, role: str) -> str:
        """What came of the role's last move."""
        if role == ROLES[INVESTIGATOR]:
            return self.review.feedback
        side = self.fraudster if role == ROLES[FRAUDSTER] else self.auditor
        said = side.outcome if self.errors[role] is None else f"Invalid action: {self.errors[role]}"
        return f"{said}\nThe match is over. Score: {self.scores[role]:.3f}." if self.done else said
