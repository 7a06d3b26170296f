"""Playing a numeric policy in a typed episode, as a reader who misses nothing would.

The policy is given each resource's numeric observation, which holds only what is visible.
"""

from collections.abc import Callable, Iterator

import numpy as np

from casework.engine.compiler import rule
from casework.engine.lanes import Lane
from casework.engine.records import Floats, Mask, Rows
from casework.policy import Context, NumericPolicy
from cloudsense.episode.actions import typed_form
from cloudsense.episode.visible_rows import visible_row, visible_rows
from cloudsense.models import CloudAction
from cloudsense.numeric.focus import ACTION_NAMES, ASK, NEXT, legal
from cloudsense.numeric.observation import OBSERVATION_NAMES, observe
from cloudsense.state import CloudHead, Resource, Settings

ACTION_BITS = np.arange(len(ACTION_NAMES))


def numeric_pass(
    policy: NumericPolicy, context: Context, as_read: Callable[[int], Lane] | None = None
) -> Iterator[CloudAction]:
    """The policy's moves as typed actions, in the numeric view's order.

    A reader who can be wrong passes `as_read`, which gives the state as they take it to be when
    they look at a row.
    """
    lane, task = context.hidden, context.task
    listings = task.listings(lane, visible_rows(lane))
    index, cost_ahead = int(lane.head["focus"]), float(lane.head["cost_ahead"])
    for queued in reversed(range(len(listings))):
        action = ASK
        while action == ASK:
            read = as_read(index) if as_read else lane
            observation, mask = look_at(read, index, queued, cost_ahead)
            action = policy(observation, {"action_mask": mask})
            if action != NEXT:
                row, resource_id = visible_row(read, index), listings[index].resource_id
                yield typed_form(task.price_list, row, resource_id, action)
        index = lane.cases["following"].item(index)
        cost_ahead -= lane.cases["cost"].item(index)


def look_at(lane: Lane, index: int, queued: int, cost_ahead: float) -> tuple[Floats, Mask]:
    heads, observation = lane.heads.copy(), np.zeros(len(OBSERVATION_NAMES), np.float32)
    heads["focus"], heads["queued"], heads["cost_ahead"] = index, queued, cost_ahead
    actions = lane.call(show, heads, observation)
    return observation, (actions >> ACTION_BITS & 1).astype(np.int8)


@rule
def show(
    task: Settings, head: CloudHead, resources: Rows[Resource], copies: Rows[CloudHead], out: Floats
) -> int:
    observe(task, copies[0], resources, out)
    return legal(task, copies[0], resources)
