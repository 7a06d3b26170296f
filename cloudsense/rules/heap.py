"""A heap in the rows' `heap` fields, largest first, since rules cannot allocate an array."""

from casework.engine.compiler import inlined_rule
from casework.engine.records import Rows
from cloudsense.state import Resource


@inlined_rule
def make_heap(resources: Rows[Resource]) -> None:
    for slot in range(len(resources) // 2 - 1, -1, -1):
        sink(resources, resources[slot].heap, slot, len(resources))


@inlined_rule
def sink(resources: Rows[Resource], entry: int, slot: int, count: int) -> None:
    child = 2 * slot + 1
    while child < count:
        sibling = min(child + 1, count - 1)
        child += resources[sibling].heap > resources[child].heap
        if resources[child].heap <= entry:
            break
        resources[slot].heap = resources[child].heap
        slot, child = child, 2 * child + 1
    resources[slot].heap = entry
