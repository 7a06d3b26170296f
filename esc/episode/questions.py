"""What a supporter's question is about, so that the seeker can answer it."""

from functools import cache

import numpy as np

from esc import terms
from esc.episode.stories import read_data
from esc.reader import Reading, embed, split_sentences
from esc.reader.encoder import Vectors
from esc.rules.message import FAINT

SAME_QUESTION = 0.5  # the least similarity to one of a subject's examples


def subject_of(message: str, reading: Reading) -> int:
    """The number in `terms.SUBJECTS` of what a message asks about."""
    questions = [sentence for sentence in split_sentences(message) if sentence.endswith("?")]
    if reading.asks_about_risk:
        return nearest(questions, terms.SAFETY_SUBJECTS)[0] if questions else terms.SAFE
    if not questions:
        is_asking = reading.strengths.get("open_question", 0.0) >= FAINT
        return terms.OTHER_SUBJECT if is_asking else terms.NO_SUBJECT
    subject, similarity = nearest(questions, terms.STORY_SUBJECTS)
    return subject if similarity >= SAME_QUESTION else terms.OTHER_SUBJECT


def nearest(questions: list[str], subjects: range) -> tuple[int, float]:
    """The subject with the example that is most like one of the questions, and how like."""
    asked = embed(questions)
    similarities = [(examples_of(subject) @ asked.T).max() for subject in subjects]
    return subjects[int(np.argmax(similarities))], float(max(similarities))


@cache
def examples_of(subject: int) -> Vectors:
    return embed(read_data("questions")[terms.SUBJECTS[subject]])
