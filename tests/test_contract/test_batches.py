import copy
import pickle

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.vector import AutoresetMode
from numpy.testing import assert_array_equal, assert_equal

from tests.test_contract.play import make_vec, random_legal

LANES = 7
STEPS = 250  # several episodes of any task


def rollout(envs, seed=0):
    """Mostly legal play, as the list of everything that was returned."""
    rng = np.random.default_rng(seed)
    results = [envs.reset(seed=seed)]
    for _ in range(STEPS):
        masks = results[-1][-1]["action_mask"]
        slips = rng.random((len(masks), 1)) < 0.1
        results.append(envs.step(random_legal(masks | slips, rng)))
    return results


def comparable(results):
    """Gymnasium leaves lanes without a final observation as None, which NumPy can't compare."""
    for *_, info in results:
        if "final_obs" in info:
            info["final_obs"] = list(info["final_obs"])
    return results


@pytest.mark.parametrize("mode", [AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP])
def test_the_native_batch_equals_single_environments(game_and_task, mode):
    game, task = game_and_task
    native = make_vec(game, LANES, task_id=task.id, autoreset_mode=mode)
    looped = make_vec(
        game,
        LANES,
        task_id=task.id,
        vectorization_mode="sync",
        vector_kwargs={"autoreset_mode": mode},
    )
    results = rollout(native, seed=11)
    assert native.metadata["autoreset_mode"] is mode
    assert sum(result[2] for result in results[1:]).min() >= 3
    # Whole rollouts are compared at the end, so a reused buffer would show too.
    assert_equal(comparable(results), comparable(rollout(looped, seed=11)))


@pytest.mark.parametrize("num_threads", [2, 3, 20])
def test_threads_change_nothing(game, num_threads):
    threaded = make_vec(game, LANES, num_threads=num_threads)
    assert_equal(rollout(threaded), rollout(make_vec(game, LANES)))


def test_async_workers_find_the_id(game):
    options = {"vectorization_mode": "async", "vector_kwargs": {"context": "spawn"}}
    workers = make_vec(game, 2, **options)
    assert_equal(rollout(workers), rollout(make_vec(game, 2)))
    workers.close()


def test_episode_statistics_equal_sums_by_hand(game):
    envs = gym.wrappers.vector.RecordEpisodeStatistics(make_vec(game, LANES))
    returns, lengths, restarting = np.zeros(LANES), np.zeros(LANES), np.zeros(LANES, bool)
    for _, rewards, dones, _, info in rollout(envs)[1:]:
        returns, lengths = (returns + rewards) * ~restarting, (lengths + 1) * ~restarting
        if dones.any():
            assert info["episode"]["r"][dones] == pytest.approx(returns[dones])
            assert_array_equal(info["episode"]["l"][dones], lengths[dones])
        restarting = dones


@pytest.mark.parametrize("actions", [[0] * (LANES - 1), [0.0] * LANES, [*[0] * (LANES - 1), 99], 0])
def test_a_wrong_batch_raises_and_changes_nothing(game, actions):
    envs, untouched = make_vec(game, LANES, num_threads=2), make_vec(game, LANES)
    with pytest.raises(ResetNeeded):
        envs.step([0] * LANES)
    envs.reset(seed=0), untouched.reset(seed=0)
    with pytest.raises(ValueError, match=r"[Aa]ction"):
        envs.step(actions)
    assert_equal(envs.step([0] * LANES), untouched.step([0] * LANES))


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda envs: pickle.loads(pickle.dumps(envs))])
def test_a_copied_batch_continues_exactly(game, clone):
    envs = make_vec(game, LANES, num_threads=2)
    rollout(envs)
    twin, rng = clone(envs), np.random.default_rng(0)
    for _ in range(50):
        actions = random_legal(envs.action_masks(), rng)
        assert_equal(twin.step(actions), envs.step(actions))


def test_a_lane_takes_at_most_8_kb(game_and_task):
    game, task = game_and_task
    batch = make_vec(game, 1, task_id=task.id).batch
    assert batch.heads.nbytes + batch.tables_of_cases.nbytes <= 8000


def test_observations_stay_in_the_space_over_many_worlds(game_and_task):
    game, task = game_and_task
    envs = make_vec(game, 256, task_id=task.id)
    for observations, *_, info in rollout(envs):
        assert observations in envs.observation_space
        assert info["action_mask"].any(axis=1).all() and np.isfinite(info["score"]).all()
