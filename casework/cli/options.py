"""Arguments that several commands share."""

import json
import zipfile
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import gymnasium as gym

from casework.extras import require_extra
from casework.game import View
from casework.registry import find_game, game_names

ALGORITHM_NAMES = "ppo, maskable_ppo, a2c, dqn, recurrent_ppo or set_ppo"


def add_environment(parser: ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", help=f"{', '.join(game_names())}, or an id")
    parser.add_argument("--task", help="a task id (default: the easiest)")
    parser.add_argument(
        "--set",
        dest="settings",
        metavar="KEY=VALUE",
        type=setting,
        action="append",
        default=[],
        help="override a task setting",
    )


def add_setting_flag(parser: ArgumentParser, key: str, metavar: str, help: str) -> None:
    """Give one of an environment's settings a flag of its own."""
    parser.add_argument(
        f"--{key}",
        dest="settings",
        metavar=metavar,
        type=lambda value: (key, value),
        action="append",
        default=[],
        help=help,
    )


def add_role(parser: ArgumentParser) -> None:
    parser.add_argument("--role", help="in a game of several agents, the seat to take")


def make_env(args: Namespace, view: View | None, **kwargs: Any) -> gym.Env[Any, Any]:
    """The environment, or the seat in one, that the command line names."""
    game, view = find_game(args.name, view, args.role)
    if game.role:
        kwargs["role"] = game.role
    return gym.make(game.env_id(view), split=args.split, **env_kwargs(args), **kwargs)


def env_kwargs(args: Namespace) -> dict[str, Any]:
    """The keywords for `gym.make` that the command line asks for."""
    return {"task_id": args.task, "config": dict(args.settings)}


def setting(text: str) -> tuple[str, Any]:
    key, equals, value = text.partition("=")
    if not equals:
        raise ArgumentTypeError(f"{text!r} is not KEY=VALUE")
    # Numbers stay text here, because the task's own validation converts them.
    return key, json.loads(value) if value.startswith(("[", "{")) else value


def positive(text: str) -> int:
    if (number := int(text)) < 1:
        raise ArgumentTypeError("must be at least 1")
    return number


def find_policy(env: gym.Env[Any, Any], name_or_path: str) -> Any:
    """A baseline's name as it is, or the model saved at a path."""
    known = env.get_wrapper_attr("baseline_names")
    if name_or_path in known:
        return name_or_path
    if not Path(name_or_path).is_file():
        raise ValueError(
            f"{name_or_path!r} is neither a saved model nor a baseline of this view: "
            f"{', '.join(known)}."
        )
    if not isinstance(env.action_space, gym.spaces.Discrete):
        raise ValueError("A saved model plays the numeric view. Pass --view numeric.")
    require_extra("train")
    from casework.training.saved import load_model

    game, view = env.get_wrapper_attr("game"), env.get_wrapper_attr("view")
    return load_model(name_or_path, game.env_id(view), game.role)


def view_of_models(names_or_paths: Iterable[str]) -> View | None:
    """The board view if one of these is a model that was saved for it."""
    for path in filter(zipfile.is_zipfile, names_or_paths):
        require_extra("train")
        from casework.training.saved import saved_view

        if saved_view(path) == "board":
            return "board"
    return None
