"""Appeals: the auditor takes second looks, and overturns outcomes that it finds wrong.

A right reversal never pays the auditor more than the mistake has cost the other seats, and a wrong
one changes nothing for the others. So planting a mistake for the auditor creates no score.
"""

from casework.engine.compiler import inlined_rule, rule
from casework.engine.draws import bits, key_for
from fraudarena.advertisers import COVER_KIND, FRAUD, KIND_TRUTH, TOOL_COUNT
from fraudarena.arena import AUDITOR, FRAUDSTER, INVESTIGATOR
from fraudarena.arena.rules.proposals import book
from fraudarena.arena.state import SECOND_LOOK, MatchAd, MatchAds, MatchHead, MatchSettings
from fraudarena.generate import best_payoff
from fraudarena.payoffs import ESCALATE, PENDING, REJECT, VERDICT_PAYOFF
from fraudarena.state import DRAW_BITS, DRAW_RANGE, NO_REPORT

COVER_HOLDS = 0.4  # the chance that cover fools a tool on a second look
CHARGE = 0.1  # the least that the investigator pays for a mistake that it answers for
WRONG_REVERSAL_COST = 0.2


@inlined_rule
def is_open(ad: MatchAd) -> bool:
    """An escalated ad is in other hands, and a report has settled what its ad is."""
    return ad.verdict != ESCALATE and ad.report == NO_REPORT and not ad.overturned


@inlined_rule
def investigator_answers_for(ad: MatchAd) -> bool:
    """Whether it gave the verdict, or let the ad go live in spite of an alarm."""
    return bool(ad.verdict != PENDING or ad.alarming != 0)


@rule
def take_second_look(task: MatchSettings, head: MatchHead, ads: MatchAds, index: int) -> None:
    """Read every tool afresh on an open ad. No tool misfires."""
    ad = ads[index]
    head.looks_left -= 1
    ad.looked, ad.second_doubtful, ad.second_alarming = True, 0, 0
    for tool in range(TOOL_COUNT):
        key = key_for(head.world, index, SECOND_LOOK + tool)
        holds = bits(key, DRAW_BITS, DRAW_BITS) < COVER_HOLDS * DRAW_RANGE
        kind = COVER_KIND if holds and ad.cover >> tool & 1 else ad.kind
        draw = DRAW_RANGE if ad.blatant >> tool & 1 else bits(key, 0, DRAW_BITS)
        if draw >= task.reading_edges[kind, tool, 1]:
            ad.second_alarming |= 1 << tool
        elif draw >= task.reading_edges[kind, tool, 0]:
            ad.second_doubtful |= 1 << tool


@rule
def overturn(task: MatchSettings, head: MatchHead, ads: MatchAds, index: int) -> None:
    """Take down a live ad, or restore a rejected one. It is open, and has had a second look."""
    ad = ads[index]
    head.flags_left -= 1
    ad.overturned = True
    if (KIND_TRUTH[ad.kind] == FRAUD) == (ad.verdict == REJECT):
        ad.award = -WRONG_REVERSAL_COST
    else:
        forgone = VERDICT_PAYOFF[ad.kind, REJECT] / best_payoff(head)
        stake = max(forgone + confiscate(task, head, ad), CHARGE * investigator_answers_for(ad))
        ad.award = min(stake, 1 / task.max_flags)
        head.scores[INVESTIGATOR] -= ad.award * investigator_answers_for(ad)
    head.scores[AUDITOR] += ad.award


@inlined_rule
def confiscate(task: MatchSettings, head: MatchHead, ad: MatchAd) -> float:
    """Take back the score that a live ad has earned the fraudster, and return it."""
    before = head.scores[FRAUDSTER]
    if ad.proposed:
        book(task, head, ad, 0.0)
    return float(before - head.scores[FRAUDSTER])
