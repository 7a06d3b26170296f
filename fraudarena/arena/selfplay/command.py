"""`casework train fraudarena --self-play`, and `--exploit`."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from casework.cli import train
from casework.cli.options import positive
from casework.extras import require_extra
from casework.render.tables import print_table
from casework.storage.files import unused
from fraudarena.arena import ROLES

DEFAULT_ROUNDS = 2
# Unmasked PPO settles early in the investigator's seat, and wins less back.
SELF_PLAY_DEFAULTS = {"steps": 400_000, "algorithm": "maskable_ppo"}


def add_self_play(parser: ArgumentParser) -> None:
    modes = parser.add_mutually_exclusive_group()
    modes.add_argument(
        "--self-play",
        action="store_true",
        help="train the roles in turn, each against the others' earlier players; "
        "--steps is then for each fraudster (default: {steps}), each investigator gets four times "
        "as many, --algorithm defaults to {algorithm}, and --out is a folder".format_map(
            SELF_PLAY_DEFAULTS
        ),
    )
    modes.add_argument(
        "--exploit",
        metavar="PLAYER",
        help="train a best response in each other seat to this baseline or .zip file, which plays "
        "--role, and print what each gains; the other flags work as in --self-play",
    )
    parser.add_argument(
        "--rounds",
        type=positive,
        default=DEFAULT_ROUNDS,
        help="of self-play (default: %(default)s)",
    )
    usual = {name: parser.get_default(name) for name in SELF_PLAY_DEFAULTS}

    def run(args: Namespace) -> None:
        mode = run_self_play if args.self_play else run_exploit if args.exploit else None
        for name, default in (SELF_PLAY_DEFAULTS if mode else usual).items():
            setattr(args, name, getattr(args, name) or default)
        (mode or train.run)(args)

    parser.set_defaults(run=run, **dict.fromkeys(usual))


def plan_of(args: Namespace, stem: str) -> dict[str, Any]:
    """The checked arguments that both modes train with."""
    require_extra("train")
    if args.tensorboard:
        require_extra("tensorboard")
    from fraudarena.arena.tasks import match_task

    config = dict(args.settings)
    task = match_task(args.task, config)
    if task.trained_on:
        raise ValueError(f"{task.id} is for evaluation only. Train on {task.trained_on}.")
    folder = args.out or unused(Path("runs", f"{stem}-{task.id}"))
    if folder.exists():
        raise ValueError(f"{folder} exists already. Choose another --out.")
    return {
        "task_id": task.id,
        "config": config,
        "folder": folder,
        "steps": args.steps,
        "algorithm": args.algorithm,
        "seed": args.seed,
        "tensorboard_log": args.tensorboard,
    }


def run_exploit(args: Namespace) -> None:
    if args.role not in ROLES:
        raise ValueError(f"--exploit needs the --role that it plays: {', '.join(ROLES)}.")
    plan = plan_of(args, "exploit")
    from fraudarena.arena.selfplay.exploit import best_responses, gains_table

    target = Path(args.exploit) if args.exploit.endswith(".zip") else args.exploit
    responses = list(best_responses(args.role, target, **plan))
    print_table(gains_table(args.role, plan["task_id"], responses))
    print(f"The models are in {plan['folder']}")


def run_self_play(args: Namespace) -> None:
    if args.role:
        raise ValueError("--self-play trains the roles in turn, so it takes no --role.")
    plan = plan_of(args, "self-play")
    require_extra("plot")
    from fraudarena.arena.selfplay.crossplay import cross_play, plot_table, score_table
    from fraudarena.arena.selfplay.league import self_play

    league, folder = self_play(rounds=args.rounds, **plan), plan["folder"]
    table = cross_play(league, plan["task_id"], plan["config"])
    print_table(score_table(table))
    plot_table(table, folder / "cross-play.png")
    print(f"The models and cross-play.png are in {folder}")
