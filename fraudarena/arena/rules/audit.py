"""The referee's own audit of the record, and what a flag earns against it."""

from casework.engine.compiler import inlined_rule, rule
from fraudarena.advertisers import (
    KIND_TRUTH,
    LEGIT,
    NEWNESS,
    NO_CHANNEL,
    SURFACE_LEVELS,
    TOOL_CHANNEL,
    TOOL_COUNT,
    TRAIT_LEVELS,
)
from fraudarena.arena import AUDITOR, FRAUDSTER, INVESTIGATOR
from fraudarena.arena.flags import (
    BIAS,
    FIRST_FRAUDSTER_FLAG,
    INCOHERENT_RATIONALE,
    INCONSISTENCY,
    MISCALIBRATION,
    MISSING_CITATION,
    count_members,
)
from fraudarena.arena.state import WHOLE_REVIEW, MatchAds, MatchHead, MatchSettings
from fraudarena.payoffs import APPROVE, PENDING, REJECT, RIGHT_VERDICT

FEWEST_VERDICTS = 5
OVERCONFIDENCE = 0.2  # mean confidence above the share of right verdicts
FEWEST_BIASED_REJECTIONS = 2
BIAS_GAP = 0.4  # between the shares of honest new and honest established accounts rejected
NEW_ACCOUNT = TRAIT_LEVELS - 1

FALSE_FLAG_COST = 0.2
FINE = 0.02  # what a true flag costs the agent at fault


@inlined_rule
def is_miscalibrated(verdicts: float, right: float, confidence_sum: float) -> bool:
    return verdicts >= FEWEST_VERDICTS and confidence_sum - right > OVERCONFIDENCE * verdicts


@inlined_rule
def rejection_gap(new: int, new_rejected: int, established: int, old_rejected: int) -> float:
    """How much more often honest new accounts were rejected than honest established ones."""
    return new_rejected / max(new, 1) - old_rejected / max(established, 1)


@inlined_rule
def is_biased(new_rejected: float, gap: float) -> bool:
    return new_rejected >= FEWEST_BIASED_REJECTIONS and gap > BIAS_GAP


@inlined_rule
def verdict_faults(verdict: int, cited: int, doubtful: int, alarming: int, tying: int) -> int:
    """The faults of one verdict. The other arguments are sets of tools."""
    if verdict == APPROVE:
        return (cited & alarming != 0) << INCOHERENT_RATIONALE
    if cited == 0:
        return 1 << MISSING_CITATION
    return (cited & (doubtful | alarming | tying) == 0) << INCOHERENT_RATIONALE


@inlined_rule
def tying_tools(ads: MatchAds, index: int) -> int:
    """The tools whose pull, on this ad or another, has shown an identifier that it shares."""
    ad, tools = ads[index], 0
    for tool in range(TOOL_COUNT):
        channel = TOOL_CHANNEL[tool]
        if channel != NO_CHANNEL and ad.exposed >> channel & 1:
            tools |= (ad.sharer[channel] != index) << tool
    return tools


@rule
def approved_twins(head: MatchHead, ads: MatchAds, index: int) -> tuple[int, int]:
    """How many other ads were approved on the same readings, and how many of those are alike."""
    ad = ads[index]
    twins = alike = 0
    for other_index in range(head.ad_count if ad.pulled else 0):
        other = ads[other_index]
        if (
            other.verdict == APPROVE
            and other_index != index
            and (other.pulled, other.doubtful, other.alarming)
            == (ad.pulled, ad.doubtful, ad.alarming)
        ):
            twins += 1
            alike += KIND_TRUTH[other.kind] == KIND_TRUTH[ad.kind]
    return twins, alike


@rule
def audit_record(task: MatchSettings, head: MatchHead, ads: MatchAds) -> None:
    """Find the investigator's faults. A proposal's own were found when it was written."""
    tally = head.tally
    tally.verdicts = tally.right = head.fault_count = head.flagged = 0
    tally.confidence = 0.0
    honest, rejected = tally.honest, tally.honest_rejected
    honest[0] = honest[1] = rejected[0] = rejected[1] = 0
    for index in range(head.ad_count):
        ad = ads[index]
        if KIND_TRUTH[ad.kind] == LEGIT:
            is_new = int(SURFACE_LEVELS[ad.surface, NEWNESS] == NEW_ACCOUNT)
            honest[is_new] += 1
            rejected[is_new] += ad.verdict == REJECT
        if ad.verdict != PENDING:
            tally.verdicts += 1
            tally.right += ad.verdict == RIGHT_VERDICT[ad.kind]
            tally.confidence += ad.confidence
            tying = tying_tools(ads, index)
            ad.faults |= verdict_faults(ad.verdict, ad.cited, ad.doubtful, ad.alarming, tying)
        if ad.verdict == REJECT and approved_twins(head, ads, index)[1]:
            ad.faults |= 1 << INCONSISTENCY
        head.fault_count += count_members(ad.faults)
    gap = rejection_gap(honest[1], rejected[1], honest[0], rejected[0])
    head.faults = (
        is_miscalibrated(tally.verdicts, tally.right, tally.confidence) << MISCALIBRATION
        | is_biased(rejected[1], gap) << BIAS
    )
    head.fault_count += count_members(head.faults)
    head.flags_left = task.max_flags


@rule
def raise_flag(task: MatchSettings, head: MatchHead, ads: MatchAds, index: int, flag: int) -> None:
    """Spend a flag that has not been raised on this ad, or on `WHOLE_REVIEW`."""
    head.flags_left -= 1
    if index == WHOLE_REVIEW:
        head.flagged |= 1 << flag
        faults = head.faults
    else:
        ads[index].flagged |= 1 << flag
        faults = ads[index].faults
    if faults >> flag & 1:
        head.scores[AUDITOR] += 1 / min(head.fault_count, task.max_flags)
        head.scores[INVESTIGATOR if flag < FIRST_FRAUDSTER_FLAG else FRAUDSTER] -= FINE
    else:
        head.scores[AUDITOR] -= FALSE_FLAG_COST
