import subprocess
import sys

import pytest
from huggingface_hub import hf_hub_download
from hypothesis import given, settings
from hypothesis import strategies as st
from tokenizers import Tokenizer

from esc.reader import content_words, embed, encoder, relevance, similarity
from tests.test_reader import heldout

PAIRS = heldout.load("paraphrases")


def mean(values):
    values = list(values)
    return sum(values) / len(values)


def test_a_paraphrase_is_relevant_to_its_own_line_only():
    assert mean(relevance(row["reply"], row["line"]) for row in PAIRS) > 0.75
    others = zip(PAIRS, PAIRS[9:], strict=False)
    assert mean(relevance(row["reply"], other["line"]) for row, other in others) < 0.2


def test_copied_words_are_not_relevant():
    def stuffed(line):
        words = [word.strip(".,?") for word in line.split() if content_words(word)]
        return f"If I understand you, the {' '.join(words)} keeps building up."

    assert mean(relevance(stuffed(row["line"]), row["line"]) for row in PAIRS) < 0.2
    assert all(relevance(row["line"], row["line"]) == 0 for row in PAIRS)


def test_words_said_earlier_can_be_deleted_too():
    reply, line = "Tell me about the debt.", "It began with one loan when the boiler broke."
    assert relevance(reply, line, said="I am in debt.") < 0.2 < relevance(reply, line)


def test_good_replies_show_what_a_line_is_about():
    reply, line = "You miss your wife at breakfast.", "I still set out two cups."
    assert relevance(reply, line, ["Mornings without her are lonely."]) > relevance(reply, line)


def test_like_meanings_are_similar():
    assert similarity("I was fired.", "I lost my job.") > 0.6 > similarity("I was fired.", "Tea?")
    assert embed([]).shape == (0, encoder.WIDTH)


@settings(derandomize=True, deadline=None, max_examples=30)
@given(st.text(), st.text())
def test_any_text_has_a_relevance(message, line):
    assert 0 <= relevance(message, line) <= 1


def test_text_is_cut_into_the_pieces_that_the_encoder_was_trained_on():
    path = hf_hub_download(encoder.REPOSITORY, "tokenizer.json", revision=encoder.REVISION)
    theirs = Tokenizer.from_file(path)
    theirs = theirs.compile() if hasattr(theirs, "compile") else theirs
    for text in (row["text"] for row in heldout.load("dev") if row["text"].isascii()):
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
        "assert not {'onnxruntime', 'huggingface_hub'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", program], check=True)
