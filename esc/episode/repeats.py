"""A fixed-size memory of what both sides have said, which tells repeats and parroting apart
from new words.

It holds a one-byte fingerprint of each run of three words. A newer run overwrites an older one
that falls in the same slot, so the memory fades and never fills up.
"""

from itertools import filterfalse

import numpy as np

from casework.engine.compiler import compile_driver
from casework.engine.draws import below, bits, key_for
from casework.engine.records import UInt8Array
from esc.reader.spelling import split_words

MEMORY_BYTES = 1408  # what the server's cookie has room for, beside 200 turns

# Left out, so that turning "I" into "you" does not make the seeker's sentence a new one.
PERSON_WORDS = frozenset(
    b"i im ive id ill me my myself am was we our us "
    b"you youre youve youd youll your yourself are were".split()
)
FIRST_LETTER, LAST_LETTER, SPACE, FULL_STOP, QUESTION_MARK = b"az .?"
NO_WORD = np.uint64(0)


def new_memory() -> UInt8Array:
    return np.zeros(MEMORY_BYTES, np.uint8)


def spoken_form(text: str) -> bytes:
    """Plain lower-case words and marks, a space apart and ending in a full stop."""
    return b" ".join(filterfalse(PERSON_WORDS.__contains__, split_words(text))) + b" ."


def _recall(memory: UInt8Array, spoken: bytes, keep: bool) -> tuple[float, float]:
    """The share of runs that were heard before: overall, and in the most familiar sentence.

    With `keep`, the runs are then remembered. Digits are passed over, so a counter adds nothing.
    """
    word = previous = earlier = NO_WORD
    runs = known = sentence_runs = sentence_known = 0
    most_familiar = 0.0
    for letter in spoken:
        if FIRST_LETTER <= letter <= LAST_LETTER:
            word = key_for(word, letter, 0)
            continue
        ends_sentence = letter in (FULL_STOP, QUESTION_MARK) and previous != NO_WORD
        ends_word = letter == SPACE and word != NO_WORD
        if ends_sentence or (ends_word and earlier != NO_WORD):
            run = key_for(key_for(key_for(earlier, 0, 0) ^ previous, 0, 0) ^ word, 0, 0)
            slot, fingerprint = below(run, len(memory)), max(bits(run, 0, 8), 1)
            sentence_runs += 1
            sentence_known += memory[slot] == fingerprint
            if keep:
                memory[slot] = fingerprint
        if ends_word:
            word, previous, earlier = NO_WORD, word, previous
        elif ends_sentence:
            most_familiar = max(most_familiar, sentence_known / sentence_runs)
            runs, known = runs + sentence_runs, known + sentence_known
            sentence_runs = sentence_known = 0
            previous = earlier = NO_WORD
    return known / max(runs, 1), most_familiar


recall = compile_driver(_recall, "recall", "esc")
