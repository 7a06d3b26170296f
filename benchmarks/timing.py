"""Steps per CPU-second, and the recorded play that every timing replays.

A player is a function that plays a fixed stretch and returns how many steps that was.
"""

import time
from collections.abc import Callable
from statistics import median
from typing import Any

import gymnasium as gym
import numpy as np

import casework

Player = Callable[[], int]
Chooser = Callable[[str, Any, Any], Any]  # agent, observation and info to action

ROUNDS = 5
ROUND_SECONDS = 0.1
SINGLE_STEPS = 10_000
BATCH_STEPS = 200
AEC_STEPS = 2_000
TEXT_STEPS = 1_000


def rate(play: Player, clock: Callable[[], float] = time.process_time) -> float:
    """Steps a second: the median of several rounds, after one to warm up."""
    play()
    rates = []
    for _ in range(ROUNDS):
        steps, start = 0, clock()
        while (elapsed := clock() - start) < ROUND_SECONDS:
            steps += play()
        rates.append(steps / elapsed)
    return median(rates)


def yardstick() -> float:
    """Steps per CPU-second of `gym.make("CartPole-v1")`, which every figure is a multiple of."""
    return rate(single_player(gym.make("CartPole-v1")))


def random_legal(masks: Any, rng: np.random.Generator) -> Any:
    """One legal action for each row of masks."""
    return (rng.random(masks.shape) * masks).argmax(axis=-1)


def replayer(env: gym.Env[Any, Any], actions: list[Any], seed: int) -> Player:
    def play() -> int:
        env.reset(seed=seed)
        for action in actions:
            _, _, terminated, truncated, _ = env.step(action)
            if terminated or truncated:
                env.reset()
        return len(actions)

    return play


def single_player(env: gym.Env[Any, Any], seed: int = 0, steps: int = SINGLE_STEPS) -> Player:
    """Random legal actions, recorded once."""
    rng, actions = np.random.default_rng(seed), []
    every_action = np.ones(env.action_space.n)
    _, info = env.reset(seed=seed)
    for _ in range(steps):
        actions.append(int(random_legal(info.get("action_mask", every_action), rng)))
        _, _, terminated, truncated, info = env.step(actions[-1])
        if terminated or truncated:
            _, info = env.reset()
    return replayer(env, actions, seed)


def text_player(env_id: str, seed: int = 0, **env_kwargs: Any) -> Player:
    """The replies of `reference`, recorded once over whole episodes."""
    env, replies = gym.make(env_id, **env_kwargs), []
    prompt, info = env.reset(seed=seed)
    while len(replies) < TEXT_STEPS:
        policy, done = casework.baseline(env_id, "reference", env=env, seed=len(replies)), False
        while not done:
            replies.append(policy(prompt, info))
            prompt, _, done, _, info = env.step(replies[-1])
        prompt, info = env.reset()
    return replayer(env, replies, seed)


def batch_player(envs: Any, seed: int = 0, steps: int = BATCH_STEPS) -> Player:
    """Random legal actions in every lane. Each replay starts from a reset, which is timed too."""
    rng, batches = np.random.default_rng(seed), []
    every_action = np.ones((envs.num_envs, envs.single_action_space.n))
    _, info = envs.reset(seed=seed)
    for _ in range(steps):
        batches.append(random_legal(info.get("action_mask", every_action), rng))
        *_, info = envs.step(batches[-1])

    def play() -> int:
        envs.reset(seed=seed)
        for actions in batches:
            envs.step(actions)
        return steps * envs.num_envs

    return play


def sb3_player(venv: Any, seed: int = 0) -> Player:
    rng, batches = np.random.default_rng(seed), []
    venv.seed(seed)
    venv.reset()
    for _ in range(BATCH_STEPS):
        batches.append(random_legal(venv.action_masks(), rng))
        venv.step(batches[-1])

    def play() -> int:
        venv.seed(seed)
        venv.reset()
        for actions in batches:
            venv.step(actions)
        return BATCH_STEPS * venv.num_envs

    return play


def aec_player(
    env: Any,
    seed: int = 0,
    new_chooser: Callable[[], Chooser] | None = None,
    steps: int = AEC_STEPS,
) -> Player:
    """PettingZoo's loop of `last` and `step`. Dead steps don't count.

    Moves are random and legal, unless each game gets a chooser of its own.
    """
    rng, games, moves = np.random.default_rng(seed), [], 0

    def at_random(agent: str, observation: Any, info: Any) -> int:
        return int(random_legal(observation["action_mask"], rng))

    while moves < steps:
        env.reset(seed=seed + len(games))
        games.append([])
        choose = new_chooser() if new_chooser else at_random
        for agent in env.agent_iter():
            observation, _, terminated, truncated, info = env.last()
            live = not (terminated or truncated)
            games[-1].append(choose(agent, observation, info) if live else None)
            env.step(games[-1][-1])
            moves += live

    def play() -> int:
        for number, actions in enumerate(games):
            env.reset(seed=seed + number)
            for action in actions:
                env.last()
                env.step(action)
        return moves

    return play
