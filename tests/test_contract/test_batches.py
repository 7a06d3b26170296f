import copy
import multiprocessing
import pickle
import threading

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.vector import AutoresetMode
from numpy.testing import assert_array_equal, assert_equal

import casework
from casework.policy import is_expert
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


def native_and_looped(game, mode=AutoresetMode.NEXT_STEP, **kwargs):
    looping = {"vectorization_mode": "sync", "vector_kwargs": {"autoreset_mode": mode}}
    return (
        make_vec(game, LANES, autoreset_mode=mode, **kwargs),
        make_vec(game, LANES, **looping, **kwargs),
    )


@pytest.mark.parametrize("mode", [AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP])
def test_the_native_batch_equals_single_environments(game_and_task, mode):
    game, task = game_and_task
    native, looped = native_and_looped(game, mode, task_id=task.id)
    results = rollout(native, seed=11)
    assert native.metadata["autoreset_mode"] is mode
    assert sum(result[2] for result in results[1:]).min() >= 3
    # Whole rollouts are compared at the end, so a reused buffer would show too.
    assert_equal(comparable(results), comparable(rollout(looped, seed=11)))


@pytest.mark.parametrize("mode", AutoresetMode)
def test_partial_resets_and_seed_lists_equal_gymnasiums(game, mode):
    def play(envs):
        rng, results = np.random.default_rng(0), [envs.reset(seed=3)]
        for step in range(STEPS):
            results.append(envs.step(random_legal(np.stack(envs.call("action_masks")), rng)))
            chosen = rng.random(LANES) < 0.02
            if mode is AutoresetMode.DISABLED:
                chosen |= results[-1][2]
            if chosen.any():
                seeds = [None, step, [None if lane % 2 else step for lane in range(LANES)]]
                results.append(envs.reset(seed=seeds[step % 3], options={"reset_mask": chosen}))
        results.append(envs.reset(seed=[5, *[None] * (LANES - 1)]))
        return comparable(results), envs.np_random_seed

    assert_equal(*map(play, native_and_looped(game, mode)))


def test_without_autoreset_a_finished_lane_must_be_reset(game):
    envs = make_vec(game, 1, autoreset_mode="Disabled")
    envs.reset(seed=0)
    while not envs.step([envs.action_names.index(game.idle_action)])[2][0]:
        pass
    assert envs.call("debrief")[0].rows
    with pytest.raises(ResetNeeded, match="reset_mask"):
        envs.step([0])


@pytest.mark.parametrize(
    "wrong",
    [
        {"seed": [1, 2]},
        {"seed": [*[1] * (LANES - 1), -1]},
        {"seed": 1, "options": {"reset_mask": np.ones(LANES, int)}},
        {"seed": 1, "options": {"reset_mask": np.ones(2, bool)}},
        {"seed": 1, "options": {"split": "test"}},
    ],
)
def test_a_wrong_reset_raises_and_changes_nothing(game, wrong):
    envs, untouched = batch_of("gymnasium", game), batch_of("gymnasium", game)
    with pytest.raises(ValueError, match=r"seed|reset"):
        envs.reset(**wrong)
    assert_equal(envs.reset(), untouched.reset())


def test_the_first_reset_starts_every_lane(game):
    with pytest.raises(ResetNeeded, match="every lane"):
        make_vec(game, 2).reset(options={"reset_mask": np.array([True, False])})


def test_call_and_get_attr_reach_each_lane(game):
    native, looped = native_and_looped(game, render_mode="ansi")
    rollout(native), rollout(looped)
    assert native.render() == looped.render()
    for name in ("task", "action_names", "action_space", "np_random_seed", "panel"):
        assert native.get_attr(name) == looped.get_attr(name)
    with pytest.raises(AttributeError, match="gravity"):
        native.get_attr("gravity")


def test_the_seeds_of_an_unseeded_batch_repeat_it(game):
    envs = make_vec(game, LANES)
    seeds = envs.np_random_seed
    assert_equal(envs.reset(), make_vec(game, LANES).reset(seed=seeds))
    assert seeds != make_vec(game, LANES).np_random_seed


@pytest.mark.parametrize("num_threads", [2, 3, 20])
def test_threads_change_nothing(game, num_threads):
    threaded = make_vec(game, LANES, num_threads=num_threads)
    assert_equal(rollout(threaded), rollout(make_vec(game, LANES)))


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_threaded_batch_plays_on_in_a_forked_process(game):
    envs = make_vec(game, LANES, num_threads=2)
    expected = rollout(envs)
    child = multiprocessing.get_context("fork").Process(
        target=lambda: (assert_equal(rollout(envs), expected), envs.close())
    )
    child.start()
    child.join(60)
    child.kill()
    assert child.exitcode == 0


@pytest.mark.parametrize("kind", ["gymnasium", "sb3"])
def test_close_ends_the_threads(game, kind):
    before = set(threading.enumerate())
    envs = batch_of(kind, game, num_threads=3)
    envs.step(np.zeros(LANES, int))
    assert set(threading.enumerate()) - before
    envs.close()
    assert not set(threading.enumerate()) - before


@pytest.mark.parametrize("kind", ["gymnasium", "sb3"])
def test_a_second_thread_gets_an_error_and_changes_nothing(game, kind):
    envs, alone = batch_of(kind, game), batch_of(kind, game)
    inside, finish = threading.Event(), threading.Event()

    class SlowActions:
        def __array__(self, dtype=None, copy=None):
            inside.set()
            finish.wait(60)
            return np.zeros(LANES, int)

    first = threading.Thread(target=envs.step, args=[SlowActions()])
    first.start()
    inside.wait(60)
    for intrude in (envs.reset, lambda: envs.step([0] * LANES)):
        with pytest.raises(RuntimeError, match="Another thread"):
            intrude()
    finish.set()
    first.join()
    alone.step([0] * LANES)
    assert_equal(envs.step([0] * LANES)[:3], alone.step([0] * LANES)[:3])


def batch_of(kind, game, **kwargs):
    if kind == "sb3":
        envs = casework.make_sb3(game.env_id(), LANES, 0, task_id=game.tasks[-1].id, **kwargs)
        envs.reset()
    else:
        envs = make_vec(game, LANES, **kwargs)
        envs.reset(seed=0)
    return envs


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


def test_a_lane_takes_at_most_8_kb_and_twice_that_on_an_expert_task(game_and_task):
    game, task = game_and_task
    batch = make_vec(game, 1, task_id=task.id).batch
    assert batch.heads.nbytes + batch.tables_of_cases.nbytes <= 8000 * (1 + is_expert(task))


def test_observations_stay_in_the_space_over_many_worlds(game_and_task):
    game, task = game_and_task
    envs = make_vec(game, 256, task_id=task.id)
    for observations, *_, info in rollout(envs):
        assert observations in envs.observation_space
        assert info["action_mask"].any(axis=1).all() and np.isfinite(info["score"]).all()
