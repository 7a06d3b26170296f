"""A batch's own threads, and its guard against other people's."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from threading import Lock
from typing import Any


class Workers:
    """Threads that start when they are first needed. A copy or a forked process starts its own."""

    def __init__(self) -> None:
        self._pools: dict[int, ThreadPoolExecutor] = {}  # by process, since a fork has no threads

    def run(self, jobs: Sequence[Callable[..., bool]], *arguments: object) -> bool:
        """Run all jobs at once, the first in the calling thread, and give that one's result."""
        process = os.getpid()
        if process not in self._pools:
            self._pools = {process: ThreadPoolExecutor(len(jobs) - 1, "casework")}
        others = [self._pools[process].submit(job, *arguments) for job in jobs[1:]]
        try:
            result = jobs[0](*arguments)
            for other in others:
                other.result()
        except BaseException:
            wait(others)  # after Ctrl-C too, no thread may go on writing to the lanes
            raise
        return result

    def close(self) -> None:
        if pool := self._pools.pop(os.getpid(), None):
            pool.shutdown()

    def __reduce__(self) -> tuple[Any, ...]:
        return Workers, ()


class OneCaller:
    """A context that raises, instead of waiting, if another thread is inside it."""

    def __init__(self) -> None:
        self._lock = Lock()

    def __enter__(self) -> None:
        if not self._lock.acquire(False):
            raise RuntimeError(
                "Another thread is using this batch. Give each thread a batch of its own, "
                "or pass num_threads to step one batch on several."
            )

    def __exit__(self, *error: object) -> None:
        self._lock.release()

    def __reduce__(self) -> tuple[Any, ...]:
        return OneCaller, ()
