"""Time every interface beside the yardstick.

python benchmarks/speed.py esc --task crisis_fragile_trust
"""

import argparse

import gymnasium as gym
from timing import batch_player, rate, single_player, text_player, yardstick

from casework.audit.promises import hardest_task
from casework.registry import find_game


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name")
    parser.add_argument("--task")
    args = parser.parse_args()
    game, _ = find_game(args.name)
    env_id, task_id = game.env_id(), args.task or hardest_task(game).id
    players = {
        "gym.make": lambda: single_player(gym.make(env_id, task_id=task_id)),
        "1,024 envs": lambda: batch_player(gym.make_vec(env_id, 1024, task_id=task_id)),
        "text": lambda: text_player(game.env_id("text"), task_id=task_id),
    }
    for label, player in players.items():
        steps = rate(player())
        print(f"{label:12}{steps:14,.0f} steps/s {steps / yardstick():8.2f}×", flush=True)


if __name__ == "__main__":
    main()
