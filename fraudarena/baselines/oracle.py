"""Strategies that see the hidden world."""

from itertools import pairwise
from typing import Any

from casework.engine.records import Floats
from casework.policy import Context, Info, NumericPolicy
from fraudarena.advertisers import CHANNEL_TOOLS, TOOLS
from fraudarena.baselines.actions import Actions, Seen, join, rule_on
from fraudarena.episode.grading import true_rings
from fraudarena.episode.wording import ad_id_of
from fraudarena.numeric.focus import FIRST_RULING, LINK, NEXT, RULINGS
from fraudarena.payoffs import PRIZE_PAYOFF, RIGHT_LINK, RIGHT_VERDICT, VERDICTS
from fraudarena.rules import group_of
from fraudarena.state import NO_AD, NO_RING

LINK_STEP_WORTH = RIGHT_LINK / 2  # a link takes a pull as well


def typed(context: Context, latest: Seen) -> Actions:
    """Take the largest prizes that the steps allow, which is a score of exactly 1."""
    lane = context.hidden
    prizes = [
        (RIGHT_LINK, join(*pair)) for ring in true_rings(lane) for pair in pairwise(ring.ad_ids)
    ]
    for index, kind in enumerate(lane.cases["kind"][: lane.head["ad_count"]]):
        verdict = rule_on(ad_id_of(index), VERDICTS[RIGHT_VERDICT[kind]], confidence=1.0)
        prizes.append((PRIZE_PAYOFF[kind], verdict))
    prizes.sort(key=lambda prize: -prize[0])
    chosen = [action for _, action in prizes[: lane.head["steps_left"]]]
    # Links go first, because the last verdict ends the review.
    yield from sorted(chosen, key=lambda action: action.action_type == "verdict")


def numeric(context: Context) -> NumericPolicy:
    """Here a link needs a known shared identifier, so even an oracle has to pull tools."""
    head, ads = context.hidden.head, context.hidden.cases

    def policy(observation: Floats, info: Info) -> int:
        if head["reported"] != NO_AD:
            return NEXT
        index = int(head["focus"])
        ahead = ads[ads["in_line"][head["position"] : head["line_length"]]]
        prizes, own_prize = PRIZE_PAYOFF[ahead["kind"]], PRIZE_PAYOFF[ads[index]["kind"]]
        spare_steps = head["steps_left"] - (prizes > LINK_STEP_WORTH).sum()
        match = int(head["ties"]["match"])
        if spare_steps > 0 and match != NO_AD and in_one_ring(ads, index, match):
            return LINK
        if spare_steps > 1 and (tool := tool_towards_link(ads, index)) is not None:
            return tool
        # A small prize is taken only if that leaves a pull and a link for each ring member ahead.
        if own_prize < LINK_STEP_WORTH and spare_steps <= (ahead["ring"] != NO_RING).sum():
            return NEXT
        return FIRST_RULING + RULINGS.index((RIGHT_VERDICT[ads[index]["kind"]], "sure"))

    return policy


def in_one_ring(ads: Any, index: int, other: int) -> bool:
    return bool(ads[index]["ring"] == ads[other]["ring"] != NO_RING)


def tool_towards_link(ads: Any, index: int) -> int | None:
    """A tool that would tie this ad to an earlier one of its ring, not yet joined with it."""
    for channel, tool in enumerate(CHANNEL_TOOLS):
        other = index if ads[index]["exposed"] >> channel & 1 else ads[index]["sharer"][channel]
        while other != index:
            apart = group_of(ads, other) != group_of(ads, index)
            if ads[other]["passed"] and in_one_ring(ads, index, other) and apart:
                return TOOLS.index(tool)
            other = ads[other]["sharer"][channel]
    return None
