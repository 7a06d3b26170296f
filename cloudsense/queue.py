"""The numeric view's order, costliest first: a heap kept in the rows' `queue` field."""

from casework.engine.compiler import inlined_rule, rule
from casework.engine.records import Rows
from cloudsense.state import Ledger, Resource

INDEX_BITS = 20
LAST_INDEX = (1 << INDEX_BITS) - 1
CENTS_PER_DOLLAR = 100
HIGHEST_COST = 1e10  # more would not fit beside the index


@rule
def line_up(head: Ledger, resources: Rows[Resource]) -> None:
    count = len(resources)
    for index in range(count):
        # One number holds the cost and the row, so that one comparison orders two entries.
        cents = int(min(resources[index].cost, HIGHEST_COST) * CENTS_PER_DOLLAR)
        resources[index].queue = cents << INDEX_BITS | (LAST_INDEX - index)
    for slot in range(count // 2 - 1, -1, -1):
        sink(resources, resources[slot].queue, slot, count)
    head.queued, head.cost_ahead = count, head.bill
    focus_next(head, resources)


@inlined_rule
def focus_next(head: Ledger, resources: Rows[Resource]) -> None:
    """Bring the costliest resource not yet shown into focus. Passing the last ends the episode."""
    if head.queued == 0:
        head.done = True
        return
    head.focus = LAST_INDEX - (resources[0].queue & LAST_INDEX)
    head.cost_ahead -= resources[head.focus].cost
    head.queued -= 1
    sink(resources, resources[head.queued].queue, 0, head.queued)


@inlined_rule
def sink(resources: Rows[Resource], entry: int, slot: int, count: int) -> None:
    child = 2 * slot + 1
    while child < count:
        sibling = min(child + 1, count - 1)
        child += resources[sibling].queue > resources[child].queue
        if resources[child].queue <= entry:
            break
        resources[slot].queue = resources[child].queue
        slot, child = child, 2 * child + 1
    resources[slot].queue = entry
