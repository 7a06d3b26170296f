"""Drawing a queue. Ads are drawn one by one and alike, so an ad's place tells nothing about it."""

import numpy as np
from numpy.typing import NDArray

from casework.engine.compiler import inlined_rule, rule
from casework.engine.draws import below, bits, key_ahead, key_for, next_key, pick
from fraudarena.advertisers import (
    CHAIN,
    CHANNEL_COUNT,
    CLIQUE,
    EXPOSURE_CHANCE,
    FIRST_RING_KIND,
    FRAUD,
    KIND_TRUTH,
    MARK_COUNT,
    MARKED_SURFACE_CHANCES,
    MOST_CAMPAIGNS,
    NO_TOOL,
    PAIR_COUNT,
    RING_KIND_COUNT,
    RING_SHAPES,
    SURFACE_CHANCES,
    TOOL_COUNT,
    TOOL_PAIRS,
)
from fraudarena.payoffs import LINK_PRIZE, PENDING, PRIZE_COUNT, PRIZE_PAYOFF, PRIZES_BEST_FIRST
from fraudarena.rules import MEMBERSHIP, WAVE
from fraudarena.state import (
    ANCHOR,
    CHANNEL,
    DRAW_BITS,
    DRAW_RANGE,
    FOUND,
    NO_AD,
    NO_ANCHOR,
    NO_REPORT,
    NO_RING,
    REPORT_SLOTS,
    RING_SLOTS,
    SHAPE,
    Ads,
    ReviewHead,
    Settings,
)

# One key serves a whole ad. These are the first bits of its small draws.
KIND_DRAW, SURFACE_DRAW, OVERLAP_DRAW, CHANNEL_DRAW = range(0, 4 * DRAW_BITS, DRAW_BITS)


def outcome_of_draw(chances: NDArray[np.float64]) -> NDArray[np.uint8]:
    """A table that turns a uniform draw into an outcome with these chances."""
    middles = (np.arange(DRAW_RANGE) + 0.5) / DRAW_RANGE
    return np.searchsorted(chances.cumsum(), middles).astype(np.uint8)


SURFACE_OF_DRAW = np.array([outcome_of_draw(chances) for chances in SURFACE_CHANCES])
MARKED_SURFACE_OF_DRAW = np.array([outcome_of_draw(chances) for chances in MARKED_SURFACE_CHANCES])
EXPOSING_TOOLS = np.array(TOOL_PAIRS)
RING_CAMPAIGN = np.arange(RING_SLOTS) % np.arange(1, MOST_CAMPAIGNS + 1)[:, None]
EVERY_TOOL = (1 << TOOL_COUNT) - 1
# By a ring's shape and the channel of its last edge.
NEXT_CHANNEL = np.array(
    [
        np.roll(range(CHANNEL_COUNT), 0 if shape == CLIQUE else -1)
        for shape in range(len(RING_SHAPES))
    ]
)


@inlined_rule
def draw_queue(task: Settings, head: ReviewHead, ads: Ads) -> None:
    """The opening queue. One without fraud has too little to gain, and is redrawn."""
    while True:
        clear_head(task, head)
        add_opening_ads(task, head, ads)
        if head.fraud_count > 0:
            break
    head.scale = 1 / best_payoff(head)
    head.reported = NO_AD
    if task.campaigns | task.misfire_draws | task.report_delay:
        draw_day(task, head, ads)


@rule
def draw_day(task: Settings, head: ReviewHead, ads: Ads) -> None:
    """Draw what sets this queue apart: its campaigns, and the tool that misfires."""
    head.misfiring_tool = below(key_for(head.world, 0, WAVE), NO_TOOL + 1)
    for slot in range(REPORT_SLOTS):
        head.awaited[slot] = NO_AD
    for campaign in range(task.campaigns):
        rule_number = below(key_for(head.world, 1 + campaign, WAVE), MARK_COUNT * PAIR_COUNT)
        head.campaign_marks[campaign] = rule_number // PAIR_COUNT
        head.campaign_tools[campaign] = rule_number % PAIR_COUNT
    frauds = 0
    for index in range(head.ad_count if task.campaigns else 0):
        ads[frauds].in_line = index  # listing them first spares an unpredictable branch
        frauds += KIND_TRUTH[ads[index].kind] == FRAUD
    for place in range(frauds):
        join_campaign(task, head, ads, ads[place].in_line)


@inlined_rule
def join_campaign(task: Settings, head: ReviewHead, ads: Ads, index: int) -> None:
    """Give a fraud the look and the readings of a campaign. A ring is all of one."""
    ad = ads[index]
    key = key_for(head.world, index, MEMBERSHIP)
    ring_campaign = RING_CAMPAIGN[task.campaigns - 1, ad.ring]
    campaign = below(key, task.campaigns) if ad.ring == NO_RING else ring_campaign
    ad.surface = MARKED_SURFACE_OF_DRAW[head.campaign_marks[campaign], bits(key, 0, DRAW_BITS)]
    ad.cover = EVERY_TOOL
    for place in range(EXPOSING_TOOLS.shape[1]):
        caught = bits(key, (1 + place) * DRAW_BITS, DRAW_BITS) < EXPOSURE_CHANCE * DRAW_RANGE
        ad.blatant |= caught << EXPOSING_TOOLS[head.campaign_tools[campaign], place]


@inlined_rule
def add_opening_ads(task: Settings, head: ReviewHead, ads: Ads) -> None:
    """`add_organic_ad` for a whole queue. Tying them last spares an unpredictable branch."""
    stream, tied = head.stream, 0
    for index in range(task.queue_size):
        key = next_key(head)
        kind = add_untied_ad(task, head, ads, key)
        ads[tied].in_line = index  # the column is free until the turn begins
        tied += has_tie(task, kind, key)
    for place in range(tied):
        index = ads[place].in_line
        tie_ad(task, head, ads, index, key_ahead(stream, index))


@inlined_rule
def clear_head(task: Settings, head: ReviewHead) -> None:
    head.ad_count = head.pending = head.fraud_count = 0
    head.frauds_rejected = head.others_rejected = head.rings_found = 0
    head.budget = head.steps_left = task.action_budget
    for prize in range(PRIZE_COUNT):
        head.prizes[prize] = 0
    for ring in range(1, organic_ring_count(task) + 1):
        key = next_key(head)
        found_ring(head, ring, pick(key, task.ring_shapes), bits(key, 0, DRAW_BITS) % CHANNEL_COUNT)


@inlined_rule
def organic_ring_count(task: Settings) -> int:
    return RING_KIND_COUNT * task.rings_per_kind


@inlined_rule
def found_ring(head: ReviewHead, ring: int, shape: int, channel: int) -> None:
    """Start a ring with no members. Its first edge will be on `channel`."""
    head.rings[ring, SHAPE] = shape
    head.rings[ring, CHANNEL] = channel
    head.rings[ring, ANCHOR] = NO_ANCHOR
    head.rings[ring, FOUND] = 0


@inlined_rule
def add_organic_ad(task: Settings, head: ReviewHead, ads: Ads) -> None:
    """Append an ad drawn from the task's mix."""
    key = next_key(head)
    kind = add_untied_ad(task, head, ads, key)
    if has_tie(task, kind, key):
        tie_ad(task, head, ads, head.ad_count - 1, key)
    if task.campaigns and KIND_TRUTH[kind] == FRAUD:
        join_campaign(task, head, ads, head.ad_count - 1)


@inlined_rule
def add_untied_ad(task: Settings, head: ReviewHead, ads: Ads, key: np.uint64) -> int:
    """Append the ad that a key draws, and return its kind."""
    kind: int = task.kind_of_draw[bits(key, KIND_DRAW, DRAW_BITS)]
    add_ad(head, ads, kind, SURFACE_OF_DRAW[kind, bits(key, SURFACE_DRAW, DRAW_BITS)])
    return kind


@inlined_rule
def has_tie(task: Settings, kind: int, key: np.uint64) -> bool:
    return (kind >= FIRST_RING_KIND) | (bits(key, OVERLAP_DRAW, DRAW_BITS) < task.overlap_draws)


@inlined_rule
def tie_ad(task: Settings, head: ReviewHead, ads: Ads, index: int, key: np.uint64) -> None:
    kind = ads[index].kind
    if kind >= FIRST_RING_KIND:
        ring = 1 + kind - FIRST_RING_KIND + RING_KIND_COUNT * below(key, task.rings_per_kind)
        join_ring(head, ads, index, ring)
    else:
        # Strangers use the same agency or reseller, so a shared identifier is not proof.
        channel = bits(key, CHANNEL_DRAW, DRAW_BITS) % CHANNEL_COUNT
        share_identifier(ads, index, below(key, index), channel)


@inlined_rule
def add_ad(head: ReviewHead, ads: Ads, kind: int, surface: int) -> None:
    """Append an ad with identifiers of its own. A row must be free."""
    index = int(np.uint16(head.ad_count))  # unsigned, so that it needs no sign check
    ad = ads[index]
    ad.kind, ad.surface, ad.ring, ad.verdict = kind, surface, NO_RING, PENDING
    ad.cover = ad.blatant = ad.pulled = ad.doubtful = ad.alarming = ad.exposed = 0
    ad.report, ad.group = NO_REPORT, index
    for channel in range(CHANNEL_COUNT):
        ad.sharer[channel] = index
    head.ad_count += 1
    head.pending += 1
    head.fraud_count += KIND_TRUTH[kind] == FRAUD
    head.prizes[kind] += 1


@inlined_rule
def join_ring(head: ReviewHead, ads: Ads, index: int, ring: int) -> None:
    """Tie a new ad into a ring.

    A clique shares one identifier. In a chain each member shares one with the member before it,
    and in a hub and spoke with the first member, each time on the next channel.
    """
    shape, channel = head.rings[ring, SHAPE], head.rings[ring, CHANNEL]
    anchor = min(head.rings[ring, ANCHOR], index)  # the first member is its own anchor
    share_identifier(ads, index, anchor, channel)
    ads[index].ring = ring
    head.prizes[LINK_PRIZE] += anchor != index
    head.rings[ring, ANCHOR] = index if shape == CHAIN else anchor
    head.rings[ring, CHANNEL] = NEXT_CHANNEL[shape, channel]


@inlined_rule
def share_identifier(ads: Ads, index: int, other: int, channel: int) -> None:
    """Give a new ad the identifier of another. One that was pulled before is spotted at once."""
    ads[index].sharer[channel] = ads[other].sharer[channel]
    ads[other].sharer[channel] = index
    ads[index].exposed |= ads[other].exposed & 1 << channel


@inlined_rule
def best_payoff(head: ReviewHead) -> float:
    """The most that the budget can earn from this queue: each prize takes one step."""
    total, steps = 0.0, int(head.budget)
    for rank in range(PRIZE_COUNT):
        prize = PRIZES_BEST_FIRST[rank]
        taken = min(head.prizes[prize], steps)
        total += taken * PRIZE_PAYOFF[prize]
        steps -= taken
    return total
