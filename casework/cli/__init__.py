"""The `casework` command. Each command is a module with `add_arguments` and `run`."""

import argparse
import sys
from collections.abc import Sequence

from casework.cli import bench, mcp, play, serve, train
from casework.cli import eval as eval_command
from casework.cli import list as list_command
from casework.game import load_game
from casework.registry import game_names
from casework.render.terminal import printable

COMMANDS = {
    "list": list_command,
    "train": train,
    "eval": eval_command,
    "bench": bench,
    "play": play,
    "serve": serve,
    "mcp": mcp,
}
INTERRUPTED = 130


def main(argv: Sequence[str] | None = None) -> int:
    words = sys.argv[1:] if argv is None else argv
    try:
        args = build_parser(words).parse_args(words)
        args.run(args)
    except (ValueError, OSError, ModuleNotFoundError) as error:
        print("casework:", "\n".join(map(printable, str(error).splitlines())), file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return INTERRUPTED
    return 0


def build_parser(words: Sequence[str]) -> argparse.ArgumentParser:
    """The parser, with the flags of whichever environment the command line names."""
    parser = argparse.ArgumentParser(prog="casework", description="RL environments for judgement.")
    subparsers = parser.add_subparsers(required=True, metavar="COMMAND")
    names, packages = game_names(), (word.partition(":")[0] for word in words)
    game = next((load_game(package) for package in packages if package in names), None)
    for command, module in COMMANDS.items():
        subparser = subparsers.add_parser(command, help=module.__doc__, description=module.__doc__)
        subparser.set_defaults(run=module.run)
        module.add_arguments(subparser)
        if game and game.extend_command:
            game.extend_command(command, subparser)
    return parser
