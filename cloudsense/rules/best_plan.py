"""The best decision for a resource. The sum of these over an account scores 1."""

from casework.engine.compiler import inlined_rule
from cloudsense.rules.changes import (
    allows,
    can_stop,
    has_size,
    make_plan,
    plan_as_is,
    plan_to_fit,
    plan_to_move,
)
from cloudsense.rules.outcomes import (
    RESERVED_SHARE,
    WEEKDAYS_SHARE,
    autoscaled_share,
    billed_share,
    gp3_saving,
    judge,
    judge_lifecycle,
    judge_move,
    net,
    survives_autoscaling,
)
from cloudsense.rules.sizing import cheapest, surcharge
from cloudsense.state import Needs, Plan, Resource, Settings
from cloudsense.terms import Change, Hours, Kind, StorageClass


@inlined_rule
def best_plan(task: Settings, resource: Resource, needs: Needs) -> Plan:
    """The plan that no typed action beats."""
    if needs.hours == Hours.NEVER:
        return plan_as_is(resource, Change.TERMINATE.value)
    if has_size(resource):
        return best_compute_plan(task, resource, needs)
    if resource.kind == Kind.S3:
        return best_bucket_plan(task, resource, needs)
    if resource.is_gp2 and gp3_saving(task, resource) > 0:
        return plan_as_is(resource, Change.RESIZE.value)
    return plan_as_is(resource, Change.KEEP.value)


@inlined_rule
def best_compute_plan(task: Settings, resource: Resource, needs: Needs) -> Plan:
    plan = plan_to_fit(resource, needs, best_discount(resource, needs))
    if surcharge(needs.mean_millicores, task.sizes[plan.size], plan.nodes) == 0:
        return plan
    # No discount covers the surcharge, so under one a larger size may be cheaper.
    size, nodes = cheapest(task, resource, needs, billed_share(resource, needs, plan.change))
    return make_plan(plan.change, size, nodes, plan.storage_gb, 0)


@inlined_rule
def best_discount(resource: Resource, needs: Needs) -> int:
    best, lowest_share = Change.RESIZE.value, 1.0
    if resource.is_discounted | needs.reserved:
        return best
    if can_stop(resource) & (needs.hours == Hours.BUSINESS_HOURS):
        return Change.RUN_BUSINESS_HOURS.value
    if can_stop(resource) & (needs.hours == Hours.WEEKDAY_ONLY):
        best, lowest_share = Change.RUN_WEEKDAYS.value, WEEKDAYS_SHARE
    if needs.retires_in == 0:
        best, lowest_share = Change.RESERVE.value, RESERVED_SHARE[resource.kind]
    scales = allows(resource, Change.AUTOSCALE.value) & survives_autoscaling(resource, needs)
    if scales & (autoscaled_share(needs) < lowest_share):
        best = Change.AUTOSCALE.value
    return best


@inlined_rule
def best_bucket_plan(task: Settings, resource: Resource, needs: Needs) -> Plan:
    best, most_gained = plan_as_is(resource, Change.KEEP.value), 0.0
    gained = net(judge_lifecycle(task, resource, needs))
    if gained > most_gained and not resource.is_discounted:
        best, most_gained = plan_as_is(resource, Change.LIFECYCLE.value), gained
    for target in range(StorageClass.GLACIER_DEEP_ARCHIVE.value + 1):
        gained = net(judge_move(task, resource, needs, target))
        if gained > most_gained:
            best, most_gained = plan_to_move(target), gained
    return best


@inlined_rule
def best_gain(task: Settings, resource: Resource, needs: Needs) -> float:
    return net(judge(task, resource, needs, best_plan(task, resource, needs)))
