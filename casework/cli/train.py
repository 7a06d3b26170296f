"""Train a Stable-Baselines3 model, save it, and score it beside the baselines."""

import os
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

import gymnasium as gym

from casework.cli.eval import score, subject, title
from casework.cli.options import (
    ALGORITHM_NAMES,
    add_environment,
    add_role,
    env_kwargs,
    make_env,
    positive,
)
from casework.cli.results import print_results
from casework.extras import require_extra
from casework.game import Game
from casework.registry import find_game
from casework.sb3 import make_sb3
from casework.storage.files import unused

STEPS = 2_000_000
TEST_SEEDS = range(1000)


def add_arguments(parser: ArgumentParser) -> None:
    add_environment(parser)
    add_role(parser)
    parser.add_argument("--algorithm", default="ppo", help=ALGORITHM_NAMES)
    parser.add_argument("--steps", type=positive, default=STEPS, help=f"default: {STEPS}")
    parser.add_argument(
        "--clone",
        metavar="EPISODES",
        type=positive,
        help="first imitate this many training episodes of `reference`",
    )
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--out", type=Path, help="the model's file (default: a new one in runs/)")
    parser.add_argument("--tensorboard", metavar="FOLDER", help="log to TensorBoard")
    parser.set_defaults(split="test")  # of the closing scores


def run(args: Namespace) -> None:
    from casework.training.algorithms import find_algorithm, new_model
    from casework.training.cloning import clone, demonstrations, fine_tuning
    from casework.training.saved import save_model, saved_on_interrupt

    algorithm = find_algorithm(args.algorithm)
    if find_game(args.name)[1] == "board" != algorithm.view:
        raise ValueError("The board view is trained with --algorithm set_ppo.")
    env = make_env(args, algorithm.view)
    game, task = env.get_wrapper_attr("game"), env.get_wrapper_attr("task")
    env_id = game.env_id(algorithm.view)
    seat: dict[str, Any] = {"role": game.role} if game.role else {}
    if task.trained_on:
        raise ValueError(f"{task.id} is for evaluation only. Train on {task.trained_on}.")
    if args.tensorboard:
        require_extra("tensorboard")

    venv = make_sb3(env_id, algorithm.n_envs, **seat, **env_kwargs(args))
    path = model_path(args.out, f"{game.role or game.name}-{task.id}-{args.algorithm}")
    settings = fine_tuning(args.algorithm) if args.clone else {}
    model = new_model(args.algorithm, venv, args.seed, tensorboard_log=args.tensorboard, **settings)
    about = {"task_id": task.id, "seed": args.seed, "cloned_episodes": args.clone, **seat}
    with saved_on_interrupt(model, path, env_id, args.algorithm, **about):
        if args.clone:
            print(f"Cloning {args.clone:,} episodes of reference", flush=True)
            teaching_env = gym.make(env_id, split="train", **seat, **env_kwargs(args))
            clone(model, demonstrations(teaching_env, args.clone, args.seed))
        print(f"Training {args.algorithm} on {subject(env)}, for {args.steps:,} steps")
        model.learn(args.steps, progress_bar=True)
    path = unused(path)  # another run may have taken the name meanwhile
    save_model(model, path, env_id, args.algorithm, **about)
    print(f"Saved {path}\n")

    policies = {f"{args.algorithm} (trained)": model, **{name: name for name in rivals(game)}}
    results = {name: score(env, policy, TEST_SEEDS) for name, policy in policies.items()}
    print_results(title(env, len(TEST_SEEDS)), results)


def rivals(game: Game) -> list[str]:
    """The baselines worth seeing beside a trained model."""
    published = [name for name, entry in game.baselines.items() if entry.kind == "comparison"]
    numeric = [name for name in published if game.baselines[name].numeric]
    best = [name for name in ("reference", "oracle") if name in game.baselines]
    return ["idle", "random", *numeric, *best]


def model_path(chosen: Path | None, stem: str) -> Path:
    """Where to save, checked now rather than after the training."""
    if chosen and chosen.exists():
        raise ValueError(f"{chosen} exists already. Choose another --out.")
    path = chosen or Path("runs", f"{stem}.zip")
    path.parent.mkdir(parents=True, exist_ok=True)
    if not os.access(path.parent, os.W_OK):
        raise ValueError(f"Cannot write in {path.parent}. Choose another --out.")
    return path
