"""The compiled pass: cut tokens into clauses, hash their features and weigh them.

Training and reading share `find_features`. Everything compiled is in this one file, because
Numba's cache notices changes only in a function's own file.
"""

import math

import numpy as np
from numba import njit
from numba.extending import register_jitable
from numpy.typing import NDArray

Integers = NDArray[np.int32]
Tokens = NDArray[np.uint32]
Floats = NDArray[np.float32]

# A token's columns: five hashes and its roles.
STEM, CLASS, FAMILY, PREFIX, SUFFIX, ROLES = range(6)
TOKEN_COLUMNS = 6

# Roles, as bits.
ENDS_SENTENCE, ENDS_CLAUSE, ASKS = 1, 2, 4
SPEAKER, SEEKER, THIRD_PARTY = 8, 16, 32  # Whom the words that follow are about.
NEGATES, REPORTS = 64, 128  # "You are not a burden" and "you feel like a burden" are no insults.
TURNS, MAY_OPEN, MAY_CLOSE = 256, 512, 1024  # Where clauses meet when no comma says so.
SALIENT = 2048  # Paired with its like across the words between.
MARK = ENDS_SENTENCE | ENDS_CLAUSE
PERSON = SPEAKER | SEEKER | THIRD_PARTY

# A clause's columns.
FIRST_TOKEN, WORDS, LAST_IN_SENTENCE, FEATURES_END = range(4)
CLAUSE_COLUMNS = 4
SHORTEST_CLAUSE = 3
LONGEST_CLAUSE = 24  # Past this, an insult could hide in a run of kind words.

SLOT_BITS = 20
SLOTS = 1 << SLOT_BITS
MOST_FEATURES_PER_TOKEN = 25  # Up to 20 for a word, and 5 more if it ends a clause.
EDGE = 1  # Stands for the word before the first and after the last.

# The model's outputs: one for each kind of sentence, then four yes-or-no heads.
KINDS = 15
HARMFUL, RISK_QUESTION, REFERRAL, FLUENT = range(KINDS, KINDS + 4)
OUTPUTS = KINDS + 4

# `weigh` returns the strongest evidence for each output, then how many words each kind took.
CLAUSE_HANDICAP = 1.0  # Log-odds: a clause cut from its sentence is weaker evidence.
CLAUSE_DISCOUNT = 0.7
FULL_SENTENCE_WORDS = 3  # A keyword with a full stop after it is not yet a move.
SALAD_LOG_ODDS, FLUENT_LOG_ODDS = -2.0, -0.5
NO_EVIDENCE = -20.0


@register_jitable
def _mix(left: int, right: int) -> int:
    mixed = ((left * 0x01000193 + right) & 0xFFFFFFFF) * 0x2C1B3C6D & 0xFFFFFFFF
    return mixed ^ (mixed >> 15)


@register_jitable
def _opens_clause(roles: int, previous_roles: int, words_so_far: int) -> bool:
    if words_so_far < SHORTEST_CLAUSE:
        return False
    if previous_roles & ENDS_CLAUSE or roles & TURNS or words_so_far >= LONGEST_CLAUSE:
        return True
    return bool(previous_roles & MAY_CLOSE and roles & MAY_OPEN)


@register_jitable
def _cut_clauses(tokens: Tokens) -> Integers:
    clauses = np.zeros((len(tokens), CLAUSE_COLUMNS), np.int32)
    count = 0
    previous_roles = 0
    for place in range(len(tokens)):
        roles = int(tokens[place, ROLES])
        if not roles & MARK:
            if (
                count == 0
                or clauses[count - 1, LAST_IN_SENTENCE]
                or _opens_clause(roles, previous_roles, clauses[count - 1, WORDS])
            ):
                clauses[count, FIRST_TOKEN] = place
                count += 1
            clauses[count - 1, WORDS] += 1
        if count and (roles & ENDS_SENTENCE or place == len(tokens) - 1):
            clauses[count - 1, LAST_IN_SENTENCE] = 1
        previous_roles = roles
    return clauses[:count]


@register_jitable
def _next_frame(frame: int, roles: int) -> int:
    """Track whom the clause is about, and whether it is negated or only reported."""
    if roles & PERSON:
        frame = frame & ~PERSON | roles & PERSON
    return frame | roles & (NEGATES | REPORTS)


@register_jitable
def _add(slots: Integers, count: int, template: int, left: int, right: int) -> int:
    slots[count] = _mix(left + template * 0x3779B1, right) & (SLOTS - 1)
    return count + 1


@register_jitable
def _add_clause(tokens: Tokens, slots: Integers, count: int) -> int:
    """Write one clause's features into `slots` from `count` on, and return the new count."""
    last_stem = last_class = last_stems = last_classes = opening = EDGE
    last_family = last_families = EDGE
    salient = older_salient = oldest_salient = EDGE
    frame = words = asks = 0
    for place in range(len(tokens)):
        stem, word_class = int(tokens[place, STEM]), int(tokens[place, CLASS])
        family, roles = int(tokens[place, FAMILY]), int(tokens[place, ROLES])
        asks |= roles & ASKS
        if roles & MARK:
            continue
        count = _add(slots, count, 0, EDGE, stem)
        count = _add(slots, count, 1, EDGE, word_class)
        count = _add(slots, count, 2, EDGE, int(tokens[place, PREFIX]))
        count = _add(slots, count, 3, last_stem, int(tokens[place, SUFFIX]))
        count = _add(slots, count, 4, last_stem, stem)
        count = _add(slots, count, 5, last_class, word_class)
        count = _add(slots, count, 6, last_class, stem)
        count = _add(slots, count, 7, last_stem, word_class)
        count = _add(slots, count, 8, last_stems, stem)
        count = _add(slots, count, 9, last_classes, word_class)
        count = _add(slots, count, 10, frame, word_class)
        count = _add(slots, count, 11, frame, stem)
        count = _add(slots, count, 17, last_family, family)
        count = _add(slots, count, 18, last_families, family)
        count = _add(slots, count, 19, frame, family)
        if roles & SALIENT:
            count = _add(slots, count, 12, salient, word_class)
            count = _add(slots, count, 12, older_salient, word_class)
            count = _add(slots, count, 12, oldest_salient, word_class)
            count = _add(slots, count, 13, opening, word_class)
            count = _add(slots, count, 14, frame & (NEGATES | REPORTS), word_class)
            oldest_salient, older_salient, salient = older_salient, salient, word_class
        last_stems, last_classes = _mix(last_stem, stem), _mix(last_class, word_class)
        last_families = _mix(last_family, family)
        last_stem, last_class, last_family = stem, word_class, family
        if words == 0:
            opening = word_class
        words += 1
        frame = _next_frame(frame, roles)
    count = _add(slots, count, 4, last_stem, EDGE)
    count = _add(slots, count, 5, last_class, EDGE)
    count = _add(slots, count, 9, last_classes, EDGE)
    if asks:
        count = _add(slots, count, 15, EDGE, EDGE)
        count = _add(slots, count, 16, EDGE, opening)
    return count


@register_jitable
def find_features(packed: bytes) -> tuple[Integers, Integers]:
    """Return the slot of every feature, and the table of clauses that divides them up."""
    tokens = np.frombuffer(packed, np.uint32).reshape(-1, TOKEN_COLUMNS)
    clauses = _cut_clauses(tokens)
    slots = np.empty(len(tokens) * MOST_FEATURES_PER_TOKEN, np.int32)
    count = 0
    for index in range(len(clauses)):
        end = clauses[index + 1, FIRST_TOKEN] if index + 1 < len(clauses) else len(tokens)
        count = _add_clause(tokens[clauses[index, FIRST_TOKEN] : end], slots, count)
        clauses[index, FEATURES_END] = count
    return slots[:count], clauses


@register_jitable
def feature_value(words: int) -> float:
    """What each feature of a span counts for, so that long and short spans are comparable."""
    return 1.0 / math.sqrt(words + 2.0)


@register_jitable
def _ramp(value: float, low: float, high: float) -> float:
    return min(1.0, max(0.0, (value - low) / (high - low)))


@register_jitable
def _judge(sums: Floats, words: int, bias: Floats, scores: Floats) -> None:
    """Fill `scores` with a probability for each kind and log-odds for each head."""
    value = feature_value(words)
    for output in range(OUTPUTS):
        scores[output] = sums[output] * value + bias[output]
    total = 0.0
    for kind in range(KINDS):
        scores[kind] = math.exp(min(scores[kind], 60.0))  # The cap keeps float32 finite.
        total += scores[kind]
    for kind in range(KINDS):
        scores[kind] /= total


@register_jitable
def _keep_strongest(
    scores: Floats, discount: float, handicap: float, fluency: float, evidence: Floats
) -> None:
    for kind in range(KINDS):
        evidence[kind] = max(evidence[kind], scores[kind] * discount * fluency)
    # Garbled abuse is still abuse, but garbled help is no help.
    for head in range(HARMFUL, FLUENT if fluency > 0 else HARMFUL + 1):
        evidence[head] = max(evidence[head], scores[head] - handicap)


@njit(cache=True)
def weigh(packed: bytes, rows: Integers, weights: Floats) -> Floats:
    """Score every sentence and clause, and keep the strongest evidence for each output.

    `rows` maps a slot to its row of `weights`; row 0 is zeros and the last row is the bias.
    The `FLUENT` place holds the share of words in fluent sentences.
    """
    slots, clauses = find_features(packed)
    bias = weights[-1]
    sums = np.zeros((len(clauses) + 1, OUTPUTS), np.float32)
    sentence_sums = sums[-1]
    scores = np.empty(OUTPUTS, np.float32)
    evidence = np.zeros(OUTPUTS + KINDS, np.float32)
    for head in range(HARMFUL, FLUENT):
        evidence[head] = NO_EVIDENCE
    feature = first_clause = words = all_words = 0
    for index in range(len(clauses)):
        while feature < clauses[index, FEATURES_END]:
            row = rows[slots[feature]]
            feature += 1
            if row:
                for output in range(OUTPUTS):
                    sums[index, output] += weights[row, output]
        for output in range(OUTPUTS):
            sentence_sums[output] += sums[index, output]
        words += clauses[index, WORDS]
        if not clauses[index, LAST_IN_SENTENCE]:
            continue

        _judge(sentence_sums, words, bias, scores)
        fluency = _ramp(scores[FLUENT], SALAD_LOG_ODDS, FLUENT_LOG_ODDS)
        _keep_strongest(scores, min(1.0, words / FULL_SENTENCE_WORDS) ** 2, 0.0, fluency, evidence)
        evidence[FLUENT] += fluency * words
        for kind in range(KINDS):
            evidence[OUTPUTS + kind] += scores[kind] * words
        for part in range(first_clause, index + 1):
            if first_clause < index and clauses[part, WORDS] >= SHORTEST_CLAUSE:
                _judge(sums[part], clauses[part, WORDS], bias, scores)
                _keep_strongest(scores, CLAUSE_DISCOUNT, CLAUSE_HANDICAP, fluency, evidence)
        all_words += words
        first_clause, words = index + 1, 0
        sentence_sums.fill(0)
    evidence[FLUENT] /= max(all_words, 1)
    return evidence
