"""A digest of everything that goes into a compiled function, wherever it is defined.

Numba builds the functions that a driver calls, and the constants that they read, into its machine
code. So the digest follows those same names from the driver, across modules and packages.
"""

import hashlib
import sys
from collections.abc import Iterator
from enum import Enum, EnumMeta
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

# Their versions stand for their content.
LIBRARIES = {"llvmlite", "numba", "numpy", *sys.stdlib_module_names}
SCALARS = (int, float, complex, str, bytes, Enum, np.generic, np.dtype)


def fingerprint(*values: object) -> str:
    """A digest of functions and constants, which is the same in every process."""
    digest = hashlib.sha256()
    for part in parts_of(values, (), {}):
        digest.update(part if isinstance(part, bytes) else repr(part).encode())
    return digest.hexdigest()[:24]


def parts_of(value: Any, names: tuple[str, ...], seen: dict[object, int]) -> Iterator[object]:
    """What compiled code can know of a value. Of a module, it knows the attributes in `names`."""
    yield type(value).__name__
    if isinstance(value, SCALARS):
        yield value
    elif isinstance(value, np.ndarray):
        yield from (value.dtype, value.shape, value.tobytes())
    elif isinstance(value, tuple | list):
        yield len(value), getattr(value, "_fields", None)
        for item in value:
            yield from parts_of(item, names, seen)
    elif isinstance(value, frozenset):
        yield sorted(map(repr, value))
    elif isinstance(value, CodeType):
        yield from (value.co_code, value.co_names, value.co_varnames, value.co_argcount)
        yield from parts_of(value.co_consts, names, seen)
    elif isinstance(value, ModuleType):
        yield value.__name__
        if not in_library(value.__name__) and (value, names) not in seen:
            seen[value, names] = len(seen)
            yield from parts_of([vars(value).get(name) for name in names], names, seen)
    elif isinstance(value, FunctionType) and not in_library(value.__module__):
        yield seen.get(value)
        if value not in seen:
            seen[value] = len(seen)
            yield from parts_of_function(value, seen)
    elif isinstance(value, EnumMeta):
        yield dict(value.__members__)
    elif isinstance(value, type):
        yield value.__qualname__, getattr(value, "_fields", None)
    elif callable(value):  # a library's function, or one that Numba has wrapped
        yield getattr(value, "__name__", None), getattr(value, "targetoptions", None)
        yield from parts_of(getattr(value, "__wrapped__", None), names, seen)


def parts_of_function(function: FunctionType, seen: dict[object, int]) -> Iterator[object]:
    code = function.__code__
    options = getattr(function, "rule_options", None)
    yield function.__module__, options  # loading compiled code imports its rules' modules
    source = Path(code.co_filename)
    if options is None and source.is_file():
        # Not a rule, so Numba may compile an `@overload` from the same file in its place.
        yield source.read_bytes()
    names = tuple(names_in(code))
    cells = [cell.cell_contents for cell in function.__closure__ or ()]
    outer = [function.__globals__.get(name) for name in names]
    yield from parts_of((code, function.__defaults__, cells, outer), names, seen)


def names_in(code: CodeType) -> Iterator[str]:
    """The globals and attributes that a function names, its inner functions included."""
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from names_in(constant)


def in_library(module: str | None) -> bool:
    return (module or "").partition(".")[0] in LIBRARIES
