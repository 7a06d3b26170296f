"""The investigator alone, on the wire."""

from collections.abc import MutableMapping
from typing import Any

from pydantic import Field

from fraudarena import GAME
from fraudarena.episode.episode import ReviewEpisode
from fraudarena.episode.grading import true_rings
from fraudarena.models import AdFraudState, AdReviewAction, AdReviewObservation
from wrappers.shared.messages import dumps, validate
from wrappers.shared.openenv import EpisodeHandler
from wrappers.shared.resets import ResetRequest, Worlds
from wrappers.shared.session import Debrief, Session
from wrappers.shared.sockets import frame

ENVELOPE_FIELDS = {"done", "reward", "metadata"}
LONG_FIELDS = ("evidence_ledger", "queue_digest", "decided_ads", "case_files")
NO_STATE = AdFraudState(episode_id="")

LastResults = MutableMapping[str, dict[str, Any]]  # each caller's latest, for `/grader`


class ReviewReset(ResetRequest):
    # They would be half of each reply, so they wait to be asked for.
    case_files: bool = Field(default=False, description="Send the investigator's `case_files` too.")


class RingDebrief(Debrief):
    rings: list[list[str]]  # the ad ids of each true ring


class ReviewSession(Session[ReviewEpisode]):
    game = GAME
    reset_model = ReviewReset
    observation_model = AdReviewObservation
    state_model = AdFraudState
    long_fields = LONG_FIELDS
    envelope_fields = ENVELOPE_FIELDS

    def _play(self, action: AdReviewAction) -> None:
        action.metadata.clear()  # no rule reads it, and it can be as large as a frame
        super()._play(action)

    def observation_fields(self) -> dict[str, Any]:
        return self.episode.observation_fields(case_files=self.world.request.case_files)

    def state(self) -> AdFraudState:
        return self.episode.state.model_copy(update={"episode_id": self.world.episode_id})

    def debrief(self) -> RingDebrief:
        debrief = vars(super().debrief())
        return RingDebrief(**debrief, rings=[ring.ad_ids for ring in true_rings(self.episode.lane)])

    def result(self) -> dict[str, Any]:
        return {
            "task_id": self.world.task.id,
            "grader_score": self.episode.clipped_score,
            "episode_id": self.world.episode_id,
            **self.episode.grading()._asdict(),
            "mode": "single_agent",
            "seed": self.world.seed,
        }


class ReviewHandler(EpisodeHandler[ReviewSession]):
    """In this protocol, a step with no episode to play gets an observation and not an error."""

    def __init__(self, worlds: Worlds, results: LastResults, caller: str) -> None:
        super().__init__(ReviewSession, worlds)
        self.results = results
        self.caller = caller

    def step(self, data: dict[str, Any]) -> str:
        session = self._session
        if session is None or session.done:
            validate(AdReviewAction, data)
            return frame("observation", unplayed(session))
        return super().step(data)

    def answer(self, text: str) -> str | None:
        playing = self._session if self._session and not self._session.done else None
        reply = super().answer(text)
        if playing and playing.done:
            self.results[self.caller] = playing.result()
        return reply

    def state(self, data: dict[str, Any]) -> str:
        return super().state(data) if self._session else frame("state", dumps(NO_STATE))


def unplayed(session: ReviewSession | None) -> str:
    last = session.observation_fields() if session else vars(AdReviewObservation())
    reason = "The episode is already complete" if session else "No episode is running"
    observation = {name: value for name, value in last.items() if name not in ENVELOPE_FIELDS}
    observation["feedback"] = f"{reason}. Call reset."
    return dumps({"observation": observation, "reward": 0.0, "done": True, "metadata": {}})
