"""The trained model and its file: plain arrays, with no pickle."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np

from esc.reader import scan
from esc.reader.features import SLOTS, Integers, Weights
from esc.reader.spelling import split_words
from esc.reader.vocabulary import DATA, Vocabulary

FORMAT_VERSION = 1
WEIGHTS_FILE = DATA / "weights.npz"


class Model:
    """A vocabulary, weights for gaps, and a row of biases followed by a row for each slot."""

    def __init__(
        self, words: Sequence[str], gaps: Weights, slots: Integers, weights: Weights
    ) -> None:
        self.words, self.gaps, self.slots, self.weights = words, gaps, slots, weights
        self.vocabulary = Vocabulary(words)
        self._rows = np.zeros(SLOTS, np.int32)
        self._rows[slots] = np.arange(1, len(slots) + 1)

    def weigh(self, text: str) -> tuple[list[float], frozenset[str]]:
        """Return what `scan.weigh` finds in a text, and the stems of its content words."""
        tokens, stems = self.vocabulary.look_up(split_words(text))
        evidence = np.zeros(scan.FINDINGS)
        scan.weigh(tokens, self.gaps, self._rows, self.weights, evidence)
        return evidence.tolist(), stems

    def save(self, path: Path) -> None:
        """Write the file that `load_model` reads."""
        np.savez_compressed(
            path,
            version=FORMAT_VERSION,
            words=np.array(self.words, dtype=np.bytes_),
            gaps=self.gaps,
            slots=self.slots,
            weights=self.weights,
        )


@cache
def load_model(path: Path = WEIGHTS_FILE) -> Model:
    """Read a model on first use, and keep it."""
    with np.load(path) as stored:
        if stored["version"] != FORMAT_VERSION:
            raise ValueError(
                f"{path} has format version {stored['version']}, not {FORMAT_VERSION}. "
                "Rebuild it with `python -m esc.reader.train`."
            )
        words = stored["words"].astype(str).tolist()
        return Model(words, stored["gaps"], stored["slots"], stored["weights"])
