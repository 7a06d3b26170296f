"""The numeric view's single pass over the queue, and what it knows of the ad in focus."""

from casework.engine.compiler import inlined_rule
from casework.engine.prefetch import prefetch
from fraudarena.advertisers import CHANNEL_COUNT, RISK_LEVELS, SURFACE_RISK
from fraudarena.payoffs import PENDING, REJECT
from fraudarena.rules import group_of
from fraudarena.state import NO_AD, Ad, Ads, ReviewHead, Settings


@inlined_rule
def match_strength(alarming: bool, rejected: bool) -> int:
    """How good a partner for a link an ad with a shared identifier is."""
    return 1 + alarming + 2 * rejected


STRONGEST_MATCH = match_strength(alarming=True, rejected=True)


@inlined_rule
def begin_turn(head: ReviewHead, ads: Ads) -> None:
    """Line up the pending ads, riskiest-looking first, by a counting sort."""
    tally = head.risk_tally
    for risk in range(RISK_LEVELS):
        tally[risk] = 0
    for index in range(head.ad_count):
        ad = ads[index]
        ad.passed = ad.verdict != PENDING
        tally[SURFACE_RISK[ad.surface]] += not ad.passed
    place = 0
    for risk in range(RISK_LEVELS - 1, -1, -1):
        tally[risk], place = place, place + tally[risk]
    for index in range(head.ad_count):
        if not ads[index].passed:
            risk = SURFACE_RISK[ads[index].surface]
            row = tally[risk]
            tally[risk] = row + 1
            ads[row].in_line = index
    head.position, head.line_length, head.focus = 0, place, ads[0].in_line
    head.following = row_ahead(head, ads, 1).in_line
    head.turn_over = (head.steps_left <= 0) | (place == 0)
    update_ties(head, ads)


@inlined_rule
def move_on(head: ReviewHead, ads: Ads) -> None:
    """Leave the ad in focus. Passing the last one ends the turn."""
    ads[head.focus].passed = True
    head.position += 1
    head.turn_over |= head.position >= head.line_length
    head.focus, head.following = head.following, row_ahead(head, ads, 1).in_line


@inlined_rule
def row_ahead(head: ReviewHead, ads: Ads, places: int) -> Ad:
    """The row whose `in_line` is so many places after the focus, or the last in line."""
    return ads[max(min(head.position + places, head.line_length - 1), 0)]


@inlined_rule
def look_ahead(task: Settings, head: ReviewHead, ads: Ads) -> None:
    prefetch(ads[head.focus])
    prefetch(ads[head.following])
    prefetch(row_ahead(head, ads, 2))


@inlined_rule
def update_ties(head: ReviewHead, ads: Ads) -> None:
    ad, tied = ads[head.focus], 0
    for channel in range(CHANNEL_COUNT):
        tied |= (ad.sharer[channel] != head.focus) << channel
    head.ties.known, head.ties.match = tied & ad.exposed != 0, NO_AD
    if head.ties.known:
        survey_sharers(head, ads)


@inlined_rule
def survey_sharers(head: ReviewHead, ads: Ads) -> None:
    ties, focus = head.ties, head.focus
    ties.rejected = ties.alarming = ties.cleared = ties.match_strength = 0
    own_group = group_of(ads, focus)
    for channel in range(CHANNEL_COUNT):
        ties.shared[channel] = 0
        index = ads[focus].sharer[channel] if ads[focus].exposed >> channel & 1 else focus
        while index != focus:
            other = ads[index]
            rejected, alarming = other.verdict == REJECT, other.alarming != 0
            looked_at = (other.pulled != 0) | (other.verdict != PENDING)
            ties.shared[channel] += 1
            ties.rejected += rejected
            ties.alarming += alarming
            ties.cleared += looked_at & (not rejected) & (not alarming)
            if other.passed and group_of(ads, index) != own_group:
                strength = match_strength(alarming, rejected)
                # The circle's order is hidden, so it must not break ties.
                if (strength, index) > (ties.match_strength, ties.match):
                    ties.match, ties.match_strength = index, strength
            index = other.sharer[channel]
