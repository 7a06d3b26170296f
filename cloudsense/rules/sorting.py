"""Sorting numbers that are kept in the rows' `sort_key` fields, since rules allocate no array."""

from casework.engine.compiler import inlined_rule, rule
from casework.engine.records import Rows
from casework.engine.scratch import SCRATCH_SIZE, scratch
from cloudsense.state import Resource

INDEX_BITS = 15  # enough for `MOST_RESOURCES`
LAST_INDEX = (1 << INDEX_BITS) - 1
LARGEST_AMOUNT = float((1 << 63 - INDEX_BITS) - 1)  # more would not fit beside the index


@inlined_rule
def sort_key(amount: float, index: int) -> int:
    """One number for a whole amount and a row. Of equal amounts, the earlier row's is larger."""
    return int(min(amount, LARGEST_AMOUNT)) << INDEX_BITS | (LAST_INDEX - index)


@inlined_rule
def row_in(key: int) -> int:
    return LAST_INDEX - (key & LAST_INDEX)


@inlined_rule
def amount_in(key: int) -> int:
    return key >> INDEX_BITS


@rule
def sort_keys(resources: Rows[Resource]) -> None:
    """Largest first. The rest of each row stays where it is."""
    if len(resources) <= SCRATCH_SIZE:
        rank_sort(resources)
    else:
        heap_sort(resources)


@inlined_rule
def rank_sort(resources: Rows[Resource]) -> None:
    """Comparing every pair takes no branch and fills vector registers, so for few rows it wins."""
    keys, count = scratch(), len(resources)
    padded = (count + 15) // 16 * 16
    for index in range(padded):
        keys[index] = resources[index].sort_key if index < count else -1
    for index in range(count):
        key, rank = keys[index], 0
        for other in range(padded):
            rank += keys[other] > key
        resources[rank].sort_key = key


@inlined_rule
def heap_sort(resources: Rows[Resource]) -> None:
    count = len(resources)
    for slot in range(count // 2 - 1, -1, -1):
        sink(resources, resources[slot].sort_key, slot, count)
    for remaining in range(count - 1, 0, -1):
        smallest = resources[0].sort_key
        sink(resources, resources[remaining].sort_key, 0, remaining)
        resources[remaining].sort_key = smallest


@inlined_rule
def sink(resources: Rows[Resource], entry: int, slot: int, count: int) -> None:
    child = 2 * slot + 1
    while child < count:
        sibling = min(child + 1, count - 1)
        child += resources[sibling].sort_key < resources[child].sort_key
        if resources[child].sort_key >= entry:
            break
        resources[slot].sort_key = resources[child].sort_key
        slot, child = child, 2 * child + 1
    resources[slot].sort_key = entry
