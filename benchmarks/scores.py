"""Measure the score table, and say which promises hold.

python benchmarks/scores.py                      # everything
python benchmarks/scores.py esc --parts numeric  # one part of one environment
"""

import argparse
from collections.abc import Iterable

from casework.audit.table import Entry, baseline_entries, learning_entries, search_entry
from casework.game import Game
from casework.registry import find_game, game_names
from casework.task import Task

PARTS = ("numeric", "text", "search", "ppo")


def entries(game: Game, task: Task, part: str, seed: int) -> Iterable[Entry]:
    if part == "search":
        return [search_entry(game, task)]
    if part == "ppo":
        return learning_entries(game, task, seed)
    return baseline_entries(game, task, part)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=game_names())
    parser.add_argument("--task")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--seed", type=int, default=0, help="PPO's seed")
    args = parser.parse_args()
    for name in args.names:
        game, _ = find_game(name)
        for task in [game.task(args.task)] if args.task else game.tasks:
            for part in args.parts:
                for entry in entries(game, task, part, args.seed):
                    print(
                        f"{task.id:22}{entry.view:9}{entry.policy:38}{entry.result.mean:7.3f} "
                        f"± {entry.result.standard_error:.3f}  {entry.promise!s:16}"
                        f"{'' if entry.holds else 'BROKEN'}",
                        flush=True,
                    )


if __name__ == "__main__":
    main()
