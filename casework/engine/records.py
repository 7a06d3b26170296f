"""State declared as annotated classes and stored as NumPy records.

The classes are never instantiated. They give each field a name, a storage type and a place for
a comment, and they let mypy check the rules that read them:

    class Parcel:
        weight: Float32
        scans: Annotated[UInt8Array, 4]  # a fixed-size array inside the record
        sender: Address  # another such class, nested
"""

from collections import namedtuple
from functools import cache
from typing import Annotated, Any, Protocol, TypeVar, get_type_hints

import numpy as np
from numpy.typing import NDArray

Bool = Annotated[bool, np.bool_]
Int8 = Annotated[int, np.int8]
Int16 = Annotated[int, np.int16]
Int32 = Annotated[int, np.int32]
Int64 = Annotated[int, np.int64]
UInt8 = Annotated[int, np.uint8]
UInt16 = Annotated[int, np.uint16]
UInt32 = Annotated[int, np.uint32]
Key = Annotated[np.uint64, np.uint64]
Float32 = Annotated[float, np.float32]
Float64 = Annotated[float, np.float64]

Int16Array = Annotated[NDArray[np.int16], np.int16]
UInt8Array = Annotated[NDArray[np.uint8], np.uint8]
UInt16Array = Annotated[NDArray[np.uint16], np.uint16]
Float32Array = Annotated[NDArray[np.float32], np.float32]
Float64Array = Annotated[NDArray[np.float64], np.float64]

Records = NDArray[Any]
Floats = NDArray[np.float32]
Mask = NDArray[np.int8]

Row = TypeVar("Row", covariant=True)


class Rows(Protocol[Row]):
    """An array of records, as rules see it."""

    def __getitem__(self, index: int, /) -> Row: ...
    def __len__(self) -> int: ...


class Head:
    """The fields that every lane has. An environment's head extends this class."""

    seed: Key
    episode: Key  # how many episodes this seed has started
    world: Key  # decides everything hidden in this episode
    stream: Key  # the position of `draws.next_key`
    score: Float64  # the true return so far
    paid: Float64  # the part of it that a typed episode has shown
    legal: UInt32  # bit i is set if numeric action i is legal
    test_split: Bool
    done: Bool  # set by the rules


@cache
def record_dtype(declaration: type) -> np.dtype[Any]:
    """The dtype of an annotated class. Its elements allow attribute access in Python too."""
    return np.dtype((np.record, struct_dtype(declaration)))


def struct_dtype(declaration: type) -> np.dtype[Any]:
    # Nested classes take this form, because an `np.record` dtype forgets its alignment.
    fields = []
    for name, annotation in get_type_hints(declaration, include_extras=True).items():
        element, *shape = getattr(annotation, "__metadata__", None) or [struct_dtype(annotation)]
        fields.append((name, element, tuple(shape)))
    return np.dtype(fields, align=True)


def tuple_type(module: str, name: str, declaration: type, leaving_out: tuple[str, ...] = ()) -> Any:
    """A named tuple with a record's fields, which Python reads twenty times faster.

    Pickle looks for it as `name` in `module`.
    """
    fields = [field for field in record_dtype(declaration).names or () if field not in leaving_out]
    return namedtuple(name, fields, module=module)


def new_record(declaration: type, **values: object) -> Records:
    """An array of one record, zero wherever no value is given."""
    record = np.zeros(1, record_dtype(declaration))
    for name, value in values.items():
        record[name][0] = value
    return record
