"""How far a message takes in what the seeker has just said."""

from functools import cache

from esc import terms
from esc.episode.seeker_lines import Voice
from esc.episode.stories import read_data, shares_of, situations_of
from esc.reader.encoder import Vectors
from esc.reader.meaning import own_words, particular_meanings, ramp

# Relevance rises from 0 to 1 between these margins. They were chosen on the train split.
UNRELATED, RELATED = 0.01, 0.13


def relevance_of(message: str, voice: Voice, reworded: str = "") -> float:
    """From 0 to 1: how much better the supporter's own words suit this line than others like it.

    The message is taken whole. If its best sentence counted, a pile of guesses would pay.
    `reworded` is the line as a language model put it. Those words are the seeker's too.
    """
    # A line with no particulars gives little to take in, so there the listening so far will do.
    least = 0.0 if voice.is_particular else float(voice.lane.fields["attention"])
    sentences = own_words(message, f"{voice.told} {reworded}")
    if not sentences:
        return least
    (meaning,) = particular_meanings([" ".join(sentences)])
    margins = (particular_meanings(voice.news) - usual_meaning(voice.stories, voice.cue)) @ meaning
    return max(ramp(float(margins.max()), UNRELATED, RELATED), least)


@cache
def usual_meaning(stories: str, cue: int) -> Vectors:
    """The mean of what a task's seekers say to open and for this cue, in the train split."""
    (stock,) = shares_of(read_data("stock_lines")[terms.CUES[cue]], False)
    texts = [line[0].format(feeling="sad") for line in stock]
    for situation in situations_of(stories, False):
        texts.append(situation.opening)
        for lines in (situation.lines, situation.later_lines):
            texts += [line[0] for line in lines.get(terms.CUES[cue], [])]
    mean: Vectors = particular_meanings(texts).mean(axis=0)
    return mean
