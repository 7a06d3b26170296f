"""World ids, a limited number of worlds, and the cost of each step."""

import json

import gymnasium as gym
import numpy as np
import pytest
from numpy.testing import assert_equal

import casework
from casework.llm.conversation import Conversation
from tests.test_contract.play import episode, finish, make, make_vec, named, random_legal

COST_MEASURES = {
    "cloudsense": "damage_dollars",
    "esc": "harm",
    "fraudarena": "false_positives",
    "parcels": "wrongly_seized",
}


def finished_worlds(envs, count):
    """The ids that the first `count` or more episodes of a batch end with, and their worlds."""
    rng, found = np.random.default_rng(0), []
    _, info = envs.reset(seed=1000)
    while len(found) < count:
        _, _, dones, _, info = envs.step(random_legal(info["action_mask"], rng))
        assert not info["world"][~dones].any()
        found += zip(info["world"][dones], envs.batch.heads["world"][dones], strict=True)
    return found


@pytest.mark.parametrize("split", ["train", "test"])
@pytest.mark.parametrize("num_worlds", [None, 5])
def test_a_worlds_id_is_the_seed_that_replays_it(game, view, split, num_worlds):
    env = make(game, view, split=split, num_worlds=num_worlds)
    env.reset(seed=3)
    for _ in range(2):
        opening = env.reset()
        actions, results = finish(env, named(env, "random"), *opening)
        *earlier, world = (info["world"] for *_, info in results)
        assert not any(earlier)
        replay = make(game, view, split=split)
        assert_equal(replay.reset(seed=world), opening)
        assert_equal([replay.step(action) for action in actions], results)


@pytest.mark.parametrize("seed", [0, 12, 2**64 - 1])
def test_a_seeds_first_world_has_the_seed_as_its_id(game, view, seed):
    assert episode(make(game, view), "idle", seed)[1][-1][-1]["world"] == seed


def test_a_batch_gives_exact_ids(game):
    env, found = make(game).unwrapped, finished_worlds(make_vec(game, 16), 64)
    assert max(world_id for world_id, _ in found) >= 2**63  # no float or int64 could hold it
    for world_id, world in found:
        env.reset(seed=world_id)
        assert env.lane.head["world"] == world


def test_later_episodes_have_the_worlds_of_the_first_release():
    env = gym.make("parcels:Parcels-v0").unwrapped
    worlds = [(env.reset(seed=seed), env.lane.head["world"])[1] for seed in (7, None, None)]
    assert worlds == [898206710732520094, 11146962840858257450, 16269889232154160800]


def test_num_worlds_plays_that_many_worlds_evenly(game):
    found = finished_worlds(make_vec(game, 50, num_worlds=10), 1000)
    assert len(set(found)) == len({world for _, world in found}) == 10
    assert np.bincount([int(world_id) for world_id, _ in found]).min() > 60


def test_sb3_keeps_to_num_worlds(game):
    venv, rng, ids = (
        casework.make_sb3(game.env_id(), 16, 0, num_worlds=3),
        np.random.default_rng(0),
        [],
    )
    venv.reset()
    while len(ids) < 50:
        infos = venv.step(random_legal(venv.action_masks(), rng))[3]
        ids += [info["world"] for info in infos if "episode" in info]
    assert set(ids) == {0, 1, 2}


@pytest.mark.parametrize("num_worlds", [0, -1, 2.5, "100", 2**63])
def test_a_wrong_num_worlds_is_refused(game, view, num_worlds):
    with pytest.raises(ValueError, match="num_worlds"):
        make(game, view, num_worlds=num_worlds)


def test_a_text_worlds_id_survives_json_and_gymnasiums_batch(game):
    envs = gym.make_vec(game.env_id("text"), 1)
    envs.reset(seed=2**64 - 1)
    done = False
    while not done:
        _, _, (done,), _, info = envs.step([""])
    assert json.dumps(info["world"][0]) == str(2**64 - 1)


def test_neither_id_nor_cost_is_a_measure(game, view):
    names = set(game.rules.measure_names)
    assert casework.evaluate(game.env_id(view), "idle", 2).measures.keys() == names
    record = Conversation(make(game, "text"), 0).finish_with("idle").record()
    assert record["measures"].keys() == names


def test_costs_add_up_to_their_measure(game_and_task):
    game, task = game_and_task
    envs, rng = make_vec(game, 32, task_id=task.id), np.random.default_rng(0)
    _, info = envs.reset(seed=0)
    totals, finals = np.zeros(32), []
    while len(finals) < 100:
        slips = rng.random((32, 1)) < 0.1
        _, _, dones, _, info = envs.step(random_legal(info["action_mask"] | slips, rng))
        assert (info["cost"] >= 0).all()
        totals += info["cost"]
        finals += info[COST_MEASURES[game.name]][dones].tolist()
        assert totals[dones] == pytest.approx(info[COST_MEASURES[game.name]][dones])
        totals[dones] = 0
    assert max(finals) > 0


def test_text_shows_no_cost_before_the_end(game):
    *earlier, _ = (info for *_, info in episode(make(game, "text"), "random", seed=0)[1])
    assert all("cost" not in info and info[COST_MEASURES[game.name]] == 0 for info in earlier)
