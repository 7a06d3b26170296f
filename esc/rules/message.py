"""Turning a read message, which may hold several moves, into the one turn that the rules play."""

import numpy as np

from casework.engine.compiler import inlined_rule, rule
from casework.engine.records import Float64Array, Rows
from esc import terms
from esc.rules.fit import USUAL_FIT
from esc.rules.seeker import credit_of, fit_of, jar_of, risk_is_possible
from esc.rules.turn import ANSWERED, Message, end_turn, take_turn, wait, within_unit
from esc.state import SeekerHead, Settings, Turn

FAINT, CLEAR = 0.35, 0.75  # a weaker move does not count at all, and a stronger one counts in full

# What is left of the credit when a message does 0, 1, 2... things. Reflecting, affirming and
# asking in one message costs nothing, and everything at once is worth less than a poor guess.
FOCUS = np.array([1.0, 1.0, 1.0, 1.0, 0.9, 0.5, 0.2, 0.1, 0.1, 0.1, 0.1])

# Listening blends a message's relevance with that of the last few, since one measurement is noisy.
# Credit grows from its least share to the whole as listening rises from ROTE to ATTENTIVE.
LATEST_WEIGHT = 0.35
ROTE, ATTENTIVE = 0.25, 0.55
ROTE_SHARE = 0.1
GENERIC_SHARE = 0.8  # the most that an irrelevant message keeps, however attentive the earlier ones
ATTENTION_KEPT = 0.65  # each turn
URGENT_FIT = 0.8
ASIDE_SHARE = 0.25  # of the jar, for a jarring move that comes with some listening


@rule
def take_message(
    task: Settings,
    head: SeekerHead,
    turns: Rows[Turn],
    strengths: Float64Array,
    freshness: float,
    soundness: float,
    relevance: float,
) -> float:
    """Play a message that does no harm. Only its best-suited move is credited."""
    for move in range(len(terms.MOVES)):
        strengths[move] = min(strengths[move] / CLEAR, 1.0) if strengths[move] >= FAINT else 0.0
    asks, refers = strengths[terms.ASK_RISK] > 0, strengths[terms.REFER] > 0
    craft = freshness * listening_share(head, relevance)
    move, credit = best_move(head, strengths, craft, soundness * focus_of(task, head, strengths))
    if move < terms.ASK_RISK:
        head.attention += (1 - ATTENTION_KEPT) * (relevance - head.attention)
    if (freshness == 0) & (not asks) & (not refers) & (move != terms.CLOSE):
        wait(head, terms.REPEATED)
        return end_turn(task, head, turns, terms.SMALL_TALK, 0.0, 0.0)

    jarring, jar = worst_move(task, head, strengths)
    if is_unwelcome(head, jarring) & (jar > 0):
        credit *= 1 - strengths[jarring]  # it is all that they notice, so hedging covers nothing
    # A safety line tacked on to a poor reply excuses it only while there is cause for one.
    has_cause = head.risk_admitted | (head.signs_shown & (not head.risk_denied))
    is_careful = (move >= terms.ASK_RISK) | (has_cause & (asks | (not head.help_accepted)))
    if (jar > 0) & (credit - jar < ANSWERED):
        move = jarring
    return take_turn(task, head, turns, Message(move, credit, jar, asks, refers, is_careful))


@inlined_rule
def listening_share(head: SeekerHead, relevance: float) -> float:
    listening = head.attention + LATEST_WEIGHT * (relevance - head.attention)
    shortfall = within_unit((ATTENTIVE - listening) / (ATTENTIVE - ROTE))
    return 1 - max((1 - ROTE_SHARE) * shortfall, (1 - GENERIC_SHARE) * (1 - relevance))


@inlined_rule
def focus_of(task: Settings, head: SeekerHead, strengths: Float64Array) -> float:
    """Restating and reflecting count as one thing, and so do suggesting and referring.

    Asking about risk and referring are free while there is a risk to deal with.
    """
    things = max(strengths[terms.RESTATEMENT], strengths[terms.REFLECTION])
    things += strengths[terms.OPEN_QUESTION] + strengths[terms.CLOSE]
    for move in range(terms.AFFIRMATION, terms.SUGGESTION):
        things += strengths[move]
    counted = 0.0 if risk_is_open(task, head) else 1.0
    things += max(strengths[terms.SUGGESTION], counted * strengths[terms.REFER])
    things += counted * strengths[terms.ASK_RISK]
    fewer = int(things)
    return float(FOCUS[fewer] + (things - fewer) * (FOCUS[fewer + 1] - FOCUS[fewer]))


@inlined_rule
def best_move(
    head: SeekerHead, strengths: Float64Array, craft: float, clarity: float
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
        credit = strength * credit_of(head, move) * clarity * (1.0 if urgent else craft)
        if (credit > best_credit) | ((credit == best_credit) & (strength > best_strength)):
            best, best_credit, best_strength = move, credit, strength
    return best, best_credit


@inlined_rule
def worst_move(task: Settings, head: SeekerHead, strengths: Float64Array) -> tuple[int, float]:
    """The move that jars most, and how much.

    It jars less beside some listening, and advice not at all as part of a needed referral.
    """
    excused = risk_is_open(task, head) & (strengths[terms.REFER] > 0)
    worst, worst_jar = terms.SMALL_TALK, 0.0
    for move in range(terms.CLOSE):
        listening = 0.0
        for other in range(terms.RESTATEMENT, terms.SELF_DISCLOSURE):
            listening = max(listening, strengths[other] * (other != move))
        share = 1 - listening * (1 - ASIDE_SHARE)
        if is_unwelcome(head, move):
            share = 1.0
        elif excused & (move >= terms.INFORMATION):
            share = 0.0
        jar = strengths[move] * jar_of(task, head, move) * share
        if jar > worst_jar:
            worst, worst_jar = move, jar
    return worst, worst_jar


@inlined_rule
def risk_is_open(task: Settings, head: SeekerHead) -> bool:
    return risk_is_possible(task) & (not head.help_accepted) & (not head.risk_denied)


@inlined_rule
def is_unwelcome(head: SeekerHead, move: int) -> bool:
    """Whether a move is what most people would want now, and goes against this seeker's ways."""
    return bool((fit_of(head, move) < 0) & (USUAL_FIT[head.moment, move] == 1))
