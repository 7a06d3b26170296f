"""What an environment costs besides its steps: start-up, resets, copies, memory and threads."""

import copy
import os
import subprocess
import sys
import tempfile
import time
import tracemalloc
from collections.abc import Callable
from typing import Any

import gymnasium as gym
from timing import batch_player, rate

LANES = 8192
FIRST_STEP = "import gymnasium as gym; env = gym.make({!r}); env.reset(); env.step({!r})"


def microseconds(operation: Callable[[], object]) -> float:
    def hundred_times() -> int:
        for _ in range(100):
            operation()
        return 100

    return 1e6 / rate(hundred_times)


def reset_microseconds(env_id: str, **env_kwargs: Any) -> float:
    return microseconds(gym.make(env_id, **env_kwargs).reset)


def deepcopy_microseconds(env_id: str, **env_kwargs: Any) -> float:
    env = gym.make(env_id, **env_kwargs)
    env.reset(seed=0)
    return microseconds(lambda: copy.deepcopy(env))


def lane_bytes(env_id: str, **env_kwargs: Any) -> float:
    """All that a batch allocates, its spaces and one step's outputs included."""
    gym.make_vec(env_id, 1, **env_kwargs).reset()  # loads the compiled code
    tracemalloc.start()
    gym.make_vec(env_id, LANES, **env_kwargs).reset()
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return peak / LANES


def second_thread_gain(env_id: str, **env_kwargs: Any) -> float:
    one, two = (
        rate(batch_player(envs), time.perf_counter)
        for envs in (gym.make_vec(env_id, LANES, num_threads=n, **env_kwargs) for n in (1, 2))
    )
    return two / one


def start_up_seconds(env_id: str, action: object) -> tuple[float, float]:
    """A new interpreter's time to its first step: with an empty cache, then with a full one."""
    with tempfile.TemporaryDirectory() as cache:

        def seconds() -> float:
            command = [sys.executable, "-c", FIRST_STEP.format(env_id, action)]
            variables = {**os.environ, "NUMBA_CACHE_DIR": cache}
            start = time.perf_counter()
            subprocess.run(command, env=variables, check=True, stderr=subprocess.DEVNULL)
            return time.perf_counter() - start

        return seconds(), sorted(seconds() for _ in range(3))[1]
