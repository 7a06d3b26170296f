"""Compilation with an on-disk cache that cannot go stale."""

import hashlib
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from numba.extending import register_jitable

Function = TypeVar("Function", bound=Callable[..., Any])

# Rules allocate nothing, so `_nrt=False` can drop reference counting, which doubles their speed.
OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


def rule(function: Function) -> Function:
    """Make a function callable from compiled code. It stays a plain Python function too."""
    return cast(Function, register_jitable(**OPTIONS, forceinline=False)(function))


def inlined_rule(function: Function) -> Function:
    """A `rule` that is always inlined: faster on a hot path, slower to compile."""
    return cast(Function, register_jitable(**OPTIONS, forceinline=True)(function))


def compile_driver(driver: Callable[..., Any], label: str, package: str, **options: bool) -> Any:
    """Compile a closure over the rules of `package`, on its first call.

    Numba notices changes to the driver's own file only, and closures of one function share a
    cache file. The name given here separates them by environment and by source content.
    """
    driver.__qualname__ = f"{label}.{package}.{source_digest(package)}"
    dispatcher = numba.njit(**(OPTIONS | options))(driver)
    with suppress(RuntimeError):  # with no folder to write in, each process compiles for itself
        dispatcher.enable_caching()
    NOTICE.packages[dispatcher] = package
    return dispatcher


@cache
def source_digest(package: str) -> str:
    """A digest of the engine and of every file in a package, its data included."""
    source = Path(str(sys.modules[package].__file__))
    own_files = source.parent.rglob("*") if source.name == "__init__.py" else [source]
    # A bounds-checked build is different code, and Numba's cache does not tell the two apart.
    digest = hashlib.sha256(str(vars(numba.config)["BOUNDSCHECK"]).encode())
    for path in [*sorted(Path(__file__).parent.glob("*.py")), *sorted(own_files)]:
        if "__pycache__" not in path.parts and path.is_file():
            digest.update(path.read_bytes())
    return digest.hexdigest()[:16]


class CompileNotice(event.Listener):
    """Explains the pause, once for each environment that misses the cache."""

    def __init__(self) -> None:
        self.packages: dict[object, str] = {}
        self.announced: set[str] = set()

    def on_start(self, event: event.Event) -> None:
        package = self.packages.get(event.data["dispatcher"])
        if package and package not in self.announced:
            self.announced.add(package)
            print(f"casework: compiling {package} (once; later runs reuse it)", file=sys.stderr)

    def on_end(self, event: event.Event) -> None:
        """Nothing to add."""


NOTICE = CompileNotice()
event.register("numba:compile", NOTICE)
