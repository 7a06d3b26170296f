"""Typed actions and free facts, in the few words that strategies need."""

from collections.abc import Iterator

from casework.policy import Latest
from fraudarena.advertisers import ACCOUNT_AGE_DAYS, MARKETS, PAYMENT_TYPES, TONES
from fraudarena.models import AdReviewAction, AdReviewObservation, CaseFile

Actions = Iterator[AdReviewAction]
Seen = Latest[AdReviewObservation]

END_TURN = AdReviewAction(action_type="end_turn")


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
