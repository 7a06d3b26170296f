"""Marking functions as rules, and compiling the drivers that call them."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from numba.core.compiler_lock import global_compiler_lock
from numba.extending import register_jitable

from casework.engine.cache import DriverCache

Function = TypeVar("Function", bound=Callable[..., Any])

# Rules allocate nothing, so `_nrt=False` can drop reference counting, which doubles their speed.
OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


def rule(function: Function) -> Function:
    """Make a function callable from compiled code. It stays a plain Python function too."""
    return register_rule(function, forceinline=False)


def inlined_rule(function: Function) -> Function:
    """A `rule` that is always inlined: faster on a hot path, slower to compile."""
    return register_rule(function, forceinline=True)


def register_rule(function: Function, **options: bool) -> Function:
    vars(function)["rule_options"] = OPTIONS | options  # part of its fingerprint
    return cast(Function, register_jitable(**OPTIONS, **options)(function))


def compile_driver(driver: Callable[..., Any], label: str, package: str, **options: bool) -> Any:
    """Compile a function that calls the rules of `package`, on its first call, and cache it."""
    with jit_enabled():
        dispatcher = numba.njit(**(OPTIONS | options))(driver)
    dispatcher.compile = jit_enabled()(dispatcher.compile)
    with suppress(RuntimeError):  # with no folder to write in, each process compiles for itself
        dispatcher._cache = DriverCache(driver, f"{label}.{package}", OPTIONS | options)
    NOTICE.packages[dispatcher] = package
    return dispatcher


@contextmanager
def jit_enabled() -> Iterator[None]:
    """Lift `NUMBA_DISABLE_JIT` for our own drivers, and leave it in force for other code.

    Run as Python, rules would score differently: NumPy keeps sums of small integers small, where
    Numba widens them to 64 bits.
    """
    settings = vars(numba.config)
    with global_compiler_lock:
        disabled, settings["DISABLE_JIT"] = settings["DISABLE_JIT"], 0
        try:
            yield
        finally:
            settings["DISABLE_JIT"] = disabled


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
