"""Copies of an account's rows without their hidden fields, from which every text is made."""

from collections import namedtuple
from operator import itemgetter
from typing import Any, cast

from casework.engine.lanes import Lane
from casework.engine.records import record_dtype
from cloudsense.state import Needs, Resource

HIDDEN_FIELDS = ("truth", "caller", "usage_trap")

_FIELDS = record_dtype(Resource).names or ()
_PLAIN_FIELDS = [name for name in _FIELDS if name not in ("seen", *HIDDEN_FIELDS)]
_plain_values = itemgetter(*map(_FIELDS.index, _PLAIN_FIELDS))
_SEEN = _FIELDS.index("seen")

# Tuples are read twenty times faster than NumPy records.
KnownNeeds: Any = namedtuple("KnownNeeds", record_dtype(Needs).names or ())  # type: ignore[misc]
KnownRow: Any = namedtuple("KnownRow", ["seen", *_PLAIN_FIELDS])  # type: ignore[misc]


def known_rows(lane: Lane) -> list[Resource]:
    return [_known(values) for values in lane.cases.tolist()]


def known_row(lane: Lane, index: int) -> Resource:
    return _known(lane.cases.item(index))


def _known(values: tuple[Any, ...]) -> Resource:
    seen = KnownNeeds._make(values[_SEEN])
    return cast(Resource, KnownRow._make((seen, *_plain_values(values))))
