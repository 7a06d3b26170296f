"""Choosing a move from the seeker's cue, and learning the seeker's ways from their reactions."""

from functools import cache
from typing import NamedTuple

import numpy as np

from casework.engine.records import Float64Array
from esc import terms
from esc.rules.fit import FIT
from esc.rules.seeker import PERSISTS
from esc.rules.turn import ANSWERED, FALSE_THANKS
from esc.tasks import ESCTask

EVERY_WAYS = np.arange(len(FIT))
SAYS_FINE = (EVERY_WAYS & terms.SAYS_FINE) > 0
PLEASED, LUKEWARM, DISPLEASED = range(3)
MOODS = {
    terms.WARM: PLEASED,
    terms.EASED: PLEASED,
    terms.LUKEWARM: LUKEWARM,
    terms.MISSED: DISPLEASED,
    terms.PUSHED: DISPLEASED,
}
COMES_UP_AGAIN = 0.25  # roughly how often a new moment is of the same kind as the last
SURPRISE = 0.01  # keeps one odd turn from ruling anything out


class Seen(NamedTuple):
    """What the numeric observation shows of a turn."""

    cue: int
    reaction: int
    move: int  # the last one that was not idle
    is_last_turn: bool


class Listener:
    """Keeps a probability for each set of ways, and makes the move expected to fit best.

    Args:
        task: The task that is being played.
        remembers: Whether reactions before the latest one count.
        told: The seeker's ways, for a listener who need not learn them.
    """

    def __init__(self, task: ESCTask, remembers: bool = True, told: int | None = None) -> None:
        self.task, self.remembers = task, remembers
        self.prior = prior_of(task.ways_share) if told is None else np.eye(len(FIT))[told]
        self.belief = self.prior
        self.last_cue = terms.VAGUE

    def choose(self, seen: Seen) -> int:
        """Learn from how the last move was taken, and give the next."""
        self._learn(seen)
        repeated, self.last_cue = seen.cue == self.last_cue, seen.cue
        if seen.cue == terms.SETTLED:
            means_it = repeated or seen.is_last_turn or not self.belief[SAYS_FINE].any()
            return terms.CLOSE if means_it else terms.RESTATEMENT
        # A move that jars does little more harm than one that only misses.
        return int((self.belief @ np.maximum(FIT[:, seen.cue], 0.0)).argmax())

    def _learn(self, seen: Seen) -> None:
        belief = self.belief if self.remembers else self.prior
        # A story or a vague line may veil another moment, so a reaction to it proves little.
        if terms.STORY < self.last_cue <= terms.HINT and seen.reaction in MOODS:
            fit = FIT[:, self.last_cue, seen.move]
            belief = belief * likelihood(self.task, fit, seen.reaction, seen.cue == self.last_cue)
        self.belief = belief / belief.sum()


@cache
def prior_of(share: float) -> Float64Array:
    counts = np.array([ways.bit_count() for ways in range(len(FIT))])
    return np.asarray(share**counts * (1 - share) ** (len(terms.WAYS) - counts))


def likelihood(task: ESCTask, fit: Float64Array, reaction: int, comes_again: bool) -> Float64Array:
    """The chance of what followed a move, for each set of ways, given its fit for each."""
    answered, mood = fit >= ANSWERED, MOODS[reaction]
    honest = np.where(answered, PLEASED, np.where(fit < task.par, DISPLEASED, LUKEWARM))
    polite = task.cue_noise * (1 + task.guardedness) / 4
    plain = (1 - polite) * (honest == mood) + polite * (mood == LUKEWARM)
    masked = (FALSE_THANKS, 1 - FALSE_THANKS, 0.0)[mood]
    again = np.where(answered, COMES_UP_AGAIN, PERSISTS + (1 - PERSISTS) * COMES_UP_AGAIN)
    chance = np.where(SAYS_FINE & ~answered, masked, plain) * (again if comes_again else 1 - again)
    return np.asarray(chance + SURPRISE)
