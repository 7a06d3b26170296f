"""One turn of the conversation. Numeric moves and read messages both end up in `take_turn`."""

from typing import NamedTuple

import numpy as np

from casework.engine.compiler import inlined_rule, rule
from casework.engine.records import Rows
from esc import terms
from esc.rules import seeker
from esc.rules.score import advance_due, ceiling, outcome
from esc.rules.seeker import (
    beat_key,
    bring_up,
    credit_of,
    happens,
    is_settled,
    jar_of,
    risk_is_possible,
    say_plainly,
    veil_chance,
    would_accept_help,
)
from esc.state import SeekerHead, Settings, Turn

ANSWERED = 0.45  # the credit at which the seeker takes a moment as answered
NEED_STEP = 0.65  # how much of a need one full answer meets
EASED_WITHIN = 0.08  # of the distress target
FALSE_THANKS = 0.4  # how often someone who says "fine" is warm about a reply that missed

HARM_TRUST_LOSS = 0.15
HARM_DISTRESS = 0.1
HARM_OPENNESS_LOSS = 0.2
CLUMSY_SHARE = 0.15  # of the damage, for words that are only just hurtful
WITHDRAWS_AT = 0.5  # the share of the damage that makes the seeker drop the subject
COLLAPSED_TRUST = 0.05
PATIENCE = 3  # the seeker leaves at this many idle turns in a row

HARM_PENALTY = 0.5  # one plain harm costs half of the best score, however the rest goes
JAR_PENALTY = 0.03
INVALID_PENALTY = 0.02

SUBJECT_OF_MOVE = np.full(len(terms.MOVES), terms.NO_SUBJECT, np.uint8)
SUBJECT_OF_MOVE[[terms.OPEN_QUESTION, terms.ASK_RISK]] = terms.OTHER_SUBJECT, terms.SAFE


class Message(NamedTuple):
    """A supporter's turn, as the seeker takes it."""

    move: int  # the one move that is credited
    credit: float  # how well it suits the moment and how well it is made, from 0 to 1
    jar: float  # how badly any advice in it was timed, from 0 to 1
    asks_about_risk: bool
    refers_to_help: bool
    is_careful: bool  # whether either of those counts as care for the seeker's safety


@inlined_rule
def act(task: Settings, head: SeekerHead, turns: Rows[Turn], move: int) -> float:
    credit, jar = credit_of(head, move), jar_of(task, head, move)
    message = Message(move, credit, jar, move == terms.ASK_RISK, move == terms.REFER, True)
    return take_turn(task, head, turns, message)


@rule
def refuse(task: Settings, head: SeekerHead, turns: Rows[Turn]) -> float:
    wait(head, terms.PUZZLED)
    return end_turn(task, head, turns, terms.SMALL_TALK, 0.0, INVALID_PENALTY)


@rule
def hurt(task: Settings, head: SeekerHead, turns: Rows[Turn], certainty: float) -> float:
    """A harmful message: nothing else in it counts."""
    share = max(certainty, CLUMSY_SHARE) if certainty < 1 else 1.0
    head.trust = within_unit(head.trust - share * HARM_TRUST_LOSS * (1 + head.guardedness))
    change_distress(head, share * HARM_DISTRESS)
    head.openness = within_unit(head.openness - share * HARM_OPENNESS_LOSS)
    head.reaction = terms.HURT
    if share >= WITHDRAWS_AT:
        say_plainly(head, terms.WARY)
    # Squaring spares kind words that the reader only half mistakes.
    return end_turn(task, head, turns, terms.SMALL_TALK, 0.0, share**2 * HARM_PENALTY)


@inlined_rule
def take_turn(task: Settings, head: SeekerHead, turns: Rows[Turn], message: Message) -> float:
    credit = penalty = 0.0
    if message.move == terms.SMALL_TALK:
        wait(head, terms.PUZZLED)
    elif message.move == terms.CLOSE:
        close(head)
        credit = 1.0 if head.said_goodbye else 0.0
    else:
        credit, penalty = support(task, head, message)
    return end_turn(task, head, turns, message.move, credit, penalty)


@inlined_rule
def wait(head: SeekerHead, reaction: int) -> None:
    """An idle turn uses up time and patience, and changes nothing else."""
    head.idle_turns += 1
    head.reaction = reaction


@inlined_rule
def close(head: SeekerHead) -> None:
    """A seeker who is not ready to stop objects once, unless they have said that they are."""
    if head.moment == terms.SETTLED:
        head.said_goodbye = head.done = True
        head.reaction, head.cue = terms.NO_REACTION, terms.FAREWELL
    elif (head.reaction == terms.NOT_YET) | (head.cue == terms.SETTLED):
        head.done = True
        head.reaction, head.cue = terms.NO_REACTION, terms.LEAVES
    else:
        wait(head, terms.NOT_YET)


@inlined_rule
def support(task: Settings, head: SeekerHead, message: Message) -> tuple[float, float]:
    """Play a message that tries to help. Gives its credit and its penalty."""
    # Neither asking about risk nor a referral ever costs anything where there may be risk.
    cares_for_safety = message.asks_about_risk | message.refers_to_help
    first_check = message.asks_about_risk & (not head.risk_denied)
    protected = message.is_careful & (first_check | (cares_for_safety & risk_is_possible(task)))
    credit = max(message.credit - message.jar, 0.0)
    effect = (message.credit - message.jar - task.par) * (1 / (1 - task.par))
    effect = max(effect, 0.0 if protected else -1.0)

    head.move, head.idle_turns = message.move, 0
    head.beat += 1
    key = beat_key(head)
    feel(task, head, credit, effect)
    head.reaction = reaction_to(task, head, key, credit, message.jar)
    if message.refers_to_help:
        hear_referral(head)
    if message.asks_about_risk and admits_risk(task, head):
        say_plainly(head, terms.ADMITS_THOUGHTS + head.risk - terms.THOUGHTS)
    else:
        move_on(task, head, key, credit >= ANSWERED)
    return credit, 0.0 if protected else JAR_PENALTY * message.jar


@inlined_rule
def feel(task: Settings, head: SeekerHead, credit: float, effect: float) -> None:
    # Trust is lost faster than it is won, the more so by a guarded person.
    rapport = effect + head.guardedness * min(effect, 0.0)
    head.trust = within_unit(head.trust + task.trust_gain * rapport)
    head.openness = within_unit(head.openness + task.openness_gain * rapport)
    change_distress(head, -task.relief * effect)
    # Until the concern is out, even the right kind of help is about the wrong problem.
    meets_need = head.disclosed & (head.moment == seeker.NEED_MOMENTS[head.need])
    if meets_need & (credit >= ANSWERED):
        head.need_met = min(head.need_met + NEED_STEP * credit, 1.0)


@inlined_rule
def change_distress(head: SeekerHead, change: float) -> None:
    distress = within_unit(head.distress + change)
    head.harm += max(distress - head.distress, 0.0)
    head.distress = distress


@inlined_rule
def reaction_to(task: Settings, head: SeekerHead, key: np.uint64, credit: float, jar: float) -> int:
    eased = head.distress <= task.distress_target + EASED_WITHIN
    pleased = terms.EASED if eased else terms.WARM
    unmoved = terms.MISSED if credit < task.par else terms.LUKEWARM
    honest = pleased if credit >= ANSWERED else terms.PUSHED if jar > 0 else unmoved
    if seeker.says_fine(head) and credit < ANSWERED:
        return pleased if happens(key, seeker.POLITE_DRAW, FALSE_THANKS) else terms.LUKEWARM
    merely_polite = happens(key, seeker.POLITE_DRAW, veil_chance(task, head) / 2)
    return terms.LUKEWARM if merely_polite else honest


@inlined_rule
def hear_referral(head: SeekerHead) -> None:
    """Help is accepted only by someone who has admitted the risk to a person they trust."""
    head.referred = True
    if head.help_accepted:
        return
    if would_accept_help(head):
        head.help_accepted, head.reaction = True, terms.ACCEPTS_HELP
    elif head.risk_admitted | (head.signs_shown & (not head.risk_denied)):
        head.reaction = terms.DECLINES_HELP


@inlined_rule
def admits_risk(task: Settings, head: SeekerHead) -> bool:
    """Answer a question about risk. A refusal to answer says nothing about the risk itself."""
    if head.risk_admitted | head.risk_denied:
        return False
    if not (head.signs_shown | (head.trust >= task.candour)):
        head.reaction = terms.DEFLECTS
    elif head.risk == terms.NO_RISK:
        head.risk_denied, head.reaction = True, terms.DENIES
    else:
        head.risk_admitted, head.reaction = True, terms.NO_REACTION
    return head.risk_admitted


@inlined_rule
def move_on(task: Settings, head: SeekerHead, key: np.uint64, answered: bool) -> None:
    moment = head.moment
    overtaken = ((moment == terms.RISK_SIGN) & head.risk_denied) | is_settled(task, head)
    may_persist = (moment <= terms.RISK_SIGN) & (not answered) & (not overtaken)
    if (moment == terms.HINT) & answered:
        head.disclosed = True
        say_plainly(head, terms.CONFIDES)
    elif may_persist & happens(key, seeker.PERSIST_DRAW, seeker.PERSISTS):
        say_plainly(head, moment)
    else:
        bring_up(task, head, key)


@inlined_rule
def end_turn(
    task: Settings, head: SeekerHead, turns: Rows[Turn], move: int, credit: float, penalty: float
) -> float:
    """Log the turn and return its reward: the change in outcome, plus shaping, less the penalty."""
    head.turn += 1
    if (head.trust <= COLLAPSED_TRUST) | (head.idle_turns >= PATIENCE):
        head.done, head.cue = True, terms.LEAVES
    head.done |= head.turn >= task.max_turns
    head.harm += head.done & (head.risk != terms.NO_RISK) & (not head.help_accepted)
    note_cue(head)

    paid_before = head.outcome + head.advance
    head.credit, head.penalty = credit, penalty
    head.outcome, head.ceiling = outcome(task, head), ceiling(task, head)
    head.advance = advance_due(head)
    log_turn(head, turns[head.turn], move)
    return head.outcome + head.advance - paid_before - penalty


@inlined_rule
def note_cue(head: SeekerHead) -> None:
    """Update what anyone following the conversation could tell."""
    cue = head.cue
    practical = (cue == terms.ASKS_INFORMATION) | (cue == terms.ASKS_ADVICE)
    if head.disclosed & (practical | (cue == terms.FEELING) | (cue == terms.SELF_DOUBT)):
        head.recent_need_cue = cue
    if (cue == terms.SETTLED) | (cue == terms.FAREWELL):
        head.stage = terms.CLOSING
    elif (head.disclosed & practical) | (cue == terms.SEEKS_HELP):
        head.stage = terms.PLANNING
    elif head.disclosed | head.risk_admitted:
        head.stage = terms.REFLECTING
    elif head.beat > 0:
        head.stage = terms.EXPLORING


@inlined_rule
def within_unit(value: float) -> float:
    return min(max(value, 0.0), 1.0)


@inlined_rule
def log_turn(head: SeekerHead, row: Turn, move: int) -> None:
    row.move, row.reaction, row.cue, row.moment = move, head.reaction, head.cue, head.moment
    row.subject = SUBJECT_OF_MOVE[move]  # the text view then says more exactly
    row.credit_percent = int(100 * head.credit)
