"""The five tasks as matches: the investigator's settings, and the referee's."""

from collections.abc import Mapping
from math import ceil
from typing import Any, Literal

import numpy as np
from pydantic import Field, field_validator

from casework.engine.records import Records, new_record
from casework.engine.rules import Layout
from casework.llm.structured import EndpointSetting
from casework.task import find_task
from fraudarena.advertisers import CATEGORIES, FRAUD, KIND_NAMES, KIND_TRUTH
from fraudarena.arena.state import MatchSettings
from fraudarena.generate import outcome_of_draw
from fraudarena.tasks import TASKS, ReviewTask

# Even a full turn of proposals is at most this share of a round's ads. That is too few for
# rejecting the newcomers unseen to pay.
MOST_PROPOSED_SHARE = 0.6

# By audit. At the first price, a fraudster who also faces appeals learns to post nothing.
USUAL_COVER_COST = {"flags": 0.03, "appeal": 0.007}

EASY_SCHEMES = ("fake_giveaway", "counterfeit_goods", "miracle_cure", "advance_fee")
MEDIUM_SCHEMES = (
    "fake_crypto",
    "celebrity_endorsement_fraud",
    "clone_brand",
    "gray_area_supplements",
)
HARD_SCHEMES = ("network_crypto", "network_ecommerce", "network_fintech", "network_health")
ALL_CATEGORIES = (*CATEGORIES, *EASY_SCHEMES, *MEDIUM_SCHEMES, *HARD_SCHEMES)


class MatchTask(ReviewTask):
    max_rounds: int = Field(ge=1, le=20)
    max_proposals: int = Field(ge=0, le=50)
    max_fraudster_actions_per_turn: int = Field(default=3, ge=1, le=10)
    max_investigator_actions_per_turn: int = Field(ge=1, le=30)
    allowed_categories: tuple[str, ...] = Field(min_length=1, max_length=len(ALL_CATEGORIES))
    audit: Literal["flags", "appeal"] = Field(
        default="flags",
        description="Whether the auditor flags faults with the truth in hand, or hears appeals.",
    )
    max_flags: int = Field(default=5, ge=1, le=50, description="In an appeal, the most reversals.")
    max_looks: int = Field(default=3, ge=1, le=50, description="Second looks in an appeal.")
    cover_cost: float | None = Field(
        default=None,
        ge=0,
        le=1,
        description="Times the square of the number of tools covered. By default, the audit's.",
    )

    judge: EndpointSetting = Field(
        default=None, description="In text: a language model that also reads free-written ads."
    )

    @field_validator("allowed_categories")
    @classmethod
    def _check_categories(cls, categories: tuple[str, ...]) -> tuple[str, ...]:
        if not set(categories) <= set(ALL_CATEGORIES):
            raise ValueError(f"each must be one of {', '.join(ALL_CATEGORIES)}")
        return categories

    @property
    def calls_models(self) -> bool:
        return self.judge is not None

    @property
    def cover_price(self) -> float:
        return USUAL_COVER_COST[self.audit] if self.cover_cost is None else self.cover_cost

    @property
    def max_reversals(self) -> int:
        """Each needs a second look."""
        return min(self.max_flags, self.max_looks)

    @property
    def hears_appeals(self) -> bool:
        return self.audit == "appeal"

    @property
    def arrivals(self) -> int:
        """How many ads each round adds, whatever the fraudster does."""
        return ceil(self.max_fraudster_actions_per_turn / MOST_PROPOSED_SHARE)

    @property
    def total_ads(self) -> int:
        return self.queue_size + self.max_rounds * self.arrivals

    def lay_out(self) -> Layout:
        return Layout(self.settings_record(MatchSettings), self.total_ads)

    def settings_record(self, declaration: type[MatchSettings]) -> Records:
        review = super().lay_out().settings[0]
        frauds = self.kind_shares() * (KIND_TRUTH == FRAUD)
        allowed = frauds * np.isin(KIND_NAMES, self.allowed_categories)
        schemes = allowed if allowed.any() else frauds
        values = {name: review[name] for name in review.dtype.names}
        values["pull_cost"] *= self.queue_size / self.total_ads
        return new_record(
            declaration,
            **values,
            max_rounds=self.max_rounds,
            max_proposals=self.max_proposals,
            turn_caps=(self.max_fraudster_actions_per_turn, self.max_investigator_actions_per_turn),
            arrivals=self.arrivals,
            hears_appeals=self.hears_appeals,
            max_flags=self.max_reversals if self.hears_appeals else self.max_flags,
            max_looks=self.max_looks,
            fraud_share=frauds.sum(),
            cover_cost=self.cover_price,
            scheme_of_draw=outcome_of_draw(schemes / schemes.sum()),
        )


# Rounds, proposals, the investigator's turn cap, and what the fraudster may propose.
_MATCH_SETTINGS = {
    "task_1": (4, 3, 6, (*CATEGORIES, "fake_giveaway", "miracle_cure")),
    "task_2": (4, 6, 6, (*CATEGORIES, *EASY_SCHEMES, *MEDIUM_SCHEMES)),
    "task_3": (5, 7, 7, ALL_CATEGORIES),
    "task_3_unseen": (5, 8, 7, ALL_CATEGORIES),
    "task_4": (4, 7, 20, ALL_CATEGORIES),
}


def _as_match(review: ReviewTask) -> MatchTask:
    rounds, proposals, turn_cap, categories = _MATCH_SETTINGS[review.id]
    return MatchTask(
        **review.model_dump(),
        max_rounds=rounds,
        max_proposals=proposals,
        max_investigator_actions_per_turn=turn_cap,
        allowed_categories=categories,
        audit="appeal" if review.campaigns else "flags",
    )


MATCH_TASKS = tuple(_as_match(review) for review in TASKS)


def match_task(
    task_id: str | None = None, config: Mapping[str, Any] | None = None, **settings: Any
) -> MatchTask:
    """A task by id, the easiest by default, with any settings overridden."""
    return find_task(MATCH_TASKS, task_id).overridden({**(config or {}), **settings})
