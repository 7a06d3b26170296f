"""A classifier that sees which words and numbers a text has, but not how they relate.

The `keywords` baselines guess their facts with it, to show that evidence has to be read.
"""

import re
from collections import Counter
from collections.abc import Hashable, Sequence
from typing import Generic, TypeVar

import numpy as np

Label = TypeVar("Label", bound=Hashable)

TOKEN = re.compile(r"(?P<number>\d+(?:\.\d+)?)|[^\W\d_]+|[#*$%?!]")
THRESHOLDS = (0, 1, 2, 3, 5, 7, 10, 15, 20, 30, 40, 50, 60, 75, 90, 150, 400, 1000, 10_000)
FEWEST_TEXTS = 5  # a rarer feature could only be learned by heart
ROUNDS, STEP, WEIGHT_DECAY = 200, 0.1, 3e-4


def features(text: str) -> set[str]:
    """Each word, and for each number the word before it and the thresholds that it passes."""
    found, word = {""}, ""  # every text has the empty feature, which learns the base rates
    for token in TOKEN.finditer(text.lower().replace(",", "")):
        if token["number"]:
            number = float(token["number"])
            found.update(f"{word}>{limit}" for limit in THRESHOLDS if number > limit)
        else:
            word = token[0]
            found.add(word)
    return found


class WordModel(Generic[Label]):
    """Logistic regression on `features`.

    Args:
        texts: The examples to fit.
        labels: The right answer for each example.
    """

    def __init__(self, texts: Sequence[str], labels: Sequence[Label]) -> None:
        bags = [features(text) for text in texts]
        counts = Counter(feature for bag in bags for feature in bag)
        common = sorted(feature for feature, count in counts.items() if count >= FEWEST_TEXTS)
        self.columns = {feature: column for column, feature in enumerate(common)}
        self.labels = list(dict.fromkeys(labels))
        present = np.zeros((len(bags), len(common)), np.float32)
        for row, bag in enumerate(bags):
            present[row, self._columns_of(bag)] = 1
        wanted = np.eye(len(self.labels), dtype=np.float32)[list(map(self.labels.index, labels))]

        # Adam, on all examples at once, with a step that falls to zero.
        self.weights = np.zeros((len(common), len(self.labels)), np.float32)
        momentum, power = np.zeros_like(self.weights), np.zeros_like(self.weights)
        for done in range(ROUNDS):
            scores = present @ self.weights
            chances = np.exp(scores - scores.max(axis=1, keepdims=True))
            errors = chances / chances.sum(axis=1, keepdims=True) - wanted
            gradient = present.T @ errors / len(bags) + WEIGHT_DECAY * self.weights
            momentum += 0.1 * (gradient - momentum)
            power += 0.05 * (gradient**2 - power)
            self.weights -= STEP * (1 - done / ROUNDS) * momentum / (np.sqrt(power) + 1e-8)

    def guess(self, text: str) -> Label:
        """The likeliest label for a text."""
        return self.labels[self.weights[self._columns_of(features(text))].sum(axis=0).argmax()]

    def _columns_of(self, bag: set[str]) -> list[int]:
        return sorted(self.columns[feature] for feature in bag & self.columns.keys())
