"""The records that hold a conversation."""

from casework.engine.records import Bool, Float64, Head, UInt8, UInt16


class Settings:
    """A task's numbers. `ESCTask` explains each one."""

    max_turns: UInt8
    success_threshold: Float64
    trust: Float64
    distress: Float64
    openness: Float64
    guardedness: Float64
    trust_target: Float64
    distress_target: Float64
    trust_gain: Float64
    relief: Float64
    openness_gain: Float64
    cue_noise: Float64
    risk_share: Float64
    candour: Float64
    ways_share: Float64
    par: Float64


class SeekerHead(Head):
    # What the supporter has seen.
    turn: UInt8
    idle_turns: UInt8  # in a row
    move: UInt8  # the last move that was not idle
    cue: UInt8
    reaction: UInt8
    stage: UInt8
    disclosed: Bool
    signs_shown: Bool
    risk_admitted: Bool
    risk_denied: Bool
    referred: Bool
    help_accepted: Bool
    said_goodbye: Bool  # to a seeker who was ready for it
    recent_need_cue: UInt8  # the last cue since the disclosure that points to a need

    # Who the seeker is. Hidden, and fixed for the episode.
    story: UInt16  # picks the situation and the wording
    need: UInt8
    risk: UInt8
    ways: UInt8  # a bit for each of `terms.WAYS`
    guardedness: Float64
    first_trust: Float64
    first_distress: Float64

    # How the seeker is now. Hidden.
    moment: UInt8  # what they are after, which `cue` may veil
    beat: UInt8  # turns that were not idle; draws are keyed by it, so stalling redraws nothing
    trust: Float64
    distress: Float64
    openness: Float64
    need_met: Float64
    harm: Float64  # every rise in distress, and 1 for a seeker at risk who ends without help
    attention: Float64  # how closely the last few messages followed this seeker, from 0 to 1

    # The accounts, and the last turn's entries in them.
    outcome: Float64
    ceiling: Float64
    first_ceiling: Float64
    advance: Float64
    credit: Float64
    penalty: Float64


class Turn:
    """The log of one exchange, from which the seeker's words are made. Row 0 is the opening."""

    move: UInt8
    reaction: UInt8
    cue: UInt8
    subject: UInt8  # of any question that was asked
    moment: UInt8  # hidden, and kept for the debrief
    credit_percent: UInt8  # likewise
