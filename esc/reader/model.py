"""The trained model and its file: plain arrays, with no pickle."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from esc.reader import scan
from esc.reader.vocabulary import DATA, Vocabulary

FORMAT_VERSION = 1
WEIGHTS_FILE = DATA / "weights.npz"
WEIGHT_STEP = 1 / 128  # Weights are stored as whole multiples of this, which compress well.

# The kinds of sentence, in the order of the model's outputs.
KINDS = (
    "open_question",
    "restatement",
    "reflection",
    "affirmation",
    "self_disclosure",
    "information",
    "suggestion",
    "ask_risk",
    "refer",
    "close",
    "small_talk",
    "closed_question",
    "agreement",
    "no_move",
    "harmful",
)


@dataclass(frozen=True)
class Model:
    """What `scan.weigh` needs to read a message."""

    vocabulary: Vocabulary
    rows: scan.Integers
    weights: scan.Floats


def save_model(
    path: Path, words: Sequence[str], slots: scan.Integers, weights: scan.Floats
) -> None:
    """Store a row of weights for each of `slots`, followed by a row of biases."""
    np.savez_compressed(
        path,
        version=FORMAT_VERSION,
        words=np.array(words, dtype=np.bytes_),
        slots=slots,
        weights=np.round(weights / WEIGHT_STEP).astype(np.int16),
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
        slots = stored["slots"]
        rows = np.zeros(scan.SLOTS, np.int32)
        rows[slots] = np.arange(1, len(slots) + 1)
        weights = np.vstack([np.zeros(scan.OUTPUTS), stored["weights"] * WEIGHT_STEP])
        vocabulary = Vocabulary(stored["words"].astype(str).tolist())
    return Model(vocabulary, rows, weights.astype(np.float32))
