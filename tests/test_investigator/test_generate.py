import numpy as np
import pytest

import casework
from fraudarena import GAME
from fraudarena.advertisers import (
    CHANNEL_COUNT,
    FRAUD,
    KIND_COUNT,
    KIND_TRUTH,
    LEGIT,
    SURFACE_LEVELS,
    SURFACE_RISK,
    TRAIT_COUNT,
    TRAIT_LEVELS,
)
from fraudarena.episode.grading import true_rings
from fraudarena.state import NO_RING
from tests.test_investigator.worlds import NUMERIC, TEXT, new_episode, queues


def test_sizes_and_budgets_are_the_protocols():
    assert {task.id: (task.queue_size, task.action_budget) for task in GAME.tasks} == {
        "task_1": (5, 25),
        "task_2": (12, 30),
        "task_3": (20, 35),
        "task_3_unseen": (25, 30),
        "task_4": (40, 80),
    }


def test_the_mix_varies_around_the_tasks_and_always_holds_fraud(task_id):
    _, ads = queues(task_id)
    frauds = (KIND_TRUTH[ads["kind"]] == FRAUD).sum(axis=1)
    assert frauds.min() >= 1 and len(set(frauds)) >= 5
    shares = np.bincount(ads["kind"].ravel(), minlength=KIND_COUNT) / ads.size
    assert shares == pytest.approx(GAME.task(task_id).kind_shares(), abs=0.015)


def test_an_ads_place_tells_nothing(task_id):
    _, ads = queues(task_id, 8000)
    for hidden in (KIND_TRUTH[ads["kind"]] == FRAUD, ads["ring"] != NO_RING):
        assert hidden.mean(axis=0) == pytest.approx(hidden.mean(), abs=0.025)


def test_every_level_of_every_trait_occurs_on_both_sides(task_id):
    _, ads = queues(task_id)
    truths, levels = KIND_TRUTH[ads["kind"]], SURFACE_LEVELS[ads["surface"]]
    for trait in range(TRAIT_COUNT):
        for level in range(TRAIT_LEVELS):
            alike = truths[levels[..., trait] == level]
            assert (alike == LEGIT).mean() > 0.15 and (alike == FRAUD).mean() > 0.15


def test_the_pass_meets_every_ad_riskiest_first(task_id):
    _, ads = queues(task_id, 100)
    assert (np.sort(ads["in_line"]) == np.arange(ads.shape[1])).all()
    risks = np.take_along_axis(SURFACE_RISK[ads["surface"]], ads["in_line"], axis=1)
    assert (np.diff(risks.astype(int)) <= 0).all()


def sharers(ads, index):
    found = set()
    for channel in range(CHANNEL_COUNT):
        other = index
        while (other := int(ads["sharer"][other, channel])) != index:
            found.add(other)
    return found


@pytest.mark.parametrize(
    ("shape", "degrees"),
    [("clique", [3, 3, 3, 3]), ("chain", [1, 1, 2, 2]), ("hub_spoke", [1, 1, 1, 3])],
)
def test_rings_of_four_have_their_shape(shape, degrees):
    seen = []
    for seed in range(30):
        lane = new_episode(seed=seed, ring_shapes={shape: 1}, overlap=0).lane
        for ring in true_rings(lane):
            neighbours = [sharers(lane.cases, index) for index in ring.members]
            assert ring.shape == shape and set().union(*neighbours) == set(ring.members)
            if len(ring.members) == 4:
                seen.append(sorted(map(len, neighbours)))
    assert len(seen) > 5 and all(found == degrees for found in seen)


def test_honest_ads_share_identifiers_too_even_with_ring_members():
    _, tables = queues("task_3", 200)
    with_ring_member = [
        any(ads["ring"][other] != NO_RING for other in sharers(ads, index))
        for ads in tables
        for index in np.flatnonzero(KIND_TRUTH[ads["kind"]] == LEGIT)
    ]
    assert 0.02 < np.mean(with_ring_member) < 0.2


def test_the_unseen_task_has_new_kinds_and_other_shapes():
    trained, unseen = GAME.task("task_3"), GAME.task("task_3_unseen")
    assert len(unseen.mix.keys() - trained.mix.keys()) >= 3
    assert max(unseen.ring_shapes, key=unseen.ring_shapes.get) == "chain"
    assert min(trained.ring_shapes, key=trained.ring_shapes.get) == "chain"


@pytest.mark.parametrize("size", [1, 200, 1000])
@pytest.mark.parametrize("env_id", [NUMERIC, TEXT])
def test_any_allowed_size_plays(env_id, size):
    config = {"queue_size": size, "action_budget": min(2 * size, 400)}
    result = casework.evaluate(env_id, "oracle", 1, task_id="task_3", config=config)
    assert 0.6 < result.mean <= 1 + 1e-9


def test_a_longer_queue_has_more_rings_not_larger_ones():
    rings = true_rings(new_episode(queue_size=200).lane)
    assert len(rings) > 12 and np.mean([len(ring.members) for ring in rings]) < 6


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"mix": {"pirate": 1}}, "'pirate' is not one of established_business"),
        ({"mix": {"new_business": 1}}, "must be fraud"),
        ({"mix": {}}, "needs a weight above 0"),
        ({"mix": {"miracle_cure": -1}}, "mix.miracle_cure"),
        ({"ring_shapes": {"star": 1}}, "'star' is not one of clique"),
        ({"queue_size": 1001}, "queue_size"),
        ({"action_budget": 0}, "action_budget"),
        ({"noise": float("nan")}, "noise"),
    ],
)
def test_a_bad_setting_is_named(config, message):
    with pytest.raises(ValueError, match=message):
        GAME.task("task_3", config)
