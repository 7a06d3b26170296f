"""Other libraries' environments, timed by the same method. Needs the `peers` extra."""

from collections.abc import Iterator

import envpool
import gymnasium as gym
import numpy as np
import pettingzoo
from timing import BATCH_STEPS, Player, aec_player, batch_player, rate, single_player

LANES = 1024


def envpool_player(env_id: str) -> Player:
    envs = envpool.make_gymnasium(env_id, num_envs=LANES, num_threads=1)
    batches = np.random.default_rng(0).integers(envs.action_space.n, size=(BATCH_STEPS, LANES))

    def play() -> int:
        envs.reset()
        for actions in batches:
            envs.step(actions)
        return batches.size

    return play


def rows() -> Iterator[tuple[str, float]]:
    doorkey = "MiniGrid-DoorKey-8x8-v0"
    yield "MiniGrid DoorKey-8x8, `gym.make`", rate(single_player(gym.make(f"minigrid:{doorkey}")))
    yield "CartPole, NumPy, 1,024 envs", rate(batch_player(gym.make_vec("CartPole-v1", LANES)))
    yield "EnvPool CartPole, 1,024 envs", rate(envpool_player("CartPole-v1"))
    yield "EnvPool MiniGrid DoorKey-8x8, 1,024 envs", rate(envpool_player(doorkey))
    tictactoe = pettingzoo.make("aec", "classic/tictactoe-v3")
    yield "PettingZoo tic-tac-toe, AEC loop", rate(aec_player(tictactoe))
