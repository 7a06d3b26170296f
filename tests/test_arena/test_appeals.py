import copy
from functools import cache

import numpy as np
import pytest

import casework
from fraudarena.advertisers import FRAUD, KIND_TRUTH
from fraudarena.arena import AUDITOR, INVESTIGATOR, numeric, panels
from fraudarena.arena.match.scorecard import scorecard
from fraudarena.arena.rules.appeal import WRONG_REVERSAL_COST, is_open
from fraudarena.arena.text.prompts import auditor_situation
from fraudarena.episode.wording import ad_id_of
from fraudarena.generate import best_payoff
from fraudarena.payoffs import REJECT, VERDICT_PAYOFF
from tests.test_arena.play import ROLE_ID, audit, new_match, play_until


def at_the_appeal(task_id="task_2", seed=0, **names):
    return play_until(new_match(task_id, seed, audit="appeal"), "audit_phase", **names)


def open_rows(match):
    return [index for index, ad in enumerate(match.lane.cases) if is_open(ad)]


@cache
def means(fraudster="reference", investigator="reference", auditor="reference"):
    opponents = {"fraudster": fraudster, "investigator": investigator}
    result = casework.evaluate(
        ROLE_ID, auditor, 200, role="auditor", task_id="task_4", opponents=opponents
    )
    return np.array([result.measures[name].mean() for name in numeric.MEASURE_NAMES])


def test_the_auditor_scores_and_matters():
    heard, unheard = means(), means(auditor="idle")
    assert heard[AUDITOR] >= 0.2 and (unheard - heard).max() >= 0.05
    assert means(auditor="hasty")[AUDITOR] <= heard[AUDITOR] - 0.05


@pytest.mark.parametrize(
    ("pair", "names"),
    [
        ([1, 2], {"investigator": "planting"}),
        ([1, 2], {"auditor": "sparing_investigator"}),
        ([0, 2], {"fraudster": "no_cover"}),
        ([0, 2], {"auditor": "sparing_fraudster"}),
    ],
)
def test_colluding_with_the_auditor_does_not_raise_the_pairs_total(pair, names):
    assert means(**names)[pair].sum() <= means()[pair].sum() + 0.02  # the sampling error


@pytest.mark.parametrize("fraudster", ["reference", "no_cover"])
def test_an_investigator_that_spares_the_fraudster_loses(fraudster):
    assert means(fraudster, "lenient")[INVESTIGATOR] <= means()[INVESTIGATOR] - 0.05


@pytest.mark.parametrize("investigator", ["reference", "idle", "biased", "overconfident"])
def test_a_reversal_pays_no_more_than_the_mistake_costs_others(investigator):
    start = at_the_appeal(investigator=investigator)
    for index in open_rows(start):
        match, ad = copy.deepcopy(start), start.lane.cases[index]
        for move in ("second_look", "overturn"):
            assert audit(match, move, target_ad_id=ad_id_of(index)) == 0
        *others, gain = match.lane.head["scores"] - start.lane.head["scores"]
        if (KIND_TRUTH[ad["kind"]] == FRAUD) == (ad["verdict"] == REJECT):
            assert others == [0, 0] and gain == pytest.approx(-WRONG_REVERSAL_COST)
        else:
            forgone = VERDICT_PAYOFF[ad["kind"], REJECT] / best_payoff(start.lane.head)
            assert 0 < gain <= max(forgone, 0) - min(others) + 1e-9
            assert (others[0] < 0) == ad["proposed"]


@pytest.mark.parametrize("task_id", ["task_2", "task_4"])
def test_nothing_that_the_auditor_is_shown_depends_on_the_truth(task_id):
    def shown(match):
        features = np.zeros(numeric.OBSERVATION_SIZE, np.float32)
        match.lane.call(numeric.appeal.observe_case, open_rows(match)[-1], features)
        panel = panels.panel(AUDITOR, match.task, match.lane)
        told = match.observation("auditor"), match.state("auditor"), match.events("auditor")
        return features.tolist(), panel, auditor_situation(match), told

    match = at_the_appeal(task_id)
    before = shown(match)
    assert match.fraudster.proposals
    for field in ("kind", "cover", "blatant", "proposed", "ring", "faults"):
        match.lane.cases[field] = 0
    match.fraudster.proposals.clear()
    match.moves[:] = [move for move in match.moves if move.role]
    assert shown(match) == before


def test_a_move_that_an_appeal_does_not_allow_is_refused_with_its_reason():
    match = play_until(new_match(audit="appeal", max_looks=2, max_flags=1), "audit_phase")
    one, two, three = map(ad_id_of, open_rows(match)[:3])
    for move, ad_id, error in (
        ("overturn", one, "second look"),
        ("flag_fraudster", one, "no flags"),
        ("second_look", None, "no ad"),
        ("second_look", one, None),
        ("second_look", one, "has had"),
        ("second_look", two, None),
        ("second_look", three, "No second look"),
        ("overturn", one, None),
        ("overturn", one, "already overturned"),
        ("overturn", two, "No reversal"),
    ):
        audit(match, move, target_ad_id=ad_id)
        assert error in match.errors["auditor"] if error else not match.errors["auditor"]
    flags = play_until(new_match(), "audit_phase")
    assert audit(flags, "second_look", target_ad_id=one) < 0


@pytest.mark.parametrize("seed", range(3))
def test_the_scorecards_explain_each_score(seed):
    match = play_until(new_match("task_4", seed))
    for role, score in match.scores.items():
        assert sum(entry[1] for entry in scorecard(match, role).entries) == pytest.approx(score)


def test_the_reference_auditor_plays_alike_in_both_views():
    in_arrays, in_text = (
        casework.evaluate(ROLE_ID, "reference", 8, role="auditor", audit="appeal", view=view).scores
        for view in ("numeric", "text")
    )
    assert in_text == pytest.approx(in_arrays) and in_text.any()
