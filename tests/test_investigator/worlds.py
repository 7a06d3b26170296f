"""Episodes and batches of worlds to test on."""

import gymnasium as gym

from fraudarena import GAME
from fraudarena.advertisers import KIND_NAMES
from fraudarena.episode.episode import ReviewEpisode

NUMERIC, TEXT = GAME.env_id(), GAME.env_id("text")


def new_episode(task_id="task_3", seed=0, split="train", **settings):
    episode = ReviewEpisode(GAME.task(task_id, **settings), split)
    episode.reset(seed)
    return episode


def queues(task_id, count=2000, **settings):
    """The heads and the ads of many opening queues."""
    envs = gym.make_vec(NUMERIC, count, task_id=task_id, **settings)
    envs.reset(seed=0)
    return envs.batch.heads, envs.batch.tables_of_cases


def episode_opening_with(kind):
    """An episode whose first ad is of this kind, and whose rewards are plain payoffs."""
    episode = new_episode()
    episode.lane.cases["kind"][0] = KIND_NAMES.index(kind)
    episode.lane.head["scale"] = 1.0
    return episode


def true_reward(episode, action):
    before = float(episode.lane.head["score"])
    episode.step(action)
    return float(episode.lane.head["score"]) - before
