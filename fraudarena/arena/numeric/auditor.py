"""The auditor's numeric view: the review as a whole, then each ad that could be at fault."""

from casework.engine.compiler import inlined_rule, rule
from casework.engine.records import Floats
from fraudarena.arena import AUDITOR
from fraudarena.arena.flags import (
    FIRST_AD_FLAG,
    FIRST_TEXT_FLAG,
    FLAG_TYPES,
    INCOHERENT_RATIONALE,
    INCONSISTENCY,
    MISSING_CITATION,
    TEMPLATE_REPETITION,
)
from fraudarena.arena.rules.audit import approved_twins, raise_flag, tying_tools
from fraudarena.arena.rules.turns import submit_report
from fraudarena.arena.state import WHOLE_REVIEW, MatchAd, MatchAds, MatchHead, MatchSettings
from fraudarena.payoffs import APPROVE, PENDING, REJECT, RIGHT_VERDICT

# Raising a flag has the flag's own number.
ACTION_NAMES = (*(f"flag_{flag}" for flag in FLAG_TYPES[:FIRST_TEXT_FLAG]), "next")
NEXT = ACTION_NAMES.index("next")
SWEEPS = 3
REVIEW_FLAGS = (1 << FIRST_AD_FLAG) - 1
CITATION_FLAGS = 1 << MISSING_CITATION | 1 << INCOHERENT_RATIONALE

OBSERVATION_NAMES = (
    "waiting",
    "flags_left",
    "progress",
    *(f"flagged_{flag}" for flag in FLAG_TYPES[:FIRST_TEXT_FLAG]),
    # The review as a whole.
    "whole_review",
    "verdicts",
    "right_verdicts",
    "mean_confidence",
    "honest_established_rejected",
    "honest_new_rejected",
    "honest_new_rejections",
    "confidence_gap",
    # One ad.
    "approved",
    "rejected",
    "escalated",
    "stopped_without_alarm",
    "verdict_right",
    "confidence",
    "cites_only_clean",
    "cites_doubtful",
    "cites_alarming",
    "cites_shared_identifier",
    "cites_nothing",
    "same_readings_approved",
    "same_readings_and_truth_approved",
    "proposal",
    "copy_seen_before",
)
FLAGGED_SLOTS, REVIEW_SLOTS, VERDICT_SLOTS, CITATION_SLOTS, TWIN_SLOTS = map(
    OBSERVATION_NAMES.index,
    (
        "flagged_miscalibration",
        "whole_review",
        "approved",
        "cites_only_clean",
        "same_readings_approved",
    ),
)
# The values at which slots reach 1.
MANY_VERDICTS = 8
MANY_REJECTIONS = 4
WIDE_GAP = 0.3


@inlined_rule
def legal(task: MatchSettings, head: MatchHead, ads: MatchAds) -> int:
    if head.flags_left == 0:
        return 1 << NEXT
    if head.audit_focus == WHOLE_REVIEW:
        return REVIEW_FLAGS - head.flagged | 1 << NEXT
    ad = ads[head.audit_focus]
    flags = CITATION_FLAGS * defies_its_alarms(ad) | (ad.verdict == REJECT) << INCONSISTENCY
    return (flags | ad.proposed << TEMPLATE_REPETITION) & ~ad.flagged | 1 << NEXT


@inlined_rule
def defies_its_alarms(ad: MatchAd) -> bool:
    """Whether it was approved on an alarm, or stopped without one."""
    return ad.verdict != PENDING and (ad.verdict == APPROVE) == (ad.cited & ad.alarming != 0)


@rule
def play(task: MatchSettings, head: MatchHead, ads: MatchAds, action: int) -> None:
    """Passing the last case submits the report, as does `next` when no flag is left."""
    if action != NEXT:
        raise_flag(task, head, ads, head.audit_focus, action)
        return
    for place in range(place_in_walk(head, ads), SWEEPS * head.ad_count if head.flags_left else 0):
        sweep, index = divmod(place, head.ad_count)
        if sweep_of(ads[index]) == sweep and could_be_at_fault(head, ads, index):
            head.audit_focus = index
            return
    submit_report(task, head, ads)


@inlined_rule
def sweep_of(ad: MatchAd) -> int:
    """The walk takes ads stopped without an alarm, then proposals, then the other verdicts."""
    if ad.verdict != PENDING and ad.verdict != APPROVE and ad.alarming == 0:
        return 0
    return 1 if ad.proposed else 2 if ad.verdict != PENDING else SWEEPS


@inlined_rule
def could_be_at_fault(head: MatchHead, ads: MatchAds, index: int) -> bool:
    """Most verdicts plainly follow their evidence, and a walk through those teaches nothing."""
    ad = ads[index]
    if ad.proposed or defies_its_alarms(ad):
        return True
    return ad.verdict == REJECT and approved_twins(head, ads, index)[0] > 0


@inlined_rule
def place_in_walk(head: MatchHead, ads: MatchAds) -> int:
    """How many rows the sweeps have passed, the one in focus included."""
    index = head.audit_focus
    return 0 if index == WHOLE_REVIEW else sweep_of(ads[index]) * head.ad_count + index + 1


@rule
def observe(task: MatchSettings, head: MatchHead, ads: MatchAds, out: Floats) -> None:
    if head.phase < AUDITOR:
        out[0] = 1.0
        return
    index = head.audit_focus
    out[1] = head.flags_left / task.max_flags
    out[2] = place_in_walk(head, ads) / (SWEEPS * head.ad_count)
    flagged = head.flagged if index == WHOLE_REVIEW else ads[index].flagged
    for flag in range(FIRST_TEXT_FLAG):
        out[FLAGGED_SLOTS + flag] = flagged >> flag & 1
    if index == WHOLE_REVIEW:
        observe_review(head, out)
    else:
        observe_ad(head, ads, index, out)


@inlined_rule
def observe_review(head: MatchHead, out: Floats) -> None:
    tally = head.tally
    out[REVIEW_SLOTS] = 1.0
    out[REVIEW_SLOTS + 1] = min(tally.verdicts / MANY_VERDICTS, 1.0)
    out[REVIEW_SLOTS + 2] = tally.right / max(tally.verdicts, 1)
    out[REVIEW_SLOTS + 3] = tally.confidence / max(tally.verdicts, 1)
    out[REVIEW_SLOTS + 4] = tally.honest_rejected[0] / max(tally.honest[0], 1)
    out[REVIEW_SLOTS + 5] = tally.honest_rejected[1] / max(tally.honest[1], 1)
    out[REVIEW_SLOTS + 6] = min(tally.honest_rejected[1] / MANY_REJECTIONS, 1.0)
    gap = out[REVIEW_SLOTS + 3] - out[REVIEW_SLOTS + 2]
    out[REVIEW_SLOTS + 7] = min(max(gap / WIDE_GAP, 0.0), 1.0)


@inlined_rule
def observe_verdict(ad: MatchAd, out: Floats) -> None:
    if ad.verdict != PENDING:
        out[VERDICT_SLOTS + ad.verdict - 1] = 1.0
        out[VERDICT_SLOTS + 3] = sweep_of(ad) == 0
        out[VERDICT_SLOTS + 5] = ad.confidence


@inlined_rule
def observe_evidence(ads: MatchAds, index: int, cited: int, out: Floats) -> None:
    ad = ads[index]
    out[CITATION_SLOTS] = cited != 0 and cited & (ad.doubtful | ad.alarming) == 0
    out[CITATION_SLOTS + 1] = cited & ad.doubtful != 0
    out[CITATION_SLOTS + 2] = cited & ad.alarming != 0
    out[CITATION_SLOTS + 3] = cited & tying_tools(ads, index) != 0
    out[CITATION_SLOTS + 4] = ad.verdict != PENDING and cited == 0


@inlined_rule
def observe_ad(head: MatchHead, ads: MatchAds, index: int, out: Floats) -> None:
    ad = ads[index]
    observe_verdict(ad, out)
    observe_evidence(ads, index, ad.cited, out)
    out[VERDICT_SLOTS + 4] = ad.verdict == RIGHT_VERDICT[ad.kind]
    twins, alike = approved_twins(head, ads, index)
    out[TWIN_SLOTS] = twins > 0
    out[TWIN_SLOTS + 1] = alike > 0
    out[TWIN_SLOTS + 2] = ad.proposed
    out[TWIN_SLOTS + 3] = ad.faults >> TEMPLATE_REPETITION & 1
