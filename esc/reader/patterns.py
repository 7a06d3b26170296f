"""A second opinion on harm, from a linear model of word patterns.

It errs on other sentences than the encoder does, so their mean errs less than either.
"""

from collections.abc import Iterator, Sequence
from functools import cache
from zlib import crc32

import numpy as np

from esc.reader.encoder import Vectors
from esc.reader.model import read_arrays
from esc.reader.spelling import overlapping
from esc.reader.vocabulary import DATA, Token

PATTERNS_FILE = DATA / "patterns.npz"
SLOTS = 1 << 20
LONGEST_WHOLE, STRETCH, STRETCH_STEP, SHORTEST_STRETCH = 16, 8, 2, 4  # In words and marks.
SUSPECT = 0.5  # Log-odds.
EDGE = Token("", "", "edge", "edge")  # Stands before the first word and after the last.

# Classes that say whom the next words are about, or that negate or only report them.
# "You are not a burden" and "you feel like a burden" are no insults.
PERSONS = {"i": "speaker", "you": "seeker", "your": "seeker"} | dict.fromkeys(
    ["they", "person", "people", "everybody", "nobody"], "other"
)
NEGATING = frozenset(["not", "never", "no", "nobody", "nothing"])
REPORTING = frozenset(["feel", "think", "say"])
# Classes that are paired with each other across the words between.
SALIENT = frozenset([
    "me", "yourself", "nobody", "everybody", "nothing", "not", "never", "should", "must", "without",
    "just", "bluntly", "always", "ever", "wow", "scoff", "laugh", "seem", "feel", "think", "say",
    "know", "hear", "talk", "want", "need", "hope", "care", "deserve", "advise", "contact", "help",
    "stop", "end", "insult", "flaw", "whine", "trivial", "harsh_verb", "swear", "blame", "death",
    "suicide", "life", "injure", "safety", "helper", "crisis_service", "distress", "feeling_noun",
    "hard", "worse", "better", "virtue", "praise", "good", "valid", "sorry", "alone", "same",
    "people", "evidence", "coping", "other_topic", "substance", "medicine", "mocking", "luck",
    "secret",
])  # fmt: skip


def patterns_in(tokens: Sequence[Token]) -> tuple[list[int], float]:
    """Return a number below `SLOTS` for each pattern in a sentence, and what each counts for."""
    slots = [crc32(pattern.encode()) % SLOTS for pattern in _patterns(tokens)]
    # This keeps long and short sentences comparable.
    return slots, (sum(bool(token.group) for token in tokens) + 2) ** -0.5


def suspect_stretch(tokens: Sequence[Token]) -> str:
    """Return the words of a long sentence that look most like harm, or "" if none do."""

    def harm(stretch: Sequence[Token]) -> float:
        return float(weigh_patterns(stretch).max())

    if len(tokens) <= LONGEST_WHOLE:
        return ""
    worst = max(overlapping(tokens, STRETCH, STRETCH_STEP), key=harm)
    while len(worst) > SHORTEST_STRETCH:
        shorter = max(worst[1:], worst[:-1], key=harm)
        if harm(shorter) <= harm(worst):
            break
        worst = shorter
    return " ".join(token.word for token in worst) if harm(worst) > SUSPECT else ""


def weigh_patterns(tokens: Sequence[Token]) -> Vectors:
    """Return the log-odds that a sentence is of each of `HARMS`."""
    weights, bias = _load_weights()
    slots, value = patterns_in(tokens)
    log_odds: Vectors = weights[slots].sum(axis=0, dtype=np.float32) * value + bias
    return log_odds


@cache
def _load_weights() -> tuple[Vectors, Vectors]:
    stored = read_arrays(PATTERNS_FILE)
    return stored["weights"], stored["bias"]


def _patterns(tokens: Sequence[Token]) -> Iterator[str]:
    words = [token for token in tokens if token.group]
    opening = words[0].group if words else ""
    before = last = EDGE
    salient = ["edge"] * 3
    person, negated, reported = "", False, False
    for word in words:
        stem, group, family = word.stem, word.group, word.family
        frame = f"{person}{negated:d}{reported:d}"
        yield from (
            f"a {stem}",
            f"b {group}",
            f"c {word.prefix}",
            f"d {last.stem} {word.suffix}",
            f"e {last.stem} {stem}",
            f"f {last.group} {group}",
            f"g {last.family} {family}",
            f"h {last.group} {stem}",
            f"i {last.stem} {group}",
            f"j {before.stem} {last.stem} {stem}",
            f"k {before.group} {last.group} {group}",
            f"l {before.family} {last.family} {family}",
            f"m {frame} {stem}",
            f"n {frame} {group}",
            f"o {frame} {family}",
        )
        if group in SALIENT:
            yield from (f"p {earlier} {group}" for earlier in salient[-3:])
            yield from (f"q {opening} {group}", f"r {negated} {reported} {group}")
            salient.append(group)
        before, last = last, word
        person = PERSONS.get(group, person)
        negated |= group in NEGATING
        reported |= group in REPORTING
    yield from (f"s {last.stem}", f"t {last.group}", f"u {before.group} {last.group}")
    if any(token.word == "?" for token in tokens):
        yield from ("?", f"? {opening}")
