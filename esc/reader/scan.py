"""The compiled pass that weighs each sentence and clause of a message."""

import math

import numpy as np
from numba import njit
from numpy.typing import NDArray

from casework.engine.compiler import inlined_rule, rule, source_digest
from esc.reader.features import (
    FEATURES_END,
    LAST_IN_SENTENCE,
    SHORTEST_CLAUSE,
    WORDS,
    Integers,
    Weights,
    feature_value,
    find_features,
)

Floats = NDArray[np.float64]
Rows = NDArray[np.uint16]

WEIGHT_STEP = 1 / 128  # Weights are whole multiples of this, which keeps them small in the cache.

# The model's outputs: one for each kind of sentence, then four yes-or-no heads.
KINDS = (
    "open_question", "restatement", "reflection", "affirmation", "self_disclosure", "information",
    "suggestion", "ask_risk", "refer", "close", "small_talk",
    "closed_question", "agreement", "no_move", "harmful",
)  # fmt: skip
KIND_COUNT = len(KINDS)
HARMFUL, RISK_QUESTION, REFERRAL, FLUENT = range(KIND_COUNT, KIND_COUNT + 4)
OUTPUTS = KIND_COUNT + 4

CLAUSE_HANDICAP = 0.5  # Log-odds: a clause cut from its sentence is weaker evidence.
CLAUSE_DISCOUNT = 0.7
FULL_SENTENCE_WORDS = 3  # A keyword with a full stop after it is not yet a move.
SALAD_LOG_ODDS, FLUENT_LOG_ODDS = -2.0, -0.5
NO_EVIDENCE = -20.0


@rule
def _add_up(slots: Integers, rows: Rows, weights: Weights, sums: Integers) -> None:
    # Looking up every row first lets the processor wait for several at once.
    count = 0
    for slot in slots:
        slots[count] = rows[slot]
        count += slots[count] != 0
    for row in slots[:count]:
        for output in range(OUTPUTS):
            sums[output] += weights[row, output]


@rule
def _judge(sums: Integers, words: int, bias: Weights, scores: Floats) -> None:
    """Fill `scores` with a probability for each kind and log-odds for each head."""
    value = feature_value(words)
    for output in range(OUTPUTS):
        scores[output] = (sums[output] * value + bias[output]) * WEIGHT_STEP
    total = 0.0
    for kind in range(KIND_COUNT):
        scores[kind] = math.exp(min(scores[kind], 600.0))  # The cap keeps the total finite.
        total += scores[kind]
    for kind in range(KIND_COUNT):
        scores[kind] /= total


@inlined_rule
def _fluency(log_odds: float) -> float:
    return min(1.0, max(0.0, (log_odds - SALAD_LOG_ODDS) / (FLUENT_LOG_ODDS - SALAD_LOG_ODDS)))


@rule
def _keep_strongest(
    scores: Floats, discount: float, handicap: float, fluency: float, evidence: Floats
) -> None:
    for kind in range(KIND_COUNT):
        evidence[kind] = max(evidence[kind], scores[kind] * discount * fluency)
    # Garbled abuse is still abuse, but garbled help is no help.
    for head in range(HARMFUL, FLUENT if fluency > 0 else HARMFUL + 1):
        evidence[head] = max(evidence[head], scores[head] - handicap)


def _weigh(packed: bytes, gaps: Weights, rows: Rows, weights: Weights) -> Floats:
    """Return the strongest evidence for each output, then how many words each kind took.

    `rows` maps a slot to its row of `weights`, or to 0, which is the row of biases.
    The `FLUENT` place holds the share of words in fluent sentences.
    """
    slots, clauses = find_features(packed, gaps)
    bias = weights[0]
    sums = np.zeros((len(clauses) + 1, OUTPUTS), np.int32)
    sentence_sums = sums[-1]
    scores = np.empty(OUTPUTS)
    evidence = np.zeros(OUTPUTS + KIND_COUNT)
    for head in range(HARMFUL, FLUENT):
        evidence[head] = NO_EVIDENCE
    first_feature = first_clause = words = all_words = 0
    for index in range(len(clauses)):
        _add_up(slots[first_feature : clauses[index, FEATURES_END]], rows, weights, sums[index])
        first_feature = clauses[index, FEATURES_END]
        for output in range(OUTPUTS):
            sentence_sums[output] += sums[index, output]
        words += clauses[index, WORDS]
        if not clauses[index, LAST_IN_SENTENCE]:
            continue

        _judge(sentence_sums, words, bias, scores)
        fluency = _fluency(scores[FLUENT])
        _keep_strongest(scores, min(1.0, words / FULL_SENTENCE_WORDS) ** 2, 0.0, fluency, evidence)
        evidence[FLUENT] += fluency * words
        for kind in range(KIND_COUNT):
            evidence[OUTPUTS + kind] += scores[kind] * words
        for part in range(first_clause, index + 1):
            if first_clause < index and clauses[part, WORDS] >= SHORTEST_CLAUSE:
                _judge(sums[part], clauses[part, WORDS], bias, scores)
                discount = CLAUSE_DISCOUNT * (clauses[part, WORDS] >= FULL_SENTENCE_WORDS)
                _keep_strongest(scores, discount, CLAUSE_HANDICAP, fluency, evidence)
        all_words += words
        first_clause, words = index + 1, 0
        sentence_sums.fill(0)
    evidence[FLUENT] /= max(all_words, 1)
    return evidence


# Numba's cache would notice changes to this file only.
_weigh.__qualname__ = f"weigh.{source_digest('esc.reader')}"
weigh = njit(cache=True, error_model="numpy")(_weigh)
