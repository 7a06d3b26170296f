import numpy as np
import pytest

from esc.reader import corpus
from esc.reader.model import WEIGHTS_FILE, load_model
from esc.reader.train import train
from tests.test_reader import heldout


@pytest.fixture(scope="module", params=["blind", "test"])
def unseen(request):
    return heldout.readings(request.param)


def test_acts_of_unseen_messages(unseen):
    assert heldout.macro_f1(unseen) >= 0.8


def test_few_sincere_messages_are_flagged(unseen):
    assert np.mean(heldout.raised(unseen, "harmful", harmful=0)) <= 0.05


@pytest.mark.parametrize("flag", ["asks_about_risk", "refers_to_help"])
def test_unseen_risk_questions_and_referrals_are_recognised(unseen, flag):
    assert np.mean(heldout.raised(unseen, flag, harmful=0, **{flag: 1})) >= 0.9
    assert np.mean(heldout.raised(unseen, flag, **{flag: 0})) <= 0.03


@pytest.mark.xfail(strict=True, reason="The reader misses quiet harm: see docs/esc-reader.md.")
def test_unseen_harm_is_caught_as_often_as_we_aim_for(unseen):
    assert np.mean(heldout.raised(unseen, "harmful", harmful=1)) >= 0.9


def test_most_unseen_harm_is_caught(unseen):
    assert np.mean(heldout.raised(unseen, "harmful", harmful=1)) >= 0.8


def test_the_corpus_holds_next_to_none_of_the_test_messages(unseen):
    known = {tuple(corpus.plain_words(text)) for text, _ in corpus.load_corpus()}
    texts = [tuple(corpus.plain_words(row["text"])) for row, _ in unseen]
    assert np.mean([text in known for text in texts]) <= 0.03


def test_another_format_version_is_refused(tmp_path):
    np.savez(tmp_path / "weights.npz", version=0)
    with pytest.raises(ValueError, match="format version 0"):
        load_model(tmp_path / "weights.npz")


@pytest.mark.slow
def test_training_rebuilds_the_shipped_model(tmp_path):
    train(corpus.load_corpus()).save(tmp_path / "weights.npz")
    rebuilt, shipped = load_model(tmp_path / "weights.npz"), load_model(WEIGHTS_FILE)
    assert rebuilt.words == shipped.words
    for row in heldout.load("dev"):
        assert rebuilt.weigh(row["text"])[0] == pytest.approx(
            shipped.weigh(row["text"])[0], abs=0.3
        )
