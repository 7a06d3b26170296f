import gymnasium as gym
import numpy as np
import pytest
from numpy.testing import assert_equal
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.utils import get_action_masks
from stable_baselines3 import PPO
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.evaluation import evaluate_policy
from stable_baselines3.common.vec_env import SubprocVecEnv

import casework
from tests.test_contract.play import random_legal


def rollout(venv):
    """Every result, and apart from them the episodes' returns, which Monitor rounds."""
    rng, results, returns = np.random.default_rng(0), [venv.reset()], []
    for _ in range(200):
        masks = get_action_masks(venv)
        observations, rewards, dones, infos = venv.step(random_legal(masks, rng))
        for episode in (info["episode"] for info in infos if "episode" in info):
            returns.append(episode.pop("r"))
            del episode["t"]
        results.append((masks, observations, rewards, dones, infos))
    return results, returns


def test_the_native_vec_env_equals_sb3s_own(game):
    native, looped = casework.make_sb3(game.env_id(), 5), make_vec_env(game.env_id(), 5)
    looped._seeds = native.seed(9)
    results, returns = rollout(native)
    expected_results, expected_returns = rollout(looped)
    assert_equal(results, expected_results)
    assert returns == pytest.approx(expected_returns, abs=1e-6)


def test_runs_with_different_seeds_share_no_worlds(game):
    worlds = []
    for seed in (0, 1, 2, 2**32 - 1):
        venv = casework.make_sb3(game.env_id(), 128)
        PPO("MlpPolicy", venv, seed=seed)
        for _ in range(5):
            venv.reset()
            worlds += venv.batch.heads["world"].tolist()
    assert len(set(worlds)) == len(worlds)


def test_lane_0_plays_the_seed_itself(game):
    first = casework.make_sb3(game.env_id(), 3, seed=9).reset()[0]
    assert_equal(first, gym.make(game.env_id()).reset(seed=9)[0])


@pytest.mark.parametrize("kind", ["native", "subprocess"])
def test_maskable_ppo_never_plays_an_illegal_action(game, kind):
    task = {"task_id": game.tasks[-1].id}
    if kind == "native":
        venv = casework.make_sb3(game.env_id(), 2, **task)
    else:
        venv = make_vec_env(game.env_id(), 2, env_kwargs=task, vec_env_cls=SubprocVecEnv)
    invalid = []

    def watch(variables, _):
        invalid.extend(info["invalid_action"] for info in variables["infos"])
        return True

    model = MaskablePPO("MlpPolicy", venv, n_steps=64, seed=0).learn(128, watch)
    venv.close()
    assert invalid == [False] * 128
    assert not casework.evaluate(game.env_id(), model, 20, **task).invalid_actions.any()


@pytest.mark.filterwarnings("error")
def test_sb3s_evaluation_agrees_with_ours(game):
    venv = casework.make_sb3(game.env_id(), 8, split="test")
    model = MaskablePPO("MlpPolicy", venv, seed=0)

    class Unmasked:
        def predict(self, observations, deterministic=True, **state):
            return model.predict(observations, deterministic=deterministic)

    seeds = venv.seed(0)
    mean, _ = evaluate_policy(Unmasked(), venv, n_eval_episodes=8)
    ours = [casework.evaluate(game.env_id(), Unmasked(), 1, seed=seed).mean for seed in seeds]
    assert mean == pytest.approx(np.mean(ours))
