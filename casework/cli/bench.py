"""Train and score every algorithm on every task, or show what cheating scores."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from casework.bench import cheats
from casework.bench.workers import Workers, core_count, local_workers, ray_workers
from casework.cli.eval import STANDARD_BASELINES
from casework.cli.options import ALGORITHM_NAMES, positive
from casework.extras import require_extra
from casework.game import Game
from casework.registry import find_game, game_names
from casework.render.tables import markdown_table, print_table, write_section

# The step budgets are whole numbers of every algorithm's rollouts.
FULL = {"steps": 409_600, "seeds": 5, "episodes": 1000, "out": Path("runs/bench")}
QUICK = {"steps": 61_440, "seeds": 2, "episodes": 200, "out": Path("runs/bench-quick")}


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("names", metavar="NAME", nargs="*", help="environments or ids (default: all)")
    add("--task", action="append", help="a task id; may repeat (default: all)")
    add(
        "--algorithm",
        action="append",
        help=f"{ALGORITHM_NAMES}; may repeat (default: all but the last)",
    )
    add("--quick", action="store_true", help="a small budget, for a first look")
    for key, parse, meaning in (
        ("steps", positive, "training steps for each run"),
        ("seeds", positive, "runs for each task and algorithm"),
        ("episodes", positive, "test episodes for each task"),
        ("out", Path, "the folder of results, which is resumed"),
    ):
        add(f"--{key}", type=parse, help=f"{meaning} (default: {FULL[key]}; quick: {QUICK[key]})")
    where = parser.add_mutually_exclusive_group()
    where.add_argument("--workers", type=positive, help="processes (default: one for each core)")
    where.add_argument("--ray", metavar="ADDRESS", help="use a running Ray cluster")
    instead = parser.add_mutually_exclusive_group()
    instead.add_argument("--report", action="store_true", help="only report on the folder")
    instead.add_argument("--cheats", action="store_true", help="score shallow play and cheats")
    add("--search", action="store_true", help="with --cheats: find the best fixed sequence too")
    add("--markdown", metavar="PAGE", type=Path, help="write the tables into this page too")


def run(args: Namespace) -> None:
    if args.search and not args.cheats:
        raise ValueError("--search goes with --cheats.")
    if args.cheats and (args.algorithm or args.steps or args.seeds or args.out):
        raise ValueError("--cheats trains nothing: drop --algorithm, --steps, --seeds and --out.")
    if args.report and (args.names or args.task or args.algorithm):
        raise ValueError("--report covers the whole folder: drop NAME, --task and --algorithm.")
    for key, default in (QUICK if args.quick else FULL).items():
        setattr(args, key, getattr(args, key) or default)
    workers = ray_workers(args.ray) if args.ray else local_workers(args.workers or core_count())
    (run_cheats if args.cheats else run_suite)(args, workers)


def run_suite(args: Namespace, workers: Workers) -> None:
    require_extra("bench")
    from casework.bench.plan import Budget, plan
    from casework.bench.suite import complete, publish
    from casework.training.algorithms import ALGORITHMS, BENCHMARKED

    if not args.report:
        algorithms = args.algorithm or BENCHMARKED
        budget = Budget(args.steps, args.seeds, args.episodes)
        complete(
            args.out, plan(chosen_tasks(args), STANDARD_BASELINES, algorithms, budget), workers
        )
    publish(args.out, [*ALGORITHMS, *STANDARD_BASELINES], args.markdown)


def run_cheats(args: Namespace, workers: Workers) -> None:
    measured = cheats.measure_cheats(chosen_tasks(args), args.episodes, args.search, workers)
    for table in cheats.cheat_tables(measured, described=False):
        print_table(table)
    print(verdict := cheats.verdict(measured))
    if args.markdown:
        tables = map(markdown_table, cheats.cheat_tables(measured, described=True))
        write_section(args.markdown, "cheats", [verdict, *tables])


def chosen_tasks(args: Namespace) -> list[tuple[Game, str]]:
    games = dict.fromkeys(map(whole_game, args.names or game_names()))
    tasks = [(game, task.id) for game in games for task in game.tasks]
    known = [task_id for _, task_id in tasks]
    if unknown := set(args.task or ()) - set(known):
        raise ValueError(f"Unknown task {min(unknown)!r}. Choose from: {', '.join(known)}.")
    return [(game, task_id) for game, task_id in tasks if task_id in (args.task or known)]


def whole_game(name_or_id: str) -> Game:
    game, view = find_game(name_or_id)
    if game.role or view != "numeric":
        raise ValueError(f"{name_or_id} is one view or seat. Name its environment: {game.name}.")
    return game
