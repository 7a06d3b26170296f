"""The door to Stable-Baselines3, which stays unimported until it is needed."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from casework.extras import require_extra
from casework.registry import find_game

if TYPE_CHECKING:
    from casework.sb3.vec_env import SB3VecEnv


def make_sb3(
    env_id: str,
    n_envs: int = 128,
    seed: int | None = None,
    *,
    task_id: str | None = None,
    role: str | None = None,
    split: str = "train",
    config: Mapping[str, Any] | None = None,
    num_threads: int = 1,
    render_mode: str | None = None,
    **settings: Any,
) -> "SB3VecEnv":
    """A native, batched `VecEnv`. Different seeds give it different worlds in every lane."""
    require_extra("train")
    from casework.sb3.vec_env import SB3VecEnv

    game, view = find_game(env_id, role=role)
    if view == "text":
        raise ValueError(f"Stable-Baselines3 plays the numeric view: {game.env_id()}.")
    task = game.task(task_id, config, **settings)
    venv = SB3VecEnv(game, task, n_envs, split, num_threads, render_mode)
    if seed is not None:
        venv.seed(seed)
    return venv
