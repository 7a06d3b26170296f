"""Compiled drivers on disk. A missing, damaged or unwritable file only costs a compile."""

import pickle
import sys
import zlib
from contextlib import suppress
from pathlib import Path
from typing import Any

import llvmlite
import numba
import numpy as np
from numba.core.caching import CompileResultCacheImpl, NullCache
from numba.core.serialize import dumps

from casework.engine.fingerprint import fingerprint

VERSIONS = sys.version, numba.__version__, llvmlite.__version__, np.__version__


class DriverCache(NullCache):
    """Takes the place of Numba's cache, which watches only the driver's own source file.

    Each compiled signature has one file, named after a fingerprint of all that went into it.
    """

    def __init__(self, driver: Any, label: str, options: dict[str, object]) -> None:
        self.driver, self.label, self.options = driver, label, options
        self.format = CompileResultCacheImpl(driver)  # raises if no folder is writable
        self.folder = Path(self.format.locator.get_cache_path())

    def load_overload(self, signature: Any, context: Any) -> Any:
        """Numba calls this first, and compiles if it gives None."""
        context.refresh()
        machine = context.codegen().magic_tuple()
        # A bounds-checked build is different code.
        build = VERSIONS, machine, self.options, vars(numba.config)["BOUNDSCHECK"]
        digest = fingerprint(self.driver, repr(build), repr(tuple(signature)))
        # Machine code is linked by name, so two closures of one function need names of their own.
        self.driver.__qualname__ = f"{self.label}.{digest}"
        try:
            content = zlib.decompress(self._file().read_bytes())  # which verifies a checksum
        except (OSError, zlib.error):
            return None
        return self.format.rebuild(context, pickle.loads(content))

    def save_overload(self, signature: Any, compiled: Any) -> None:
        if not self.format.check_cachable(compiled):
            return
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            self._file().write_bytes(zlib.compress(dumps(self.format.reduce(compiled)), level=1))
        except OSError as error:
            print(f"casework: cannot cache in {self.folder}: {error.strerror}", file=sys.stderr)
            with suppress(OSError):
                self._file().unlink()

    def _file(self) -> Path:
        return self.folder / f"{self.driver.__qualname__}.nbz"
