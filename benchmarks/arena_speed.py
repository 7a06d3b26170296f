"""Time FraudArena's three-agent game beside PettingZoo's tic-tac-toe, in steps per CPU-second."""

from collections.abc import Iterator
from typing import Any

import gymnasium as gym
import pettingzoo
from timing import TEXT_STEPS, Chooser, Player, aec_player, batch_player, rate, yardstick

import casework
import fraudarena
from fraudarena.arena import ROLE_ID, ROLES

TASK = "task_3_unseen"
BATCH_SIZE = 128


def reference_player(view: Any) -> Player:
    """`reference` in every seat, which unlike random play goes the whole length of a match."""
    env = fraudarena.env(TASK, view)

    def new_chooser() -> Chooser:
        policies = {
            f"{role}_0": casework.baseline("fraudarena", "reference", role=role, view=view, env=env)
            for role in ROLES
        }
        return lambda agent, observation, info: policies[agent](observation, info)

    return aec_player(env, new_chooser=new_chooser, steps=TEXT_STEPS)


def rows() -> Iterator[tuple[str, float]]:
    yield "FraudArena AEC, numeric", rate(aec_player(fraudarena.env(TASK)))
    yield "FraudArena AEC, numeric, `reference` play", rate(reference_player("numeric"))
    yield "FraudArena AEC, text", rate(reference_player("text"))
    for task_id in ("task_3", "task_4"):
        matches = fraudarena.vector_env(1024, task_id)
        yield f"FraudArena, all seats of 1,024 matches, {task_id}", rate(batch_player(matches))
    for role in ROLES:
        envs = gym.make_vec(ROLE_ID, BATCH_SIZE, role=role, task_id=TASK)
        yield f"FraudArena {role}'s seat, {BATCH_SIZE} envs", rate(batch_player(envs, steps=50))


if __name__ == "__main__":
    unit = yardstick()
    print(f"{'CartPole-v1, the yardstick':48}{unit:12,.0f}")
    tictactoe = rate(aec_player(pettingzoo.make("aec", "classic/tictactoe-v3")))  # needs pygame
    for label, speed in [*rows(), ("PettingZoo tic-tac-toe, AEC loop", tictactoe)]:
        print(f"{label:48}{speed:12,.0f}{speed / unit:9.3f}×", flush=True)
