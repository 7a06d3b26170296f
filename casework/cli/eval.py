"""Score baselines, saved models or a language model, or save their play as a dataset."""

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from pathlib import Path
from typing import Any, get_args

import gymnasium as gym

from casework.cli import eval_model
from casework.cli.options import (
    add_environment,
    add_role,
    find_policy,
    make_env,
    positive,
    view_of_models,
)
from casework.cli.results import print_results
from casework.evaluation import Evaluation, evaluate, play_all
from casework.game import View
from casework.registry import describe, find_game
from casework.storage.datasets import minari_folder, save_chats, save_minari

STANDARD_BASELINES = ("idle", "random", "reference", "oracle")
EPISODES, MODEL_EPISODES = 1000, 50


def add_arguments(parser: ArgumentParser) -> None:
    add_environment(parser)
    add_role(parser)
    parser.add_argument(
        "--policy",
        action="append",
        help="a baseline's name or a saved model; may repeat (default: the standard baselines)",
    )
    parser.add_argument(
        "--view", choices=get_args(View), help="default: numeric, or the saved model's own"
    )
    parser.add_argument(
        "--episodes",
        type=positive,
        help=f"default: {EPISODES}, or {MODEL_EPISODES} with a language model",
    )
    parser.add_argument(
        "--split", choices=("train", "test"), help="default: test, or train with --save-dataset"
    )
    parser.add_argument("--seed", type=int, default=0, help="the first episode's seed")
    parser.add_argument(
        "--save-dataset",
        metavar="WHERE",
        help="save one policy's play (default: reference) under a Minari id, "
        "or in the text view as a chat-format .jsonl file",
    )
    eval_model.add_arguments(parser)


def settle_flags(args: Namespace) -> None:
    """Fill in the defaults that depend on other flags, and refuse flags that clash."""
    eval_model.check_arguments(args)
    calls_models = args.model or task_of(args).calls_models
    args.episodes = args.episodes or (MODEL_EPISODES if calls_models else EPISODES)
    # A dataset is for training, so it must not hold the test worlds unless they are asked for.
    args.split = args.split or ("train" if args.save_dataset else "test")
    if calls_models or (args.save_dataset or "").endswith(".jsonl"):
        args.view = args.view or "text"
    args.view = args.view or view_of_models(args.policy or ())


def task_of(args: Namespace) -> Any:
    return find_game(args.name, role=args.role)[0].task(args.task, dict(args.settings))


def run(args: Namespace) -> None:
    settle_flags(args)
    env = make_env(args, args.view, **({"full_prompt": True} if args.full_prompt else {}))
    seeds = range(args.seed, args.seed + args.episodes)
    if args.save_dataset:
        return save_dataset(args, env, seeds)
    known = env.get_wrapper_attr("baseline_names")
    names = args.policy or [name for name in STANDARD_BASELINES if name in known]
    policies = {name: find_policy(env, name) for name in names}
    if args.model:
        return score_model(args, env, seeds, names)
    results = {name: score(env, policy, seeds) for name, policy in policies.items()}
    return print_results(title(env, len(seeds)), results)


def score(env: gym.Env[Any, Any], policy: Any, seeds: range) -> Evaluation:
    if isinstance(policy, str):
        return Evaluation.of(play_all(env, policy, seeds))
    # A network is far faster on a whole batch of episodes.
    return evaluate(policy=policy, episodes=len(seeds), seed=seeds.start, **describe(env))


def score_model(
    args: Namespace, env: gym.Env[Any, Any], seeds: range, baselines: Sequence[str]
) -> None:
    played = eval_model.play(args, env, seeds)
    results = {args.model: played.evaluation}
    # The baselines meet only the worlds that the model finished, so that the rows compare.
    scored = [record["seed"] for record in played.finished]
    if not played.outdated:  # or the baselines would play by other rules than the model did
        results |= {name: Evaluation.of(play_all(env, name, scored)) for name in baselines}
    print_results(title(env, len(scored)), results)
    eval_model.report(played, len(seeds))


def save_dataset(args: Namespace, env: gym.Env[Any, Any], seeds: range) -> None:
    name, *others = args.policy or ["reference"]
    if others:
        raise ValueError("A dataset holds the play of one --policy.")
    policy = find_policy(env, name)
    if isinstance(env.action_space, gym.spaces.Text):
        path = Path(args.save_dataset)
        result = save_chats(env, policy, seeds, path)
    else:
        result = save_minari(env, policy, seeds, args.save_dataset, Path(name).name)
        path = minari_folder(args.save_dataset)
    print_results(title(env, len(seeds)), {name: result})
    print(f"Saved {path}")


def title(env: gym.Env[Any, Any], episodes: int) -> str:
    return f"{subject(env)}, {episodes:,} {describe(env)['split']} episodes"


def subject(env: gym.Env[Any, Any]) -> str:
    """What is played, with any overrides, since a task's name alone would pass for the standard."""
    about = describe(env)
    names = [about[key] for key in ("env_id", "role", "task_id") if key in about]
    return ", ".join([*names, *(f"{key}={value}" for key, value in about["config"].items())])
