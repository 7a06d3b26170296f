"""Generated accounts: their shape, their hints and their words."""

from collections import Counter

import gymnasium as gym
import numpy as np
import pytest

import casework
from cloudsense import GAME
from cloudsense.generate.wording import COMMITMENT_CUES, USAGE_CUES, read_hint, wording_for
from cloudsense.models import ResourceType
from cloudsense.rules.results import best_total, verdicts
from cloudsense.terms import Kind, Trap
from tests.test_cloudsense.helpers import (
    EXPERT,
    HARDEST,
    NUMERIC,
    TEXT,
    conversation,
    started,
    tokens_in,
)

MOST_TOKENS = 16_000


@pytest.fixture(scope="module")
def rows():
    envs = gym.make_vec(NUMERIC, 500, task_id=HARDEST)
    envs.reset(seed=0)
    return envs.unwrapped.batch.tables_of_cases.ravel()


@pytest.mark.parametrize(
    ("task_id", "word", "resources", "steps"),
    [
        ("startup-cleanup", "easy", 7, 10),
        ("mid-size-audit", "med", 15, 20),
        (HARDEST, "hard", 40, 45),
        (EXPERT, "exp", 80, 40),
    ],
)
def test_each_task_has_the_protocols_ids_and_step_limit(task_id, word, resources, steps):
    observation = started(task_id).observation
    ids = [resource.resource_id for resource in observation.resources]
    assert ids == [f"res-{word}-{number:03}" for number in range(1, resources + 1)]
    assert observation.max_steps == steps
    assert all(set(resource.dependencies) <= set(ids) for resource in observation.resources)
    costs = sum(resource.monthly_cost for resource in observation.resources)
    assert observation.monthly_cost_current == pytest.approx(costs, abs=0.25)


def test_every_type_and_every_trap_occurs(rows):
    assert set(rows["kind"]) == set(Kind)
    assert [kind.name.lower() for kind in Kind] == list(ResourceType)
    assert set(rows["usage_trap"]) == set(Trap) - {Trap.RETIRING, Trap.RESERVED}
    assert rows["truth"]["retires_in"].any()
    assert rows["truth"]["reserved"].any()


def test_traps_and_hints_come_at_the_stated_rates(rows):
    hosts = rows[rows["kind"] <= Kind.ELASTICSEARCH]
    trapped, hinted = hosts["usage_trap"] > 0, hosts["usage_hint"] > 0
    assert trapped.mean() == pytest.approx(0.3, abs=0.015)
    assert hinted[trapped].mean() == pytest.approx(0.7, abs=0.025)
    assert hinted[~trapped].mean() == pytest.approx(0.3, abs=0.025)


def test_the_critical_label_is_not_the_answer(rows):
    hosts = rows[rows["kind"] == Kind.EC2]
    can_shrink = hosts["truth"]["fit_size"] != hosts["size"]
    assert 0.3 < can_shrink[hosts["is_critical"]].mean() < 0.9
    unlabelled_and_idle = hosts[~hosts["is_critical"] & (hosts["seen"]["hours"] == 0)]
    assert 0.2 < np.mean(unlabelled_and_idle["truth"]["hours"] > 0) < 0.5


@pytest.mark.parametrize("split", ["train", "test"])
def test_the_tags_show_exactly_the_hints_of_the_numeric_view(split):
    seen = Counter()
    for seed in range(40):
        episode = started(HARDEST, seed, split)
        for row, listing in zip(episode.rows, episode.listings, strict=True):
            is_trickle = row.usage_hint == Trap.UNDECLARED_DEPENDENT
            assert read_hint(listing.tags, USAGE_CUES) == (0 if is_trickle else row.usage_hint)
            assert read_hint(listing.tags, COMMITMENT_CUES) == row.commitment_hint
            assert is_trickle == (row.active_hours == 0 and row.traffic > 0)
            seen.update([row.usage_hint, row.commitment_hint])
    assert set(seen) == set(Trap)


def test_the_splits_share_no_wording():
    def phrases(words):
        tags = [tag for tags in (*words.hints.values(), words.remarks) for _, tag in tags]
        notes = [note for notes in words.owner_notes.values() for note in notes]
        return {*words.projects, *words.teams, *tags, *notes}

    assert not phrases(wording_for(False)) & phrases(wording_for(True))


def test_the_reference_plays_alike_in_both_views():
    numeric, text = (
        casework.evaluate(name, "reference", 30, task_id=HARDEST) for name in (NUMERIC, TEXT)
    )
    assert text.mean == pytest.approx(numeric.mean, abs=0.01)
    assert not text.invalid_actions.any()


@pytest.mark.parametrize("task", GAME.tasks, ids=lambda task: task.id)
def test_the_typed_oracle_scores_exactly_one(task):
    assert casework.evaluate(TEXT, "oracle", 20, task_id=task.id).scores == pytest.approx(1)


@pytest.mark.parametrize("seed", range(10))
def test_the_hardest_conversation_fits_a_small_context(seed):
    env = gym.make(TEXT, task_id=HARDEST, split="test")
    assert tokens_in(conversation(env, seed)) <= MOST_TOKENS


@pytest.mark.parametrize("resources", [1, 15, 16, 17, 128, 129, 700])
def test_any_account_is_shown_costliest_first_and_scaled_by_its_largest_gains(resources):
    """Up to 128 rows are sorted in one way, and more in another."""
    episode = started(EXPERT, resources=resources, steps_per_resource=0.25)
    lane, order = episode.lane, [int(episode.lane.head["focus"])]
    while len(order) < resources:
        order.append(int(lane.cases["following"][order[-1]]))
    cents = (lane.cases["cost"] * 100).astype(int)
    assert order == sorted(range(resources), key=lambda index: -cents[index])
    assert lane.head["scale"] == pytest.approx(
        best_total(verdicts(lane, True), episode.task.max_steps)
    )
