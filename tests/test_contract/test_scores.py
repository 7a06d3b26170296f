"""The score table, as means of 1,000 test-split episodes."""

import pytest

from casework.audit.table import baseline_entries, baseline_entry, learning_entries, search_entry
from casework.baselines import baselines_of
from casework.policy import EXPERT_KINDS, is_expert

SEAT_EPISODES = 200


def broken(entries):
    return [
        f"{entry.policy} scores {entry.result.mean:.3f}, promised {entry.promise}"
        for entry in entries
        if not entry.holds or entry.result.scores.max() > 1 + 1e-6
    ]


def test_the_standard_baselines_exist(game, view):
    assert {"idle", "random", "reference", "oracle"} <= baselines_of(game, view).keys()


def test_an_expert_task_shows_what_learning_in_the_episode_is_worth(game, view):
    kinds = {name: baseline.kind for name, baseline in baselines_of(game, view).items()}
    has_both = all(kinds.get(kind) == kind for kind in EXPERT_KINDS)
    assert has_both == any(map(is_expert, game.tasks))


@pytest.mark.parametrize("view", ["numeric", pytest.param("text", marks=pytest.mark.slow)])
def test_every_baseline_keeps_its_promise(scored_task, view):
    entries = {entry.policy: entry for entry in baseline_entries(*scored_task, view)}
    assert not broken(entries.values())
    assert abs(entries["idle"].result.scores).max() < 1e-6
    assert not entries["reference"].result.invalid_actions.any()


@pytest.mark.slow
def test_no_open_hole_of_a_seat_has_grown(game, view):
    assert not broken(
        baseline_entry(seat, task, view, name, SEAT_EPISODES)
        for seat in map(game.for_role, game.roles)
        for name, baseline in baselines_of(seat, view).items()
        if baseline.kind == "open hole"
        for task in seat.tasks
    )


@pytest.mark.slow
def test_no_fixed_sequence_does_well(scored_task):
    assert not broken([search_entry(*scored_task)])


@pytest.mark.slow
def test_learners_score_as_promised(scored_task):
    assert not broken(learning_entries(*scored_task))
