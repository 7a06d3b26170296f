"""The numeric view's order, costliest first."""

from casework.engine.compiler import inlined_rule, rule
from casework.engine.prefetch import prefetch
from casework.engine.records import Rows
from cloudsense.rules.sorting import row_in, sort_key, sort_keys
from cloudsense.state import CloudHead, Resource, Settings

CENTS_PER_DOLLAR = 100


@rule
def line_up(head: CloudHead, resources: Rows[Resource]) -> None:
    """Link each row to the next. Sorting now, while the rows are in the cache, spares each step."""
    count = len(resources)
    for index in range(count):
        resources[index].sort_key = sort_key(resources[index].cost * CENTS_PER_DOLLAR, index)
    sort_keys(resources)
    last = head.focus = row_in(resources[0].sort_key)
    for place in range(1, count):
        following = row_in(resources[place].sort_key)
        resources[last].following = following
        last = following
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
