"""Time every interface beside the yardstick and the peers, and print the tables of docs/speed.md.

python benchmarks/speed.py                      # everything; needs the `dev` and `peers` extras
python benchmarks/speed.py esc --parts targets  # one table for one environment
"""

import argparse
from collections.abc import Callable, Iterable, Sequence
from importlib import import_module
from typing import Any

import costs
import gymnasium as gym
from timing import Player, batch_player, rate, sb3_player, single_player, text_player, yardstick

import casework
from casework.audit.promises import hardest_task
from casework.game import Game, View
from casework.registry import find_game, game_names

BATCH_SIZES = (1, 64, 1024, 8192)
SIZE_SETTINGS = ("resources", "spare_steps", "queue_size", "action_budget", "max_turns")
OTHER_SCRIPTS = {"arena": "arena_speed", "servers": "server_speed", "peers": "peers"}
PARTS = ("targets", "tasks", "boards", "costs", *OTHER_SCRIPTS)


def print_table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    print(f"\n| {' | '.join(headings)} |\n|---{'|--:' * (len(headings) - 1)}|")
    for row in rows:
        print(f"| {' | '.join(row)} |", flush=True)


def multiple(steps_per_second: float) -> str:
    # The yardstick is timed anew beside each figure, since a machine's speed drifts.
    ratio = steps_per_second / yardstick()
    return f"{ratio:.0f}×" if ratio >= 100 else f"{ratio:#.3g}×"


def players(game: Game, view: View = "numeric", **task: Any) -> dict[str, Callable[[], Player]]:
    env_id = game.env_id(view)
    return {
        "`gym.make`": lambda: single_player(gym.make(env_id, **task)),
        **{
            f"{size:,} env{'s' * (size > 1)}": lambda size=size: batch_player(
                gym.make_vec(env_id, size, **task)
            )
            for size in BATCH_SIZES
        },
        "SB3, 128 envs": lambda: sb3_player(casework.make_sb3(env_id, 128, **task)),
        "Text": lambda: text_player(game.env_id("text"), **task),
    }


def tenfold(game: Game) -> dict[str, Any]:
    """Keywords for the hardest task at ten times its size."""
    task = hardest_task(game)
    sizes = {name: 10 * getattr(task, name) for name in SIZE_SETTINGS if hasattr(task, name)}
    return {"task_id": task.id, **sizes}


def print_speeds(cases: list[tuple[str, Game, dict[str, Any]]], columns: Sequence[str]) -> None:
    def row(label: str, game: Game, task: dict[str, Any]) -> list[str]:
        makers = players(game, **task)
        return [label, *(multiple(rate(makers[column]())) for column in columns)]

    print_table(["Task", *columns], (row(*case) for case in cases))


def print_targets(games: list[Game]) -> None:
    cases = [(game.name, game, {"task_id": hardest_task(game).id}) for game in games]
    print_speeds(cases, ["`gym.make`", "1,024 envs", "Text"])


def print_tasks(games: list[Game]) -> None:
    cases = []
    for game in games:
        cases += [(f"`{task.id}`", game, {"task_id": task.id}) for task in game.tasks]
        cases.append((f"`{hardest_task(game).id}` × 10", game, tenfold(game)))
    print_speeds(cases, list(players(games[0])))


def print_boards(games: list[Game]) -> None:
    cases = [
        (f"`{task.id}`", game, {"view": "board", "task_id": task.id})
        for game in games
        if game.board
        for task in (game.tasks[0], hardest_task(game), game.tasks[-1])
    ]
    print_speeds(cases, ["`gym.make`", "64 envs", "1,024 envs", "SB3, 128 envs"])


def cost_column(game: Game) -> dict[str, str]:
    numeric, text = game.env_id(), game.env_id("text")
    task = {"task_id": hardest_task(game).id}

    def at_both_sizes(measure: Callable[..., float], env_id: str) -> str:
        return f"{measure(env_id, **task):,.0f} ({measure(env_id, **tenfold(game)):,.0f})"

    def cold_and_warm(env_id: str, action: object) -> str:
        return "{:.1f}, {:.2f}".format(*costs.start_up_seconds(env_id, action))

    return {
        "Numeric reset, µs (at × 10)": at_both_sizes(costs.reset_microseconds, numeric),
        "Text reset, µs (at × 10)": at_both_sizes(costs.reset_microseconds, text),
        "Numeric `deepcopy`, µs (at × 10)": at_both_sizes(costs.deepcopy_microseconds, numeric),
        "Bytes a lane (at × 10)": at_both_sizes(costs.lane_bytes, numeric),
        "Second thread, 8,192 envs": f"{costs.second_thread_gain(numeric, **task):.2f}×",
        "Numeric start, s: first ever, later": cold_and_warm(numeric, 0),
        "Text start, s: first ever, later": cold_and_warm(text, "Hello."),
    }


def print_costs(games: list[Game]) -> None:
    columns = [cost_column(game) for game in games]
    rows = ([label, *(column[label] for column in columns)] for label in columns[0])
    print_table(["Hardest task", *(game.name for game in games)], rows)


def print_script(module: str) -> None:
    rows = (
        [label, f"{steps:,.0f}", multiple(steps)] for label, steps in import_module(module).rows()
    )
    print_table(["Interface", "Steps/s", "Multiple"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=game_names())
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS[1:])
    args = parser.parse_args()
    games = [find_game(name)[0] for name in args.names]
    print(f"Yardstick: {yardstick():,.0f} steps per CPU-second")
    printers = {
        "targets": print_targets,
        "tasks": print_tasks,
        "boards": print_boards,
        "costs": print_costs,
    }
    for part in args.parts:
        if part in printers:
            printers[part](games)
        else:
            print_script(OTHER_SCRIPTS[part])


if __name__ == "__main__":
    main()
