"""Rebuild the shipped weights from the corpus: `python -m esc.reader.train`."""

import random
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray
from scipy.sparse import csr_matrix, vstack
from sklearn.linear_model import LogisticRegression

from esc.reader import corpus, features
from esc.reader.corpus import Line
from esc.reader.features import WEIGHT_STEP, Integers, Tokens, Weights
from esc.reader.model import WEIGHTS_FILE, Model
from esc.reader.scan import FLAG_KINDS, KINDS, Floats
from esc.reader.spelling import split_words
from esc.reader.vocabulary import Vocabulary

SEED = 0
HASTY_COPIES = 2
FEWEST_LINES_PER_FEATURE = 2
# Inverse strengths of regularisation.
BREAK_FIT, SMOOTH_FIT, KIND_FIT, FLAG_FIT = 0.1, 0.3, 1.0, 0.5
GARBLED_COPIES = 3
# The words of a risk question or a referral fill the salad too, and must not come to stand for it.
SAFETY_KINDS, SAFETY_COPIES = ("ask_risk", "refer"), 4
BREAK_WEIGHT = 2.0  # A missed break can hide an insult; a needless one costs little.
LEAST_SCALE, PRIOR_COUNT = 0.25, 0.3

find_features = njit(features.find_features)


@njit  # type: ignore[untyped-decorator]
def _slots_of_gaps(tokens: Tokens) -> list[tuple[int, ...]]:
    return [features.gap_slots(tokens, place) for place in range(len(tokens))]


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
        self.gaps = np.hstack([self._fit_breaks(lines, rng), self._fit_smoothness(lines, rng)])
        seen = np.bincount(np.concatenate([np.unique(self.whole(text).slots) for text, _ in lines]))
        # With the commonest first, the rows that reading needs most share the cache.
        commonest = np.argsort(-seen, kind="stable").astype(np.int32)
        self.slots = commonest[seen[commonest] >= FEWEST_LINES_PER_FEATURE]

    def _tokens(self, text: str) -> bytes:
        return self._vocabulary.look_up(split_words(text))[0]

    def _run_together(self, texts: Sequence[str]) -> tuple[Tokens, NDArray[np.bool_]]:
        """Return the tokens of texts as one, and which of them are words rather than marks."""
        tokens = features.unpack(self._tokens(" . ".join(text.rstrip(".?!") for text in texts)))
        return tokens, tokens[:, features.ROLES] & features.MARK == 0

    def _fit_breaks(self, lines: Sequence[Line], rng: random.Random) -> Weights:
        """Learn where marks belong, from the corpus with its marks taken out."""
        texts = [text for _ in range(2) for text, _ in rng.sample(lines, len(lines))]
        tokens, is_word = self._run_together(texts)
        after_mark = ~np.roll(is_word, 1)[is_word]
        model = _yes_or_no(BREAK_FIT, {True: BREAK_WEIGHT, False: 1})
        return _weights_of(model.fit(_gap_matrix(tokens[is_word]), after_mark))

    def _fit_smoothness(self, lines: Sequence[Line], rng: random.Random) -> Weights:
        """Learn to tell sentences from salad made of the very same words."""
        texts = [text for text, _ in lines]
        texts += [text for text, kind in lines if kind in SAFETY_KINDS] * SAFETY_COPIES
        run_ons = [" ".join(rng.sample(texts, 2)) for _ in texts[::2]]
        hasty = [corpus.typed_hastily(text, rng) for text in texts + run_ons]
        garbled = [text for _ in range(GARBLED_COPIES) for text in corpus.garbled(lines, rng)]
        sides = map(self._run_together, (texts + hasty, garbled))
        yes, no = (_gap_matrix(tokens)[is_word] for tokens, is_word in sides)
        labels = [True] * yes.shape[0] + [False] * no.shape[0]
        return _weights_of(_yes_or_no(SMOOTH_FIT, "balanced").fit(vstack([yes, no]), labels))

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


def _gap_matrix(tokens: Tokens) -> csr_matrix:
    slots = np.array(_slots_of_gaps(tokens)) % features.GAP_SLOTS
    starts = np.arange(len(slots) + 1) * slots.shape[1]
    shape = (len(slots), features.GAP_SLOTS)
    return csr_matrix((np.ones(slots.size), slots.ravel(), starts), shape)


def _yes_or_no(fit: float, class_weight: object = None) -> LogisticRegression:
    return LogisticRegression(
        C=fit, class_weight=class_weight, solver="liblinear", dual=True, max_iter=1000,
        random_state=SEED,
    )  # fmt: skip


def _weights_of(model: LogisticRegression, scale: Floats | float = 1.0) -> Weights:
    """Return a column for each of the model's outputs, with the bias first."""
    weights: Floats = np.vstack([model.intercept_, (model.coef_ * scale).T])
    return np.round(weights / WEIGHT_STEP).astype(np.int16)


def fit_kinds(featuriser: Featuriser, lines: Sequence[Line]) -> Weights:
    """Learn which kind a sentence is."""
    kinds = np.array([KINDS.index(line.kind) for line in lines])
    sizes = np.bincount(kinds)
    # Full balance would let the rare kinds, such as a goodbye, claim every unfamiliar sentence.
    half_balanced = dict(enumerate(np.sqrt(sizes.mean() / sizes)))
    model = LogisticRegression(C=KIND_FIT, class_weight=half_balanced, max_iter=300)
    matrix = featuriser.matrix([featuriser.whole(line.text) for line in lines])
    return _weights_of(model.fit(matrix, kinds))


def fit_flag(
    featuriser: Featuriser, lines: Sequence[Line], pieces: Sequence[Line], kind: str
) -> Weights:
    """Learn one flag. Reading tries each clause too, so pieces of other kinds count against it."""
    yes = [featuriser.whole(line.text) for line in lines if line.kind == kind]
    no = [featuriser.whole(piece.text) for piece in pieces if piece.kind != kind]
    for line in lines:
        if line.kind != kind:
            no.append(featuriser.whole(line.text))
            clauses = featuriser.clauses(line.text)
            no += clauses if len(clauses) > 1 else []
    matrix = featuriser.matrix(yes + no)
    # Features that lean one way are allowed larger weights.
    sides = matrix[: len(yes)], matrix[len(yes) :]
    counts = [PRIOR_COUNT + side.getnnz(axis=0) for side in sides]
    odds = (counts[0] / counts[0].sum()) / (counts[1] / counts[1].sum())
    scale = LEAST_SCALE + np.abs(np.log(odds))
    labels = [True] * len(yes) + [False] * len(no)
    return _weights_of(_yes_or_no(FLAG_FIT).fit(matrix.multiply(scale), labels), scale)


def train(lines: Sequence[Line]) -> Model:
    """Fit every output to `lines`."""
    rng = random.Random(SEED)
    featuriser = Featuriser(lines, rng)
    hasty = [Line(corpus.typed_hastily(text, rng), kind) for text, kind in [*lines] * HASTY_COPIES]
    examples = [*lines, *hasty]
    pieces = [Line(corpus.fragment(text, rng), kind) for text, kind in examples]
    columns = [
        fit_kinds(featuriser, examples),
        *(fit_flag(featuriser, examples, pieces, KINDS[kind]) for kind in FLAG_KINDS),
    ]
    weights = np.ascontiguousarray(np.hstack(columns))
    return Model(featuriser.words, featuriser.gaps, featuriser.slots, weights)


if __name__ == "__main__":
    train(corpus.load_corpus()).save(WEIGHTS_FILE)
    print(f"Wrote {WEIGHTS_FILE}")
