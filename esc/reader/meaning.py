"""What a reply means, apart from the seeker's own words and from stock sympathy."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from esc.reader.encoder import Vectors, embed, unit
from esc.reader.spelling import split_sentences
from esc.reader.vocabulary import content_words

# Whatever these have in common suits any seeker, so it shows no listening.
STOCK_REPLIES = (
    "That sounds really hard.",
    "I'm so sorry you're going through this.",
    "How do you feel about that?",
    "You must feel so sad and worried.",
    "It makes sense that you feel this way.",
    "What would help you right now?",
    "I'm here to listen.",
    "You are carrying a lot.",
    "That must be exhausting and lonely.",
    "I've been through something similar.",
    "You are doing your best, and it is not your fault.",
    "Maybe take it one step at a time.",
)


def ramp(value: float, zero_at: float, one_at: float) -> float:
    """Go from 0 to 1 between the two points, which may be in either order."""
    return min(1.0, max(0.0, (value - zero_at) / (one_at - zero_at)))


def own_words(message: str, said: str) -> list[str]:
    """Return the sentences of `message` that say something once the words in `said` are gone."""
    borrowed = content_words(said)
    sentences = (
        " ".join(word for word in sentence.split() if not content_words(word) & borrowed)
        for sentence in split_sentences(message)
    )
    return [sentence for sentence in sentences if content_words(sentence)]


def particular_meanings(texts: Sequence[str]) -> Vectors:
    """Embed `texts`, and take out of each what all sympathy has in common."""
    vectors, stock = embed(texts), _stock_meaning()
    return unit(vectors - np.outer(vectors @ stock, stock))


@cache
def _stock_meaning() -> Vectors:
    return unit(embed(STOCK_REPLIES).sum(axis=0))
