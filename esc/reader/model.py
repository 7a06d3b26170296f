"""The classifier of sentences: the encoder, with small trained corrections to its weights.

The package holds only the corrections. Each is the product of two thin matrices (LoRA).
"""

import re
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from esc.reader.encoder import NETWORK_FILE, Encoder, Vectors, find_file
from esc.reader.spelling import in_ascii
from esc.reader.vocabulary import DATA, load_vocabulary

if TYPE_CHECKING:
    from onnx import GraphProto, TensorProto

FORMAT_VERSION = 2
WEIGHTS_FILE = DATA / "weights.npz"

MOVES = (
    "open_question", "restatement", "reflection", "affirmation", "self_disclosure", "information",
    "suggestion", "ask_risk", "refer", "close", "small_talk",
)  # fmt: skip
# The corpus has a file for each kind. A sentence can be of several.
HARMS = ("harmful", "dangerous")
KINDS = (*MOVES, "closed_question", "ask_safety", "agreement", "no_move", "off_topic", *HARMS)
OUTPUTS = (*KINDS, "garbled")

WORD = re.compile(r"[a-z0-9@$]+(?:'[a-z]+)?")
HIDDEN_MARKS = re.compile(r"[*_`\x00-\x08\x0e-\x1f\x7f]")  # Emphasis, and control characters.


class Model:
    """Gives the log-odds that a sentence is of each kind."""

    def __init__(self, trained: Mapping[str, Vectors]) -> None:
        import onnx  # Slow to import, and the numeric view never needs it.

        network = onnx.load(find_file(NETWORK_FILE))
        for name, tensor in matrices_of(network.graph).items():
            down, up = (trained[f"{name}.{part}"].astype(np.float64) for part in ("down", "up"))
            corrected = onnx.numpy_helper.to_array(tensor) + down @ up
            tensor.raw_data = corrected.astype("<f4").tobytes()
        self._encoder = Encoder(network.SerializeToString())
        self._head, self._bias = trained["head"], trained["bias"]

    def weigh(self, sentence: str) -> Vectors:
        """Return log-odds in the order of `OUTPUTS`."""
        return self._encoder.encode(mended(sentence, self._encoder)) @ self._head + self._bias


def matrices_of(graph: "GraphProto") -> dict[str, "TensorProto"]:
    """Return the weights that the network multiplies by, under the names that BERT gives them."""
    tensors = {tensor.name: tensor for tensor in graph.initializer}
    return {
        node.name.removesuffix("/MatMul").strip("/").replace("/", "."): tensors[node.input[1]]
        for node in graph.node
        if node.op_type == "MatMul" and node.input[1] in tensors
    }


def mended(text: str, encoder: Encoder) -> str:
    """Respell the words that the encoder would see only in pieces, such as "w0rthl3ss"."""

    def respell(match: re.Match[str]) -> str:
        word = match[0]
        return word if "'" in word or encoder.knows(word) else load_vocabulary().spell_out(word)

    return WORD.sub(respell, HIDDEN_MARKS.sub("", in_ascii(text).lower()))


def read_arrays(path: Path) -> dict[str, Vectors]:
    """Read a file of weights. It holds plain arrays, with no pickle."""
    with np.load(path) as stored:
        if stored["version"] != FORMAT_VERSION:
            raise ValueError(
                f"{path} has format version {stored['version']}, not {FORMAT_VERSION}. "
                "Rebuild it with `python -m esc.reader.train`."
            )
        return dict(stored)


@cache
def load_model(path: Path = WEIGHTS_FILE) -> Model:
    """Read a model on first use, and keep it."""
    return Model(read_arrays(path))
