"""The numeric view's order, costliest first."""

from casework.engine.compiler import inlined_rule, rule
from casework.engine.prefetch import prefetch
from casework.engine.records import Rows
from cloudsense.rules.heap import make_heap, sink
from cloudsense.state import CloudHead, Resource, Settings

INDEX_BITS = 20
LAST_INDEX = (1 << INDEX_BITS) - 1
CENTS_PER_DOLLAR = 100
HIGHEST_COST = 1e10  # more would not fit beside the index


@rule
def line_up(head: CloudHead, resources: Rows[Resource]) -> None:
    """Link each row to the next. Sorting now, while the rows are in the cache, spares each step."""
    count = len(resources)
    for index in range(count):
        # One number holds the cost and the row, so that one comparison orders two entries.
        cents = int(min(resources[index].cost, HIGHEST_COST) * CENTS_PER_DOLLAR)
        resources[index].heap = cents << INDEX_BITS | (LAST_INDEX - index)
    make_heap(resources)
    last = head.focus = costliest(resources)
    for remaining in range(count - 1, 0, -1):
        sink(resources, resources[remaining].heap, 0, remaining)
        resources[last].following = costliest(resources)
        last = costliest(resources)
    resources[last].following = last
    head.following = resources[head.focus].following
    head.queued, head.cost_ahead = count - 1, head.bill - resources[head.focus].cost


@inlined_rule
def focus_next(head: CloudHead, resources: Rows[Resource]) -> None:
    """Passing the last resource ends the episode."""
    if head.queued == 0:
        head.done = True
        return
    head.focus, head.following = head.following, resources[head.following].following
    head.cost_ahead -= resources[head.focus].cost
    head.queued -= 1


@inlined_rule
def look_ahead(task: Settings, head: CloudHead, resources: Rows[Resource]) -> None:
    prefetch(resources[head.focus])
    prefetch(resources[head.following])


@inlined_rule
def costliest(resources: Rows[Resource]) -> int:
    return LAST_INDEX - (resources[0].heap & LAST_INDEX)
