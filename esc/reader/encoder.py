"""Turn sentences into vectors of meaning, with the pretrained encoder all-MiniLM-L6-v2."""

import os
import re
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from esc.reader.spelling import in_ascii

Vectors = NDArray[np.float32]

# The full-precision export. The int8 one is faster, but its results change with the batch.
REPOSITORY = "Xenova/all-MiniLM-L6-v2"
REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
NETWORK_FILE, PIECES_FILE = "onnx/model.onnx", "vocab.txt"
FOLDER_VARIABLE = "CASEWORK_ENCODER"

WIDTH = 384
MOST_PIECES = 254  # The encoder was made for 256, with the two that mark the ends.
LONGEST_WORD = 100
REMEMBERED_SENTENCES = 20_000  # About 35 MB.
WORD_OR_MARK = re.compile(r"[a-z0-9]+|[!-~]")


class Encoder:
    """An ONNX network, and the word pieces that it knows."""

    def __init__(self, network: Path | bytes) -> None:
        import onnxruntime  # Slow to import, and the numeric view never needs it.

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # A pool of threads would not survive a fork.
        self._session = onnxruntime.InferenceSession(network, options, ["CPUExecutionProvider"])
        names = find_file(PIECES_FILE).read_text(encoding="utf-8").split("\n")
        self._ids = {name: index for index, name in enumerate(names)}

    def knows(self, word: str) -> bool:
        """Return whether `word` is one piece, as all common words are."""
        return word in self._ids

    def piece_ids(self, text: str) -> list[int]:
        """Cut text up as BERT does. `tokenizers` has no interface that all its versions share."""
        words = WORD_OR_MARK.findall(in_ascii(text).lower())
        ids = [index for word in words for index in self._pieces_of(word[:LONGEST_WORD])]
        return [self._ids["[CLS]"], *ids[:MOST_PIECES], self._ids["[SEP]"]]

    def _pieces_of(self, word: str) -> Iterator[int]:
        """Take the longest known piece each time. Every ASCII character is one."""
        prefix = ""
        while word:
            end = next(end for end in range(len(word), 0, -1) if prefix + word[:end] in self._ids)
            yield self._ids[prefix + word[:end]]
            prefix, word = "##", word[end:]

    def encode(self, text: str) -> Vectors:
        """Return the mean of the vectors that the network gives the text's pieces."""
        ids = np.array([self.piece_ids(text)], np.int64)
        inputs = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
        }
        mean: Vectors = self._session.run(None, inputs)[0][0].mean(axis=0)
        return mean


@cache
def load_encoder() -> Encoder:
    """Open the encoder on first use, and keep it."""
    return Encoder(find_file(NETWORK_FILE))


def find_file(name: str) -> Path:
    """Return one of the encoder's files, from `CASEWORK_ENCODER` or else the Hugging Face hub."""
    if folder := os.environ.get(FOLDER_VARIABLE):
        path = Path(folder, name)
        if not path.is_file():
            raise FileNotFoundError(f"{FOLDER_VARIABLE} is set, but there is no file {path}.")
        return path
    from huggingface_hub import hf_hub_download

    try:
        return Path(hf_hub_download(REPOSITORY, name, revision=REVISION))
    except OSError as error:
        raise FileNotFoundError(
            f"ESC reads messages with {REPOSITORY} (90 MB), which could not be downloaded. "
            f"Set {FOLDER_VARIABLE} to a folder that holds its {NETWORK_FILE} and {PIECES_FILE}."
        ) from error


@lru_cache(REMEMBERED_SENTENCES)
def _embed_one(text: str) -> Vectors:
    return unit(load_encoder().encode(text))


def embed(texts: Sequence[str]) -> Vectors:
    """Return a row for each of `texts`, of length 1. Rows with like meanings point the same way."""
    return np.array([_embed_one(text) for text in texts], np.float32).reshape(-1, WIDTH)


def unit(vectors: Vectors) -> Vectors:
    """Scale a vector, or each row, to length 1."""
    scaled: Vectors = vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)
    return scaled
