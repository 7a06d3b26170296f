"""Threads for steps that wait on a language model, so that other episodes go on meanwhile."""

import asyncio
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any, TypeVar

# Threads start only as they are needed. The event loop's own pool has a few for each core.
MOST_WAITING_STEPS = 4096

Result = TypeVar("Result")


async def in_thread(function: Callable[..., Result], *args: Any) -> Result:
    """Call `function` with `args`, and let other coroutines run until it returns."""
    return await asyncio.get_running_loop().run_in_executor(_threads(os.getpid()), function, *args)


@cache
def _threads(process: int) -> ThreadPoolExecutor:
    """Threads do not survive a fork, so each process has its own."""
    return ThreadPoolExecutor(MOST_WAITING_STEPS)
