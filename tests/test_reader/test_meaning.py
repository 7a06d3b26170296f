import csv
import subprocess
import sys
from pathlib import Path
from statistics import fmean

import numpy as np
import pytest
from huggingface_hub import hf_hub_download
from hypothesis import given, settings
from hypothesis import strategies as st
from tokenizers import Tokenizer

from esc.reader import accuracy, content_words, embed, encoder
from esc.reader.meaning import own_words, particular_meanings

with Path(__file__).with_name("paraphrases.tsv").open(encoding="utf-8", newline="") as file:
    PAIRS = list(csv.DictReader(file, delimiter="\t"))


def closeness(reply, line):
    return (particular_meanings(own_words(reply, line)) @ particular_meanings([line])[0]).max(
        initial=0
    )


def stuffed(line):
    words = [word.strip(".,?") for word in line.split() if content_words(word)]
    return f"If I understand you, the {' '.join(words)} keeps building up."


def test_a_paraphrase_is_closer_than_copied_words_or_another_storys_reply():
    own = [closeness(row["reply"], row["line"]) for row in PAIRS]
    copied = [closeness(stuffed(row["line"]), row["line"]) for row in PAIRS]
    others = [closeness(a["reply"], b["line"]) for a, b in zip(PAIRS, PAIRS[9:], strict=False)]
    for hollow in (copied, others):
        assert fmean(good > bad for good in own for bad in hollow) > 0.9


def test_the_seekers_words_are_deleted_in_any_form():
    said = "I worry about the deadlines."
    assert own_words("A deadline worries you.", said) == []
    assert own_words("Deadlines keep you awake.", said) == ["keep you awake."]


@settings(derandomize=True, deadline=None, max_examples=30)
@given(st.lists(st.text(), max_size=3))
def test_any_text_has_a_vector_of_length_one(texts):
    assert np.linalg.norm(embed(texts), axis=1) == pytest.approx([1] * len(texts), abs=1e-5)


def test_text_is_cut_into_the_pieces_that_the_encoder_was_trained_on():
    path = hf_hub_download(encoder.REPOSITORY, "tokenizer.json", revision=encoder.REVISION)
    theirs = Tokenizer.from_file(path)
    theirs = theirs.compile() if hasattr(theirs, "compile") else theirs
    for text in (row["text"] for row in accuracy.load("dev") if row["text"].isascii()):
        unpadded = [index for index in theirs.encode(text).ids if index]
        assert encoder.load_encoder().piece_ids(text) == unpadded


def test_the_encoder_can_come_from_a_folder(tmp_path, monkeypatch):
    shipped = encoder.load_encoder()
    (tmp_path / "onnx").mkdir()
    monkeypatch.setenv(encoder.FOLDER_VARIABLE, str(tmp_path))
    with pytest.raises(FileNotFoundError, match=r"model\.onnx"):
        encoder.load_encoder.__wrapped__()
    for name in (encoder.NETWORK_FILE, encoder.PIECES_FILE):
        source = hf_hub_download(encoder.REPOSITORY, name, revision=encoder.REVISION)
        (tmp_path / name).symlink_to(source)
    assert (encoder.load_encoder.__wrapped__().encode("Hello.") == shipped.encode("Hello.")).all()


@pytest.mark.slow
def test_the_numeric_view_needs_no_encoder():
    program = (
        "import sys, gymnasium; env = gymnasium.make('esc:ESC-v0'); env.reset(); env.step(0);"
        "assert not {'onnx', 'onnxruntime', 'huggingface_hub'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", program], check=True)
