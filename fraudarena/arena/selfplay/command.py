"""`casework train fraudarena --self-play`."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from casework.cli import train
from casework.cli.options import positive
from casework.extras import require_extra
from casework.render.tables import print_table
from casework.storage.files import unused

DEFAULT_ROUNDS = 2
# Unmasked PPO settles early in the investigator's seat, and wins less back.
SELF_PLAY_DEFAULTS = {"steps": 400_000, "algorithm": "maskable_ppo"}


def add_self_play(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--self-play",
        action="store_true",
        help="train fraudsters and investigators in turn, each against the other's earlier ones; "
        "--steps is then for each fraudster (default: {steps}), each investigator gets four times "
        "as many, --algorithm defaults to {algorithm}, and --out is a folder".format_map(
            SELF_PLAY_DEFAULTS
        ),
    )
    parser.add_argument(
        "--rounds",
        type=positive,
        default=DEFAULT_ROUNDS,
        help="of self-play (default: %(default)s)",
    )
    usual = {name: parser.get_default(name) for name in SELF_PLAY_DEFAULTS}

    def run(args: Namespace) -> None:
        for name, default in (SELF_PLAY_DEFAULTS if args.self_play else usual).items():
            setattr(args, name, getattr(args, name) or default)
        (run_self_play if args.self_play else train.run)(args)

    parser.set_defaults(run=run, **dict.fromkeys(usual))


def run_self_play(args: Namespace) -> None:
    if args.role:
        raise ValueError("--self-play trains two roles in turn, so it takes no --role.")
    require_extra("train")
    require_extra("plot")
    if args.tensorboard:
        require_extra("tensorboard")
    from fraudarena.arena.selfplay.crossplay import cross_play, plot_table, score_table
    from fraudarena.arena.selfplay.league import self_play
    from fraudarena.arena.tasks import match_task

    config = dict(args.settings)
    task = match_task(args.task, config)
    if task.trained_on:
        raise ValueError(f"{task.id} is for evaluation only. Train on {task.trained_on}.")
    folder = args.out or unused(Path("runs", f"self-play-{task.id}"))
    if folder.exists():
        raise ValueError(f"{folder} exists already. Choose another --out.")
    league = self_play(
        task.id,
        config,
        folder,
        rounds=args.rounds,
        steps=args.steps,
        algorithm=args.algorithm,
        seed=args.seed,
        tensorboard_log=args.tensorboard,
    )
    table = cross_play(league, task.id, config)
    print_table(score_table(table))
    plot_table(table, folder / "cross-play.png")
    print(f"The models and cross-play.png are in {folder}")
