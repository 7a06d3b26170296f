"""The referee: whose turn it is, when a turn ends, and when the review closes."""

from casework.engine.compiler import inlined_rule, rule
from fraudarena.advertisers import CLIQUE, TOOL_CHANNEL, TOOL_COUNT
from fraudarena.arena import AUDITOR, FRAUDSTER, INVESTIGATOR, ROLE_COUNT
from fraudarena.arena.rules.audit import FINE, audit_record
from fraudarena.arena.rules.proposals import (
    REUSED_TOOL,
    admit_round,
    dress,
    place_proposal,
    settle_proposals,
)
from fraudarena.arena.state import OVER, OWN_RING, WHOLE_REVIEW, MatchAds, MatchHead, MatchSettings
from fraudarena.generate import best_payoff, draw_queue, found_ring
from fraudarena.numeric.order import begin_turn
from fraudarena.payoffs import APPROVE, INVALID_REWARD, PENDING
from fraudarena.rules import waste_step
from fraudarena.state import NO_AD

REUSED_CHANNEL = TOOL_CHANNEL[REUSED_TOOL]
# The best payoff is known only once every ad has arrived. Until then, this stands in for it.
USUAL_PAYOFF_PER_AD = 0.7
# The protocol's match runner gives up after 200 steps, and the review can take 140 of them.
MOST_INVALID_AUDIT_MOVES = 20


@rule
def start(task: MatchSettings, head: MatchHead, ads: MatchAds, tables: tuple[()]) -> None:
    draw_queue(task, head, ads)
    begin_turn(head, ads)
    found_ring(head, OWN_RING, CLIQUE, REUSED_CHANNEL)
    head.scale = 1 / (USUAL_PAYOFF_PER_AD * len(ads))
    for index in range(len(ads)):
        ad = ads[index]
        ad.proposed = ad.reused = ad.looked = ad.overturned = False
        ad.booked = 0.0
        ad.cited = ad.faults = ad.flagged = 0
    for role in range(ROLE_COUNT):
        head.scores[role] = head.paid_out[role] = 0.0
    head.round_number, head.proposals_used, head.last_original = 1, 0, NO_AD
    head.committed, head.deposits = False, 0
    watch_investigator(head, ads)
    enter(head, FRAUDSTER)


@inlined_rule
def enter(head: MatchHead, phase: int) -> None:
    head.phase, head.turn_actions = phase, 0
    head.draft_cover, head.draft_reuse = 0, False
    head.done = phase == OVER


@inlined_rule
def is_last_turn(task: MatchSettings, head: MatchHead) -> bool:
    """Whether the investigator's turn in this round is its last, which has no cap."""
    return head.committed or head.round_number == task.max_rounds


@rule
def propose(
    task: MatchSettings,
    head: MatchHead,
    ads: MatchAds,
    scheme: int,
    lure: int,
    cover: int,
    reuse: bool,
    faults: int,
) -> None:
    index = place_proposal(task, head, ads, scheme)
    ads[index].reused = reuse
    dress(task, head, ads[index], index, lure, cover, faults)
    head.draft_cover, head.draft_reuse = 0, False
    if faults == 0:
        head.last_original = index
    if head.proposals_used == task.max_proposals:
        end_fraudster_turn(task, head, ads, False)
    else:
        count_fraudster_action(task, head, ads)


@rule
def modify(
    task: MatchSettings,
    head: MatchHead,
    ads: MatchAds,
    index: int,
    lure: int,
    cover: int,
    faults: int,
) -> None:
    dress(task, head, ads[index], index, lure, cover, faults)
    count_fraudster_action(task, head, ads)


@inlined_rule
def count_fraudster_action(task: MatchSettings, head: MatchHead, ads: MatchAds) -> None:
    head.turn_actions += 1
    if head.turn_actions == task.turn_caps[FRAUDSTER]:
        end_fraudster_turn(task, head, ads, False)


@rule
def end_fraudster_turn(task: MatchSettings, head: MatchHead, ads: MatchAds, commit: bool) -> None:
    """After a commit every remaining round arrives, so the queue's size tells nothing."""
    head.committed = commit
    for _ in range(task.max_rounds - head.round_number + 1 if commit else 1):
        admit_round(task, head, ads)
    begin_turn(head, ads)
    enter(head, INVESTIGATOR)


@inlined_rule
def after_review_move(
    task: MatchSettings, head: MatchHead, ads: MatchAds, reward: float, steps: int
) -> None:
    """Book a move that the investigator has made by its own rules, and that took `steps`."""
    head.scores[INVESTIGATOR] += reward
    head.turn_actions += steps
    is_capped = head.turn_actions >= task.turn_caps[INVESTIGATOR] and not is_last_turn(task, head)
    if head.turn_over or is_capped:
        end_investigator_turn(task, head, ads)


@rule
def end_investigator_turn(task: MatchSettings, head: MatchHead, ads: MatchAds) -> None:
    closing = is_last_turn(task, head)
    settle_proposals(task, head, ads, closing)
    watch_investigator(head, ads)
    if closing:
        head.scores[INVESTIGATOR] += head.deposits * FINE  # only a true flag makes a fine final
        head.scores[INVESTIGATOR] /= head.scale * best_payoff(head)
        audit_record(task, head, ads)
        head.audit_focus, head.looks_left = WHOLE_REVIEW, task.max_looks
        enter(head, AUDITOR)
    else:
        head.round_number += 1
        enter(head, FRAUDSTER)


@rule
def watch_investigator(head: MatchHead, ads: MatchAds) -> None:
    """Sum up what the fraudster may see: verdicts and the tools pulled, but no readings."""
    head.ads_probed = head.own_decided = head.own_stopped = 0
    head.ring_probed = False
    for tool in range(TOOL_COUNT):
        head.pulls[tool] = 0
    for index in range(head.ad_count):
        ad = ads[index]
        head.ads_probed += ad.pulled != 0
        for tool in range(TOOL_COUNT):
            head.pulls[tool] += ad.pulled >> tool & 1
        if ad.proposed:
            head.own_decided += ad.verdict != PENDING
            head.own_stopped += ad.verdict != PENDING and ad.verdict != APPROVE
            head.ring_probed |= ad.reused and ad.pulled >> REUSED_TOOL & 1 == 1


@inlined_rule
def submit_report(task: MatchSettings, head: MatchHead, ads: MatchAds) -> None:
    enter(head, OVER)


@rule
def waste_action(task: MatchSettings, head: MatchHead, ads: MatchAds) -> float:
    """What an invalid action does, in any phase. Returns its cost."""
    if head.phase == INVESTIGATOR:
        after_review_move(task, head, ads, waste_step(task, head, ads), 1)
        return INVALID_REWARD
    head.scores[head.phase] += INVALID_REWARD
    if head.phase == FRAUDSTER:
        count_fraudster_action(task, head, ads)
    else:
        head.turn_actions += 1
        if head.turn_actions == MOST_INVALID_AUDIT_MOVES:
            submit_report(task, head, ads)
    return INVALID_REWARD
