"""The `reference` strategy: Bayes' rule over kinds of advertiser, and the value of one more pull.

It knows the task's mix and how each kind shows in each tool, and sees only the observation.
"""

from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from casework.engine.compiler import compile_driver, rule
from casework.engine.records import Float64Array, Floats, Records, new_record
from fraudarena.advertisers import (
    FIRST_RING_KIND,
    KIND_COUNT,
    NO_CHANNEL,
    TOOL_CHANNEL,
    TOOL_COUNT,
    TRAIT_CHANCES,
    TRAIT_COUNT,
    TRAIT_LEVELS,
)
from fraudarena.numeric.focus import (
    AFTER_A_REPORT,
    CONFIDENCES,
    FIRST_RULING,
    LINK,
    MANY_SHARERS,
    MANY_STEPS_PER_AD,
    NEXT,
    OBSERVATION_NAMES,
    READING_SLOTS,
    SHARER_SLOTS,
)
from fraudarena.payoffs import (
    APPROVE,
    BRIER_WEIGHT,
    ESCALATE,
    RIGHT_LINK,
    RIGHT_VERDICT,
    VERDICT_PAYOFF,
    WRONG_LINK,
)
from fraudarena.tasks import ReviewTask

Belief = NDArray[np.float64]

REJECTED, ALARMED, CLEARED, MATCH_STRENGTH, STEPS_PER_AD = map(
    OBSERVATION_NAMES.index,
    (
        "sharers_rejected",
        "sharers_alarming",
        "sharers_cleared",
        "match_strength",
        "steps_per_ad_left",
    ),
)

# How much more often each of these goes with a ring member than with any other ad.
RING_ODDS_IF_SHARED, RING_ODDS_IF_UNSHARED = 5.0, 0.6
RING_ODDS_IF_SHARER_SUSPECT, RING_ODDS_IF_SHARER_CLEARED = 2.5, 0.5
SUSPECT_MATCH = 0.5  # the strength of a match that was rejected or raised an alarm

# A step is worth this much payoff elsewhere when none is to spare, and nothing when there are
# this many for each ad.
DEAREST_STEP, AMPLE_STEPS_PER_AD = 0.3, 4.0
CHEAPEST_STEP = 0.02
EVERY_KIND = np.arange(KIND_COUNT, dtype=np.uint8)
CONFIDENCE_LEVELS = len(CONFIDENCES)
SURE_FROM = sum(CONFIDENCES.values()) / CONFIDENCE_LEVELS


class Knowledge:
    shares: Annotated[Float64Array, KIND_COUNT]
    chances: Annotated[Float64Array, TOOL_COUNT, 3, KIND_COUNT]  # of clean, doubtful, alarming


def knowledge_of(task: ReviewTask) -> Records:
    chances = task.reading_chances().transpose(1, 2, 0)
    return new_record(Knowledge, shares=task.kind_shares(), chances=chances)


def new_scratch() -> Belief:
    """Room for a belief, and for the one that a reading would lead to."""
    return np.empty((2, KIND_COUNT))


@rule
def choose(known: Knowledge, scratch: Belief, features: Floats, legal: int) -> int:
    """The numeric action to play, given an observation and the legal actions as a bitset."""
    if legal == AFTER_A_REPORT:
        return NEXT
    belief, after = scratch[0], scratch[1]
    infer(known, features, belief)
    price = price_of_step(features, DEAREST_STEP)
    best_action, best_value = best_ruling(belief, EVERY_KIND, price)
    for tool in range(TOOL_COUNT):
        if not legal >> tool & 1:
            continue
        value = -price
        for reading in range(3):
            for kind in range(KIND_COUNT):
                after[kind] = belief[kind] * known.chances[tool, reading, kind]
            value += best_ruling(after, EVERY_KIND, price)[1]
        if value > best_value:
            best_action, best_value = tool, value
    in_ring = 0.0
    for kind in range(FIRST_RING_KIND, KIND_COUNT):
        in_ring += belief[kind]
    return link_first(best_action, features, legal, in_ring, price)


@rule
def price_of_step(features: Floats, dearest: float) -> float:
    steps_per_ad = features[STEPS_PER_AD] * MANY_STEPS_PER_AD
    return float(max(dearest * (1 - steps_per_ad / AMPLE_STEPS_PER_AD), CHEAPEST_STEP))


@rule
def link_first(action: int, features: Floats, legal: int, in_ring: float, price: float) -> int:
    """`LINK` if `action` would leave an ad whose link is worth a step, and otherwise `action`."""
    has_partner = legal >> LINK & 1 == 1 and features[MATCH_STRENGTH] >= SUSPECT_MATCH
    pays = in_ring * RIGHT_LINK + (1 - in_ring) * WRONG_LINK > price
    return LINK if action >= FIRST_RULING and has_partner and pays else action


@rule
def infer(known: Knowledge, features: Floats, belief: Belief) -> None:
    """The probability of each kind, given the surface, the readings and the sharers."""
    ring_odds, total = odds_of_ring(features), 0.0
    for kind in range(KIND_COUNT):
        chance = known.shares[kind] * (ring_odds if kind >= FIRST_RING_KIND else 1.0)
        for trait in range(TRAIT_COUNT):
            chance *= TRAIT_CHANCES[kind, trait, round(features[trait] * (TRAIT_LEVELS - 1))]
        for tool in range(TOOL_COUNT):
            if features[READING_SLOTS + tool]:
                chance *= known.chances[tool, reading_in(features, tool), kind]
        belief[kind] = chance
        total += chance
    for kind in range(KIND_COUNT):
        belief[kind] /= total


@rule
def reading_in(features: Floats, tool: int) -> int:
    """0, 1 or 2 for a pulled tool that read clean, doubtful or alarming."""
    slot = READING_SLOTS + tool
    return int(features[slot + TOOL_COUNT] + 2 * features[slot + 2 * TOOL_COUNT])


@rule
def odds_of_ring(features: Floats) -> float:
    odds = 1.0
    for tool in range(TOOL_COUNT):
        if TOOL_CHANNEL[tool] != NO_CHANNEL:
            if features[SHARER_SLOTS + TOOL_CHANNEL[tool]]:
                odds *= RING_ODDS_IF_SHARED
            elif features[READING_SLOTS + tool]:
                odds *= RING_ODDS_IF_UNSHARED
    odds *= RING_ODDS_IF_SHARER_SUSPECT ** (
        max(features[REJECTED], features[ALARMED]) * MANY_SHARERS
    )
    return float(odds * RING_ODDS_IF_SHARER_CLEARED ** (features[CLEARED] * MANY_SHARERS))


@rule
def best_ruling(weights: Belief, kinds: NDArray[np.uint8], price: float) -> tuple[int, float]:
    """The best way to leave an ad that is one of `kinds`, and its worth times the total weight."""
    best_action, best_value = NEXT, 0.0
    for verdict in range(APPROVE, ESCALATE + 1):
        total = right = payoff = 0.0
        for column in range(len(kinds)):
            total += weights[column]
            right += weights[column] * (RIGHT_VERDICT[kinds[column]] == verdict)
            payoff += weights[column] * VERDICT_PAYOFF[kinds[column], verdict]
        value = payoff - BRIER_WEIGHT * right * (1 - right / total) - price * total
        if value > best_value:
            ruling = CONFIDENCE_LEVELS * (verdict - APPROVE) + (right > SURE_FROM * total)
            best_action, best_value = FIRST_RULING + ruling, value
    return best_action, best_value


def _choose_from_python(known: Records, scratch: Belief, features: Floats, legal: int) -> int:
    return choose(known[0], scratch, features, legal)


compiled_choose = compile_driver(_choose_from_python, "reviewer", "fraudarena")
