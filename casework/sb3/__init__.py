"""The door to Stable-Baselines3, which stays unimported until it is needed."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from casework.board_env import BoardVectorEnv
from casework.extras import require_extra
from casework.registry import find_game
from casework.vector_env import VectorEnv

if TYPE_CHECKING:
    from casework.sb3.vec_env import SB3VecEnv


def make_sb3(
    env_id: str,
    n_envs: int = 128,
    seed: int | None = None,
    *,
    task_id: str | Sequence[str] | None = None,
    role: str | None = None,
    split: str = "train",
    config: Mapping[str, Any] | None = None,
    num_threads: int = 1,
    render_mode: str | None = None,
    num_worlds: int | None = None,
    **settings: Any,
) -> "SB3VecEnv":
    """A batch of environments as a Stable-Baselines3 `VecEnv`, with masks and episode statistics.

    Args:
        env_id: An id such as "cloudsense:CloudSense-v0", or a package's name.
        n_envs: How many episodes, called lanes, are played at once.
        seed: Decides the worlds, and different seeds share none. An algorithm's own `seed`
            replaces it.
        task_id: The task to play, or a list of tasks, which is dealt to the lanes in turn.
        role: The role to play, in a game of several agents.
        split: "train", or "test" for worlds that "train" never draws.
        config: Task settings to override, in every task.
        num_threads: How many threads share each step. The results are those of one.
        render_mode: "ansi" or "rgb_array".
        num_worlds: Play only the worlds of the seeds 0 to `num_worlds - 1`. By default, any.
        **settings: More task settings to override.
    """
    require_extra("train")
    from casework.sb3.vec_env import SB3VecEnv

    game, view = find_game(env_id, role=role)
    if view == "text":
        raise ValueError(f"Stable-Baselines3 plays the numeric view: {game.env_id()}.")
    envs = (BoardVectorEnv if view == "board" else VectorEnv)(
        game.address,
        n_envs,
        task_id,
        split,
        {**(config or {}), **settings},
        num_threads=num_threads,
        render_mode=render_mode,
        num_worlds=num_worlds,
    )
    venv = SB3VecEnv(envs)
    if seed is not None:
        venv.seed(seed)
    return venv
