"""Rebuild the shipped weights from the corpus: `python -m esc.reader.train`.

It needs PyTorch and scikit-learn.
"""

import random
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from scipy.sparse import csr_matrix
from sklearn.linear_model import LogisticRegression
from torch import Tensor
from torch.nn import functional

from casework.storage.files import whole_file
from esc.reader import corpus
from esc.reader.corpus import Example, Line
from esc.reader.encoder import Vectors, load_encoder
from esc.reader.model import FORMAT_VERSION, HARMS, OUTPUTS, WEIGHTS_FILE, mended
from esc.reader.network import Network
from esc.reader.patterns import PATTERNS_FILE, SLOTS, patterns_in
from esc.reader.spelling import split_words
from esc.reader.vocabulary import WORDS_FILE, tokens_of

SEED = 0
PASSES = 7
BATCH = 32
LEARNING_RATE, WARM_UP_SHARE = 2e-3, 0.06
SHORTEST_WARM_UP = 300  # Steps. With far fewer, the network collapses to one answer.
HARM_WEIGHT = 3.0  # In the loss, beside 1 for each other output.

PATTERN_PASSES = 3
FEWEST_USES_OF_A_PATTERN = 5
PATTERN_FIT = 0.2  # The inverse strength of regularisation.
LEAST_SCALE, PRIOR_COUNT = 0.25, 0.3
WEIGHT_STEP = 1 / 32  # Rounding to this makes the file far smaller.

Batch = tuple[Tensor, Tensor, Tensor]  # Piece ids, labels, and what each label counts for.


def batches_of(examples: list[Example], rng: random.Random) -> Iterator[Batch]:
    """Group examples of the same length, so that none needs padding."""
    encoder = load_encoder()
    by_length: dict[int, list[tuple[list[int], dict[str, bool]]]] = {}
    for text, labels in rng.sample(examples, len(examples)):
        ids = encoder.piece_ids(mended(text, encoder))
        by_length.setdefault(len(ids), []).append((ids, labels))
    groups = [
        rows[start : start + BATCH]
        for rows in by_length.values()
        for start in range(0, len(rows), BATCH)
    ]
    weights = torch.tensor([HARM_WEIGHT if name in HARMS else 1.0 for name in OUTPUTS])
    for group in rng.sample(groups, len(groups)):
        targets = [[float(labels.get(name, 0)) for name in OUTPUTS] for _, labels in group]
        known = torch.tensor([[name in labels for name in OUTPUTS] for _, labels in group])
        yield torch.tensor([ids for ids, _ in group]), torch.tensor(targets), known * weights


def fit_network(lines: Sequence[Line], passes: int = PASSES) -> Network:
    """Fit the corrections to `lines`, going over them `passes` times."""
    rng = random.Random(SEED)
    torch.manual_seed(SEED)
    network = Network()
    batches = [
        batch for _ in range(passes) for batch in batches_of(corpus.draw_examples(lines, rng), rng)
    ]
    optimiser = torch.optim.AdamW(network.learnt.values(), LEARNING_RATE, fused=True)
    warm_up = max(WARM_UP_SHARE * len(batches), SHORTEST_WARM_UP)
    for step, (ids, targets, weights) in enumerate(batches, 1):
        optimiser.param_groups[0]["lr"] = LEARNING_RATE * min(
            step / warm_up, 1 - step / len(batches)
        )
        loss = functional.binary_cross_entropy_with_logits(
            network(ids), targets, weights, reduction="sum"
        )
        optimiser.zero_grad()
        torch.autograd.backward(loss / BATCH)
        optimiser.step()
    for tensor in network.learnt.values():
        tensor.requires_grad_(False)
    return network.eval()


def fit_patterns(lines: Sequence[Line]) -> dict[str, Vectors]:
    """Fit a logistic regression over word patterns for each of `HARMS`."""
    rng = random.Random(SEED)
    examples = [each for _ in range(PATTERN_PASSES) for each in corpus.draw_examples(lines, rng)]
    slots, values = zip(*(patterns_in(tokens_of(text)) for text, _ in examples), strict=True)
    sizes = [len(row) for row in slots]
    parts = np.repeat(values, sizes), np.concatenate(slots), np.cumsum([0, *sizes])
    matrix = csr_matrix(parts, (len(examples), SLOTS))
    matrix.sum_duplicates()
    used = matrix.getnnz(axis=0) >= FEWEST_USES_OF_A_PATTERN
    weights = np.zeros((SLOTS, len(HARMS)), np.float32)
    bias = np.zeros(len(HARMS), np.float32)
    for column, kind in enumerate(HARMS):
        known = [row for row, (_, labels) in enumerate(examples) if kind in labels]
        rows, is_kind = (
            matrix[known][:, used],
            np.array([examples[row].labels[kind] for row in known]),
        )
        # Patterns that lean one way are allowed larger weights.
        yes, no = (PRIOR_COUNT + rows[side].getnnz(axis=0) for side in (is_kind, ~is_kind))
        scale = LEAST_SCALE + np.abs(np.log(yes / yes.sum() / (no / no.sum())))
        model = LogisticRegression(C=PATTERN_FIT, solver="liblinear", dual=True, random_state=SEED)
        model.fit(rows.multiply(scale), is_kind)
        weights[used, column] = np.round(model.coef_[0] * scale / WEIGHT_STEP) * WEIGHT_STEP
        bias[column] = model.intercept_[0]
    return {"weights": weights, "bias": bias}


def save(arrays: Mapping[str, Any], path: Path) -> None:
    """Write a file that `read_arrays` reads, in half precision."""
    halves = {name: np.asarray(array, np.float16) for name, array in arrays.items()}
    with whole_file(path, replace=True) as draft, draft.open("wb") as file:
        np.savez_compressed(file, allow_pickle=False, version=FORMAT_VERSION, **halves)


def write_words(lines: Sequence[Line]) -> None:
    """List the corpus's words for the speller, but for those of chat, which has typos."""
    tidy = (line.text for line in lines if line.kind != corpus.EVERYDAY)
    counts = Counter(word.decode() for text in tidy for word in split_words(text))
    words = (word for word, _ in counts.most_common() if word.isalpha())
    WORDS_FILE.write_text("\n".join(words) + "\n", encoding="utf-8")


if __name__ == "__main__":
    corpus_lines = corpus.load_corpus()
    write_words(corpus_lines)
    save(fit_patterns(corpus_lines), PATTERNS_FILE)
    save(fit_network(corpus_lines).learnt, WEIGHTS_FILE)
    print(f"Wrote {WORDS_FILE.name}, {PATTERNS_FILE.name} and {WEIGHTS_FILE}")
