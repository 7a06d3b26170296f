"""The records that hold a review: the task's settings, the head, and a row for each ad."""

from typing import Annotated

from casework.engine.records import (
    Bool,
    Float32Array,
    Float64,
    Head,
    Int16,
    Int16Array,
    Rows,
    UInt8,
    UInt8Array,
    UInt16,
    UInt16Array,
    UInt32,
)
from fraudarena.advertisers import (
    CHANNEL_COUNT,
    KIND_COUNT,
    MOST_CAMPAIGNS,
    RING_SHAPES,
    RISK_LEVELS,
    TOOL_COUNT,
)
from fraudarena.payoffs import PRIZE_COUNT

DRAW_BITS = 10  # kinds, surfaces and readings are drawn to one part in 2**DRAW_BITS
DRAW_RANGE = 1 << DRAW_BITS

NO_AD = -1
NO_RING = 0  # rings are numbered from 1
RING_SLOTS = 64
# The columns of `rings`. The next member copies the identifier on CHANNEL from the ad ANCHOR.
SHAPE, ANCHOR, CHANNEL, FOUND = RING_COLUMNS = range(4)
NO_ANCHOR = 2**16 - 1  # above every ad's index

# What an appeal or a complaint has established about a decided ad.
NO_REPORT, FOUND_FRAUD, FOUND_NOT_FRAUD = range(3)
REPORTS = (None, "fraud", "not_fraud")
LONGEST_REPORT_DELAY = 12
REPORT_SLOTS = 16  # a power of two, which is quick to wrap around


class Settings:
    queue_size: Int16
    action_budget: Int16
    rings_per_kind: Int16
    overlap_draws: Int16  # of DRAW_RANGE: an ad in no ring shares an identifier by chance
    campaigns: UInt8  # 0 unless fraud comes in a wave
    report_delay: UInt8  # in steps; 0 if no verdict comes back
    misfire_draws: Int16  # of DRAW_RANGE: the misfiring tool raises an alarm on any ad
    pull_cost: Float64  # in points of score
    ring_shapes: Annotated[Float32Array, len(RING_SHAPES)]
    kind_of_draw: Annotated[UInt8Array, DRAW_RANGE]
    # The draws from which a tool reads doubtful, and alarming.
    reading_edges: Annotated[UInt16Array, KIND_COUNT, TOOL_COUNT, 2]


class Ad:
    # Hidden.
    kind: UInt8
    ring: UInt8
    cover: UInt8  # a bit for each tool that reads as it would for an honest business
    blatant: UInt8  # a bit for each tool that reads alarming, whatever the kind and cover
    # For each channel, the next ad in the circle of those with this identifier. Visible if exposed.
    sharer: Annotated[UInt16Array, CHANNEL_COUNT]

    # Visible.
    surface: UInt8
    verdict: UInt8
    pulled: UInt8  # a bit for each tool, as in the next two
    doubtful: UInt8
    alarming: UInt8
    exposed: UInt8  # a bit for each channel whose identifier was pulled, here or on a sharer
    passed: Bool  # the numeric pass has left it behind
    report: UInt8
    group: UInt16  # leads to the root of the ads that links have joined it with
    # Not about this ad: row i holds the i-th ad of the numeric pass. Its width rounds a row up to
    # 24 bytes, which are quick to index.
    in_line: UInt32


class Ties:
    """What is known of the ads that share an identifier with the one in focus."""

    known: Bool  # whether there are any; if not, only `match` is kept up to date
    shared: Annotated[UInt16Array, CHANNEL_COUNT]
    rejected: UInt16
    alarming: UInt16  # some tool read alarming
    cleared: UInt16  # approved, escalated, or pulled without an alarm
    match: Int16  # the earlier ad that `link` would choose, or NO_AD
    match_strength: UInt8


class ReviewHead(Head):
    scale: Float64  # hidden: points of score for one unit of payoff
    turn_over: Bool  # alone, that ends the episode; in a match it does not
    ad_count: Int16  # the rows in use
    pending: Int16
    budget: Int16  # all the steps granted so far
    steps_left: Int16
    reported: Int16  # the ad whose report came with the last step, or NO_AD
    misfiring_tool: UInt8  # hidden; may be NO_TOOL

    # The numeric pass.
    focus: UInt16
    following: UInt16  # the next in line, noted early so that a batch can prefetch it
    position: Int16
    line_length: Int16
    ties: Ties
    risk_tally: Annotated[UInt16Array, RISK_LEVELS]  # scratch space for sorting

    # Hidden.
    fraud_count: Int16
    frauds_rejected: Int16
    others_rejected: Int16
    rings_found: Int16
    prizes: Annotated[Int16Array, PRIZE_COUNT]  # how many of each the queue holds
    rings: Annotated[UInt16Array, RING_SLOTS, len(RING_COLUMNS)]
    campaign_marks: Annotated[UInt8Array, MOST_CAMPAIGNS]  # each an index into MARKS
    campaign_tools: Annotated[UInt8Array, MOST_CAMPAIGNS]  # and into TOOL_PAIRS

    # Visible. For each of the last steps, by its number, the ad that it decided, or NO_AD.
    awaited: Annotated[Int16Array, REPORT_SLOTS]


Ads = Rows[Ad]
