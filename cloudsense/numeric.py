"""The numeric view: its actions, which apply to one resource in focus, costliest first."""

from typing import NamedTuple

import numpy as np

from casework.engine.compiler import inlined_rule, rule
from casework.engine.records import Rows
from casework.engine.rules import Rules
from cloudsense.blueprints import Tables
from cloudsense.generate import generate
from cloudsense.measures import allowed_measures, can_stop, plan_as_is, plan_to_fit, plan_to_move
from cloudsense.observation import OBSERVATION_NAMES, observe
from cloudsense.queue import focus_next, line_up, look_ahead
from cloudsense.rules import (
    MEASURE_NAMES,
    ask,
    decide,
    measure,
    open_ledger,
    refuse,
)
from cloudsense.state import Ledger, Needs, Plan, Resource, Settings
from cloudsense.vocabulary import Hours, Measure, StorageClass


class Decision(NamedTuple):
    measure: Measure
    resizes: bool = False  # to the cheapest size that fits what is known
    storage_class: StorageClass = StorageClass.STANDARD


DECISIONS = {
    "terminate": Decision(Measure.TERMINATE),
    "reserve": Decision(Measure.RESERVE),
    # The tightest schedule that covers the hours in which it is known to be needed.
    "schedule": Decision(Measure.RUN_BUSINESS_HOURS),
    "autoscale": Decision(Measure.AUTOSCALE),
    "rightsize": Decision(Measure.RESIZE, resizes=True),
    # A schedule for what is known to keep business hours, and otherwise a reservation.
    "rightsize_and_discount": Decision(Measure.RESERVE, resizes=True),
    "rightsize_and_autoscale": Decision(Measure.AUTOSCALE, resizes=True),
    "add_lifecycle_policy": Decision(Measure.LIFECYCLE),
    "move_to_infrequent_access": Decision(
        Measure.MOVE_CLASS, storage_class=StorageClass.INFREQUENT_ACCESS
    ),
    "move_to_glacier_instant": Decision(
        Measure.MOVE_CLASS, storage_class=StorageClass.GLACIER_INSTANT
    ),
    "move_to_deep_archive": Decision(
        Measure.MOVE_CLASS, storage_class=StorageClass.GLACIER_DEEP_ARCHIVE
    ),
}
ACTION_NAMES = ("next", "request_more_info", *DECISIONS)
NEXT, ASK, FIRST_DECISION = 0, 1, 2
DECISION_TABLE = np.array(list(DECISIONS.values()), np.int64)
# For each bitset of allowed measures, the bitset of the decisions that use them.
DECISIONS_ALLOWED = (
    (np.arange(1 << len(Measure))[:, None] >> DECISION_TABLE[:, 0] & 1)
    << np.arange(FIRST_DECISION, len(ACTION_NAMES))
).sum(axis=1)


@rule
def start(task: Settings, head: Ledger, resources: Rows[Resource], tables: Tables) -> None:
    generate(task, head, resources, tables)
    open_ledger(task, head, resources)
    line_up(head, resources)


@inlined_rule
def legal_decisions(resource: Resource, hours: int) -> int:
    """No schedule covers what is always needed, and a lone host has nothing to scale in."""
    pointless = (hours == Hours.ALWAYS) << Measure.RUN_BUSINESS_HOURS.value | (
        not resource.is_cluster
    ) << Measure.AUTOSCALE.value
    return int(DECISIONS_ALLOWED[allowed_measures(resource) & ~pointless])


@inlined_rule
def legal(task: Settings, head: Ledger, resources: Rows[Resource]) -> int:
    resource = resources[head.focus]
    return 1 << NEXT | (not resource.asked) << ASK | legal_decisions(resource, resource.seen.hours)


@inlined_rule
def measure_for(nominal: int, resizes: int, stoppable: bool, hours: int) -> int:
    """Settle the two decisions that depend on when a resource is known to be needed."""
    if (nominal == Measure.RUN_BUSINESS_HOURS) & (hours == Hours.WEEKDAY_ONLY):
        return Measure.RUN_WEEKDAYS.value
    keeps_office_hours = (hours == Hours.BUSINESS_HOURS) & stoppable
    if (nominal == Measure.RESERVE) & resizes & keeps_office_hours:
        return Measure.RUN_BUSINESS_HOURS.value
    return nominal


@inlined_rule
def plan_for(resource: Resource, hours: int, advice: Needs, action: int) -> Plan:
    chosen, resizes, storage_class = DECISION_TABLE[action - FIRST_DECISION]
    if chosen == Measure.MOVE_CLASS:
        return plan_to_move(storage_class)
    chosen = measure_for(chosen, resizes, can_stop(resource), hours)
    return plan_to_fit(resource, advice, chosen) if resizes else plan_as_is(resource, chosen)


@inlined_rule
def act(task: Settings, head: Ledger, resources: Rows[Resource], action: int) -> float:
    if action == ASK:
        ask(task, head, resources, head.focus)
        return 0.0
    reward = 0.0
    if action != NEXT:
        resource = resources[head.focus]
        reward = decide(
            task, head, resource, plan_for(resource, resource.seen.hours, resource.seen, action)
        )
    focus_next(head, resources)
    return reward


RULES = Rules(
    head=Ledger,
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
)
