"""What a decision saves and breaks.

Every function takes the needs to judge by: `resource.truth` for the score, and `resource.seen`
for what visible facts predict. An incident always costs at least the resource's own monthly
cost, so no plan that causes one can beat leaving the resource alone.
"""

import numpy as np

from casework.engine.compiler import inlined_rule, rule
from cloudsense.rules.sizing import fewest_nodes, is_unstable, nodes_worth, smallest_disk, surcharge
from cloudsense.state import Needs, Outcome, Plan, Resource, Settings
from cloudsense.terms import Change, Hours, Incident, StorageClass

MONTHS_PER_YEAR = 12
# What a one-year reservation with nothing upfront pays of the on-demand price, by Kind.
RESERVED_SHARE = np.array([0.63, 0.70, 0.63, 0.70])
BUSINESS_HOURS_SHARE = 50 / 168
WEEKDAYS_SHARE = 5 / 7
AUTOSCALING_FLOOR = 0.35  # the share of a cluster that runs however low the demand

# By StorageClass: objects deleted sooner than this are billed for the remainder.
MINIMUM_MONTHS = np.array([1.0, 1.0, 3.0, 6.0, 1.0, 3.0])
OLD_OBJECT_READS = 0.25  # objects over 30 days old are read this much as often as the average

GP2_IOPS_PER_GB, GP2_MOST_IOPS, GP3_FREE_IOPS = 3, 16_000, 3000

STAGE_SEVERITY = np.array([1.25, 1.0, 0.75])  # scales `damage_multiple`
MILD_THROTTLING = 0.5  # the least share of an outage's cost that throttling has
UNRECOVERABLE_LOSS = 2.0  # deleting data that has no backup costs this many outages


@inlined_rule
def survives_autoscaling(resource: Resource, needs: Needs) -> bool:
    """Scaling in a lone host stops the only copy, and a failover comes faster than new nodes."""
    return resource.is_cluster & (not needs.is_standby)


@inlined_rule
def net(outcome: Outcome) -> float:
    return outcome.saving - outcome.waste - outcome.damage


@rule
def judge(task: Settings, resource: Resource, needs: Needs, plan: Plan) -> Outcome:
    if plan.change == Change.KEEP:
        return Outcome(0.0, 0.0, 0.0, Incident.NONE.value)
    if plan.change == Change.TERMINATE:
        return judge_termination(task, resource, needs)
    if plan.change == Change.LIFECYCLE:
        return judge_lifecycle(task, resource, needs)
    if plan.change == Change.MOVE_CLASS:
        return judge_move(task, resource, needs, plan.storage_class)
    if resource.is_gp2:
        return Outcome(gp3_saving(task, resource), 0.0, 0.0, Incident.NONE.value)
    return judge_compute(task, resource, needs, plan)


@inlined_rule
def own_damage(task: Settings, resource: Resource) -> float:
    return float(resource.cost * task.damage_multiple * STAGE_SEVERITY[resource.stage])


@inlined_rule
def outage_damage(task: Settings, resource: Resource, needs: Needs) -> float:
    return own_damage(task, resource) + needs.stake


@inlined_rule
def compute_cost(task: Settings, resource: Resource, size: int, nodes: int) -> float:
    """The on-demand cost of the nodes alone, without storage or a control plane."""
    return task.sizes[size].monthly_price * nodes * resource.price_factor


@inlined_rule
def judge_termination(task: Settings, resource: Resource, needs: Needs) -> Outcome:
    stranded = needs.reserved * compute_cost(task, resource, resource.size, resource.nodes)
    if needs.hours == Hours.NEVER:
        return Outcome(resource.cost, stranded, 0.0, Incident.NONE.value)
    damage = outage_damage(task, resource, needs)
    if resource.storage_gb > 0 and not resource.has_backups:
        damage *= UNRECOVERABLE_LOSS
        return Outcome(resource.cost, stranded, damage, Incident.LOST_DATA.value)
    return Outcome(resource.cost, stranded, damage, Incident.OUTAGE.value)


@inlined_rule
def judge_lifecycle(task: Settings, resource: Resource, needs: Needs) -> Outcome:
    """Objects move to Infrequent Access when they are 30 days old."""
    target = StorageClass.INFREQUENT_ACCESS.value
    price_cut = task.class_price[resource.storage_class] - task.class_price[target]
    moved = resource.price_factor * resource.storage_gb * resource.old_share * (price_cut > 0)
    fees = moved * needs.reads * OLD_OBJECT_READS * task.retrieval_price[target]
    return Outcome(moved * price_cut, fees, 0.0, Incident.NONE.value)


@inlined_rule
def judge_move(task: Settings, resource: Resource, needs: Needs, target: int) -> Outcome:
    present = resource.storage_class
    moved = resource.price_factor * resource.storage_gb * (target != present)
    saving = moved * (task.class_price[present] - task.class_price[target])
    retrieval = needs.reads * max(task.retrieval_price[target] - task.retrieval_price[present], 0)
    short_lived = 1.0 - resource.old_share
    early_deletion = short_lived * task.class_price[target] * (MINIMUM_MONTHS[target] - 1)
    fees = moved * (retrieval + early_deletion)
    # Deep Archive takes hours to answer, which no application survives.
    if target == StorageClass.GLACIER_DEEP_ARCHIVE and target != present and needs.reads > 0:
        return Outcome(saving, fees, outage_damage(task, resource, needs), Incident.OUTAGE.value)
    return Outcome(saving, fees, 0.0, Incident.NONE.value)


@inlined_rule
def gp3_saving(task: Settings, resource: Resource) -> float:
    """A gp2 volume moves to gp3 while in use, and buys the IOPS that its size used to bring."""
    size_gb = np.float64(resource.storage_gb)
    bought_iops = max(min(size_gb * GP2_IOPS_PER_GB, GP2_MOST_IOPS) - GP3_FREE_IOPS, 0.0)
    saving = size_gb * (resource.storage_price - task.gp3_price) - bought_iops * task.iops_price
    return float(saving * resource.price_factor)


@inlined_rule
def autoscaled_share(needs: Needs) -> float:
    """The spikier the demand, the more of the time a cluster runs scaled in."""
    steadiness = needs.mean_millicores / max(needs.peak_millicores, 1)
    return AUTOSCALING_FLOOR + (1 - AUTOSCALING_FLOOR) * steadiness


@inlined_rule
def billed_share(resource: Resource, needs: Needs, change: int) -> float:
    """What a change leaves of the on-demand cost."""
    if change == Change.RESERVE:
        return float(RESERVED_SHARE[resource.kind])
    if change == Change.RUN_BUSINESS_HOURS:
        return BUSINESS_HOURS_SHARE
    if change == Change.RUN_WEEKDAYS:
        return WEEKDAYS_SHARE
    return autoscaled_share(needs) if change == Change.AUTOSCALE else 1.0


@inlined_rule
def added_surcharge(
    task: Settings, resource: Resource, needs: Needs, size: int, nodes: int
) -> float:
    """How much more a new size bills for CPU above its baseline than the present one does."""
    mean = needs.mean_millicores * (needs.hours != Hours.NEVER)
    present = surcharge(mean, task.sizes[resource.size], resource.nodes)
    return (surcharge(mean, task.sizes[size], nodes) - present) * resource.price_factor


@inlined_rule
def judge_compute(task: Settings, resource: Resource, needs: Needs, plan: Plan) -> Outcome:
    on_demand = compute_cost(task, resource, plan.size, plan.nodes)
    billed = on_demand * billed_share(resource, needs, plan.change)
    compute_saving = compute_cost(task, resource, resource.size, resource.nodes) - billed
    compute_saving -= added_surcharge(task, resource, needs, plan.size, plan.nodes)
    freed_gb = np.float64(resource.storage_gb) - plan.storage_gb
    saving = compute_saving + freed_gb * resource.storage_price * resource.price_factor

    # An existing reservation is paid whatever runs, and a new one outlives a retired workload.
    waste = needs.reserved * max(compute_saving, 0.0)
    if plan.change == Change.RESERVE:
        unused_months = (needs.retires_in > 0) * (MONTHS_PER_YEAR - needs.retires_in)
        waste += needs.reserved * billed + on_demand * unused_months / MONTHS_PER_YEAR

    if needs.hours == Hours.NEVER:
        return Outcome(saving, waste, 0.0, Incident.NONE.value)
    if goes_down(task, resource, needs, plan):
        return Outcome(saving, waste, outage_damage(task, resource, needs), Incident.OUTAGE.value)
    load = nodes_worth(needs, task.sizes[plan.size]) / plan.nodes
    if load > 1 or (plan.size != resource.size and is_unstable(resource, task.sizes[plan.size])):
        severity = MILD_THROTTLING + (1 - MILD_THROTTLING) * (1 - 1 / max(load, 1.0))
        damage = max(own_damage(task, resource) * severity, resource.cost)
        return Outcome(saving, waste, damage, Incident.THROTTLING.value)
    return Outcome(saving, waste, 0.0, Incident.NONE.value)


@inlined_rule
def goes_down(task: Settings, resource: Resource, needs: Needs, plan: Plan) -> bool:
    return (
        (task.sizes[plan.size].memory_mb * plan.nodes < needs.memory_mb)
        | (plan.storage_gb < smallest_disk(resource, needs))
        | (plan.nodes < fewest_nodes(resource))
        | ((plan.change == Change.RUN_BUSINESS_HOURS) & (needs.hours > Hours.BUSINESS_HOURS))
        | ((plan.change == Change.RUN_WEEKDAYS) & (needs.hours > Hours.WEEKDAY_ONLY))
        | ((plan.change == Change.AUTOSCALE) & (not survives_autoscaling(resource, needs)))
    )
