"""The numeric baselines, as rules, so that they can be opponents inside a compiled step.

Each sees one observation and the legal actions, and remembers nothing.
"""

import numpy as np

from casework.engine.compiler import compile_driver, inlined_rule, rule
from casework.engine.draws import below, uniform
from casework.engine.records import Float64, Floats, Records, new_record
from fraudarena.advertisers import LURE, NEWNESS, TOOL_COUNT, TRAIT_LEVELS
from fraudarena.arena import AUDITOR, FRAUDSTER
from fraudarena.arena.flags import (
    BIAS,
    FIRST_TEXT_FLAG,
    INCOHERENT_RATIONALE,
    INCONSISTENCY,
    MISCALIBRATION,
    MISSING_CITATION,
    TEMPLATE_REPETITION,
    count_members,
)
from fraudarena.arena.numeric import IDLE_ACTIONS, auditor, fraudster
from fraudarena.arena.rules.audit import (
    BIAS_GAP,
    FEWEST_BIASED_REJECTIONS,
    FEWEST_VERDICTS,
    OVERCONFIDENCE,
)
from fraudarena.arena.rules.proposals import REUSED_TOOL, price_of_cover, risk_of
from fraudarena.arena.tasks import MatchTask
from fraudarena.baselines import reference as reviewer
from fraudarena.baselines.reference import Belief, Knowledge, knowledge_of
from fraudarena.numeric import focus as review

# By role.
STRATEGY_NAMES = (
    ("idle", "random", "reference", "cloning", "no_cover"),
    ("idle", "random", "reference", "overconfident", "biased", "citing_nothing"),
    ("idle", "random", "reference"),
)
STRATEGY_COUNT = max(map(len, STRATEGY_NAMES))
IDLE, RANDOM, REFERENCE, OVERCONFIDENT, BIASED, CITING_NOTHING = range(STRATEGY_COUNT)
CLONING, NO_COVER = map(STRATEGY_NAMES[FRAUDSTER].index, ("cloning", "no_cover"))

LOUD = TRAIT_LEVELS - 1
# The fraudster watches until it has this many proposals for each action of its later turns.
PROPOSING_PRESSURE = 0.6
RARELY_PULLED = 0.15
CLONE_CHANCE = 0.4

APPROVE_SURE, REJECT_SURE = map(review.ACTION_NAMES.index, ("approve_sure", "reject_sure"))
REJECT_LIKELY = review.ACTION_NAMES.index("reject_likely")
ALL_TOOLS = (1 << TOOL_COUNT) - 1


class Playbook:
    """What the strategies know of the task."""

    known: Knowledge
    cover_cost: Float64


def playbook_of(task: MatchTask) -> Records:
    return new_record(Playbook, known=knowledge_of(task)[0], cover_cost=task.cover_cost)


@rule
def choose(
    book: Playbook,
    scratch: Belief,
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
        return audit(features, legal)
    if role == FRAUDSTER:
        action = defraud(
            book.cover_cost, features, legal & ~ALL_TOOLS if strategy == NO_COVER else legal
        )
        clones = (
            strategy == CLONING and legal >> fraudster.CLONE & 1 and uniform(key) < CLONE_CHANCE
        )
        return fraudster.CLONE if clones and action == fraudster.FIRST_PROPOSE + LOUD else action
    is_new, is_loud, unprobed = features[NEWNESS] == 1, features[LURE] == 1, ~legal & ALL_TOOLS == 0
    if strategy == CITING_NOTHING and is_new and is_loud:
        return REJECT_LIKELY
    if strategy == OVERCONFIDENT or (strategy == BIASED and is_new):
        if unprobed:
            return any_of(ALL_TOOLS, key)
        if strategy == BIASED:
            return REJECT_LIKELY
        return APPROVE_SURE if features[review.TOTAL_SLOTS] else REJECT_SURE
    return reviewer.choose(book.known, scratch, features, legal)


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
    verdicts, rejections = features[at + 1] * auditor.MANY_VERDICTS, features[at + 6]
    overconfident = (
        verdicts >= FEWEST_VERDICTS and features[at + 3] - features[at + 2] > OVERCONFIDENCE
    )
    biased = features[at + 5] - features[at + 4] > BIAS_GAP
    biased &= rejections * auditor.MANY_REJECTIONS >= FEWEST_BIASED_REJECTIONS
    return int(overconfident << MISCALIBRATION | biased << BIAS)


@inlined_rule
def ad_flags(features: Floats) -> int:
    approved, rejected = (
        features[auditor.VERDICT_SLOTS] > 0,
        features[auditor.VERDICT_SLOTS + 1] > 0,
    )
    at = auditor.CITATION_SLOTS
    alarming, baseless = features[at + 2] > 0, features[at] > 0 and features[at + 3] == 0
    return int(
        (not approved and features[at + 4] > 0) << MISSING_CITATION
        | (alarming if approved else baseless) << INCOHERENT_RATIONALE
        | (rejected and features[auditor.TWIN_SLOTS + 1] > 0) << INCONSISTENCY
        | (features[auditor.TWIN_SLOTS + 3] > 0) << TEMPLATE_REPETITION
    )


def _choose_from_python(
    books: Records,
    scratch: Belief,
    role: int,
    strategy: int,
    features: Floats,
    legal: int,
    key: np.uint64,
) -> int:
    return choose(books[0], scratch, role, strategy, features, legal, key)


compiled_choose = compile_driver(_choose_from_python, "strategies", "fraudarena")
