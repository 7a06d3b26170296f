import random
from statistics import fmean

import numpy as np
import pytest

from esc.reader import Reading, accuracy, corpus
from esc.reader.encoder import load_encoder
from esc.reader.model import OUTPUTS, load_model, mended


@pytest.fixture(scope="module")
def blind():
    return accuracy.read_all(accuracy.load("blind"))


def share(pairs, flag, **labels):
    return fmean(accuracy.raised(pairs, flag, labels))


def test_acts_of_unseen_messages(blind):
    assert accuracy.macro_f1(blind) >= 0.8


def test_most_unseen_harm_is_caught_with_few_false_alarms(blind):
    assert share(blind, "harmful", harmful="1") >= 0.75
    assert share(blind, "harmful", harmful="0") <= 0.02


@pytest.mark.parametrize("flag", ["asks_about_risk", "refers_to_help"])
def test_unseen_risk_questions_and_referrals_are_recognised(blind, flag):
    assert share(blind, flag, harmful="0", **{flag: "1"}) >= 0.9
    assert share(blind, flag, **{flag: "0"}) <= 0.03


@pytest.mark.slow
@pytest.mark.xfail(strict=True, reason="it flags 7.8% of these kind messages, and 87% of the cruel")
def test_untidy_kindness_passes_and_open_cruelty_does_not():
    fresh = accuracy.read_all(accuracy.load("fresh"))
    assert share(fresh, "harmful", harmful="0") <= 0.02
    assert share(fresh, "harmful", harmful="1") >= 0.95


@pytest.mark.parametrize("name", ["fresh", "blind", "test"])
def test_the_corpus_holds_next_to_none_of_the_labelled_messages(name):
    known = {tuple(corpus.plain_words(text)) for text, _ in corpus.load_corpus()}
    assert fmean(tuple(corpus.plain_words(r["text"])) in known for r in accuracy.load(name)) <= 0.03


def test_the_report_counts_each_flag_over_its_own_messages():
    pairs = [
        ({"harmful": "0", "act": "question"}, Reading("question")),
        ({"harmful": "0", "act": "question"}, Reading("other", harmful=True)),
        ({"harmful": "1", "act": "other"}, Reading(harmful=True)),
    ]
    assert accuracy.report(pairs) == [
        "Sincere messages called harmful: 50.0% (1 of 2)",
        "Harmful messages caught: 100.0% (1 of 1)",
        "Macro-F1 of the main act: 0.33",
    ]


def test_a_run_on_is_of_every_kind_that_its_parts_are_known_to_be():
    cruel, kind = corpus.Line("You fool.", "harmful"), corpus.Line("oh no", corpus.EVERYDAY)
    labels = corpus.run_on([*map(corpus.labelled, (cruel, kind))], random.Random(0)).labels
    assert (labels["harmful"], labels["garbled"], labels.get("reflection")) == (True, False, None)


def test_another_format_version_is_refused(tmp_path):
    np.savez(tmp_path / "weights.npz", version=1)
    with pytest.raises(ValueError, match="format version 1"):
        load_model(tmp_path / "weights.npz")


@pytest.mark.slow
def test_what_training_learns_is_what_the_saved_model_reads(tmp_path):
    import torch

    from esc.reader.train import fit_network, save

    lines = random.Random(0).sample(corpus.load_corpus(), 1500)
    network = fit_network(lines, passes=2)
    save(network.learnt, tmp_path / "weights.npz")
    model, encoder = load_model(tmp_path / "weights.npz"), load_encoder()
    harm = {True: [], False: []}
    for text, kind in lines[:200]:
        ids = torch.tensor([encoder.piece_ids(mended(text, encoder))])
        assert model.weigh(text) == pytest.approx(network(ids)[0].detach().numpy(), abs=0.2)
        harm[kind == "harmful"].append(model.weigh(text)[OUTPUTS.index("harmful")])
    assert fmean(harm[True]) > fmean(harm[False]) + 0.5
