"""The auditor's numeric view of an appeal: each open ad, newest first, and never the truth.

It shares the slots of the audit by flags that mean the same here, and adds its own after them.
"""

from casework.engine.compiler import inlined_rule, rule
from casework.engine.records import Floats
from fraudarena.advertisers import LURE, SURFACE_LEVELS, TRAIT_LEVELS
from fraudarena.arena import AUDITOR
from fraudarena.arena.flags import count_members
from fraudarena.arena.numeric import auditor
from fraudarena.arena.numeric.auditor import NEXT, REVIEW_SLOTS, observe_evidence, observe_verdict
from fraudarena.arena.rules.appeal import is_open, overturn, take_second_look
from fraudarena.arena.rules.audit import tying_tools
from fraudarena.arena.rules.turns import submit_report
from fraudarena.arena.state import WHOLE_REVIEW, MatchAds, MatchHead, MatchSettings

ACTION_NAMES = (*auditor.ACTION_NAMES, "second_look", "overturn")
LOOK, OVERTURN = map(ACTION_NAMES.index, ("second_look", "overturn"))

OBSERVATION_NAMES = (
    *auditor.OBSERVATION_NAMES,
    "looks_left",
    "lure",
    "arrived_later",
    "looked",
    "look_any_alarming",
    "look_two_alarming",
    "look_two_doubtful",
)
LOOKS_LEFT, AD_LURE, ARRIVED_LATER, LOOKED, ANY_ALARMING, TWO_ALARMING, TWO_DOUBTFUL = range(
    len(auditor.OBSERVATION_NAMES), len(OBSERVATION_NAMES)
)


@inlined_rule
def legal(task: MatchSettings, head: MatchHead, ads: MatchAds) -> int:
    if head.audit_focus == WHOLE_REVIEW:
        return 1 << NEXT
    return 1 << NEXT | 1 << (OVERTURN if ads[head.audit_focus].looked else LOOK)


@rule
def play(task: MatchSettings, head: MatchHead, ads: MatchAds, action: int) -> None:
    """A reversal moves on, as `next` does. The report is submitted when nothing is left to do."""
    if action == LOOK:
        take_second_look(task, head, ads, head.audit_focus)
        return
    if action == OVERTURN:
        overturn(task, head, ads, head.audit_focus)
    unseen = head.ad_count if head.audit_focus == WHOLE_REVIEW else head.audit_focus
    for index in range(unseen - 1 if head.flags_left and head.looks_left else -1, -1, -1):
        if is_open(ads[index]):
            head.audit_focus = index
            return
    submit_report(task, head, ads)


@rule
def observe(task: MatchSettings, head: MatchHead, ads: MatchAds, out: Floats) -> None:
    if head.phase < AUDITOR:
        out[0] = 1.0
        return
    out[1], out[LOOKS_LEFT] = head.flags_left / task.max_flags, head.looks_left / task.max_looks
    if head.audit_focus == WHOLE_REVIEW:
        out[REVIEW_SLOTS] = 1.0
    else:
        observe_case(task, head, ads, head.audit_focus, out)


@rule
def observe_case(
    task: MatchSettings, head: MatchHead, ads: MatchAds, index: int, out: Floats
) -> None:
    """The `cites_` slots describe all the evidence on record, whatever the rationale cited."""
    ad = ads[index]
    out[2] = 1 - index / head.ad_count
    observe_verdict(ad, out)
    observe_evidence(ads, index, ad.pulled | tying_tools(ads, index), out)
    out[AD_LURE] = SURFACE_LEVELS[ad.surface, LURE] / (TRAIT_LEVELS - 1)
    out[ARRIVED_LATER] = index >= task.queue_size
    if ad.looked:
        alarms = count_members(ad.second_alarming)
        out[LOOKED], out[ANY_ALARMING], out[TWO_ALARMING] = 1.0, alarms >= 1, alarms >= 2
        out[TWO_DOUBTFUL] = count_members(ad.second_doubtful) >= 2
