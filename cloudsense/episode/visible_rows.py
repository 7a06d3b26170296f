"""Copies of an account's rows without their hidden fields, from which every text is made."""

from operator import itemgetter
from typing import Any, cast

from casework.engine.lanes import Lane
from casework.engine.records import record_dtype, tuple_type
from cloudsense.state import Needs, Resource

HIDDEN_FIELDS = ("truth", "growth", "caller", "usage_trap", "called_hours", "owner", "incident")

VisibleNeeds = tuple_type(__name__, "VisibleNeeds", Needs)
VisibleRow = tuple_type(__name__, "VisibleRow", Resource, leaving_out=HIDDEN_FIELDS)

_FIELDS = record_dtype(Resource).names or ()
_SEEN, *_OTHERS = map(_FIELDS.index, VisibleRow._fields)
_other_values = itemgetter(*_OTHERS)


def visible_rows(lane: Lane) -> list[Resource]:
    return [_visible(values) for values in lane.cases.tolist()]


def visible_row(lane: Lane, index: int) -> Resource:
    return _visible(lane.cases.item(index))


def _visible(values: tuple[Any, ...]) -> Resource:
    seen = VisibleNeeds._make(values[_SEEN])
    return cast(Resource, VisibleRow._make((seen, *_other_values(values))))
