"""The recurrent learner, and cloning."""

import gymnasium as gym
import numpy as np
import pytest
import torch

from casework import evaluate, make_sb3
from casework.evaluation import play_each
from casework.training.algorithms import new_model
from casework.training.cloning import Demonstration, clone, demonstrations

ID = "parcels:Parcels-v0"


def test_the_recurrent_learner_plays_legal_moves_and_trains_on_what_it_played():
    model = new_model("recurrent_ppo", make_sb3(ID, 6, parcels=5), n_steps=24, learning_rate=0)
    model.learn(2 * 6 * 24)
    assert model.rollout_buffer.episode_starts.sum() > 6
    for batch in model.rollout_buffer.get(50):
        actions, played = batch.actions.long().flatten(), batch.mask > 0
        values, log_chances, _ = model.policy.evaluate_actions(
            batch.observations, actions, batch.lstm_states, batch.episode_starts
        )
        assert torch.allclose(log_chances[played], batch.old_log_prob[played], atol=1e-5)
        assert torch.allclose(values.flatten()[played], batch.old_values[played], atol=1e-5)
        masks = batch.observations[:, -model.action_space.n :]
        assert masks[played, actions[played]].all() and not masks[played].all()


def test_the_recurrent_learner_scores_the_same_alone_and_in_a_batch():
    model = new_model("recurrent_ppo", make_sb3(ID, 2))
    together = evaluate(ID, model, 10)
    alone = play_each(gym.make(ID, split="test"), model, range(10))
    assert [result.final_info["score"] for result in alone] == pytest.approx(together.scores)
    assert not together.invalid_actions.any()


def test_cloning_teaches_memory():
    """A sign is shown once, and the right move three steps later depends on it."""
    model = new_model("recurrent_ppo", venv := make_sb3(ID, 2))

    def episode(sign):
        observations = np.zeros((4, *venv.observation_space.shape), np.float32)
        observations[0, 0] = sign
        masks = np.ones((4, venv.action_space.n), bool)
        return Demonstration(observations, masks, np.array([0, 0, 0, sign]), np.zeros(4))

    clone(model, [episode(0), episode(1)], epochs=100)
    state = None
    for sign in (1, 0, 1):
        observations, masks, expected, _ = episode(sign)
        for step, seen in enumerate(observations):
            start = np.array([step == 0])
            action, state = model.predict(seen, state, start, True, action_masks=masks[step])
            assert action == expected[step]


def test_a_clone_of_reference_plays_nearly_as_well():
    model = new_model("maskable_ppo", make_sb3(ID, 64))
    clone(model, demonstrations(gym.make(ID), 300), epochs=40)
    assert evaluate(ID, model, 200).mean > 0.9 * evaluate(ID, "reference", 200).mean
