"""Ways to play that do not depend on the environment."""

import gymnasium as gym
import numpy as np

import casework

LONGEST_EPISODE = 2000


def make(game, view="numeric", **kwargs):
    """The environment on its last task, unless told otherwise."""
    return gym.make(game.env_id(view), **{"task_id": game.tasks[-1].id, **kwargs})


def make_vec(game, count, **kwargs):
    return gym.make_vec(game.env_id(), count, **{"task_id": game.tasks[-1].id, **kwargs})


def named(env, name, seed=0):
    return casework.baseline(env.spec.id, name, env=env, seed=seed)


def finish(env, policy, observation, info):
    """Play to the end. Gives the actions, and what each step returned."""
    actions, results = [], []
    while not (results and results[-1][2]):
        assert len(actions) < LONGEST_EPISODE, "the episode does not end"
        actions.append(policy(observation, info))
        results.append(env.step(actions[-1]))
        observation, info = results[-1][0], results[-1][-1]
    return actions, results


def episode(env, name="reference", seed=None):
    observation, info = env.reset(seed=seed)
    return finish(env, named(env, name), observation, info)


def random_legal(masks, rng):
    return (rng.random(np.shape(masks)) * masks).argmax(axis=-1)
