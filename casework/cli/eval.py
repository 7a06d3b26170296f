"""Score baselines or saved models."""

from argparse import ArgumentParser, Namespace

from casework.baselines import baselines_of
from casework.cli.options import add_environment, env_kwargs, find_policy, positive
from casework.cli.results import print_results
from casework.evaluation import evaluate
from casework.registry import find_game

STANDARD_BASELINES = ("idle", "random", "reference", "oracle")


def add_arguments(parser: ArgumentParser) -> None:
    add_environment(parser)
    parser.add_argument(
        "--policy",
        action="append",
        help="a baseline's name or a saved model; may repeat (default: the standard baselines)",
    )
    parser.add_argument("--view", choices=("numeric", "text"), help="default: numeric")
    parser.add_argument("--episodes", type=positive, default=1000, help="default: %(default)s")
    parser.add_argument("--split", choices=("train", "test"), default="test")
    parser.add_argument("--seed", type=int, default=0, help="the first episode's seed")


def run(args: Namespace) -> None:
    game, view = find_game(args.name, args.view)
    env_id, task = game.env_id(view), game.task(args.task)
    names = args.policy or [name for name in STANDARD_BASELINES if name in baselines_of(game, view)]
    policies = {name: find_policy(game, view, name) for name in names}
    options = {"seed": args.seed, "split": args.split, **env_kwargs(args)}
    results = {
        name: evaluate(env_id, policy, args.episodes, **options)
        for name, policy in policies.items()
    }
    print_results(f"{env_id}, {task.id}, {args.episodes:,} {args.split} episodes", results)
