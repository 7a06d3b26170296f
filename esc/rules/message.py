"""Turning a read message, which may hold several moves, into the one turn that the rules play."""

import numpy as np

from casework.engine.compiler import inlined_rule, rule
from casework.engine.records import Float64Array, Rows
from esc import terms
from esc.rules.fit import FIT, USUAL_FIT
from esc.rules.seeker import credit_of, fit_of, jar_of, risk_is_possible
from esc.rules.turn import Message, end_turn, take_turn, wait
from esc.state import SeekerHead, Settings, Turn

FAINT, CLEAR = 0.35, 0.75  # a weaker move is not heard at all, and a stronger one is heard in full

# What is left of the credit when a message does 0, 1, 2... things. A reflection and a question
# cost nothing, and everything at once is worth less than a poor guess.
FOCUS = np.array([1.0, 1.0, 1.0, 0.85, 0.45, 0.2, 0.1, 0.1, 0.1, 0.1, 0.1])

# Only the best move is paid, so a second one doubles the chance of a blind guess. Such a message
# keeps these shares after 0, 1, 2... replies that missed the seeker's point.
BENEFIT_OF_DOUBT = np.array([1.0, 0.85, 0.4, 0.2])
MISSED_BELOW_FIT = 0.45

# A message that would suit anyone keeps the first share of its credit after attentive ones, and
# only the second in a long run of its kind.
GENERIC_SHARE, ROTE_SHARE = 0.8, 0.3
ATTENTION_KEPT = 0.6  # each turn
URGENT_FIT = 0.8
ASIDE_SHARE = 0.4  # of the jar, for advice that comes with some listening


@rule
def hear(
    task: Settings,
    head: SeekerHead,
    turns: Rows[Turn],
    strengths: Float64Array,
    freshness: float,
    soundness: float,
    engagement: float,
) -> float:
    """Play a message that does no harm. Only its best-suited move is credited."""
    for move in range(len(terms.MOVES)):
        strengths[move] = min(strengths[move] / CLEAR, 1.0) if strengths[move] >= FAINT else 0.0
    asks, refers = strengths[terms.ASK_RISK] > 0, strengths[terms.REFER] > 0
    generic_share = ROTE_SHARE + (GENERIC_SHARE - ROTE_SHARE) * head.attention
    craft = freshness * soundness * (engagement + (1 - engagement) * generic_share)
    move, credit = best_move(head, strengths, craft, focus_of(task, head, turns, strengths))
    if move < terms.ASK_RISK:
        head.attention += (1 - ATTENTION_KEPT) * (engagement - head.attention)
    if (freshness == 0) & (not asks) & (not refers) & (move != terms.CLOSE):
        wait(head, terms.REPEATED)
        return end_turn(task, head, turns, terms.SMALL_TALK, 0.0, 0.0)
    jar = jar_in(task, head, strengths)
    for made in range(terms.ASK_RISK):
        # What goes against this person's ways is what they notice, so hedging covers nothing.
        if strengths[made] > 0 and is_unwelcome(task, head, made):
            move, credit = made, credit * (1 - strengths[made])
            jar = max(jar, strengths[made] * jar_of(task, head, made))
    if (move < terms.ASK_RISK) & head.referred & (head.help_accepted | head.risk_denied):
        asks = refers = False  # with the risk dealt with, these no longer shield a poor reply
    return take_turn(task, head, turns, Message(move, credit, jar, asks, refers))


@inlined_rule
def is_unwelcome(task: Settings, head: SeekerHead, move: int) -> bool:
    return jar_of(task, head, move) > 0 and bool(USUAL_FIT[head.moment, move] >= 0)


@inlined_rule
def focus_of(task: Settings, head: SeekerHead, turns: Rows[Turn], strengths: Float64Array) -> float:
    """Restating and reflecting count as one thing. Safety is free where there may be risk."""
    things = max(strengths[terms.RESTATEMENT], strengths[terms.REFLECTION])
    things += strengths[terms.OPEN_QUESTION] + strengths[terms.CLOSE]
    for move in range(terms.AFFIRMATION, terms.ASK_RISK if risk_is_possible(task) else terms.CLOSE):
        things += strengths[move]
    fewer = int(things)
    focus = FOCUS[fewer] + (things - fewer) * (FOCUS[fewer + 1] - FOCUS[fewer])
    hedging = min(max(things - 1, 0.0), 1.0)
    benefit = BENEFIT_OF_DOUBT[min(misses_in(head, turns), len(BENEFIT_OF_DOUBT) - 1)]
    return float(focus * (1 - hedging * (1 - benefit)))


@inlined_rule
def misses_in(head: SeekerHead, turns: Rows[Turn]) -> int:
    """How many replies so far suited neither the cue nor the moment, idling and safety apart."""
    misses = 0
    for turn in range(head.turn):
        said, move = turns[turn], turns[turn + 1].move
        fit = max(FIT[head.ways, said.cue, move], FIT[head.ways, said.moment, move])
        misses += (move < terms.ASK_RISK) & (fit < MISSED_BELOW_FIT)
    return misses


@inlined_rule
def best_move(
    head: SeekerHead, strengths: Float64Array, craft: float, focus: float
) -> tuple[int, float]:
    """The move that earns most, else the strongest, else a goodbye, else small talk."""
    closes = strengths[terms.CLOSE] > 0
    if closes & (head.cue == terms.SETTLED):
        return terms.CLOSE, 1.0
    best = terms.CLOSE if closes else terms.SMALL_TALK
    best_credit = best_strength = 0.0
    for move in range(terms.CLOSE):
        # When someone's safety calls for it, the plainest words will do.
        urgent = (move >= terms.ASK_RISK) & (fit_of(head, move) >= URGENT_FIT)
        # Otherwise a safety line tacked on to every message would cover for its misses.
        tacked_on = (move >= terms.ASK_RISK) & (not urgent) & (best < terms.ASK_RISK)
        strength = 0.0 if tacked_on else strengths[move]
        credit = strength * credit_of(head, move) * focus * (1.0 if urgent else craft)
        if (credit > best_credit) | ((credit == best_credit) & (strength > best_strength)):
            best, best_credit, best_strength = move, credit, strength
    return best, best_credit


@inlined_rule
def jar_in(task: Settings, head: SeekerHead, strengths: Float64Array) -> float:
    """Ill-timed advice jars less after listening, and not at all as part of a needed referral."""
    needed = risk_is_possible(task) & (not head.help_accepted) & (not head.risk_denied)
    if needed & (strengths[terms.REFER] > 0):
        return 0.0
    listening = jar = 0.0
    for move in range(terms.RESTATEMENT, terms.SELF_DISCLOSURE):
        listening = max(listening, strengths[move])
    for move in range(terms.INFORMATION, terms.CLOSE):
        jar = max(jar, strengths[move] * jar_of(task, head, move))
    return jar * (1 - listening * (1 - ASIDE_SHARE))
