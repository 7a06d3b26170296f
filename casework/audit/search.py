"""A search for the best fixed action sequence: what play that never looks can earn."""

from itertools import product
from typing import Any

import gymnasium as gym
import numpy as np
from numpy.typing import NDArray

from casework.evaluation import Evaluation, evaluate
from casework.game import Game

Actions = NDArray[np.int64]

SEQUENCE_LENGTH = 120  # a multiple of every short period; longer episodes repeat it
WORLDS = 512
LONGEST_PERIOD = 6
MUTATIONS = 2500


class SequencePlayer:
    """Scores sequences on one fixed set of training worlds."""

    def __init__(self, game: Game, task_id: str) -> None:
        self.envs = gym.make_vec(game.env_id(), WORLDS, task_id=task_id)
        self.idle = game.rules.action_names.index(game.idle_action)
        self.longest_episode = 1

    def score(self, sequence: Actions) -> float:
        _, info = self.envs.reset(seed=0)
        total, running, step = 0.0, np.ones(WORLDS, bool), 0
        while running.any():
            action = sequence[step % len(sequence)]
            actions = np.where(info["action_mask"][:, action], action, self.idle)
            _, rewards, dones, _, info = self.envs.step(actions)
            total += rewards @ running
            running &= ~dones
            step += 1
        self.longest_episode = max(self.longest_episode, step)
        return float(total / WORLDS)


def best_sequence(game: Game, task_id: str, mutations: int = MUTATIONS) -> Actions:
    """Try every pair of actions in rotation, then climb from the best by random edits."""
    player, rng = SequencePlayer(game, task_id), np.random.default_rng(0)
    action_count = len(game.rules.action_names)
    pairs = product(range(action_count), repeat=2)
    best = max((np.resize(pair, SEQUENCE_LENGTH) for pair in pairs), key=player.score)
    best_score = player.score(best)
    for _ in range(mutations):
        candidate = mutated(best, action_count, min(player.longest_episode, SEQUENCE_LENGTH), rng)
        if (score := player.score(candidate)) >= best_score:
            best, best_score = candidate, score
    return best


def mutated(sequence: Actions, action_count: int, reach: int, rng: np.random.Generator) -> Actions:
    """Change, insert, remove or swap one action, or rewrite a stretch with a short pattern."""
    candidate = sequence.copy()
    first, second = rng.integers(reach, size=2)
    match rng.integers(5):
        case 0:
            candidate[first] = rng.integers(action_count)
        case 1:
            candidate = np.insert(candidate, first, rng.integers(action_count))
        case 2:
            candidate = np.delete(candidate, first)
        case 3:
            candidate[[first, second]] = candidate[[second, first]]
        case _:
            pattern = rng.integers(action_count, size=rng.integers(1, LONGEST_PERIOD))
            stretch = candidate[first : first + second + 1]
            stretch[:] = np.resize(pattern, len(stretch))
    return np.resize(candidate, SEQUENCE_LENGTH)


class SequenceModel:
    """A sequence in the shape of a model, for one batch of episodes."""

    def __init__(self, sequence: Actions, idle: int) -> None:
        self.sequence, self.idle, self.step = sequence, idle, 0

    def predict(
        self, observations: Any, deterministic: bool, action_masks: Any
    ) -> tuple[Any, None]:
        action = self.sequence[self.step % len(self.sequence)]
        self.step += 1
        return np.where(action_masks[:, action], action, self.idle), None


def evaluate_best_sequence(game: Game, task_id: str, mutations: int = MUTATIONS) -> Evaluation:
    idle = game.rules.action_names.index(game.idle_action)
    model = SequenceModel(best_sequence(game, task_id, mutations), idle)
    return evaluate(game.env_id(), model, task_id=task_id)
