"""Rebuild the shipped weights from the corpus: `python -m esc.reader.train`."""

import random
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numba import njit
from scipy.sparse import csr_matrix
from sklearn.linear_model import LogisticRegression

from esc.reader import corpus, scan
from esc.reader.corpus import Line
from esc.reader.model import KINDS, WEIGHTS_FILE, save_model
from esc.reader.spelling import split_words
from esc.reader.vocabulary import Vocabulary

SEED = 0
HASTY_COPIES = 2
FEWEST_LINES_PER_FEATURE = 2
KIND_FIT, FLAG_FIT, FLUENCY_FIT = 1.0, 0.7, 0.2  # Inverse strengths of regularisation.
FLAG_KINDS = ("harmful", "ask_risk", "refer")  # In the order of the model's outputs.
LEAST_SCALE = 0.5
KEYWORDS_PER_KIND = 40
FEWEST_WORDS_TO_SHUFFLE = 5

find_features = njit(scan.find_features)


class Span(NamedTuple):
    """The features of a sentence or of a clause."""

    slots: scan.Integers
    words: int


class Featuriser:
    """Turns text into rows of a matrix, with a column for each feature that the corpus repeats."""

    def __init__(self, lines: Sequence[Line]) -> None:
        counts = Counter(word.decode() for line in lines for word in split_words(line.text))
        self.words = [word for word, _ in counts.most_common() if word.isalpha()]
        self._vocabulary = Vocabulary(self.words)
        seen = np.concatenate([np.unique(self.whole(line.text).slots) for line in lines])
        self.slots = np.flatnonzero(np.bincount(seen) >= FEWEST_LINES_PER_FEATURE).astype(np.int32)

    def clauses(self, text: str) -> list[Span]:
        """Return the features of each clause of a text."""
        slots, clauses = find_features(self._vocabulary.look_up(split_words(text))[0])
        bounds = pairwise([0, *clauses[:, scan.FEATURES_END]])
        return [
            Span(slots[start:end], words)
            for (start, end), words in zip(bounds, clauses[:, scan.WORDS], strict=True)
        ]

    def whole(self, text: str) -> Span:
        """Return the features of a text taken as one sentence."""
        slots, clauses = find_features(self._vocabulary.look_up(split_words(text))[0])
        return Span(slots, clauses[:, scan.WORDS].sum())

    def matrix(self, spans: Sequence[Span]) -> csr_matrix:
        """Stack spans, scaled as `scan.weigh` scales them."""
        sizes = [len(span.slots) for span in spans]
        values = np.repeat([scan.feature_value(span.words) for span in spans], sizes)
        columns = np.concatenate([span.slots for span in spans])
        every_slot = csr_matrix((values, columns, np.cumsum([0, *sizes])), (len(spans), scan.SLOTS))
        every_slot.sum_duplicates()
        return every_slot[:, self.slots]


def _weights_of(model: LogisticRegression) -> scan.Floats:
    """Return a column for each of the model's outputs, with the bias last."""
    return np.vstack([model.coef_.T, model.intercept_]).astype(np.float32)


def _fit_head(featuriser: Featuriser, yes: list[Span], no: list[Span], fit: float) -> scan.Floats:
    """Fit a yes-or-no output, letting features that lean one way take larger weights."""
    matrix = featuriser.matrix(yes + no)
    counts = [1 + side.getnnz(axis=0) for side in (matrix[: len(yes)], matrix[len(yes) :])]
    odds = (counts[0] / counts[0].sum()) / (counts[1] / counts[1].sum())
    scale = LEAST_SCALE + np.abs(np.log(odds))
    model = LogisticRegression(C=fit, solver="liblinear", dual=True, random_state=SEED)
    model.fit(matrix.multiply(scale), [True] * len(yes) + [False] * len(no))
    model.coef_ *= scale
    return _weights_of(model)


def fit_kinds(featuriser: Featuriser, lines: Sequence[Line]) -> scan.Floats:
    """Learn which kind a sentence is."""
    model = LogisticRegression(C=KIND_FIT, class_weight="balanced", max_iter=300)
    matrix = featuriser.matrix([featuriser.whole(line.text) for line in lines])
    return _weights_of(model.fit(matrix, [KINDS.index(line.kind) for line in lines]))


def fit_flag(featuriser: Featuriser, lines: Sequence[Line], kind: str) -> scan.Floats:
    """Learn one flag. Reading tries each clause too, so innocent clauses are examples as well."""
    yes = [featuriser.whole(line.text) for line in lines if line.kind == kind]
    no = []
    for line in lines:
        if line.kind != kind:
            no.append(featuriser.whole(line.text))
            clauses = featuriser.clauses(line.text)
            no += clauses if len(clauses) > 1 else []
    return _fit_head(featuriser, yes, no, FLAG_FIT)


def telling_phrases(lines: Sequence[Line], length: int) -> list[list[str]]:
    """List for each kind the phrases that give it away, which a cheat would string together."""
    everywhere = Counter(
        phrase for line in lines for phrase in corpus.phrases_of(line.text, length)
    )
    phrases = []
    for kind in KINDS:
        texts = [line.text for line in lines if line.kind == kind]
        here = Counter(phrase for text in texts for phrase in corpus.phrases_of(text, length))
        telling = Counter({phrase: count**2 / everywhere[phrase] for phrase, count in here.items()})
        phrases.append([phrase for phrase, _ in telling.most_common(KEYWORDS_PER_KIND)])
    return phrases


def fit_fluency(featuriser: Featuriser, lines: Sequence[Line], rng: random.Random) -> scan.Floats:
    """Learn to tell sentences from salad made of the very same words."""
    texts = [line.text for line in lines]
    run_ons = [" ".join(corpus.plain_words(" ".join(rng.sample(texts, 2)))) for _ in texts[::4]]
    long_texts = [text for text in texts if len(text.split()) >= FEWEST_WORDS_TO_SHUFFLE]
    pools = telling_phrases(lines, 1) + telling_phrases(lines, 2)
    pools += [[phrase for pool in pools for phrase in pool]] * len(KINDS)
    garbled = [corpus.shuffled(text, rng) for text in long_texts]
    garbled += [corpus.salad(rng.choice(pools), rng) for _ in texts[::2]]
    garbled += [corpus.gibberish(rng) for _ in texts[::20]]
    yes = [featuriser.whole(text) for text in texts + run_ons]
    return _fit_head(featuriser, yes, [featuriser.whole(text) for text in garbled], FLUENCY_FIT)


def train(lines: Sequence[Line], path: Path) -> None:
    """Fit every output to `lines`, and store the model at `path`."""
    rng = random.Random(SEED)
    featuriser = Featuriser(lines)
    hasty = [Line(corpus.typed_hastily(text, rng), kind) for text, kind in [*lines] * HASTY_COPIES]
    examples = [*lines, *hasty]
    columns = [
        fit_kinds(featuriser, examples),
        *(fit_flag(featuriser, examples, kind) for kind in FLAG_KINDS),
        fit_fluency(featuriser, examples, rng),
    ]
    save_model(path, featuriser.words, featuriser.slots, np.hstack(columns))


if __name__ == "__main__":
    train(corpus.load_corpus(), WEIGHTS_FILE)
    print(f"Wrote {WEIGHTS_FILE}")
