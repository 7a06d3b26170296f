"""Keeping a second process away from results that are being written."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout


@contextmanager
def claimed(lock_file: Path, refusal: str) -> Iterator[None]:
    """Hold a claim, or refuse at once. The system frees it when its process is killed."""
    lock_file.parent.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(lock_file).acquire(blocking=False)
    except Timeout:
        raise ValueError(refusal) from None
    with lock:
        yield
