"""The `reference` strategy for a wave: it works out the day's campaigns as it reviews.

It keeps a probability for each possible campaign (a mark and a pair of tools) and for each tool
that may be misfiring, and revises them by Bayes' rule after every ad and every report. The other
campaigns are averaged over, not enumerated. It sees only the observation.
"""

from typing import Annotated

import numpy as np

from casework.engine.compiler import compile_driver, rule
from casework.engine.lanes import Lane
from casework.engine.records import (
    Bool,
    Float64,
    Float64Array,
    Floats,
    Records,
    UInt8,
    UInt8Array,
    new_record,
)
from fraudarena.advertisers import (
    COVER_KIND,
    EXPOSURE_CHANCE,
    FIRST_RING_KIND,
    FRAUD,
    KIND_TRUTH,
    MARK_COUNT,
    MARKED_SURFACE_CHANCES,
    NO_TOOL,
    PAIR_COUNT,
    SURFACE_CHANCES,
    TOOL_COUNT,
    TOOL_PAIRS,
    TRAIT_COUNT,
    TRAIT_LEVELS,
)
from fraudarena.baselines.reference import (
    best_ruling,
    link_first,
    odds_of_ring,
    price_of_step,
    reading_in,
)
from fraudarena.numeric.focus import (
    AFTER_A_REPORT,
    FIRST_RULING,
    FRAUD_REPORT_SLOT,
    LINK,
    NEXT,
    READING_SLOTS,
)
from fraudarena.tasks import ReviewTask

# A profile is a way for an ad to read: as a kind that is not fraud, or as a fraud that one pair of
# tools exposes. The kinds that are not fraud come first, here as in the list of kinds.
FIRST_FRAUD = int((KIND_TRUTH != FRAUD).sum())
PROFILES = FIRST_FRAUD + PAIR_COUNT
MISFIRES = NO_TOOL + 1
ALARM = np.array([0.0, 0.0, 1.0])

DEAREST_STEP = 0.1  # tuned on the train split


class WaveModel:
    """What holds for every queue of a task."""

    campaigns: UInt8
    shares: Annotated[Float64Array, FIRST_FRAUD]
    fraud_share: Float64
    ring_share: Float64  # of the frauds
    kinds: Annotated[UInt8Array, PROFILES]  # whose payoffs each profile has
    chances: Annotated[Float64Array, MISFIRES, TOOL_COUNT, 3, PROFILES]  # of each reading


class WaveBelief:
    """What is believed of this queue."""

    learns: Bool
    campaign: Annotated[Float64Array, MARK_COUNT, PAIR_COUNT]  # that of a fraud picked at random
    misfire: Annotated[Float64Array, MISFIRES]

    # Scratch space, about the ad in focus.
    prior: Annotated[Float64Array, PROFILES]  # given its surface and its sharers
    likelihood: Annotated[Float64Array, MISFIRES, PROFILES]  # of its readings
    forecast: Annotated[Float64Array, TOOL_COUNT, 3, PROFILES]  # of the next reading
    weights: Annotated[Float64Array, 3, PROFILES]  # now, and after one and two more pulls
    fit: Annotated[Float64Array, PROFILES]


def wave_model(task: ReviewTask) -> Records:
    shares, by_kind = task.kind_shares(), task.reading_chances()
    profiles = by_kind[[*range(FIRST_FRAUD), *[COVER_KIND] * PAIR_COUNT]]
    for profile, tools in enumerate(map(list, TOOL_PAIRS), FIRST_FRAUD):
        profiles[profile, tools] += EXPOSURE_CHANCE * (ALARM - profiles[profile, tools])
    chances = np.array([profiles] * MISFIRES)
    for tool in range(TOOL_COUNT):
        chances[tool, :, tool] += task.misfire * (ALARM - profiles[:, tool])
    frauds = shares[FIRST_FRAUD:]
    return new_record(
        WaveModel,
        campaigns=task.campaigns,
        shares=shares[:FIRST_FRAUD],
        fraud_share=frauds.sum(),
        ring_share=shares[FIRST_RING_KIND:].sum() / frauds.sum(),
        kinds=[*range(FIRST_FRAUD), *[FIRST_FRAUD + frauds.argmax()] * PAIR_COUNT],
        chances=chances.transpose(0, 2, 3, 1),
    )


def opening_belief(*, learns: bool) -> Records:
    campaign = 1 / (MARK_COUNT * PAIR_COUNT)
    return new_record(WaveBelief, learns=learns, campaign=campaign, misfire=1 / MISFIRES)


def true_belief(task: ReviewTask, lane: Lane) -> Records:
    """The belief of a reviewer who is told the day's campaigns and its misfiring tool."""
    head, belief = lane.head, new_record(WaveBelief)
    campaigns = head["campaign_marks"][: task.campaigns], head["campaign_tools"][: task.campaigns]
    np.add.at(belief["campaign"][0], campaigns, 1 / task.campaigns)
    belief["misfire"][0, head["misfiring_tool"]] = 1
    return belief


@rule
def choose_in_wave(model: WaveModel, belief: WaveBelief, features: Floats, legal: int) -> int:
    """The numeric action to play, given an observation and the legal actions as a bitset."""
    if legal == AFTER_A_REPORT:
        if belief.learns:
            # This ad has been learned from once, so that lesson is taken back first.
            is_fraud = features[FRAUD_REPORT_SLOT]
            learn(model, belief, features, 1.0, 1.0, undo=True)
            learn(model, belief, features, 1.0 - is_fraud, is_fraud, undo=False)
        return NEXT
    fraud_odds = 1 + model.ring_share * (odds_of_ring(features) - 1)
    weigh(model, belief, features, 1.0, fraud_odds)
    fraud_chance = infer(model, belief)
    price = price_of_step(features, DEAREST_STEP)
    in_ring = fraud_chance * (1 - (1 - model.ring_share) / fraud_odds)
    action = link_first(best_move(model, belief, legal, price), features, legal, in_ring, price)
    if belief.learns and action >= FIRST_RULING and action != LINK:
        learn(model, belief, features, 1.0, fraud_odds, undo=False)
    return action


@rule
def surface_in(features: Floats) -> int:
    surface = 0
    for trait in range(TRAIT_COUNT):
        surface = surface * TRAIT_LEVELS + round(features[trait] * (TRAIT_LEVELS - 1))
    return surface


@rule
def weigh(
    model: WaveModel, belief: WaveBelief, features: Floats, other_odds: float, fraud_odds: float
) -> None:
    """Fill `prior` and `likelihood`. The odds carry evidence from beyond the ad itself."""
    surface = surface_in(features)
    for kind in range(FIRST_FRAUD):
        belief.prior[kind] = other_odds * model.shares[kind] * SURFACE_CHANCES[kind, surface]
    for pair in range(PAIR_COUNT):
        chance = 0.0
        for mark in range(MARK_COUNT):
            chance += belief.campaign[mark, pair] * MARKED_SURFACE_CHANCES[mark, surface]
        belief.prior[FIRST_FRAUD + pair] = fraud_odds * model.fraud_share * chance
    for misfire in range(MISFIRES):
        for profile in range(PROFILES):
            chance = 1.0
            for tool in range(TOOL_COUNT):
                if features[READING_SLOTS + tool]:
                    chance *= model.chances[misfire, tool, reading_in(features, tool), profile]
            belief.likelihood[misfire, profile] = chance
    for profile in range(PROFILES):
        belief.fit[profile] = 0.0
        for misfire in range(MISFIRES):
            belief.fit[profile] += belief.misfire[misfire] * belief.likelihood[misfire, profile]


@rule
def infer(model: WaveModel, belief: WaveBelief) -> float:
    """Fill the present `weights` and `forecast`, and return the chance that the ad is fraud."""
    weights = belief.weights[0]
    total = fraud = 0.0
    for profile in range(PROFILES):
        weights[profile] = belief.prior[profile] * belief.fit[profile]
        total += weights[profile]
        fraud += weights[profile] * (profile >= FIRST_FRAUD)
    for profile in range(PROFILES):
        weights[profile] /= total
        for tool in range(TOOL_COUNT):
            for reading in range(3):
                chance = 0.0
                for misfire in range(MISFIRES):
                    weight = belief.misfire[misfire] * belief.likelihood[misfire, profile]
                    chance += weight * model.chances[misfire, tool, reading, profile]
                belief.forecast[tool, reading, profile] = chance / belief.fit[profile]
    return fraud / total


@rule
def best_move(model: WaveModel, belief: WaveBelief, legal: int, price: float) -> int:
    """A ruling or a pull. It looks two pulls ahead, because one alarm is seldom enough."""
    best_action, best_value = best_ruling(belief.weights[0], model.kinds, price)
    for tool in range(TOOL_COUNT):
        if legal >> tool & 1:
            value = 0.0
            for reading in range(3):
                value += suppose(belief, 1, tool, reading) * -price
                value += worth_of_one_more(model, belief, legal - (1 << tool), price)
            if value > best_value:
                best_action, best_value = tool, value
    return best_action


@rule
def worth_of_one_more(model: WaveModel, belief: WaveBelief, legal: int, price: float) -> float:
    """What the ad is worth after a supposed pull, with or without one more."""
    best_value = best_ruling(belief.weights[1], model.kinds, price)[1]
    for tool in range(TOOL_COUNT):
        if legal >> tool & 1:
            value = 0.0
            for reading in range(3):
                value += suppose(belief, 2, tool, reading) * -price
                value += best_ruling(belief.weights[2], model.kinds, price)[1]
            best_value = max(best_value, value)
    return best_value


@rule
def suppose(belief: WaveBelief, pulls: int, tool: int, reading: int) -> float:
    """Fill the weights after so many pulls, the last with this result, and return their sum."""
    total = 0.0
    for profile in range(PROFILES):
        weight = belief.weights[pulls - 1, profile] * belief.forecast[tool, reading, profile]
        belief.weights[pulls, profile] = weight
        total += weight
    return total


@rule
def learn(
    model: WaveModel,
    belief: WaveBelief,
    features: Floats,
    other_odds: float,
    fraud_odds: float,
    undo: bool,
) -> None:
    """Weight each campaign and each misfire by how well it explains an ad."""
    weigh(model, belief, features, other_odds, fraud_odds)
    as_other = as_fraud = 0.0
    for profile in range(PROFILES):
        chance = belief.prior[profile] * belief.fit[profile]
        as_other += chance * (profile < FIRST_FRAUD)
        as_fraud += chance * (profile >= FIRST_FRAUD)
    surface, own_share, total = surface_in(features), 1 / model.campaigns, 0.0
    for mark in range(MARK_COUNT):
        looks = fraud_odds * model.fraud_share * MARKED_SURFACE_CHANCES[mark, surface]
        for pair in range(PAIR_COUNT):
            as_own = looks * belief.fit[FIRST_FRAUD + pair]
            # The other campaigns are taken to differ from this one, so that they are found too.
            held = min(belief.campaign[mark, pair], own_share)
            as_rest = (as_fraud - held * as_own) / (1 - held) if model.campaigns > 1 else 0.0
            chance = as_other + own_share * as_own + (1 - own_share) * as_rest
            belief.campaign[mark, pair] *= 1 / chance if undo else chance
            total += belief.campaign[mark, pair]
    for mark in range(MARK_COUNT):
        for pair in range(PAIR_COUNT):
            belief.campaign[mark, pair] /= total
    total = 0.0
    for misfire in range(MISFIRES):
        chance = 0.0
        for profile in range(PROFILES):
            chance += belief.prior[profile] * belief.likelihood[misfire, profile]
        belief.misfire[misfire] *= 1 / chance if undo else chance
        total += belief.misfire[misfire]
    for misfire in range(MISFIRES):
        belief.misfire[misfire] /= total


def _choose_from_python(model: Records, belief: Records, features: Floats, legal: int) -> int:
    return choose_in_wave(model[0], belief[0], features, legal)


compiled_choose_in_wave = compile_driver(_choose_from_python, "wave_reviewer", "fraudarena")
