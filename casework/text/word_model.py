"""A classifier that sees which words and numbers a text has, but not how they relate.

The `keywords` baselines guess their facts with it, to show that evidence has to be read.
"""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Hashable, Sequence
from functools import lru_cache
from typing import Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

Label = TypeVar("Label", bound=Hashable)

TOKEN = re.compile(r"(?P<number>\d+(?:\.\d+)?)|[^\W\d_]+|[#*$%?!]")
THRESHOLDS = (0, 1, 2, 3, 5, 7, 10, 15, 20, 30, 40, 50, 60, 75, 90, 150, 400, 1000, 10_000)
FEWEST_TEXTS = 5  # a rarer feature could only be learned by heart
ROUNDS, STEP, WEIGHT_DECAY = 200, 0.1, 3e-4


@lru_cache(maxsize=1)  # several models often read one text in turn
def features(text: str) -> set[str]:
    """Each word, and for each number the word before it and the thresholds that it passes."""
    highest, word = {"": 0.0}, ""  # every text has the empty word, which learns the base rates
    for token in TOKEN.finditer(text.lower().replace(",", "")):
        if token["number"]:
            highest[word] = max(highest[word], float(token["number"]))
        else:
            word = token[0]
            highest.setdefault(word, 0.0)
    passed = (
        f"{word}>{limit}"
        for word, number in highest.items()
        for limit in THRESHOLDS[: bisect_left(THRESHOLDS, number)]
    )
    return {*highest, *passed}


@lru_cache(maxsize=1)  # several models are often fitted to the same texts
def feature_table(texts: tuple[str, ...]) -> tuple[dict[str, int], NDArray[np.float32]]:
    """The column of each common feature, and a row of zeros and ones for each text."""
    bags = [features(text) for text in texts]
    counts = Counter(feature for bag in bags for feature in bag)
    common = sorted(feature for feature, count in counts.items() if count >= FEWEST_TEXTS)
    columns = {feature: column for column, feature in enumerate(common)}
    present = np.zeros((len(bags), len(common)), np.float32)
    for row, bag in enumerate(bags):
        present[row, [columns[feature] for feature in bag & columns.keys()]] = 1
    return columns, present


def softmax(scores: NDArray[np.float32]) -> NDArray[np.float32]:
    powers = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return np.asarray(powers / powers.sum(axis=-1, keepdims=True))


class WordModel(Generic[Label]):
    """Logistic regression on `features`.

    Args:
        texts: The examples to fit.
        labels: The right answer for each example.
    """

    def __init__(self, texts: Sequence[str], labels: Sequence[Label]) -> None:
        self.columns, present = feature_table(tuple(texts))
        self.labels = list(dict.fromkeys(labels))
        wanted = np.eye(len(self.labels), dtype=np.float32)[list(map(self.labels.index, labels))]

        # Adam, on all examples at once, with a step that falls to zero.
        self.weights = np.zeros((len(self.columns), len(self.labels)), np.float32)
        momentum, power = np.zeros_like(self.weights), np.zeros_like(self.weights)
        for done in range(ROUNDS):
            errors = softmax(present @ self.weights) - wanted
            gradient = present.T @ errors / len(texts) + WEIGHT_DECAY * self.weights
            momentum += 0.1 * (gradient - momentum)
            power += 0.05 * (gradient**2 - power)
            self.weights -= STEP * (1 - done / ROUNDS) * momentum / (np.sqrt(power) + 1e-8)

    def chances(self, text: str) -> dict[Label, float]:
        """How likely each label is for a text."""
        columns = sorted(self.columns[feature] for feature in features(text) & self.columns.keys())
        shares = softmax(self.weights[columns].sum(axis=0))
        return dict(zip(self.labels, shares.tolist(), strict=True))

    def guess(self, text: str) -> Label:
        """The likeliest label for a text."""
        chances = self.chances(text)
        return max(chances, key=chances.__getitem__)
