"""One batch that plays several tasks, and changes them as a curriculum does."""

import copy

import gymnasium as gym
import numpy as np
import pytest
from numpy.testing import assert_equal

import casework
from tests.test_contract.play import make, make_vec, random_legal

LANES = 9
STEPS = 300


def ids_of(game):
    return [task.id for task in game.tasks]


@pytest.mark.parametrize("num_threads", [1, 4])
def test_each_lane_plays_its_task_as_a_single_environment(game, num_threads):
    ids, rng = ids_of(game), np.random.default_rng(0)
    dealt = (ids * LANES)[:LANES]
    native = make_vec(game, LANES, task_id=ids, num_threads=num_threads)
    looped = gym.vector.SyncVectorEnv([lambda id=id: make(game, task_id=id) for id in dealt])
    ours, theirs = native.reset(seed=0), looped.reset(seed=0)
    for _ in range(STEPS):
        assert ours[-1].pop("task_id").tolist() == dealt and ours[-1].pop("_task_id").all()
        assert_equal(ours, theirs)
        actions = random_legal(ours[-1]["action_mask"], rng)
        ours, theirs = native.step(actions), looped.step(actions)
    assert native.call("panel") == looped.call("panel")


@pytest.mark.parametrize("kind", ["NextStep", "SameStep", "sb3"])
def test_a_lane_finishes_its_episode_and_then_plays_its_new_task(game, kind):
    """Each finished episode is played again, alone, from the task and world that its info names."""
    ids, rng = ids_of(game), np.random.default_rng(0)
    if kind == "sb3":
        envs = casework.make_sb3(game.env_id(), LANES, 0, task_id=ids[:1])
        envs.reset()
    else:
        envs = make_vec(game, LANES, task_id=ids[:1], autoreset_mode=kind)
        envs.reset(seed=0)
    singles = {id: make(game, task_id=id) for id in ids}
    moves, restarting = [[] for _ in range(LANES)], np.zeros(LANES, bool)
    for stage in (ids, ids[::-1], ids[:1]):
        envs.set_tasks(stage)
        endings = np.zeros(LANES, int)
        while endings.min() < 2:
            actions = random_legal(envs.action_masks(), rng)
            for lane in np.flatnonzero(~restarting):
                moves[lane].append(actions[lane])
            finals = final_infos(kind, envs.step(actions))
            for lane, info in finals.items():
                assert endings[lane] == 0 or info["task_id"] == stage[lane % len(stage)]
                single = singles[info["task_id"]]
                single.reset(seed=info["world"])
                *_, done, _, alone = [single.step(move) for move in moves[lane]][-1]
                assert done and alone["score"] == info["score"]
                moves[lane], endings[lane] = [], endings[lane] + 1
            restarting = np.isin(range(LANES), list(finals)) & (kind == "NextStep")


def final_infos(kind, result):
    """The last info of each lane that has just finished."""
    lanes = np.flatnonzero(result[2]).tolist()
    if kind == "sb3":
        return {lane: result[3][lane] for lane in lanes}
    info = result[4].get("final_info", result[4])
    return {lane: {key: values[lane] for key, values in info.items()} for lane in lanes}


def test_a_copy_keeps_the_change_of_tasks_that_is_under_way(game):
    envs, rng = make_vec(game, LANES, task_id=game.tasks[0].id), np.random.default_rng(0)
    envs.reset(seed=0)
    envs.set_tasks(ids_of(game))
    twin = copy.deepcopy(envs)
    for _ in range(STEPS):
        actions = random_legal(envs.action_masks(), rng)
        assert_equal(twin.step(actions), envs.step(actions))
    assert [task.id for task in twin.get_attr("task")] == (ids_of(game) * LANES)[:LANES]


def test_a_wrong_list_is_refused(game):
    first = game.tasks[0].id
    for tasks, message in (([], "1 to 2"), ([first] * 3, "1 to 2"), (["nope"], "Unknown task")):
        with pytest.raises(ValueError, match=message):
            make_vec(game, 2, task_id=tasks)
        with pytest.raises(ValueError, match=message):
            make_vec(game, 2).set_tasks(tasks)
    with pytest.raises(ValueError, match="batch"):
        make(game, task_id=[first])
