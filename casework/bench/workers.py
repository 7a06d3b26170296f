"""Spreading independent jobs over this machine's cores, or over a Ray cluster."""

import logging
import multiprocessing
import os
import signal
import socket
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ProcessPoolExecutor, as_completed
from contextlib import AbstractContextManager, contextmanager
from threading import Thread
from typing import Any, TypeVar
from urllib.parse import urlsplit

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from casework.extras import require_extra

CONNECT_SECONDS = 10

Job = TypeVar("Job")
Result = TypeVar("Result")
Submit = Callable[[Callable[[Any], Any], Any], Future[Any]]
Workers = AbstractContextManager[Submit]


def core_count() -> int:
    """The cores that this process may use, where the system can tell."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def local_workers(count: int) -> Iterator[Submit]:
    # Forking is not safe once torch has started its threads.
    pool = ProcessPoolExecutor(count, multiprocessing.get_context("spawn"), end_with_parent)
    try:
        yield pool.submit
    finally:
        pool.shutdown(cancel_futures=True)


def end_with_parent() -> None:
    """Make a worker stop at Ctrl-C, and when its parent is killed. It would else wait forever."""

    def watch() -> None:
        parent = multiprocessing.parent_process()
        assert parent is not None
        parent.join()
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_DFL)
    Thread(target=watch, daemon=True).start()


@contextmanager
def ray_workers(address: str) -> Iterator[Submit]:
    require_extra("ray")
    if address != "auto":
        check_reachable(address)
    import ray

    with ray.init(address, logging_level=logging.ERROR):
        yield lambda function, job: ray.remote(function).remote(job).future()


def check_reachable(address: str) -> None:
    """Ray itself would retry a wrong address for many minutes."""
    parts = urlsplit(address if "://" in address else f"//{address}")
    if not (parts.hostname and parts.port):
        raise ValueError(f"A Ray address is HOST:PORT or auto, not {address!r}.")
    try:
        socket.create_connection((parts.hostname, parts.port), CONNECT_SECONDS).close()
    except OSError as error:
        raise ConnectionError(f"No Ray cluster answers at {address}: {error}") from None


def work_through(
    jobs: Sequence[Job],
    function: Callable[[Job], Result],
    workers: Workers,
    keep: Callable[[Result], None],
    name: Callable[[Job], str],
) -> None:
    """Hand each result to `keep` as it arrives. A failed job is reported once the rest are kept."""
    failures = []
    console = Console(stderr=True, markup=False, highlight=False, soft_wrap=True)
    bar = Progress(
        *Progress.get_default_columns(),
        MofNCompleteColumn(),
        console=console,
        transient=True,
        disable=not console.is_terminal,
    )
    with workers as submit, bar:
        names = {submit(function, job): name(job) for job in jobs}
        for count, future in enumerate(bar.track(as_completed(names), len(jobs)), 1):
            if error := future.exception():
                # Ray puts the worker's traceback before the message.
                cause = str(error).strip().rpartition("\n")[2] or type(error).__name__
                failures.append(f"{names[future]}: {cause}")
            else:
                keep(future.result())
            console.print(f"{count}/{len(jobs)} {names[future]}{' failed' if error else ''}")
    if failures:
        raise ChildProcessError(f"{len(failures)} of {len(jobs)} jobs failed, first {failures[0]}")
