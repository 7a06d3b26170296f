import gymnasium as gym
import numpy as np
import pytest
import torch
from parcels import reference
from sb3_contrib import RecurrentPPO
from stable_baselines3 import DQN, PPO
from stable_baselines3.common.vec_env import DummyVecEnv, VecFrameStack, VecMonitor, VecNormalize

import casework
from casework.audit.learning import ActionSubset
from casework.audit.search import evaluate_best_sequence
from casework.evaluation import LARGEST_BATCH, Evaluation, play_each
from casework.game import load_game

ID = "parcels:Parcels-v0"
SEIZE = load_game("parcels").rules.action_names.index("seize")


class ReferenceModel:
    def predict(self, observations, deterministic, action_masks):
        pairs = zip(observations, action_masks, strict=True)
        return np.array([reference(row, {"action_mask": mask}) for row, mask in pairs]), None


def test_names_functions_and_models_meet_the_same_worlds():
    episodes = LARGEST_BATCH + 3
    by_name = casework.evaluate(ID, "reference", episodes, seed=5)
    for policy in (reference, ReferenceModel()):
        result = casework.evaluate(ID, policy, episodes, seed=5)
        assert np.array_equal(result.scores, by_name.scores)
        assert np.array_equal(result.steps, by_name.steps)


def test_settings_reach_the_environment():
    assert set(casework.evaluate(ID, "idle", 3, config={"parcels": 7}).steps) == {7}
    with pytest.raises(ValueError, match="'parcels': Input should be greater"):
        casework.evaluate(ID, "idle", 3, config={"parcels": 0})


@pytest.mark.parametrize(
    ("env_id", "name", "cause"),
    [
        (ID, "oracle", "needs env=env"),
        ("parcels:ParcelsText-v0", "reference", "needs env=env"),
        (ID, "nope", "Choose from: idle, random, reference"),
        ("CartPole-v1", "idle", "Unknown environment"),
    ],
)
def test_a_baseline_that_cannot_be_made_says_why(env_id, name, cause):
    with pytest.raises(ValueError, match=cause):
        casework.baseline(env_id, name)


def test_the_search_finds_that_blind_seizing_does_not_pay():
    result = evaluate_best_sequence(load_game("parcels"), "day", mutations=50)
    assert (
        casework.evaluate(ID, "always_seize").mean < -1 < result.mean == pytest.approx(0, abs=0.05)
    )


@pytest.mark.parametrize("env_id", [ID, "parcels:ParcelsText-v0"])
def test_a_function_is_not_told_how_its_moves_turned_out(env_id):
    seen = []

    def seize(observation, info):
        seen.append(info["score"])
        return "An invalid reply." if isinstance(observation, str) else SEIZE

    assert casework.evaluate(env_id, seize, 5).mean < 0
    assert set(seen) == {0}


def plain_loop(model, venv):
    """The first episode's score in each lane, played as Stable-Baselines3's manual says."""
    observations, state, dones = venv.reset(), None, np.ones(venv.num_envs, bool)
    scores = {}
    while len(scores) < venv.num_envs:
        actions, state = model.predict(observations, state, dones, deterministic=True)
        observations, _, dones, infos = venv.step(actions)
        scores = {lane: infos[lane]["score"] for lane in np.flatnonzero(dones)} | scores
    return [scores[lane] for lane in range(venv.num_envs)]


def twenty_test_worlds():
    venv = DummyVecEnv([lambda: gym.make(ID, split="test")] * 20)
    venv.seed(0)
    return venv


def excitable(model):
    """Large random weights, so that any change of input or memory changes the play."""
    for weights in model.policy.parameters():
        torch.nn.init.normal_(weights)
    return model


def test_a_model_plays_under_its_normalization_and_frame_stack():
    normalized = VecNormalize(casework.make_sb3(ID, 8))
    venv = VecFrameStack(VecMonitor(normalized), 3)
    model = excitable(PPO("MlpPolicy", venv, n_steps=16, seed=0).learn(128))
    frozen = VecNormalize(twenty_test_worlds(), training=False)
    frozen.obs_rms = normalized.obs_rms.copy()
    expected = plain_loop(model, VecFrameStack(frozen, 3))
    assert expected != plain_loop(model, VecFrameStack(twenty_test_worlds(), 3))
    assert casework.evaluate(ID, model, 20).scores == pytest.approx(expected)
    assert normalized.obs_rms.count == frozen.obs_rms.count


def test_a_recurrent_model_remembers_within_an_episode():
    small = {"lstm_hidden_size": 8}
    venv = casework.make_sb3(ID, 2)
    model = excitable(RecurrentPPO("MlpLstmPolicy", venv, policy_kwargs=small, seed=0))
    expected = plain_loop(model, twenty_test_worlds())
    assert casework.evaluate(ID, model, 20).scores == pytest.approx(expected)
    one_by_one = play_each(gym.make(ID, split="test"), model, range(20))
    assert Evaluation.of(list(one_by_one)).scores == pytest.approx(expected)
    forgetful = casework.evaluate(ID, lambda seen, _: model.predict(seen, None, None, True)[0], 20)
    assert forgetful.scores != pytest.approx(expected)


@pytest.mark.parametrize("algorithm", [PPO, DQN])
def test_a_loaded_model_that_lacks_its_statistics_is_refused(algorithm, tmp_path):
    settings = {"n_steps": 16} if algorithm is PPO else {"buffer_size": 1000}
    path, venv = tmp_path / "model.zip", casework.make_sb3(ID, 8)
    algorithm("MlpPolicy", venv, **settings).learn(128).save(path)
    casework.evaluate(ID, algorithm.load(path), 2)
    model = algorithm("MlpPolicy", VecNormalize(venv), seed=0, **settings).learn(128)
    model.save(path)
    loaded = algorithm.load(path)
    with pytest.raises(ValueError, match="lacks their statistics"):
        casework.evaluate(ID, loaded, 2)
    loaded.set_env(model.get_env())
    assert casework.evaluate(ID, loaded, 9).mean == casework.evaluate(ID, model, 9).mean


def test_a_wrapper_that_cannot_be_honoured_is_refused_by_name():
    for env, name in [
        (gym.wrappers.NormalizeObservation(gym.make(ID)), "NormalizeObservation"),
        (ActionSubset(casework.make_sb3(ID, 2), [1, 0]), "ActionSubset"),
    ]:
        with pytest.raises(ValueError, match=f"trained under {name}"):
            casework.evaluate(ID, PPO("MlpPolicy", env), 2)
    closed = DummyVecEnv([lambda: gym.wrappers.NormalizeObservation(gym.make(ID))])
    closed.closed = True  # as a SubprocVecEnv is, which can then no longer be asked
    with pytest.raises(ValueError, match="trained on observations in Box"):
        casework.evaluate(ID, PPO("MlpPolicy", closed), 2)
    model = PPO("MlpPolicy", gym.wrappers.ClipReward(gym.make(ID), -1, 1))
    assert casework.evaluate(ID, model, 9).mean == casework.evaluate(ID, model.policy, 9).mean
