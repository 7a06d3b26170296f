"""Which measures suit which resource, and the plans that carry them out."""

from typing import Any

import numpy as np

from casework.engine.compiler import inlined_rule
from cloudsense.sizing import smallest_disk
from cloudsense.state import Needs, Plan, Resource
from cloudsense.vocabulary import Kind, Measure


def bitset(*measures: Measure) -> int:
    return sum(1 << measure for measure in measures)


ANY_KIND = bitset(Measure.KEEP, Measure.TERMINATE)
SIZED = ANY_KIND | bitset(Measure.RESIZE, Measure.RESERVE)
SCHEDULES = bitset(Measure.RUN_BUSINESS_HOURS, Measure.RUN_WEEKDAYS)
MEASURES_BY_KIND = {
    Kind.EC2: SIZED | SCHEDULES | bitset(Measure.AUTOSCALE),
    Kind.RDS: SIZED | SCHEDULES,
    Kind.KUBERNETES: SIZED | SCHEDULES | bitset(Measure.AUTOSCALE),
    Kind.ELASTICSEARCH: SIZED,  # a domain cannot be stopped
    Kind.S3: ANY_KIND | bitset(Measure.LIFECYCLE, Measure.MOVE_CLASS),
}
ALLOWED_MEASURES = np.array([MEASURES_BY_KIND.get(kind, ANY_KIND) for kind in Kind])
DISCOUNTS = SCHEDULES | bitset(Measure.RESERVE, Measure.AUTOSCALE, Measure.LIFECYCLE)  # never two


@inlined_rule
def has_size(resource: Resource) -> bool:
    return resource.kind <= Kind.ELASTICSEARCH


@inlined_rule
def allowed_measures(resource: Resource) -> int:
    """The measures that suit a resource, as a bitset."""
    replicates = resource.is_replica | resource.has_replica  # AWS stops neither end
    refused = DISCOUNTS * resource.is_discounted | SCHEDULES * replicates
    return int(ALLOWED_MEASURES[resource.kind]) & ~refused | resource.is_gp2 << Measure.RESIZE.value


@inlined_rule
def allows(resource: Resource, measure: int) -> bool:
    return allowed_measures(resource) >> measure & 1 == 1


@inlined_rule
def can_stop(resource: Resource) -> bool:
    return allows(resource, Measure.RUN_WEEKDAYS.value)


@inlined_rule
def make_plan(measure: Any, size: Any, nodes: Any, storage_gb: Any, storage_class: Any) -> Plan:
    """Fields come in several widths, and compiled code wants every plan to have the same type."""
    whole: Any = np.int64
    return Plan(whole(measure), whole(size), whole(nodes), whole(storage_gb), whole(storage_class))


@inlined_rule
def plan_as_is(resource: Resource, measure: int) -> Plan:
    return make_plan(
        measure, resource.size, resource.nodes, resource.storage_gb, resource.storage_class
    )


@inlined_rule
def plan_to_fit(resource: Resource, needs: Needs, measure: int) -> Plan:
    return make_plan(measure, needs.fit_size, needs.fit_nodes, smallest_disk(resource, needs), 0)


@inlined_rule
def plan_to_move(storage_class: int) -> Plan:
    return make_plan(Measure.MOVE_CLASS.value, 0, 0, 0, storage_class)
