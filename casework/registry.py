"""Registering environments with Gymnasium, and finding them again by name or id."""

import sys
from importlib import import_module
from importlib.metadata import entry_points
from typing import Any

import gymnasium as gym

from casework.game import Game, View, load_game

ENTRY_POINT_GROUP = "casework.environments"
# By view: the single environment, and the native batch.
ADAPTERS = {
    "numeric": ("casework.numeric_env:NumericEnv", "casework.vector_env:VectorEnv"),
    "board": ("casework.board_env:BoardEnv", "casework.board_env:BoardVectorEnv"),
    "text": ("casework.text_env:TextEnv", None),
}


def register(game: Game) -> None:
    """Make a game's ids known to `gym.make` and `gym.make_vec`.

    Args:
        game: What the calling package exports as `GAME`.
    """
    # Environments find their game by its name, so a wrong one would play another package's.
    if getattr(sys.modules.get(game.name), "GAME", None) is not game:
        raise ValueError(
            f"A game's name is the package that exports it as GAME, not {game.name!r}."
        )
    for view, env_id in game.ids.items():
        entry_point, vector_entry_point = ADAPTERS[view]
        gym.register(
            env_id,
            entry_point,
            vector_entry_point=vector_entry_point,
            kwargs={"game": game.name},
            # The environments make these checks themselves, and each wrapper would slow a step.
            order_enforce=False,
            disable_env_checker=True,
        )


def game_names() -> list[str]:
    """Every installed environment package."""
    return sorted({entry.module for entry in entry_points(group=ENTRY_POINT_GROUP)})


def find_game(
    name_or_id: str, view: View | None = None, role: str | None = None
) -> tuple[Game, View]:
    """The game and view behind an id, or behind a package name such as "cloudsense"."""
    package, _, env_id = name_or_id.rpartition(":")
    if package:
        import_module(package)
    spec = gym.registry.get(env_id)
    if spec is not None and "game" in spec.kwargs:
        game = load_game(spec.kwargs["game"]).for_role(role or spec.kwargs.get("role"))
        views = {own_id: own_view for own_view, own_id in game.ids.items()}
        return game, view or views.get(env_id, "numeric")
    if name_or_id in game_names():
        return load_game(name_or_id).for_role(role), view or "numeric"
    raise ValueError(
        f"Unknown environment {name_or_id!r}. "
        f"Give an id from `casework list`, or one of: {', '.join(game_names())}."
    )


def describe(env: gym.Env[Any, Any]) -> dict[str, Any]:
    """The id and keywords that make this environment again, to be stored beside its results."""
    core: Any = env.unwrapped
    game = core.game
    keywords = {"split": "train", **core.spec.kwargs, "task_id": core.task.id, "role": game.role}
    stated = {key: value for key, value in keywords.items() if value is not None}
    del stated["game"]
    return {"env_id": game.env_id(core.view), **stated}
