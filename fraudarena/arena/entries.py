"""The ways into the three-agent game. Each imports it late, so that a lone review never waits."""

from argparse import ArgumentParser
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import gymnasium as gym
import pettingzoo

from casework.game import Game, View
from casework.render import RENDER_MODES
from fraudarena.arena import INVESTIGATOR, ROLE_ID, ROLE_TEXT_ID, ROLES

if TYPE_CHECKING:
    from fraudarena.arena.envs.aec import ArenaEnv
    from fraudarena.arena.envs.parallel import ParallelArenaEnv
    from fraudarena.arena.envs.vector import ArenaVectorEnv

PETTINGZOO_IDS = {"numeric": "casework/FraudArena-v0", "text": "casework/FraudArenaText-v0"}


def env(task_id: str | None = None, view: View = "numeric", **options: Any) -> "ArenaEnv":
    """The match as a PettingZoo AEC environment.

    Args:
        task_id: The task to play. By default, the easiest.
        view: "numeric" for arrays, or "text" for prompts and replies.
        **options: `split`, `num_worlds`, `render_mode`, and the task's settings, by keyword or in
            `config`. The text view also takes `full_prompt`. The numeric one takes `flat`, for an
            array in place of the Dict observation, and `mask_in_info`, which lists the mask among
            the info's keys and is on when `flat` is.
    """
    from fraudarena.arena.envs.numeric_aec import NumericArenaEnv
    from fraudarena.arena.envs.text_aec import TextArenaEnv

    return (TextArenaEnv if is_text(view) else NumericArenaEnv)(task_id, **options)


def parallel_env(
    task_id: str | None = None, view: View = "numeric", **options: Any
) -> "ParallelArenaEnv":
    """The match in PettingZoo's Parallel API. Each step plays the action of the agent to move.

    Args:
        task_id: The task to play. By default, the easiest.
        view: "numeric" for arrays, or "text" for prompts and replies.
        **options: Those of `env`.
    """
    from fraudarena.arena.envs.parallel import ParallelArenaEnv

    return ParallelArenaEnv(env(task_id, view, **options))


def vector_env(
    num_envs: int, task_id: str | Sequence[str] | None = None, **options: Any
) -> "ArenaVectorEnv":
    """Many numeric matches as one Gymnasium vector environment.

    A step takes one action for each match, from whoever is to move in it, and returns the next
    mover's observation and the last mover's reward. `info["to_move"]` is 0 for the fraudster, 1 for
    the investigator and 2 for the auditor. `info["rewards"]` has a column for each of them.

    Args:
        num_envs: How many matches there are. Match i plays as `env` does with the seed `seed + i`.
        task_id: The task to play, or a list of tasks, which is dealt to the matches in turn.
        **options: `split`, `num_worlds`, `autoreset_mode`, `num_threads`, and the task's settings,
            by keyword or in `config`.
    """
    from fraudarena.arena.envs.vector import ArenaVectorEnv

    return ArenaVectorEnv(num_envs, task_id, **options)


def seat(role: str) -> Game:
    from fraudarena.arena.seats import games

    return games.seat(role)


def role_env(game: str, role: str, view: View, **options: Any) -> gym.Env[Any, Any]:
    from casework.numeric_env import NumericEnv
    from casework.text_env import TextEnv

    return (TextEnv if is_text(view) else NumericEnv)(seat(role).address, **options)


# Gymnasium reads the render modes from the entry point.
role_env.metadata = {"render_modes": list(RENDER_MODES)}  # type: ignore[attr-defined]


def role_vector_env(game: str, role: str, view: View, **options: Any) -> Any:
    from casework.vector_env import VectorEnv

    if is_text(view):
        raise ValueError(
            "Only the numeric view has a native batch. Pass vectorization_mode='sync'."
        )
    return VectorEnv(seat(role).address, **options)


def is_text(view: View) -> bool:
    if view not in PETTINGZOO_IDS:
        raise ValueError(f"Unknown view {view!r}. Choose 'numeric' or 'text'.")
    return view == "text"


def extend_command(command: str, parser: ArgumentParser) -> None:
    if command == "train":
        from fraudarena.arena.selfplay.command import add_self_play

        add_self_play(parser)


def register_arena() -> None:
    for view, role_id in (("numeric", ROLE_ID), ("text", ROLE_TEXT_ID)):
        gym.register(
            role_id,
            f"{__name__}:role_env",
            vector_entry_point=None if view == "text" else f"{__name__}:role_vector_env",
            kwargs={"game": "fraudarena", "role": ROLES[INVESTIGATOR], "view": view},
            order_enforce=False,
            disable_env_checker=True,
        )
        if not hasattr(pettingzoo, "register"):  # its registry came with version 1.27
            continue
        zoo_id, options = PETTINGZOO_IDS[view], {"view": view}
        pettingzoo.register("aec", zoo_id, "fraudarena:env", kwargs=options)
        pettingzoo.register("parallel", zoo_id, "fraudarena:parallel_env", kwargs=options)
