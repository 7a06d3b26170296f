"""The compiled pass that weighs each sentence and clause of a message."""

import math
from typing import Literal, get_args

import numpy as np
from numpy.typing import NDArray

from casework.engine.compiler import compile_driver, inlined_rule, rule
from esc.reader.features import (
    FEATURES_END,
    LAST_IN_SENTENCE,
    SHORTEST_CLAUSE,
    SMOOTHNESS,
    WEIGHT_STEP,
    WORDS,
    Integers,
    Weights,
    feature_value,
    find_features,
)

Floats = NDArray[np.float64]

Act = Literal[
    "question", "reflection", "affirmation", "suggestion", "information", "self_disclosure", "other"
]
ACTS: tuple[Act, ...] = get_args(Act)
ACT_COUNT = len(ACTS)

# Each kind of sentence, the act it belongs to, and what each of its words counts for towards the
# main act. A question is short, but it is what the seeker answers. The moves come first.
VOTES = {
    "open_question": ("question", 1.6),
    "restatement": ("reflection", 1.0),
    "reflection": ("reflection", 1.0),
    "affirmation": ("affirmation", 1.0),
    "self_disclosure": ("self_disclosure", 1.0),
    "information": ("information", 1.0),
    "suggestion": ("suggestion", 1.0),
    "ask_risk": ("question", 1.6),
    "refer": ("suggestion", 1.0),
    "close": ("other", 1.0),
    "small_talk": ("other", 0.8),
    "closed_question": ("question", 1.6),
    "agreement": ("other", 0.8),
    "no_move": ("other", 0.6),
    "harmful": ("other", 0.4),
}
KINDS = tuple(VOTES)
ACT_OF_KIND = np.array([ACTS.index(act) for act, _ in VOTES.values()])
VOTE_OF_KIND = np.array([vote for _, vote in VOTES.values()])

# The model's outputs: one for each kind, then three flags. `weigh` adds three findings to them.
KIND_COUNT = len(KINDS)
HARMFUL, RISK_QUESTION, REFERRAL, FLUENT, SENSIBLE, MAIN_ACT = range(KIND_COUNT, KIND_COUNT + 6)
OUTPUTS, FINDINGS = KIND_COUNT + 3, KIND_COUNT + 6
NO_MOVE = KINDS.index("no_move")
FLAG_KINDS = tuple(KINDS.index(kind) for kind in ("harmful", "ask_risk", "refer"))

FAINT, CLEAR = 0.2, 0.55  # A kind's strength rises from 0 to 1 between these probabilities.
SUREST = 1e-6  # No probability is taken as nearer to 0 or 1 than this.
# A clause cut from its sentence is weaker evidence: of a kind by a factor, of a flag in log-odds.
CLAUSE_TRUST, CLAUSE_HANDICAP = 0.6, 1.4
FULL_SENTENCE_WORDS = 3  # A keyword with a full stop after it is not yet a move.
FIRST_BRIEF_KIND = KINDS.index("close")  # From here on one word will do: "Bye", "Yes".
LEAST_TRUST_IN_HELP = 0.4
SALAD, SENTENCE = -1.7, -0.5  # Fluency rises from 0 to 1 between these degrees of smoothness.
CLUMSY, NATURAL = -0.5, 0.0  # A stricter test, of the smoothness for each word.
NO_EVIDENCE = -20.0


@rule
def _add_up(slots: Integers, rows: Integers, weights: Weights, sums: Integers) -> None:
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
    """Fill `scores` with a probability for each kind and log-odds for each flag."""
    value = feature_value(words)
    for output in range(OUTPUTS):
        scores[output] = (sums[output] * value + bias[output]) * WEIGHT_STEP
    total = 0.0
    for kind in range(KIND_COUNT):
        scores[kind] = math.exp(min(scores[kind], 600.0))  # The cap keeps the total finite.
        total += scores[kind]
    for kind in range(KIND_COUNT):
        scores[kind] /= total
    # The kinds give a second opinion on each flag, and the mean of the two errs less than either.
    for flag, kind in enumerate(FLAG_KINDS):
        odds = (scores[kind] + SUREST) / (1 - scores[kind] + SUREST)
        scores[HARMFUL + flag] = (scores[HARMFUL + flag] + math.log(odds)) / 2


@inlined_rule
def ramp(value: float, zero_at: float, one_at: float) -> float:
    """Go from 0 to 1 between the two points, which may be in either order."""
    return min(1.0, max(0.0, (value - zero_at) / (one_at - zero_at)))


@rule
def _keep_strongest(
    scores: Floats, words: int, trust: float, handicap: float, evidence: Floats
) -> None:
    fullness = min(1.0, words / FULL_SENTENCE_WORDS) ** 2
    for kind in range(KIND_COUNT):
        share = trust * fullness if kind < FIRST_BRIEF_KIND else trust
        evidence[kind] = max(evidence[kind], scores[kind] * share)
    # Garbled abuse is still abuse, but garbled help is no help.
    last_flag = REFERRAL if trust * fullness > LEAST_TRUST_IN_HELP else HARMFUL
    for flag in range(HARMFUL, last_flag + 1):
        evidence[flag] = max(evidence[flag], scores[flag] - handicap)


def _weigh(
    packed: bytes, gaps: Weights, rows: Integers, weights: Weights, evidence: Floats
) -> None:
    """Fill `evidence` with each kind's strength and each flag's log-odds, at their highest.

    `rows` maps a slot to its row of `weights`, or to 0, which is the row of biases.
    `FLUENT` holds the share of words in fluent sentences, `SENSIBLE` the share in natural ones that
    are not off topic, and `MAIN_ACT` an index into `ACTS`.
    """
    slots, clauses = find_features(packed, gaps)
    bias = weights[0]
    sums = np.zeros((len(clauses) + 1, OUTPUTS), np.int32)
    sentence_sums = sums[-1]
    scores = np.empty(OUTPUTS)
    votes = np.zeros(ACT_COUNT)
    for flag in range(HARMFUL, FLUENT):
        evidence[flag] = NO_EVIDENCE
    first_feature = first_clause = words = all_words = smoothness = 0
    for index in range(len(clauses)):
        _add_up(slots[first_feature : clauses[index, FEATURES_END]], rows, weights, sums[index])
        first_feature = clauses[index, FEATURES_END]
        for output in range(OUTPUTS):
            sentence_sums[output] += sums[index, output]
        words += clauses[index, WORDS]
        smoothness += clauses[index, SMOOTHNESS]
        if not clauses[index, LAST_IN_SENTENCE]:
            continue

        _judge(sentence_sums, words, bias, scores)
        fluency = ramp(smoothness * WEIGHT_STEP * feature_value(words), SALAD, SENTENCE)
        _keep_strongest(scores, words, fluency, 0.0, evidence)
        evidence[FLUENT] += fluency * words
        natural = ramp(smoothness * WEIGHT_STEP / words, CLUMSY, NATURAL)
        evidence[SENSIBLE] += natural * (1 - ramp(scores[NO_MOVE], FAINT, CLEAR)) * words
        for kind in range(KIND_COUNT):
            votes[ACT_OF_KIND[kind]] += scores[kind] * VOTE_OF_KIND[kind] * words
        if first_clause < index:
            for part in range(first_clause, index + 1):
                length = clauses[part, WORDS]
                if length >= SHORTEST_CLAUSE:
                    _judge(sums[part], length, bias, scores)
                    trust = CLAUSE_TRUST * fluency if length >= FULL_SENTENCE_WORDS else 0.0
                    _keep_strongest(scores, length, trust, CLAUSE_HANDICAP, evidence)
        all_words += words
        first_clause, words, smoothness = index + 1, 0, 0
        sentence_sums.fill(0)
    evidence[FLUENT] /= max(all_words, 1)
    evidence[SENSIBLE] /= max(all_words, 1)
    evidence[MAIN_ACT] = votes.argmax()
    for kind in range(KIND_COUNT):
        evidence[kind] = ramp(evidence[kind], FAINT, CLEAR)


weigh = compile_driver(_weigh, "weigh", "esc", _nrt=True)  # It allocates, unlike a rule.
