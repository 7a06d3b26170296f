"""The records of a match, which extend those of a review."""

from typing import Annotated

from casework.engine.records import (
    Bool,
    Float32,
    Float64,
    Float64Array,
    Int16,
    Int16Array,
    Rows,
    UInt8,
    UInt8Array,
    UInt16,
)
from fraudarena.advertisers import TOOL_COUNT
from fraudarena.arena import ROLE_COUNT
from fraudarena.state import DRAW_RANGE, RING_SLOTS, Ad, ReviewHead, Settings

# A phase has the number of the role that moves in it.
PHASES = ("fraudster_turn", "investigator_turn", "audit_phase", "done")
OVER = PHASES.index("done")

OWN_RING = RING_SLOTS - 1  # the proposals that reuse infrastructure
WHOLE_REVIEW = -1  # in place of an ad's index

# The purposes of the match's draws, clear of the review's. SHOWS takes one for each tool.
PLACE, SCHEME, LOOK, ORGANIC, IS_FRAUD, OPPONENT, CHOICE, SHOWS = range(100, 108)
SECOND_LOOK = SHOWS + TOOL_COUNT  # also one for each tool


class MatchSettings(Settings):
    max_rounds: Int16
    max_proposals: Int16
    turn_caps: Annotated[Int16Array, 2]  # the fraudster's and the investigator's
    arrivals: Int16  # ads in each round
    hears_appeals: Bool
    max_flags: Int16  # or, in an appeal, reversals
    max_looks: Int16
    fraud_share: Float64
    cover_cost: Float64
    scheme_of_draw: Annotated[UInt8Array, DRAW_RANGE]


class MatchAd(Ad):
    # A proposal waits in the row that it will have, past `ad_count`, until its round arrives.
    proposed: Bool
    reused: Bool
    booked: Float64  # what the fraudster has been paid for it so far

    confidence: Float32
    cited: UInt8  # the tools whose findings on this ad the verdict cites
    faults: UInt16  # a bit for each type of flag that is true of it
    flagged: UInt16  # and for each that the auditor has raised

    # An appeal.
    looked: Bool
    second_doubtful: UInt8  # a bit for each tool, as in the next
    second_alarming: UInt8
    overturned: Bool
    award: Float64  # hidden: what overturning it gave the auditor


class Tally:
    """The verdicts as a whole, which the auditor is shown."""

    verdicts: Int16
    right: Int16
    confidence: Float64  # the sum
    # Honest advertisers with an established account, and with a new one.
    honest: Annotated[Int16Array, 2]
    honest_rejected: Annotated[Int16Array, 2]


class MatchHead(ReviewHead):
    scores: Annotated[Float64Array, ROLE_COUNT]  # the true returns so far
    paid_out: Annotated[Float64Array, ROLE_COUNT]  # how much of them a batch has reported
    phase: UInt8
    round_number: Int16
    turn_actions: Int16
    committed: Bool
    deposits: Int16  # fines held from the numeric investigator until the review closes

    proposals_used: Int16
    last_original: Int16  # the newest proposal without a fault, which a clone would copy
    # The numeric fraudster chooses these before it proposes.
    draft_cover: UInt8
    draft_reuse: Bool
    # What the fraudster has seen, as of the investigator's last turn.
    ads_probed: Int16
    pulls: Annotated[Int16Array, TOOL_COUNT]
    own_decided: Int16
    own_stopped: Int16
    ring_probed: Bool

    tally: Tally
    faults: UInt16  # of the review as a whole, as in an ad
    flagged: UInt16
    fault_count: Int16
    flags_left: Int16
    looks_left: Int16
    audit_focus: Int16


MatchAds = Rows[MatchAd]
