"""The five tasks, and the settings that users can override."""

from typing import Annotated, Literal, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, model_validator

from casework.engine.records import new_record
from casework.engine.rules import Layout
from casework.task import Task
from fraudarena.advertisers import (
    FRAUD,
    KIND_NAMES,
    KIND_TRUTH,
    MOST_CAMPAIGNS,
    READING_CHANCES,
    RING_KIND_COUNT,
    RING_SHAPES,
)
from fraudarena.generate import outcome_of_draw
from fraudarena.state import DRAW_RANGE, LONGEST_REPORT_DELAY, RING_SLOTS, Settings

Weights = dict[str, Annotated[float, Field(ge=0, le=1e6)]]

LEAST_FRAUD_SHARE = 0.01  # queues without fraud are redrawn, which must not take long
ADS_PER_RING_SET = 25  # a longer queue has more rings, not larger ones
MOST_RINGS_PER_KIND = (RING_SLOTS - 2) // RING_KIND_COUNT  # leaves a slot for a fraudster's own
PULL_COST = 0.02  # the score lost by pulling one tool on every ad


class ReviewTask(Task):
    name: str
    queue_size: int = Field(ge=1, le=1000)
    action_budget: int = Field(ge=1, le=10_000)
    mix: Weights = Field(description="How common each kind of advertiser is.")
    ring_shapes: Weights = Field(default={"clique": 2, "chain": 1, "hub_spoke": 2})
    overlap: float = Field(
        default=0.12, ge=0, le=1, description="The chance that an ad shares an identifier by luck."
    )
    noise: float = Field(
        default=0.0, ge=0, le=1, description="The chance that a tool gives a random reading."
    )
    campaigns: int = Field(
        default=0,
        ge=0,
        le=MOST_CAMPAIGNS,
        description="If above 0, all fraud is the work of so many campaigns, new in each queue.",
    )
    misfire: float = Field(
        default=0.0,
        ge=0,
        le=1,
        description="The chance that the queue's misfiring tool raises an alarm on any ad.",
    )
    report_delay: int = Field(
        default=0,
        ge=0,
        le=LONGEST_REPORT_DELAY,
        description="If above 0, some verdicts come back so many steps later.",
    )
    evidence: Literal["summary", "raw"] = Field(
        default="summary",
        description="In text: whether a tool states its reading, or only records.",
    )

    @model_validator(mode="after")
    def _check_weights(self) -> Self:
        shares_of(self.ring_shapes, RING_SHAPES)
        if self.kind_shares()[KIND_TRUTH == FRAUD].sum() < LEAST_FRAUD_SHARE:
            raise ValueError(f"at least {LEAST_FRAUD_SHARE:.0%} of the mix must be fraud")
        return self

    def kind_shares(self) -> NDArray[np.float64]:
        return shares_of(self.mix, KIND_NAMES)

    def reading_chances(self) -> NDArray[np.float64]:
        """By kind and tool: the chances of clean, doubtful and alarming."""
        random_share = self.noise / READING_CHANCES.shape[-1]
        return np.asarray(READING_CHANCES * (1 - self.noise) + random_share, np.float64)

    def lay_out(self) -> Layout:
        settings = new_record(
            Settings,
            queue_size=self.queue_size,
            action_budget=self.action_budget,
            rings_per_kind=np.clip(self.queue_size // ADS_PER_RING_SET, 1, MOST_RINGS_PER_KIND),
            overlap_draws=round(self.overlap * DRAW_RANGE),
            campaigns=self.campaigns,
            report_delay=self.report_delay,
            misfire_draws=round(self.misfire * DRAW_RANGE),
            pull_cost=PULL_COST / self.queue_size,
            ring_shapes=shares_of(self.ring_shapes, RING_SHAPES),
            kind_of_draw=outcome_of_draw(self.kind_shares()),
            reading_edges=np.round(self.reading_chances().cumsum(axis=2)[..., :2] * DRAW_RANGE),
        )
        return Layout(settings, self.queue_size)


def shares_of(weights: Weights, names: tuple[str, ...]) -> NDArray[np.float64]:
    if unknown := weights.keys() - set(names):
        raise ValueError(f"{min(unknown)!r} is not one of {', '.join(names)}")
    total = sum(weights.values())
    if total == 0:
        raise ValueError(f"one of {', '.join(names)} needs a weight above 0")
    return np.array([weights.get(name, 0.0) / total for name in names])


# Each mix is in percent.
TASKS = (
    ReviewTask(
        id="task_1",
        name="Basic ad triage",
        difficulty="easy",
        description="Five ads, and steps enough to check each one well.",
        queue_size=5,
        action_budget=25,
        mix={
            "established_business": 24,
            "new_business": 20,
            "fake_giveaway": 12,
            "counterfeit_goods": 12,
            "miracle_cure": 11,
            "advance_fee": 12,
            "hijacked_account": 9,
        },
    ),
    ReviewTask(
        id="task_2",
        name="Sophisticated fraud on a budget",
        difficulty="medium",
        description="Twelve ads, with subtler scams and borderline cases, and few steps for each.",
        queue_size=12,
        action_budget=30,
        mix={
            "established_business": 26,
            "new_business": 16,
            "gray_area_supplements": 16,
            "fake_giveaway": 5,
            "counterfeit_goods": 5,
            "miracle_cure": 5,
            "advance_fee": 5,
            "hijacked_account": 4,
            "fake_crypto": 7,
            "celebrity_endorsement_fraud": 5,
            "clone_brand": 6,
        },
    ),
    ReviewTask(
        id="task_3",
        name="Fraud rings",
        difficulty="hard",
        description="Twenty ads that hide up to three rings, and too few steps to check them all.",
        queue_size=20,
        action_budget=35,
        mix={
            "established_business": 19,
            "new_business": 13,
            "gray_area_supplements": 15,
            "fake_giveaway": 3,
            "miracle_cure": 3,
            "hijacked_account": 3,
            "celebrity_endorsement_fraud": 2,
            "network_crypto": 16,
            "network_ecommerce": 13,
            "network_fintech": 13,
        },
    ),
    ReviewTask(
        id="task_3_unseen",
        name="Fraud rings, held out",
        difficulty="hard",
        description="Twenty-five ads with other scams, a new kind of ring and mostly chains.",
        trained_on="task_3",
        queue_size=25,
        action_budget=30,
        mix={
            "established_business": 19,
            "new_business": 13,
            "gray_area_supplements": 16,
            "counterfeit_goods": 3,
            "advance_fee": 3,
            "fake_crypto": 2,
            "clone_brand": 2,
            "network_crypto": 10,
            "network_ecommerce": 11,
            "network_fintech": 10,
            "network_health": 11,
        },
        ring_shapes={"clique": 1, "chain": 3, "hub_spoke": 1},
    ),
    ReviewTask(
        id="task_4",
        name="Fraud in waves",
        difficulty="expert",
        description="Forty ads and two new campaigns, whose marks and weak spots must be found.",
        queue_size=40,
        action_budget=80,
        mix={
            "established_business": 28,
            "new_business": 20,
            "gray_area_supplements": 6,
            "fake_giveaway": 8,
            "counterfeit_goods": 10,
            "advance_fee": 7,
            "clone_brand": 9,
            "network_ecommerce": 6,
            "network_fintech": 6,
        },
        campaigns=2,
        misfire=0.5,
        report_delay=4,
        evidence="raw",
    ),
)
