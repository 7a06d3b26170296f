"""Writing a file whole or not at all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory


@contextmanager
def whole_file(path: Path, *, replace: bool = False) -> Iterator[Path]:
    """Give a draft path to write to, and move the draft to `path` once the block has ended well.

    A full disk, an error or Ctrl-C leaves `path` as it was.

    Args:
        path: The final name. Missing folders are made.
        replace: Whether an existing file may be replaced. If not, it raises `FileExistsError`.
    """
    target = path.resolve()  # so that a link keeps leading to the file
    target.parent.mkdir(parents=True, exist_ok=True)
    # The draft has the final name in a folder of its own, as some writers go by the suffix.
    with TemporaryDirectory(prefix=".draft-", dir=target.parent) as folder:
        draft = Path(folder, path.name)
        yield draft
        with draft.open("r+b") as file:
            os.fsync(file.fileno())
        if not replace and target.exists():
            raise FileExistsError(f"{path} exists already, and is never overwritten.")
        draft.replace(target)


def unused(path: Path) -> Path:
    """This path, or if it is taken, the first free one of `name-2`, `name-3` and so on."""
    numbered = (path.with_stem(f"{path.stem}-{number}") for number in count(2))
    return next(other for other in numbered if not other.exists()) if path.exists() else path
