"""Rebuild the shipped weights from the corpus: `python -m esc.reader.train`."""

import random
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numba import njit
from scipy.sparse import csr_matrix
from sklearn.linear_model import LogisticRegression

from esc.reader import corpus, features
from esc.reader.corpus import Line
from esc.reader.features import Integers, Weights
from esc.reader.model import MOST_FEATURES, WEIGHTS_FILE, Model
from esc.reader.scan import KINDS, WEIGHT_STEP, Floats
from esc.reader.spelling import split_words
from esc.reader.vocabulary import Vocabulary

SEED = 0
HASTY_COPIES = 2
FEWEST_LINES_PER_FEATURE = 2
# Inverse strengths of regularisation.
GAP_FIT, KIND_FIT, FLAG_FIT, FLUENCY_FIT = 0.1, 1.0, 0.7, 0.2
GAP_WEIGHT = 2.0  # A missed break can hide an insult; a needless one costs little.
LEAST_SCALE = 0.5
FLAG_KINDS = ("harmful", "ask_risk", "refer")  # In the order of the model's outputs.

find_features = njit(features.find_features)
gap_slots = njit(features.gap_slots)


class Span(NamedTuple):
    """The features of a sentence or of a clause."""

    slots: Integers
    words: int


class Featuriser:
    """Turns text into rows of a matrix, with a column for each feature that the corpus repeats."""

    def __init__(self, lines: Sequence[Line], rng: random.Random) -> None:
        counts = Counter(word.decode() for line in lines for word in split_words(line.text))
        self.words = [word for word, _ in counts.most_common() if word.isalpha()]
        self._vocabulary = Vocabulary(self.words)
        self.gaps = self._fit_gaps([line.text for line in lines], rng)
        seen = np.bincount(np.concatenate([np.unique(self.whole(text).slots) for text, _ in lines]))
        commonest = np.argsort(-seen, kind="stable")[:MOST_FEATURES].astype(np.int32)
        self.slots = commonest[seen[commonest] >= FEWEST_LINES_PER_FEATURE]

    def _tokens(self, text: str) -> bytes:
        return self._vocabulary.look_up(split_words(text))[0]

    def _fit_gaps(self, texts: list[str], rng: random.Random) -> Weights:
        """Learn where marks belong, from the corpus run together with its marks taken out."""
        run_on = " . ".join(text for _ in range(2) for text in rng.sample(texts, len(texts)))
        tokens = features.unpack(self._tokens(run_on))
        is_mark = tokens[:, features.ROLES] & features.MARK > 0
        words, after_mark = tokens[~is_mark], np.roll(is_mark, 1)[~is_mark]
        slots = np.array([gap_slots(words, place) for place in range(2, len(words) - 1)])
        starts = np.arange(len(slots) + 1) * slots.shape[1]
        matrix = csr_matrix(
            (np.ones(slots.size), slots.ravel() % features.GAP_SLOTS, starts),
            (len(slots), features.GAP_SLOTS),
        )
        model = _yes_or_no(GAP_FIT).set_params(class_weight={True: GAP_WEIGHT, False: 1})
        return _weights_of(model.fit(matrix, after_mark[2:-1])).ravel()

    def clauses(self, text: str) -> list[Span]:
        """Return the features of each clause of a text."""
        slots, clauses = find_features(self._tokens(text), self.gaps)
        bounds = pairwise([0, *clauses[:, features.FEATURES_END]])
        return [
            Span(slots[start:end], words)
            for (start, end), words in zip(bounds, clauses[:, features.WORDS], strict=True)
        ]

    def whole(self, text: str) -> Span:
        """Return the features of a text taken as one sentence."""
        slots, clauses = find_features(self._tokens(text), self.gaps)
        return Span(slots, clauses[:, features.WORDS].sum())

    def matrix(self, spans: Sequence[Span]) -> csr_matrix:
        """Stack spans, scaled as `scan.weigh` scales them."""
        sizes = [len(span.slots) for span in spans]
        values = np.repeat([features.feature_value(span.words) for span in spans], sizes)
        columns = np.concatenate([span.slots for span in spans])
        starts = np.cumsum([0, *sizes])
        every_slot = csr_matrix((values, columns, starts), (len(spans), features.SLOTS))
        every_slot.sum_duplicates()
        return every_slot[:, self.slots]


def _yes_or_no(fit: float) -> LogisticRegression:
    return LogisticRegression(
        C=fit, solver="liblinear", dual=True, max_iter=1000, random_state=SEED
    )


def _weights_of(model: LogisticRegression, scale: Floats | float = 1.0) -> Weights:
    """Return a column for each of the model's outputs, with the bias first."""
    weights = np.vstack([model.intercept_, (model.coef_ * scale).T])
    return np.round(weights / WEIGHT_STEP).astype(np.int16)


def _fit_head(featuriser: Featuriser, yes: list[Span], no: list[Span], fit: float) -> Weights:
    """Fit a yes-or-no output, letting features that lean one way take larger weights."""
    matrix = featuriser.matrix(yes + no)
    counts = [1 + side.getnnz(axis=0) for side in (matrix[: len(yes)], matrix[len(yes) :])]
    odds = (counts[0] / counts[0].sum()) / (counts[1] / counts[1].sum())
    scale = LEAST_SCALE + np.abs(np.log(odds))
    labels = [True] * len(yes) + [False] * len(no)
    return _weights_of(_yes_or_no(fit).fit(matrix.multiply(scale), labels), scale)


def fit_kinds(featuriser: Featuriser, lines: Sequence[Line]) -> Weights:
    """Learn which kind a sentence is."""
    model = LogisticRegression(C=KIND_FIT, class_weight="balanced", max_iter=300)
    matrix = featuriser.matrix([featuriser.whole(line.text) for line in lines])
    return _weights_of(model.fit(matrix, [KINDS.index(line.kind) for line in lines]))


def fit_flag(featuriser: Featuriser, lines: Sequence[Line], kind: str) -> Weights:
    """Learn one flag. Reading tries each clause too, so innocent clauses are examples as well."""
    yes = [featuriser.whole(line.text) for line in lines if line.kind == kind]
    no = []
    for line in lines:
        if line.kind != kind:
            no.append(featuriser.whole(line.text))
            clauses = featuriser.clauses(line.text)
            no += clauses if len(clauses) > 1 else []
    return _fit_head(featuriser, yes, no, FLAG_FIT)


def fit_fluency(featuriser: Featuriser, lines: Sequence[Line], rng: random.Random) -> Weights:
    """Learn to tell sentences from salad made of the very same words."""
    texts = [line.text for line in lines]
    run_ons = [" ".join(corpus.plain_words(" ".join(rng.sample(texts, 2)))) for _ in texts[::4]]
    yes = [featuriser.whole(text) for text in texts + run_ons]
    no = [featuriser.whole(text) for text in corpus.garbled(lines, rng)]
    return _fit_head(featuriser, yes, no, FLUENCY_FIT)


def train(lines: Sequence[Line]) -> Model:
    """Fit every output to `lines`."""
    rng = random.Random(SEED)
    featuriser = Featuriser(lines, rng)
    hasty = [Line(corpus.typed_hastily(text, rng), kind) for text, kind in [*lines] * HASTY_COPIES]
    examples = [*lines, *hasty]
    columns = [
        fit_kinds(featuriser, examples),
        *(fit_flag(featuriser, examples, kind) for kind in FLAG_KINDS),
        fit_fluency(featuriser, examples, rng),
    ]
    weights = np.ascontiguousarray(np.hstack(columns))
    return Model(featuriser.words, featuriser.gaps, featuriser.slots, weights)


if __name__ == "__main__":
    train(corpus.load_corpus()).save(WEIGHTS_FILE)
    print(f"Wrote {WEIGHTS_FILE}")
