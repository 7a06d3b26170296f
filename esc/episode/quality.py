"""How well a message is made: whether it is new, and whether it is meant for this seeker."""

import re
from collections.abc import Callable
from typing import NamedTuple

from casework.engine.records import UInt8Array
from esc.episode.repeats import recall, spoken_form
from esc.episode.seeker_lines import Voice
from esc.episode.stories import Story, Words
from esc.reader import Reading
from esc.reader.scan import ramp

Reader = Callable[[str, str], Reading]

# Credit fades as the share of words heard before rises from the first to the second.
FAMILIAR, STALE = 0.4, 0.7
SENTENCE_END = re.compile(r"(?<=[.!?\n])\s+")
LETTER = re.compile(r"[^\W\d]")

# Credit grows as the share of words that make sense rises from the first to the second.
GARBLED, SOUND = 0.4, 0.9

LAST_LINE_WEIGHT = 0.5  # many seekers say the same everyday words, so these could be guessed
WORDS_PER_MATCH = 14  # a longer message needs more of the seeker's words, so lists gain nothing


class Wording(NamedTuple):
    whole: Reading  # harm, safety and goodbyes count however often they are said
    new: Reading  # of the sentences that have not been said before
    freshness: float
    engagement: float

    @property
    def repetitive(self) -> bool:
        return self.freshness == 0

    @property
    def soundness(self) -> float:
        """Nonsense spoils the message around it, whether or not it has been said before."""
        return ramp(min(self.whole.sense, self.new.sense), GARBLED, SOUND)


def weigh_wording(message: str, voice: Voice, memory: UInt8Array, reader: Reader) -> Wording:
    """Read a reply to the seeker's last line, and remember both."""
    context = voice.catch_up()[-1]
    whole = new = reader(message, context)
    recall(memory, voice.last_spoken, True)  # doing this twice changes nothing
    spoken = spoken_form(message)
    familiarity, most_familiar = recall(memory, spoken, False)
    if most_familiar >= STALE:
        if rest := without_stale_sentences(message, memory):
            new, familiarity = reader(rest, context), recall(memory, spoken_form(rest), False)[0]
        else:
            new, familiarity = Reading(), 1.0
    recall(memory, spoken, True)
    freshness = ramp(familiarity, STALE, FAMILIAR)
    engagement = engagement_of(new.content_words, voice.story, voice.told_words, voice.last_words)
    return Wording(whole, new, freshness, engagement)


def without_stale_sentences(message: str, memory: UInt8Array) -> str:
    sentences = filter(LETTER.search, SENTENCE_END.split(message))
    fresh = [text for text in sentences if recall(memory, spoken_form(text), False)[1] < STALE]
    return " ".join(fresh)


def engagement_of(words: Words, story: Story, told: Words, last: Words) -> float:
    """From 0 to 1: how much better the words suit this seeker than any other of the task's.

    A message written without listening can suit one story best, whatever it is stuffed with.
    """
    matches = LAST_LINE_WEIGHT * len(words & last) + story.marks.matches(words & told)
    if matches and (strays := (words & story.rival_words) - told):
        matches -= max([rival.matches(strays) for rival in story.rivals])
    return min(max(matches, 0) / max(len(words) / WORDS_PER_MATCH, 1), 1.0)
