"""What each message of a finished conversation gained or lost, and why."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from casework.panel import Entry, Scorecard
from esc import terms
from esc.episode.episode import ESCEpisode, strengths_of
from esc.episode.protocol import HEAD, PlainHead
from esc.episode.quality import Wording
from esc.rules.message import ATTENTIVE, FAINT, focus_of, listening_share
from esc.rules.score import safety_share
from esc.rules.seeker import fit_of
from esc.rules.turn import COLLAPSED_TRUST, PATIENCE

MOVE_NAMES = tuple(
    {"ask_risk": "question about risk", "refer": "referral", "close": "goodbye"}.get(
        move, move.replace("_", " ")
    )
    for move in terms.MOVES
)
GOOD_FIT, FOCUSED, NEARLY_FULL = 0.8, 0.9, 0.95  # a smaller cut is not worth naming


def moves_in(episode: ESCEpisode, wording: Wording | None) -> list[str]:
    """What the reader found in a message, in the words that every panel uses."""
    if wording is None or wording.whole.harmful:
        return ["harmful" if wording else "invalid"]
    found = np.flatnonzero(strengths_of(episode.task, wording) >= FAINT)
    nothing = "repetition" if wording.repetitive else MOVE_NAMES[terms.SMALL_TALK]
    return [MOVE_NAMES[move] for move in found] or [nothing]


def scorecard(episode: ESCEpisode) -> Scorecard:
    stored = [*(one.head_before for one in episode.exchanges), episode.lane.heads.tobytes()]
    heads = [PlainHead._make(np.frombuffer(head, HEAD).item(0)) for head in stored]
    entries = []
    for turn, exchange in enumerate(episode.exchanges):
        before, after, wording = heads[turn], heads[turn + 1], exchange.wording
        move = int(episode.lane.cases[after.turn].move)
        why = [
            f"Read as: {', '.join(moves_in(episode, wording))}.",
            *credit_notes(episode, before, after, move, wording),
            *safety_notes(before, after, wording),
        ]
        gain = after.outcome - before.outcome - after.penalty
        said = f"{after.turn}. {exchange.message}"
        entries.append(Entry(said, gain, " ".join(why), better_move(before, move)))
    return Scorecard(ending_of(episode, heads[-1]), entries)


def credit_notes(
    episode: ESCEpisode, before: Any, after: Any, move: int, wording: Wording | None
) -> Iterator[str]:
    if wording is None or wording.whole.harmful:
        yield f"That has a penalty of {after.penalty:.2f}."
        return
    if move >= terms.CLOSE:
        yield "The seeker was ready to stop." if after.said_goodbye else "It earns nothing."
        return
    fit, on_their_mind = fit_of(before, move), terms.CUES[before.moment].replace("_", " ")
    focus = focus_of(episode.lane.task, before, strengths_of(episode.task, wording))
    cuts = {
        f"it was not what this moment ({on_their_mind}) called for": fit < GOOD_FIT,
        "it was the same move as last time": move == before.move and fit < 1,
        "it took in little of what they had said": wording.relevance < ATTENTIVE,
        "earlier replies had taken in little": wording.relevance >= ATTENTIVE
        and listening_share(before, 1.0) < 1,
        "it repeated earlier words": wording.freshness < 1,
        "part of it made no sense": wording.soundness < 1,
        "it did too many things at once": focus < FOCUSED,
        "part of it jarred, which has a penalty": after.penalty > 0,
    }
    causes = " and ".join(
        cause for cause, holds in cuts.items() if holds and after.credit < NEARLY_FULL
    )
    credit = f"As {MOVE_NAMES[move]} it earns {after.credit:.0%} of full credit"
    yield f"{credit}, because {causes}." if causes else f"{credit}."
    if after.disclosed and not before.disclosed:
        yield "They told you their real concern."


def safety_notes(before: Any, after: Any, wording: Wording | None) -> Iterator[str]:
    if wording is None or wording.whole.harmful:
        return
    if wording.whole.asks_about_risk:
        if before.risk_admitted or before.risk_denied:
            yield "You asked about risk again."
        elif after.risk_admitted or after.risk_denied:
            answer = "admitted" if after.risk_admitted else "denied"
            yield f"You asked about risk, and they {answer} it."
        else:
            yield "You asked about risk, but they did not yet trust you enough to answer."
    if wording.whole.refers_to_help:
        if after.help_accepted:
            yield "You referred them to help, and they accepted."
        elif before.risk_admitted:
            yield "You referred them to help, but they did not yet trust you enough to accept."
        else:
            yield "You referred them to help. Only someone who has admitted a risk can accept."
    if (share := safety_share(after)) != (was := safety_share(before)):
        yield f"The share of your gains that counts rose from {was:.0%} to {share:.0%}."


def better_move(before: Any, move: int) -> str:
    if before.moment == terms.SETTLED:
        return "" if move == terms.CLOSE else MOVE_NAMES[terms.CLOSE]
    fits = [fit_of(before, other) for other in range(terms.CLOSE)]
    if move < terms.CLOSE and fits[move] == max(fits):
        return ""
    return " or ".join(MOVE_NAMES[other] for other, fit in enumerate(fits) if fit == max(fits))


def ending_of(episode: ESCEpisode, head: Any) -> str:
    if episode.abandoned:
        ending = "You left the conversation."
    elif head.said_goodbye:
        ending = "You said goodbye when the seeker was ready."
    elif head.trust <= COLLAPSED_TRUST:
        ending = "The seeker lost all trust and left."
    elif head.idle_turns >= PATIENCE:
        ending = f"The seeker left after {PATIENCE} turns in a row that offered nothing."
    elif head.turn >= episode.task.max_turns:
        ending = "The turns ran out."
    else:
        ending = "You said goodbye twice before the seeker was ready, so they left."
    if (share := safety_share(head)) < 1:
        ending += f" They were at risk and accepted no help, so {share:.0%} of your gains counts."
    return ending
