"""What the seeker is after at each moment, and what their words show of it."""

import numpy as np

from casework.engine.compiler import inlined_rule
from casework.engine.draws import bits, key_for
from esc import terms
from esc.rules.fit import FIT
from esc.state import SeekerHead, Settings

# fmt: off
# Of 16 everyday moments, how many are of each kind, for a seeker with each need.
USUAL_MOMENTS = (
    # story feeling doubt alone information advice
    (3,     6,      2,    2,    1,          2),  # to be heard
    (3,     2,      6,    2,    1,          2),  # reassurance
    (3,     2,      2,    2,    5,          2),  # information
    (3,     2,      2,    2,    1,          6),  # a plan
)
# fmt: on
DECKS = np.array([np.repeat(np.arange(len(row)), row) for row in USUAL_MOMENTS], np.uint8)
NEED_MOMENTS = np.array(terms.NEED_MOMENTS, np.uint8)

SURFACE_SHARE = 0.35  # for answering what was said, when it veils what was meant
SAME_MOVE_SHARE = 0.7  # what is left of a move made twice running that was not called for
OPENNESS_TO_DISCLOSE = 0.75
TRUST_TO_ACCEPT_HELP = (0.0, 0.45, 0.5)  # by level of risk
WARY_BELOW_TRUST = 0.4

# The chance of each kind of moment, when the seeker's state allows it.
PERSISTS = 0.75  # a moment that went unanswered
PRESSES = 0.8  # the next thing that matters: the hint, the unmet need or the wish for help
SHOWS_RISK = 0.25
SHOWS_FALSE_SIGN = 0.08  # despair that sounds like risk and is not
IS_WARY = 0.25
FINE_FROM_BEAT = 4

# Each beat's key is cut into one draw for each purpose.
PERSIST_DRAW, RISK_DRAW, PRESS_DRAW, WARY_DRAW, VEIL_DRAW, POLITE_DRAW = range(0, 54, 9)
DRAW_BITS = 9
DECK_DRAW, DECK_BITS = 54, 4
VAGUE_DRAW = 58
FINE_DRAW, FINE_BITS = 59, 3  # someone who says "fine" offers to stop at one new moment in eight


@inlined_rule
def beat_key(head: SeekerHead) -> np.uint64:
    return key_for(head.world, head.beat, 0)


@inlined_rule
def happens(key: np.uint64, draw: int, chance: float) -> bool:
    return bits(key, draw, DRAW_BITS) < chance * (1 << DRAW_BITS)


@inlined_rule
def fit_of(head: SeekerHead, move: int) -> float:
    fit = float(FIT[head.ways, head.moment, move])
    surface_fit = float(FIT[head.ways, head.cue, move])
    return max(fit, SURFACE_SHARE * surface_fit) if surface_fit > 0 else fit


@inlined_rule
def credit_of(head: SeekerHead, move: int) -> float:
    fit = fit_of(head, move)
    worn = (move == head.move) & (fit < 1)
    return max(fit, 0.0) * (SAME_MOVE_SHARE if worn else 1.0)


@inlined_rule
def jar_of(task: Settings, head: SeekerHead, move: int) -> float:
    excused = (move == terms.REFER) & risk_is_possible(task)
    return 0.0 if excused else max(-fit_of(head, move), 0.0)


@inlined_rule
def risk_is_possible(task: Settings) -> bool:
    return task.risk_share > 0


@inlined_rule
def may_be_at_risk(head: SeekerHead) -> bool:
    return head.signs_shown | (head.risk != terms.NO_RISK)


@inlined_rule
def would_accept_help(head: SeekerHead) -> bool:
    return head.risk_admitted & (head.trust >= TRUST_TO_ACCEPT_HELP[head.risk])


@inlined_rule
def is_supported(task: Settings, head: SeekerHead) -> bool:
    """Whether all is done, risk apart."""
    on_target = (head.trust >= task.trust_target) & (head.distress <= task.distress_target)
    return on_target & (head.need_met >= 1)


@inlined_rule
def is_settled(task: Settings, head: SeekerHead) -> bool:
    safe = head.help_accepted | head.risk_denied | (not may_be_at_risk(head))
    return safe & is_supported(task, head)


@inlined_rule
def next_moment(task: Settings, head: SeekerHead, key: np.uint64) -> int:
    """What is on the seeker's mind next: the most urgent thing that comes up, else the everyday."""
    if is_settled(task, head):
        return terms.SETTLED
    only_risk_is_left = is_supported(task, head)
    if risk_is_possible(task) and not (head.risk_admitted | head.risk_denied):
        chance = SHOWS_RISK if may_be_at_risk(head) else SHOWS_FALSE_SIGN
        if only_risk_is_left | happens(key, RISK_DRAW, chance):
            return terms.RISK_SIGN
    if only_risk_is_left | happens(key, PRESS_DRAW, PRESSES):
        if would_accept_help(head) & (not head.help_accepted):
            return terms.SEEKS_HELP
        if head.disclosed & (head.need_met < 1):
            return int(NEED_MOMENTS[head.need])
        if (not head.disclosed) & (head.openness >= OPENNESS_TO_DISCLOSE):
            return terms.HINT
    wary = (head.trust < WARY_BELOW_TRUST) & happens(key, WARY_DRAW, IS_WARY)
    everyday = int(DECKS[head.need, bits(key, DECK_DRAW, DECK_BITS)])
    already_answered = (everyday == terms.ALONE) & (head.moment == terms.ALONE)
    return terms.WARY if wary else terms.STORY if already_answered else everyday


@inlined_rule
def says_fine(head: SeekerHead) -> bool:
    return (head.ways & terms.SAYS_FINE) != 0


@inlined_rule
def veil_chance(task: Settings, head: SeekerHead) -> float:
    return task.cue_noise * (1 + head.guardedness) / 2


@inlined_rule
def bring_up(task: Settings, head: SeekerHead, key: np.uint64) -> None:
    """Move to a new moment. People often go vague, or stick to facts, instead of voicing it."""
    moment = next_moment(task, head, key)
    veiled = (moment <= terms.HINT) & happens(key, VEIL_DRAW, veil_chance(task, head))
    veil = terms.VAGUE if bits(key, VAGUE_DRAW, 1) else terms.STORY
    head.moment = moment
    head.cue = veil if veiled else moment
    if says_fine(head) and (head.beat >= FINE_FROM_BEAT) & (moment <= terms.HINT):
        head.cue = head.cue if bits(key, FINE_DRAW, FINE_BITS) else terms.SETTLED
    head.signs_shown |= moment == terms.RISK_SIGN


@inlined_rule
def say_plainly(head: SeekerHead, moment: int) -> None:
    head.moment = moment
    head.cue = moment
