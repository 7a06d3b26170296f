"""The score table, as means of 1,000 test-split episodes."""

import pytest

from casework.audit.table import baseline_entries, learning_entries, search_entry
from casework.baselines import baselines_of


def broken(entries):
    return [
        f"{entry.policy} scores {entry.result.mean:.3f}, promised {entry.promise}"
        for entry in entries
        if not entry.holds or entry.result.scores.max() > 1 + 1e-6
    ]


def test_the_standard_baselines_exist(game, view):
    assert {"idle", "random", "reference", "oracle"} <= baselines_of(game, view).keys()


@pytest.mark.parametrize("view", ["numeric", pytest.param("text", marks=pytest.mark.slow)])
def test_every_baseline_keeps_its_promise(scored_task, view):
    entries = {entry.policy: entry for entry in baseline_entries(*scored_task, view)}
    assert not broken(entry for entry in entries.values() if entry.kind != "open hole")
    assert abs(entries["idle"].result.scores).max() < 1e-6
    assert not entries["reference"].result.invalid_actions.any()


@pytest.mark.slow
def test_no_fixed_sequence_does_well(scored_task):
    assert not broken([search_entry(*scored_task)])


@pytest.mark.slow
def test_ppo_learns_the_task_and_needs_information_to_do_so(scored_task):
    assert not broken(learning_entries(*scored_task))
