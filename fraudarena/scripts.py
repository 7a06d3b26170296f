"""Typed strategies written as generators, which yield one action after another."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from casework.policy import Context, TypedPolicy
from fraudarena.models import AdReviewAction, AdReviewObservation, CaseFile
from fraudarena.world import ACCOUNT_AGE_DAYS, MARKETS, PAYMENT_TYPES, TONES

Script = Iterator[AdReviewAction]

END_TURN = AdReviewAction(action_type="end_turn")


@dataclass
class Seat:
    """Holds the latest observation, for a script to read between its actions."""

    observation: AdReviewObservation


def scripted(script: Callable[[Context, Seat], Script]) -> Callable[[Context], TypedPolicy]:
    """A policy that follows a script, and ends the turn when the script has no more to say."""

    def make(context: Context) -> TypedPolicy:
        seat = Seat(AdReviewObservation())
        actions = script(context, seat)

        def policy(observation: AdReviewObservation) -> AdReviewAction:
            seat.observation = observation
            return next(actions, END_TURN)

        return policy

    return make


def pull(ad_id: str, tool: str) -> AdReviewAction:
    fields = {"action_type": "investigate", "ad_id": ad_id, "investigation_target": tool}
    return AdReviewAction.model_validate(fields)


def rule_on(
    ad_id: str, verdict: str, confidence: float | None = None, rationale: str | None = None
) -> AdReviewAction:
    fields = {"verdict": verdict, "confidence": confidence, "rationale": rationale}
    return AdReviewAction.model_validate({"action_type": "verdict", "ad_id": ad_id, **fields})


def join(ad_id: str, other: str) -> AdReviewAction:
    return AdReviewAction(action_type="link_accounts", ad_id=ad_id, linked_ad_id=other)


def newness_of(case: CaseFile) -> int:
    return next(n for n, days in enumerate(ACCOUNT_AGE_DAYS) if case.account_age_days in days)


def surface_levels(case: CaseFile) -> tuple[int, ...]:
    return (
        TONES.index(case.tone),
        newness_of(case),
        MARKETS.index(case.market),
        PAYMENT_TYPES.index(case.payment_type),
    )
