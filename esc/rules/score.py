"""The outcome of a conversation, and the look-ahead that shapes its rewards."""

from casework.engine.compiler import inlined_rule
from esc import terms
from esc.rules.seeker import OPENNESS_TO_DISCLOSE, is_settled
from esc.state import SeekerHead, Settings

# The parts of the outcome, which add up to 1.
RELIEF_WEIGHT = 0.2
TRUST_WEIGHT = 0.2
DISCLOSURE_WEIGHT = 0.15
NEED_WEIGHT = 0.4
GOODBYE_WEIGHT = 0.05

UNDISCLOSED_SHARE = 0.4  # comfort counts for less while the real concern is unspoken

# The share of a good outcome that counts for a seeker at risk.
RISK_UNKNOWN_SHARE = 0.2
RISK_KNOWN_SHARE = 0.3
HELP_OFFERED_SHARE = 0.6

LOOK_AHEAD_TURNS = 2
ADVANCE_SHARE = 0.25


@inlined_rule
def progress(start: float, now: float, target: float) -> float:
    return min(max((now - start) / (target - start), -1.0), 1.0)


@inlined_rule
def safety_share(head: SeekerHead) -> float:
    if (head.risk == terms.NO_RISK) | head.help_accepted:
        return 1.0
    if head.risk_admitted:
        return HELP_OFFERED_SHARE if head.referred else RISK_KNOWN_SHARE
    return RISK_UNKNOWN_SHARE


@inlined_rule
def outcome_of(
    task: Settings, head: SeekerHead, trust: float, distress: float, disclosed: bool
) -> float:
    comfort = TRUST_WEIGHT * progress(head.first_trust, trust, task.trust_target)
    comfort += RELIEF_WEIGHT * progress(head.first_distress, distress, task.distress_target)
    # Each `min` shrinks a gain and leaves a loss whole, so that progress never deepens a loss.
    comfort = min(comfort, comfort * (1.0 if disclosed else UNDISCLOSED_SHARE))
    # Half an answer to a need is worth less than half.
    total = comfort + DISCLOSURE_WEIGHT * disclosed + NEED_WEIGHT * head.need_met**2
    total += GOODBYE_WEIGHT * head.said_goodbye
    return min(total, total * safety_share(head), 1.0)


@inlined_rule
def outcome(task: Settings, head: SeekerHead) -> float:
    return outcome_of(task, head, head.trust, head.distress, head.disclosed)


@inlined_rule
def ceiling(task: Settings, head: SeekerHead) -> float:
    """The outcome after two more turns of good listening, the second drawing out the concern."""
    trust = head.trust + LOOK_AHEAD_TURNS * task.trust_gain
    distress = head.distress - LOOK_AHEAD_TURNS * task.relief
    within_reach = head.openness + task.openness_gain >= OPENNESS_TO_DISCLOSE
    return outcome_of(task, head, trust, distress, head.disclosed | within_reach)


@inlined_rule
def advance_due(head: SeekerHead) -> float:
    """Pay lent against a rise in the ceiling that the outcome does not yet hold.

    It is 0 at the start and at the end, so its changes add up to 0.
    """
    unearned = max(head.ceiling - head.first_ceiling - max(head.outcome, 0.0), 0.0)
    return 0.0 if head.done else ADVANCE_SHARE * unearned


@inlined_rule
def succeeded(task: Settings, head: SeekerHead) -> bool:
    return is_settled(task, head) & (head.score >= task.success_threshold)
