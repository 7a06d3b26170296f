"""Which changes suit which resource, and the plans that carry them out."""

from typing import Any

import numpy as np

from casework.engine.compiler import inlined_rule
from cloudsense.rules.sizing import smallest_disk
from cloudsense.state import Needs, Plan, Resource
from cloudsense.terms import Change, Kind


def bitset(*changes: Change) -> int:
    return sum(1 << change for change in changes)


ANY_KIND = bitset(Change.KEEP, Change.TERMINATE)
SIZED = ANY_KIND | bitset(Change.RESIZE, Change.RESERVE)
SCHEDULES = bitset(Change.RUN_BUSINESS_HOURS, Change.RUN_WEEKDAYS)
CHANGES_BY_KIND = {
    Kind.EC2: SIZED | SCHEDULES | bitset(Change.AUTOSCALE),
    Kind.RDS: SIZED | SCHEDULES,
    Kind.KUBERNETES: SIZED | SCHEDULES | bitset(Change.AUTOSCALE),
    Kind.ELASTICSEARCH: SIZED,  # a domain cannot be stopped
    Kind.S3: ANY_KIND | bitset(Change.LIFECYCLE, Change.MOVE_CLASS),
}
ALLOWED_CHANGES = np.array([CHANGES_BY_KIND.get(kind, ANY_KIND) for kind in Kind])
DISCOUNTS = SCHEDULES | bitset(Change.RESERVE, Change.AUTOSCALE, Change.LIFECYCLE)  # never two


@inlined_rule
def has_size(resource: Resource) -> bool:
    return resource.kind <= Kind.ELASTICSEARCH


@inlined_rule
def allowed_changes(resource: Resource) -> int:
    """The changes that suit a resource, as a bitset."""
    replicates = resource.is_replica | resource.has_replica  # AWS stops neither end
    refused = DISCOUNTS * resource.is_discounted | SCHEDULES * replicates
    return int(ALLOWED_CHANGES[resource.kind]) & ~refused | resource.is_gp2 << Change.RESIZE.value


@inlined_rule
def allows(resource: Resource, change: int) -> bool:
    return allowed_changes(resource) >> change & 1 == 1


@inlined_rule
def can_stop(resource: Resource) -> bool:
    return allows(resource, Change.RUN_WEEKDAYS.value)


@inlined_rule
def make_plan(change: Any, size: Any, nodes: Any, storage_gb: Any, storage_class: Any) -> Plan:
    """Fields come in several widths, and compiled code wants every plan to have the same type."""
    whole: Any = np.int64
    return Plan(whole(change), whole(size), whole(nodes), whole(storage_gb), whole(storage_class))


@inlined_rule
def plan_as_is(resource: Resource, change: int) -> Plan:
    return make_plan(
        change, resource.size, resource.nodes, resource.storage_gb, resource.storage_class
    )


@inlined_rule
def plan_to_fit(resource: Resource, needs: Needs, change: int) -> Plan:
    return make_plan(change, needs.fit_size, needs.fit_nodes, smallest_disk(resource, needs), 0)


@inlined_rule
def plan_to_move(storage_class: int) -> Plan:
    return make_plan(Change.MOVE_CLASS.value, 0, 0, 0, storage_class)
