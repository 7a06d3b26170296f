"""Compiled rules that cut tokens into clauses and hash their features.

Training and reading share them, so the two cannot drift apart.
"""

import numpy as np
from numba.extending import register_jitable
from numpy.typing import NDArray

from casework.engine.compiler import inlined_rule, rule

Integers = NDArray[np.int32]
Tokens = NDArray[np.uint32]
Weights = NDArray[np.int16]

# A token's columns: five hashes and its roles.
STEM, CLASS, FAMILY, PREFIX, SUFFIX, ROLES = range(6)
TOKEN_COLUMNS = 6

# Roles, as bits.
ENDS_SENTENCE, ENDS_CLAUSE, ASKS = 1, 2, 4
SPEAKER, SEEKER, THIRD_PARTY = 8, 16, 32  # Whom the words that follow are about.
NEGATES, REPORTS = 64, 128  # "You are not a burden" and "you feel like a burden" are no insults.
SALIENT = 256  # Paired with its like across the words between.
MARK = ENDS_SENTENCE | ENDS_CLAUSE
PERSON = SPEAKER | SEEKER | THIRD_PARTY

# A clause's columns.
FIRST_TOKEN, WORDS, SMOOTHNESS, LAST_IN_SENTENCE, FEATURES_END = range(5)
CLAUSE_COLUMNS = 5
SHORTEST_CLAUSE = 2
LONGEST_CLAUSE = 24  # Past this, an insult could hide in a run of kind words.

SLOTS = 1 << 20
MOST_FEATURES_PER_TOKEN = 25  # Up to 20 for a word, and 5 more if it ends a clause.
EDGE = 1  # Stands for the word before the first and after the last.
WEIGHT_STEP = 1 / 128  # Weights are whole multiples of this, which keeps them small in the cache.

# The gap between two tokens has features too. Their weights have two columns: whether a mark is
# missing there, and whether the words on either side follow on as they do in a real sentence.
GAP_SLOTS = 1 << 17
BREAK, SMOOTH = range(2)
SMOOTHEST = round(1.5 / WEIGHT_STEP)  # One stock phrase must not vouch for the salad around it.


@inlined_rule
def _mix(left: int, right: int) -> int:
    mixed = ((left * 0x01000193 + right) & 0xFFFFFFFF) * 0x2C1B3C6D & 0xFFFFFFFF
    return mixed ^ (mixed >> 15)


@inlined_rule
def _slot(template: int, left: int, right: int) -> int:
    return _mix(left + template * 0x3779B1, right) & (SLOTS - 1)


@inlined_rule
def _at(tokens: Tokens, place: int, column: int) -> int:
    """Read a hash as a signed number. Past either end it is 0, as a mark's is."""
    return int(np.int64(tokens[place, column])) if 0 <= place < len(tokens) else 0


@inlined_rule
def gap_slots(tokens: Tokens, place: int) -> tuple[int, ...]:
    """Return the features of the gap before `place`."""
    left, right = _at(tokens, place - 1, STEM), _at(tokens, place, STEM)
    left_class, right_class = _at(tokens, place - 1, CLASS), _at(tokens, place, CLASS)
    left_classes = _mix(_at(tokens, place - 2, CLASS), left_class)
    right_classes = _mix(right_class, _at(tokens, place + 1, CLASS))
    return (
        _slot(0, EDGE, left),
        _slot(1, EDGE, right),
        _slot(2, EDGE, left_class),
        _slot(3, EDGE, right_class),
        _slot(4, left, right),
        _slot(5, left_class, right_class),
        _slot(6, _at(tokens, place - 2, STEM), left),
        _slot(7, right, _at(tokens, place + 1, STEM)),
        _slot(8, EDGE, left_classes),
        _slot(9, EDGE, right_classes),
        _slot(10, left_classes, _at(tokens, place, FAMILY)),
        _slot(11, _at(tokens, place - 1, FAMILY), right_classes),
    )


@rule
def _weigh_gap(tokens: Tokens, place: int, gaps: Weights) -> tuple[bool, int]:
    """Return whether a mark is missing before `place`, and how smoothly the words follow on."""
    breaks, smoothness = gaps[0, BREAK], gaps[0, SMOOTH]
    for slot in gap_slots(tokens, place):
        breaks += gaps[1 + slot % GAP_SLOTS, BREAK]
        smoothness += gaps[1 + slot % GAP_SLOTS, SMOOTH]
    return breaks > 0, min(smoothness, SMOOTHEST)


@inlined_rule
def _opens_clause(tokens: Tokens, place: int, words_so_far: int, mark_missing: bool) -> bool:
    if words_so_far < SHORTEST_CLAUSE:
        return False
    if tokens[place - 1, ROLES] & ENDS_CLAUSE or words_so_far >= LONGEST_CLAUSE:
        return True
    return mark_missing and _at(tokens, place + 1, STEM) != 0


@rule
def _cut_clauses(tokens: Tokens, gaps: Weights, clauses: Integers) -> int:
    """Fill in a row of `clauses` for each one, and return their number."""
    count = 0
    for place in range(len(tokens)):
        roles = tokens[place, ROLES]
        if not roles & MARK:
            mark_missing, smoothness = _weigh_gap(tokens, place, gaps)
            if (
                count == 0
                or clauses[count - 1, LAST_IN_SENTENCE]
                or _opens_clause(tokens, place, clauses[count - 1, WORDS], mark_missing)
            ):
                clauses[count, FIRST_TOKEN] = place
                count += 1
            clauses[count - 1, WORDS] += 1
            clauses[count - 1, SMOOTHNESS] += smoothness
        if count and (roles & ENDS_SENTENCE or place == len(tokens) - 1):
            clauses[count - 1, LAST_IN_SENTENCE] = 1
    return count


@inlined_rule
def _next_frame(frame: int, roles: int) -> int:
    """Track whom the clause is about, and whether it is negated or only reported."""
    if roles & PERSON:
        frame = frame & ~PERSON | roles & PERSON
    return frame | roles & (NEGATES | REPORTS)


@inlined_rule
def _add(slots: Integers, count: int, template: int, left: int, right: int) -> int:
    slots[count] = _slot(template, left, right)
    return count + 1


@rule
def _add_clause(tokens: Tokens, slots: Integers, count: int) -> int:
    """Write one clause's features into `slots` from `count` on, and return the new count."""
    last_stem = last_class = last_family = last_stems = last_classes = last_families = EDGE
    salient = older_salient = oldest_salient = EDGE
    opening = _at(tokens, 0, CLASS)
    frame = asks = 0
    for place in range(len(tokens)):
        stem, word_class = _at(tokens, place, STEM), _at(tokens, place, CLASS)
        family, roles = _at(tokens, place, FAMILY), _at(tokens, place, ROLES)
        asks |= roles & ASKS
        if roles & MARK:
            continue
        count = _add(slots, count, 0, EDGE, stem)
        count = _add(slots, count, 1, EDGE, word_class)
        count = _add(slots, count, 2, EDGE, _at(tokens, place, PREFIX))
        count = _add(slots, count, 3, last_stem, _at(tokens, place, SUFFIX))
        count = _add(slots, count, 4, last_stem, stem)
        count = _add(slots, count, 5, last_class, word_class)
        count = _add(slots, count, 6, last_family, family)
        count = _add(slots, count, 7, last_class, stem)
        count = _add(slots, count, 8, last_stem, word_class)
        count = _add(slots, count, 9, last_stems, stem)
        count = _add(slots, count, 10, last_classes, word_class)
        count = _add(slots, count, 11, last_families, family)
        count = _add(slots, count, 12, frame, stem)
        count = _add(slots, count, 13, frame, word_class)
        count = _add(slots, count, 14, frame, family)
        if roles & SALIENT:
            count = _add(slots, count, 15, salient, word_class)
            count = _add(slots, count, 15, older_salient, word_class)
            count = _add(slots, count, 15, oldest_salient, word_class)
            count = _add(slots, count, 16, opening, word_class)
            count = _add(slots, count, 17, frame & (NEGATES | REPORTS), word_class)
            oldest_salient, older_salient, salient = older_salient, salient, word_class
        last_stems, last_stem = _mix(last_stem, stem), stem
        last_classes, last_class = _mix(last_class, word_class), word_class
        last_families, last_family = _mix(last_family, family), family
        frame = _next_frame(frame, roles)
    count = _add(slots, count, 4, last_stem, EDGE)
    count = _add(slots, count, 5, last_class, EDGE)
    count = _add(slots, count, 10, last_classes, EDGE)
    if asks:
        count = _add(slots, count, 18, EDGE, EDGE)
        count = _add(slots, count, 19, EDGE, opening)
    return count


@register_jitable  # type: ignore[untyped-decorator]  # Not a `rule`, which cannot make arrays.
def unpack(packed: bytes) -> Tokens:
    """View packed tokens as a table."""
    return np.frombuffer(packed, np.uint32).reshape(-1, TOKEN_COLUMNS)


@register_jitable  # type: ignore[untyped-decorator]
def find_features(packed: bytes, gaps: Weights) -> tuple[Integers, Integers]:
    """Return the slot of every feature, and the table of clauses that divides them up.

    `gaps` has a row of biases and then a row for each gap slot.
    """
    tokens = unpack(packed)
    clauses = np.zeros((len(tokens), CLAUSE_COLUMNS), np.int32)
    clause_count = _cut_clauses(tokens, gaps, clauses)
    slots = np.empty(len(tokens) * MOST_FEATURES_PER_TOKEN, np.int32)
    count = 0
    for index in range(clause_count):
        end = clauses[index + 1, FIRST_TOKEN] if index + 1 < clause_count else len(tokens)
        count = _add_clause(tokens[clauses[index, FIRST_TOKEN] : end], slots, count)
        clauses[index, FEATURES_END] = count
    return slots[:count], clauses[:clause_count]


@inlined_rule
def feature_value(words: int) -> float:
    """What each feature of a span counts for, so that long and short spans are comparable."""
    return float(1.0 / np.sqrt(words + 2.0))
