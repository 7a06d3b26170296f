"""The numeric observation: the resource in focus, and a summary of the rest."""

from enum import IntEnum

import numpy as np

from casework.engine.compiler import inlined_rule
from casework.engine.records import Floats, Rows
from cloudsense.generate.metrics import TYPICAL_TRAFFIC
from cloudsense.rules.changes import has_size
from cloudsense.rules.outcomes import added_surcharge, autoscaled_share, compute_cost, gp3_saving
from cloudsense.state import NOBODY, CloudHead, Resource, Settings
from cloudsense.terms import Hours, Kind, Look, Stage, Trap


class Slot(IntEnum):
    """The observation's single values. One-hot groups follow them."""

    STEPS_LEFT = 0
    SPARE_STEPS = 1  # steps beyond one for each resource still to come, per such resource
    RESOURCES_AHEAD = 2
    COST_AHEAD = 3
    COST_SHARE = 4
    COST_OVER_MEAN = 5
    IS_CRITICAL = 6
    HAS_BACKUPS = 7
    IS_CLUSTER = 8
    IS_DISCOUNTED = 9
    HAS_DEPENDENTS = 10
    HAS_HINTED_DEPENDENT = 11
    STAKE = 12
    LOOKS_IDLE = 13
    CPU_MEAN = 14
    CPU_PEAK = 15
    MEMORY = 16
    STORAGE_USED = 17
    TRAFFIC = 18
    READS = 19
    OLD_SHARE = 20
    CLASS_PRICE = 21
    RIGHTSIZING_CUT = 22
    AUTOSCALING_CUT = 23
    ASKED = 24
    KNOWN_RETIRING = 25
    KNOWN_RESERVED = 26
    KNOWN_STANDBY = 27
    IS_REPLICA = 28
    CPU_NEEDED = 29
    MEMORY_NEEDED = 30


KIND_SLOTS = len(Slot)
STAGE_SLOTS = KIND_SLOTS + len(Kind)
HOURS_SLOTS = STAGE_SLOTS + len(Stage)
HINT_SLOTS = HOURS_SLOTS + len(Hours)
# With teams, six slots that would be constant or of no use carry what can be learned about them.
TEAM_SLOTS = (Slot.IS_DISCOUNTED.value, Slot.CLASS_PRICE.value)
REPORT_TEAM_SLOTS = (Slot.STORAGE_USED.value, Slot.TRAFFIC.value)
REPORT_CAUSE_SLOT = HINT_SLOTS + Trap.NONE
CONTRADICTION_SLOT = Slot.COST_SHARE.value
REPORT_CAUSES = Trap.UNDECLARED_DEPENDENT + 1  # each usage trap, or none
OBSERVATION_NAMES = tuple(
    name.lower()
    for name in (
        *Slot.__members__,
        *(f"type_{name}" for name in Kind.__members__),
        *(f"environment_{name}" for name in Stage.__members__),
        *(f"needed_{name}" for name in Hours.__members__),
        *(f"hint_{name}" for name in Trap.__members__),
    )
)


@inlined_rule
def squash(ratio: float) -> float:
    """Map a ratio from 0 up into [0, 1), with 1 at the middle."""
    return ratio / (1 + ratio)


@inlined_rule
def observe(task: Settings, head: CloudHead, resources: Rows[Resource], out: Floats) -> None:
    resource = resources[head.focus]
    observe_progress(task, head, resource, len(resources), out)
    observe_sample(task, resource, out)
    observe_needs(task, resource, out)
    if task.teams:
        observe_teams(head, resources, resource, out)


@inlined_rule
def observe_teams(
    head: CloudHead, resources: Rows[Resource], resource: Resource, out: Floats
) -> None:
    """Whose resource it is, what its answer found, and the report that has just come in."""
    if resource.asked:
        out[HINT_SLOTS + resource.found_trap] = 1.0
    out[CONTRADICTION_SLOT] = resource.owner_is_contradicted
    for slot in range(len(TEAM_SLOTS)):
        out[TEAM_SLOTS[slot]] = out[REPORT_TEAM_SLOTS[slot]] = 0.0
    mark_team(resource.team, TEAM_SLOTS, out)
    out[REPORT_CAUSE_SLOT] = 0.0
    if head.reported != NOBODY:
        broken = resources[head.reported]
        mark_team(broken.team, REPORT_TEAM_SLOTS, out)
        out[REPORT_CAUSE_SLOT] = (broken.found_trap + 1) / REPORT_CAUSES


@inlined_rule
def mark_team(team: int, slots: tuple[int, int], out: Floats) -> None:
    """The four teams are (1, 0), (-1, 0), (0, 1) and (0, -1)."""
    out[slots[team // 2]] = -1.0 if team % 2 else 1.0


@inlined_rule
def observe_progress(
    task: Settings, head: CloudHead, resource: Resource, count: int, out: Floats
) -> None:
    per_dollar = 1 / max(head.bill, 1e-9)
    out[Slot.STEPS_LEFT] = head.steps_left / task.max_steps
    out[Slot.SPARE_STEPS] = min(head.steps_left / (head.queued + 1) - 1, 1.0)
    out[Slot.RESOURCES_AHEAD] = head.queued / count
    out[Slot.COST_AHEAD] = head.cost_ahead * per_dollar
    out[Slot.COST_SHARE] = resource.cost * per_dollar
    out[Slot.COST_OVER_MEAN] = squash(resource.cost * per_dollar * count)


@inlined_rule
def observe_sample(task: Settings, resource: Resource, out: Floats) -> None:
    out[KIND_SLOTS + resource.kind] = 1.0
    out[STAGE_SLOTS + resource.stage] = 1.0
    out[Slot.IS_CRITICAL] = resource.is_critical
    out[Slot.HAS_BACKUPS] = resource.has_backups
    out[Slot.IS_CLUSTER] = resource.is_cluster
    out[Slot.IS_REPLICA] = resource.is_replica
    out[Slot.IS_DISCOUNTED] = resource.is_discounted
    out[Slot.HAS_DEPENDENTS] = resource.has_dependents
    out[Slot.LOOKS_IDLE] = resource.look == Look.IDLE
    out[Slot.CPU_MEAN] = resource.cpu_mean
    out[Slot.CPU_PEAK] = resource.cpu_peak
    out[Slot.MEMORY] = resource.memory
    out[Slot.STORAGE_USED] = resource.storage_used * (resource.storage_gb > 0)
    out[Slot.TRAFFIC] = squash(resource.traffic / TYPICAL_TRAFFIC[resource.kind])
    out[Slot.OLD_SHARE] = resource.old_share
    class_price = task.class_price[resource.storage_class] / task.class_price[0]
    out[Slot.CLASS_PRICE] = min(class_price, 1.0) * (resource.kind == Kind.S3)

    # An answer settles every hint, so only open ones are shown.
    unasked = not resource.asked
    out[Slot.ASKED] = resource.asked
    out[Slot.HAS_HINTED_DEPENDENT] = resource.has_hinted_dependent & unasked
    out[HINT_SLOTS + resource.usage_hint] = unasked
    out[HINT_SLOTS + resource.commitment_hint] = unasked
    out[HINT_SLOTS] = unasked & (resource.usage_hint + resource.commitment_hint == Trap.NONE)


@inlined_rule
def observe_needs(task: Settings, resource: Resource, out: Floats) -> None:
    seen, cost = resource.seen, max(resource.cost, 1e-9)
    out[HOURS_SLOTS + seen.hours] = 1.0
    out[Slot.STAKE] = seen.stake / (seen.stake + cost)
    out[Slot.READS] = squash(seen.reads)
    out[Slot.KNOWN_RETIRING] = seen.retires_in > 0
    out[Slot.KNOWN_RESERVED] = seen.reserved
    out[Slot.KNOWN_STANDBY] = seen.is_standby
    if resource.is_gp2:
        out[Slot.RIGHTSIZING_CUT] = max(gp3_saving(task, resource), 0.0) / cost
    if not has_size(resource):
        return
    size = task.sizes[resource.size]
    out[Slot.CPU_NEEDED] = seen.peak_millicores / (size.peak_millicores * resource.nodes)
    out[Slot.MEMORY_NEEDED] = seen.memory_mb / (np.int64(size.memory_mb) * resource.nodes)
    present = compute_cost(task, resource, resource.size, resource.nodes)
    fitted = compute_cost(task, resource, seen.fit_size, seen.fit_nodes)
    fitted += added_surcharge(task, resource, seen, seen.fit_size, seen.fit_nodes)
    out[Slot.RIGHTSIZING_CUT] = min((present - fitted) / cost, 1.0)
    out[Slot.AUTOSCALING_CUT] = 1 - autoscaled_share(seen)
