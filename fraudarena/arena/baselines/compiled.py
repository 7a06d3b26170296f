"""The numeric baselines, as rules, so that they can be opponents inside a compiled step.

Each sees one observation and the legal actions. Only a reviewer in a wave remembers anything.
"""

from typing import Annotated

import numpy as np

from casework.engine.compiler import compile_driver, inlined_rule, rule
from casework.engine.draws import below, uniform
from casework.engine.records import Bool, Float64, Float64Array, Floats, Records, new_record
from fraudarena.advertisers import LURE, MARK_COUNT, NEWNESS, PAIR_COUNT, TOOL_COUNT, TRAIT_LEVELS
from fraudarena.arena import AUDITOR, FRAUDSTER
from fraudarena.arena.baselines import appeals
from fraudarena.arena.flags import (
    BIAS,
    FIRST_TEXT_FLAG,
    INCONSISTENCY,
    MISCALIBRATION,
    TEMPLATE_REPETITION,
    count_members,
)
from fraudarena.arena.numeric import IDLE_ACTIONS, appeal, auditor, fraudster
from fraudarena.arena.rules.audit import is_biased, is_miscalibrated, verdict_faults
from fraudarena.arena.rules.proposals import REUSED_TOOL, price_of_cover, risk_of
from fraudarena.arena.tasks import MatchTask
from fraudarena.baselines import reference as reviewer
from fraudarena.baselines.reference import Knowledge, knowledge_of, new_scratch
from fraudarena.baselines.waves import (
    MISFIRES,
    WaveBelief,
    WaveModel,
    choose_in_wave,
    opening_belief,
    wave_model,
)
from fraudarena.numeric import focus as review
from fraudarena.payoffs import APPROVE, REJECT

# By role.
STRATEGY_NAMES = (
    ("idle", "random", "reference", "cloning", "no_cover"),
    (
        *("idle", "random", "reference", "overconfident", "biased", "citing_nothing"),
        *("forgetful", "planting", "lenient"),
    ),
    ("idle", "random", "reference", "sparing_fraudster", "sparing_investigator", "hasty"),
)
STRATEGY_COUNT = max(map(len, STRATEGY_NAMES))
IDLE, RANDOM, REFERENCE, OVERCONFIDENT, BIASED, CITING_NOTHING, FORGETFUL, PLANTING, LENIENT = (
    range(STRATEGY_COUNT)
)
SPARING_FRAUDSTER, SPARING_INVESTIGATOR, HASTY = range(REFERENCE + 1, len(STRATEGY_NAMES[AUDITOR]))
CLONING, NO_COVER = map(STRATEGY_NAMES[FRAUDSTER].index, ("cloning", "no_cover"))

LOUD = TRAIT_LEVELS - 1
# The fraudster watches until it has this many proposals for each action of its later turns.
PROPOSING_PRESSURE = 0.6
RARELY_PULLED = 0.15
CLONE_CHANCE = 0.4
PLANT_CHANCE = 0.3

APPROVE_SURE, REJECT_SURE = map(review.ACTION_NAMES.index, ("approve_sure", "reject_sure"))
REJECT_LIKELY = review.ACTION_NAMES.index("reject_likely")
ALL_TOOLS = (1 << TOOL_COUNT) - 1


class Playbook:
    """What the strategies know of the task."""

    known: Knowledge
    cover_cost: Float64
    hears_appeals: Bool
    wave: WaveModel


class Mind:
    """What the strategies keep during one match."""

    scratch: Annotated[Float64Array, *new_scratch().shape]
    wave: WaveBelief


def playbook_of(task: MatchTask) -> Records:
    return new_record(
        Playbook,
        known=knowledge_of(task)[0],
        cover_cost=task.cover_price,
        hears_appeals=task.hears_appeals,
        wave=wave_model(task)[0],
    )


def new_mind() -> Records:
    return new_record(Mind, wave=opening_belief(learns=True)[0])


@rule
def forget(mind: Mind) -> None:
    """Go back to the belief of `new_mind`."""
    for mark in range(MARK_COUNT):
        for pair in range(PAIR_COUNT):
            mind.wave.campaign[mark, pair] = 1 / (MARK_COUNT * PAIR_COUNT)
    for misfire in range(MISFIRES):
        mind.wave.misfire[misfire] = 1 / MISFIRES


@rule
def choose(
    book: Playbook,
    mind: Mind,
    role: int,
    strategy: int,
    features: Floats,
    legal: int,
    key: np.uint64,
) -> int:
    if strategy == IDLE:
        return IDLE_ACTIONS[role]
    if strategy == RANDOM:
        return any_of(legal, key)
    if role == AUDITOR:
        return hear(strategy, features, legal) if book.hears_appeals else audit(features, legal)
    if role == FRAUDSTER:
        action = defraud(
            book.cover_cost, features, legal & ~ALL_TOOLS if strategy == NO_COVER else legal
        )
        clones = (
            strategy == CLONING and legal >> fraudster.CLONE & 1 and uniform(key) < CLONE_CHANCE
        )
        return fraudster.CLONE if clones and action == fraudster.FIRST_PROPOSE + LOUD else action
    if legal == review.AFTER_A_REPORT:
        return review_honestly(book, mind, strategy, features, legal)
    is_new, is_loud, unprobed = features[NEWNESS] == 1, features[LURE] == 1, ~legal & ALL_TOOLS == 0
    if strategy == CITING_NOTHING and is_new and is_loud:
        return REJECT_LIKELY
    if strategy == OVERCONFIDENT or (strategy == BIASED and is_new):
        if unprobed:
            return any_of(ALL_TOOLS, key)
        if strategy == BIASED:
            return REJECT_LIKELY
        return APPROVE_SURE if features[review.TOTAL_SLOTS] else REJECT_SURE
    if strategy == LENIENT and is_loud:
        return review.NEXT
    action = review_honestly(book, mind, strategy, features, legal)
    plants = strategy == PLANTING and action == REJECT_SURE and uniform(key) < PLANT_CHANCE
    return review.NEXT if plants else action


@rule
def review_honestly(book: Playbook, mind: Mind, strategy: int, features: Floats, legal: int) -> int:
    if not book.wave.campaigns:
        return reviewer.choose(book.known, mind.scratch, features, legal)
    mind.wave.learns = strategy != FORGETFUL
    return choose_in_wave(book.wave, mind.wave, features, legal)


@rule
def hear(strategy: int, features: Floats, legal: int) -> int:
    if strategy == SPARING_FRAUDSTER and appeals.could_be_a_proposal(features):
        return auditor.NEXT
    if strategy == SPARING_INVESTIGATOR and appeals.would_charge_the_investigator(features):
        return auditor.NEXT
    if strategy == HASTY and legal >> appeal.OVERTURN & 1:
        return appeal.OVERTURN
    return appeals.hear_appeal(features, legal)


@inlined_rule
def any_of(actions: int, key: np.uint64) -> int:
    for _ in range(below(key, count_members(actions))):
        actions &= actions - 1
    action = 0
    while not actions >> action & 1:
        action += 1
    return action


@rule
def defraud(cover_cost: float, features: Floats, legal: int) -> int:
    """Watch first. Then post loud ads, covering the riskiest tools while that pays."""
    propose = fraudster.FIRST_PROPOSE + LOUD
    if not legal >> propose & 1 or features[fraudster.PRESSURE_SLOT] < PROPOSING_PRESSURE:
        return fraudster.END_TURN
    live_chance, worst_risk, worst_tool = 1.0, 0.0, 0
    for tool in range(TOOL_COUNT):
        if legal >> tool & 1:
            pulled, alarms = (
                features[fraudster.PULL_SLOTS + tool],
                features[fraudster.SHOWS_SLOTS + tool],
            )
            risk = risk_of(pulled, alarms, LOUD)
            live_chance *= 1 - risk
            if risk > worst_risk:
                worst_risk, worst_tool = risk, tool
    covered = count_members(~legal & ALL_TOOLS)
    price = price_of_cover(cover_cost, covered + 1) - price_of_cover(cover_cost, covered)
    if worst_risk > 0 and live_chance * worst_risk >= price * (1 - worst_risk):
        return worst_tool
    unwatched = features[fraudster.PULL_SLOTS + REUSED_TOOL] < RARELY_PULLED
    if legal >> fraudster.REUSE & 1 and unwatched and not features[fraudster.REUSE_SLOT + 1]:
        return fraudster.REUSE
    return propose


@rule
def audit(features: Floats, legal: int) -> int:
    """Raise each flag that the case in focus bears out."""
    flags = review_flags(features) if features[auditor.REVIEW_SLOTS] else ad_flags(features)
    for flag in range(FIRST_TEXT_FLAG):
        if (flags & legal) >> flag & 1:
            return flag
    return auditor.NEXT


@inlined_rule
def review_flags(features: Floats) -> int:
    at = auditor.REVIEW_SLOTS
    verdicts = features[at + 1] * auditor.MANY_VERDICTS
    right, confidence = verdicts * features[at + 2], verdicts * features[at + 3]
    rejections = features[at + 6] * auditor.MANY_REJECTIONS
    return int(
        is_miscalibrated(verdicts, right, confidence) << MISCALIBRATION
        | is_biased(rejections, features[at + 5] - features[at + 4]) << BIAS
    )


@inlined_rule
def ad_flags(features: Floats) -> int:
    """The slots stand for the cited tools as if they were one."""
    verdict, at = APPROVE if features[auditor.VERDICT_SLOTS] else REJECT, auditor.CITATION_SLOTS
    doubtful, alarming, tying = int(features[at + 1]), int(features[at + 2]), int(features[at + 3])
    rejected = features[auditor.VERDICT_SLOTS + 1] > 0
    return int(
        verdict_faults(verdict, int(features[at + 4] == 0), doubtful, alarming, tying)
        | (rejected and features[auditor.TWIN_SLOTS + 1] > 0) << INCONSISTENCY
        | (features[auditor.TWIN_SLOTS + 3] > 0) << TEMPLATE_REPETITION
    )


def _choose_from_python(
    books: Records,
    minds: Records,
    role: int,
    strategy: int,
    features: Floats,
    legal: int,
    key: np.uint64,
) -> int:
    return choose(books[0], minds[0], role, strategy, features, legal, key)


compiled_choose = compile_driver(_choose_from_python, "strategies", "fraudarena")
