"""Train learners on the expert tasks, and print the figures of docs/expert-tasks.md.

python benchmarks/expert.py                                   # everything, about an hour
python benchmarks/expert.py esc --learners memory --seeds 0   # one run
"""

import argparse
import time
from typing import Any, NamedTuple

import gymnasium as gym

import casework
from casework.audit.learning import EXPERT_MLP_SETTINGS
from casework.game import Game
from casework.policy import is_expert
from casework.registry import find_game, game_names
from casework.training.algorithms import find_algorithm, new_model
from casework.training.cloning import clone, demonstrations, fine_tuning


class Learner(NamedTuple):
    algorithm: str
    steps: int = 2_000_000
    settings: dict[str, Any] | None = None
    cloned_episodes: int = 0
    num_worlds: int | None = None


LEARNERS = {
    "ppo": Learner("ppo", settings=EXPERT_MLP_SETTINGS),
    "a2c": Learner("a2c"),
    "dqn": Learner("dqn"),
    "maskable": Learner("maskable_ppo", settings=EXPERT_MLP_SETTINGS),
    "maskable_cloned": Learner(
        "maskable_ppo", 1_000_000, EXPERT_MLP_SETTINGS, cloned_episodes=6000
    ),
    "memory": Learner("recurrent_ppo", 1_000_000, cloned_episodes=6000),
    "set": Learner("set_ppo", 300_000, cloned_episodes=3000),
    "100_worlds": Learner("maskable_ppo", settings=EXPERT_MLP_SETTINGS, num_worlds=100),
}


def run(game: Game, task_id: str, learner: Learner, seed: int) -> str:
    algorithm, start = find_algorithm(learner.algorithm), time.process_time()
    env_id, task = game.env_id(algorithm.view), {"task_id": task_id}
    venv = casework.make_sb3(env_id, algorithm.n_envs, num_worlds=learner.num_worlds, **task)
    gentler = fine_tuning(learner.algorithm) if learner.cloned_episodes else {}
    model = new_model(learner.algorithm, venv, seed, **{**(learner.settings or {}), **gentler})
    if learner.cloned_episodes:
        clone(model, demonstrations(gym.make(env_id, **task), learner.cloned_episodes, seed))
    model.learn(learner.steps)
    seconds = time.process_time() - start
    result = f"test {casework.evaluate(env_id, model, **task).mean:.3f}, {seconds:.0f} CPU-seconds"
    if learner.num_worlds:
        seen = casework.evaluate(env_id, model, learner.num_worlds, split="train", **task)
        return f"train {seen.mean:.3f}, {result}"
    return result


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=game_names())
    parser.add_argument("--learners", nargs="+", choices=LEARNERS, default=list(LEARNERS))
    parser.add_argument("--seeds", nargs="+", type=int, default=[0, 1, 2])
    args = parser.parse_args()
    games = [find_game(name)[0] for name in args.names]
    tasks = [(game, task.id) for game in games for task in game.tasks if is_expert(task)]
    for seed in args.seeds:
        for name in args.learners:
            for game, task_id in tasks:
                if find_algorithm(LEARNERS[name].algorithm).view in game.ids:
                    result = run(game, task_id, LEARNERS[name], seed)
                    print(f"{task_id}, {name}, seed {seed}: {result}", flush=True)


if __name__ == "__main__":
    main()
