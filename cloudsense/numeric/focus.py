"""The numeric view: its actions, which apply to one resource in focus, costliest first."""

from typing import NamedTuple

import numpy as np

from casework.engine.compiler import inlined_rule, rule
from casework.engine.records import Rows
from casework.engine.rules import Rules
from cloudsense.generate.accounts import generate
from cloudsense.generate.blueprints import Tables
from cloudsense.numeric.observation import OBSERVATION_NAMES, observe
from cloudsense.numeric.order import focus_next, line_up, look_ahead
from cloudsense.rules.changes import (
    allowed_changes,
    can_stop,
    plan_as_is,
    plan_to_fit,
    plan_to_move,
)
from cloudsense.rules.moves import MEASURE_NAMES, ask, decide, measure, open_audit, refuse
from cloudsense.state import NOBODY, CloudHead, Plan, Resource, Settings
from cloudsense.terms import Change, Hours, StorageClass


class Decision(NamedTuple):
    change: Change
    resizes: bool = False  # to the cheapest size that fits what is known
    storage_class: StorageClass = StorageClass.STANDARD


DECISIONS = {
    "terminate": Decision(Change.TERMINATE),
    "reserve": Decision(Change.RESERVE),
    # The tightest schedule that covers the hours in which it is known to be needed.
    "schedule": Decision(Change.RUN_BUSINESS_HOURS),
    "autoscale": Decision(Change.AUTOSCALE),
    "rightsize": Decision(Change.RESIZE, resizes=True),
    # A schedule for what is known to keep business hours, and otherwise a reservation.
    "rightsize_and_discount": Decision(Change.RESERVE, resizes=True),
    "rightsize_and_autoscale": Decision(Change.AUTOSCALE, resizes=True),
    "add_lifecycle_policy": Decision(Change.LIFECYCLE),
    "move_to_infrequent_access": Decision(
        Change.MOVE_CLASS, storage_class=StorageClass.INFREQUENT_ACCESS
    ),
    "move_to_glacier_instant": Decision(
        Change.MOVE_CLASS, storage_class=StorageClass.GLACIER_INSTANT
    ),
    "move_to_deep_archive": Decision(
        Change.MOVE_CLASS, storage_class=StorageClass.GLACIER_DEEP_ARCHIVE
    ),
}
ACTION_NAMES = ("next", "request_more_info", *DECISIONS)
NEXT, ASK, FIRST_DECISION = 0, 1, 2
DECISION_TABLE = np.array(list(DECISIONS.values()), np.int64)
# For each bitset of allowed changes, the bitset of the decisions that use them.
DECISIONS_ALLOWED = (
    (np.arange(1 << len(Change))[:, None] >> DECISION_TABLE[:, 0] & 1)
    << np.arange(FIRST_DECISION, len(ACTION_NAMES))
).sum(axis=1)


@rule
def start(task: Settings, head: CloudHead, resources: Rows[Resource], tables: Tables) -> None:
    generate(task, head, resources, tables)
    open_audit(task, head, resources)
    line_up(head, resources)


@inlined_rule
def legal_decisions(resource: Resource) -> int:
    """No schedule covers what is always needed, and a lone host has nothing to scale in."""
    pointless = (resource.seen.hours == Hours.ALWAYS) << Change.RUN_BUSINESS_HOURS.value | (
        not resource.is_cluster
    ) << Change.AUTOSCALE.value
    return int(DECISIONS_ALLOWED[allowed_changes(resource) & ~pointless])


@inlined_rule
def legal(task: Settings, head: CloudHead, resources: Rows[Resource]) -> int:
    resource = resources[head.focus]
    return 1 << NEXT | (not resource.asked) << ASK | legal_decisions(resource)


@inlined_rule
def change_for(nominal: int, resizes: int, stoppable: bool, hours: int) -> int:
    """Settle the two decisions that depend on when a resource is known to be needed."""
    if (nominal == Change.RUN_BUSINESS_HOURS) & (hours == Hours.WEEKDAY_ONLY):
        return Change.RUN_WEEKDAYS.value
    keeps_office_hours = (hours == Hours.BUSINESS_HOURS) & stoppable
    if (nominal == Change.RESERVE) & resizes & keeps_office_hours:
        return Change.RUN_BUSINESS_HOURS.value
    return nominal


@inlined_rule
def plan_for(resource: Resource, action: int) -> Plan:
    chosen, resizes, storage_class = DECISION_TABLE[action - FIRST_DECISION]
    if chosen == Change.MOVE_CLASS:
        return plan_to_move(storage_class)
    chosen = change_for(chosen, resizes, can_stop(resource), resource.seen.hours)
    return plan_to_fit(resource, resource.seen, chosen) if resizes else plan_as_is(resource, chosen)


@inlined_rule
def act(task: Settings, head: CloudHead, resources: Rows[Resource], action: int) -> float:
    if action == ASK:
        ask(task, head, resources, head.focus)
        return 0.0
    reward = 0.0
    if action == NEXT:
        head.reported = NOBODY  # a report is shown once
    else:
        reward = decide(task, head, resources, head.focus, plan_for(resources[head.focus], action))
    focus_next(head, resources)
    return reward


RULES = Rules(
    head=CloudHead,
    case=Resource,
    start=start,
    legal=legal,
    act=act,
    refuse=refuse,
    observe=observe,
    measure=measure,
    observation_names=OBSERVATION_NAMES,
    action_names=ACTION_NAMES,
    measure_names=MEASURE_NAMES,
    look_ahead=look_ahead,
    cost_field="damage",
)
