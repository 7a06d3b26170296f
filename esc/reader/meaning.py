"""Whether a reply is about what the seeker said, in the supporter's own words."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from esc.reader.encoder import Vectors, embed, unit
from esc.reader.reading import content_words
from esc.reader.spelling import split_sentences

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
UNRELATED, RELATED = 0.1, 0.26  # Relevance rises from 0 to 1 between these degrees of closeness.


def ramp(value: float, zero_at: float, one_at: float) -> float:
    """Go from 0 to 1 between the two points, which may be in either order."""
    return min(1.0, max(0.0, (value - zero_at) / (one_at - zero_at)))


def similarity(first: str, second: str) -> float:
    """Return how alike two texts are in meaning, from about 0 (unrelated) to 1 (the same)."""
    vectors = embed([first, second])
    return float(vectors[0] @ vectors[1])


def relevance(message: str, line: str, replies: Sequence[str] = (), said: str = "") -> float:
    """Return from 0 to 1 how far `message` is about `line`. The arguments are `closeness`'s."""
    return ramp(closeness(message, line, replies, said), UNRELATED, RELATED)


def closeness(message: str, line: str, replies: Sequence[str] = (), said: str = "") -> float:
    """Return the cosine between the seeker's line and the nearest sentence of a reply.

    Args:
        message: The reply. The seeker's words are deleted from it, so that copying gains nothing.
        line: What the seeker has just said.
        replies: Good replies to that line, which together count for as much as the line.
        said: More of the seeker's words to delete, such as their earlier lines.
    """
    target = particular_meanings([line])[0]
    if replies:
        target = unit(target + unit(particular_meanings(replies).sum(axis=0)))
    cosines = particular_meanings(own_words(message, f"{line} {said}")) @ target
    return float(cosines.max(initial=0.0))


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
