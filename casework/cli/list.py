"""List the environments, their tasks and their baselines."""

from argparse import ArgumentParser, Namespace

from casework.game import load_game
from casework.registry import game_names


def add_arguments(parser: ArgumentParser) -> None:
    """This command takes none."""


def run(args: Namespace) -> None:
    for game in map(load_game, game_names()):
        print(f"{game.name}: {game.summary}")
        print(f"  ids        {game.env_id('numeric')}, {game.env_id('text')}")
        print(f"  tasks      {', '.join(f'{task.id} ({task.difficulty})' for task in game.tasks)}")
        if game.roles:
            print(f"  roles      {', '.join(game.roles)}")
        print(f"  baselines  {', '.join(game.baselines)}, always_ACTION\n")
