"""How well a message is made: whether it is new, makes sense and takes in what was said."""

import re
from collections.abc import Callable
from typing import NamedTuple

from casework.engine.records import UInt8Array
from esc import terms
from esc.episode.questions import subject_of
from esc.episode.relevance import relevance_of
from esc.episode.repeats import recall, spoken_form
from esc.episode.seeker_lines import Voice
from esc.reader import Reading
from esc.reader.meaning import ramp

Reader = Callable[[str, str], Reading]

# Credit fades as the share of words heard before rises from the first to the second.
FAMILIAR, STALE = 0.4, 0.7
SENTENCE_END = re.compile(r"(?<=[.!?\n])\s+")
LETTER = re.compile(r"[^\W\d]")

# Credit grows as the share of words that make sense rises from the first to the second.
GARBLED, SOUND = 0.4, 0.9


class Wording(NamedTuple):
    """All that the rules need to know of a message."""

    whole: Reading  # harm, safety and goodbyes count however often they are said
    new: Reading  # of the sentences that have not been said before
    freshness: float = 1.0
    relevance: float = 1.0
    subject: int = terms.NO_SUBJECT

    @property
    def repetitive(self) -> bool:
        return self.freshness == 0

    @property
    def soundness(self) -> float:
        """Nonsense spoils the message around it, whether or not it has been said before."""
        return ramp(min(self.whole.sense, self.new.sense), GARBLED, SOUND)


def weigh_wording(
    message: str, voice: Voice, memory: UInt8Array, reader: Reader, reworded: str = ""
) -> Wording:
    """Read a reply to the seeker's last utterance, and remember both.

    `reworded` is that utterance as it was shown, if a language model reworded it.
    The memory changes only once everything has been read, so a reader that fails loses nothing.
    """
    draft = voice.catch_up()[-1]
    context = reworded or draft
    whole = new = reader(message, context)
    updated, fresh = memory.copy(), message
    recall(updated, spoken_form(" ".join(voice.news)), True)
    spoken = spoken_form(message)
    familiarity, most_familiar = recall(updated, spoken, False)
    if most_familiar >= STALE:
        fresh = without_stale_sentences(message, updated)
        new = reader(fresh, context) if fresh else Reading()
        familiarity = recall(updated, spoken_form(fresh), False)[0] if fresh else 1.0
    relevance = relevance_of(fresh, voice, reworded) if new.relevance is None else new.relevance
    subject = subject_of(message, whole)
    recall(updated, spoken, True)
    memory[:] = updated
    return Wording(whole, new, ramp(familiarity, STALE, FAMILIAR), ramp(relevance, 0, 1), subject)


def without_stale_sentences(message: str, memory: UInt8Array) -> str:
    sentences = filter(LETTER.search, SENTENCE_END.split(message))
    fresh = [text for text in sentences if recall(memory, spoken_form(text), False)[1] < STALE]
    return " ".join(fresh)
