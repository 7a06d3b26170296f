"""The investigator's moves, on any ad. Each takes a step and returns its reward.

The caller checks that a move is allowed. A move may end the turn, but never sets `head.done`.
"""

import numpy as np

from casework.engine.compiler import inlined_rule
from casework.engine.draws import bits, key_for, uniform
from casework.engine.records import Floats
from fraudarena.advertisers import (
    COVER_KIND,
    FRAUD,
    KIND_TRUTH,
    NO_CHANNEL,
    TOOL_CHANNEL,
    TOOL_COUNT,
)
from fraudarena.payoffs import (
    BRIER_WEIGHT,
    INVALID_REWARD,
    REJECT,
    REPORT_CHANCE,
    RIGHT_LINK,
    RIGHT_VERDICT,
    VERDICT_PAYOFF,
    VERDICTS,
    WRONG_LINK,
)
from fraudarena.state import (
    DRAW_BITS,
    DRAW_RANGE,
    FOUND,
    FOUND_FRAUD,
    FOUND_NOT_FRAUD,
    NO_AD,
    NO_RING,
    REPORT_SLOTS,
    Ads,
    ReviewHead,
    Settings,
)

RULES_REVISION = 2  # one number for the review and the match, which share these rules
MEASURE_NAMES = ("precision", "recall", "false_positives", "rings_found")

# The purposes of keyed draws. Each tool's reading has the tool's own number.
REPORT, WAVE, MEMBERSHIP = range(TOOL_COUNT, TOOL_COUNT + 3)

# Tables stand in for two branches that the processor cannot predict.
IDENTIFIER_BIT = np.array(
    [0 if channel == NO_CHANNEL else 1 << channel for channel in TOOL_CHANNEL]
)
IS_RIGHT = np.eye(len(VERDICTS))[RIGHT_VERDICT]  # kind, verdict


@inlined_rule
def investigate(task: Settings, head: ReviewHead, ads: Ads, index: int, tool: int) -> float:
    """Pull a tool on a pending ad. The reading is drawn only now, but was fixed by the world."""
    ad = ads[index]
    kind = COVER_KIND if ad.cover >> tool & 1 else ad.kind
    key = key_for(head.world, index, tool)
    draw = bits(key, 0, DRAW_BITS)
    misfires = (tool == head.misfiring_tool) & (
        bits(key, DRAW_BITS, DRAW_BITS) < task.misfire_draws
    )
    if (ad.blatant >> tool & 1) | misfires:
        draw = DRAW_RANGE
    alarming = draw >= task.reading_edges[kind, tool, 1]
    doubtful = (draw >= task.reading_edges[kind, tool, 0]) ^ alarming
    ad.pulled |= 1 << tool
    ad.doubtful |= doubtful << tool
    ad.alarming |= alarming << tool
    expose(ads, index, tool)
    spend_step(task, head, ads, NO_AD)
    return -task.pull_cost


@inlined_rule
def expose(ads: Ads, index: int, tool: int) -> None:
    """Look up the identifier that a tool shows, if any, which marks every ad that has it."""
    channel, bit = TOOL_CHANNEL[tool], IDENTIFIER_BIT[tool]
    while True:
        ads[index].exposed |= bit
        index = ads[index].sharer[channel]  # with no bit to spread, any circle will do
        if ads[index].exposed & bit == bit:
            break


@inlined_rule
def decide(
    task: Settings, head: ReviewHead, ads: Ads, index: int, verdict: int, confidence: float
) -> float:
    """Give a pending ad its verdict. Misplaced confidence only ever subtracts."""
    ad = ads[index]
    ad.verdict = verdict
    head.pending -= 1
    is_fraud = KIND_TRUTH[ad.kind] == FRAUD
    head.frauds_rejected += (verdict == REJECT) & is_fraud
    head.others_rejected += (verdict == REJECT) & (not is_fraud)
    spend_step(task, head, ads, index)
    miss = confidence - IS_RIGHT[ad.kind, verdict]
    return float((VERDICT_PAYOFF[ad.kind, verdict] - BRIER_WEIGHT * miss * miss) * head.scale)


@inlined_rule
def link(task: Settings, head: ReviewHead, ads: Ads, index: int, other: int) -> float:
    """Claim that two ads of different groups are in one ring.

    Links within a group are not allowed, so every right link joins two parts of a ring.
    """
    ads[group_of(ads, index)].group = group_of(ads, other)
    spend_step(task, head, ads, NO_AD)
    ring = ads[index].ring
    if ring == NO_RING or ring != ads[other].ring:
        return WRONG_LINK * head.scale
    head.rings_found += 1 - head.rings[ring, FOUND]
    head.rings[ring, FOUND] = 1
    return RIGHT_LINK * head.scale


@inlined_rule
def group_of(ads: Ads, index: int) -> int:
    """The one ad that stands for all those that links, right or wrong, have joined with this."""
    while ads[index].group != index:
        index = ads[index].group
    return index


@inlined_rule
def end_turn(task: Settings, head: ReviewHead, ads: Ads) -> float:
    """Stop for now. It takes no step, and pending ads earn nothing."""
    head.turn_over = True
    return 0.0


@inlined_rule
def waste_step(task: Settings, head: ReviewHead, ads: Ads) -> float:
    """What an invalid action does."""
    spend_step(task, head, ads, NO_AD)
    return INVALID_REWARD


@inlined_rule
def spend_step(task: Settings, head: ReviewHead, ads: Ads, decided: int) -> None:
    """Let a step pass, in which the ad `decided`, or NO_AD, got its verdict."""
    head.steps_left -= 1
    head.turn_over = (head.steps_left <= 0) | (head.pending == 0)
    if task.report_delay:
        deliver_report(task, head, ads, decided)


@inlined_rule
def deliver_report(task: Settings, head: ReviewHead, ads: Ads, decided: int) -> None:
    """The verdict of `report_delay` steps ago may come back, as an appeal or a complaint."""
    step = head.budget - head.steps_left
    head.awaited[step % REPORT_SLOTS] = decided
    due = head.awaited[(step - task.report_delay) % REPORT_SLOTS]
    head.reported = NO_AD
    if due == NO_AD:
        return
    truth = KIND_TRUTH[ads[due].kind]
    if uniform(key_for(head.world, due, REPORT)) < REPORT_CHANCE[truth, ads[due].verdict]:
        ads[due].report = FOUND_FRAUD if truth == FRAUD else FOUND_NOT_FRAUD
        head.reported = due


@inlined_rule
def measure(task: Settings, head: ReviewHead, ads: Ads, out: Floats) -> None:
    out[0] = head.frauds_rejected / max(head.frauds_rejected + head.others_rejected, 1)
    out[1] = head.frauds_rejected / max(head.fraud_count, 1)
    out[2] = head.others_rejected
    out[3] = head.rings_found
