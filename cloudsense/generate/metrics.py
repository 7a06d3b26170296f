"""Drawing what the agent sees of a resource: its inventory entry and a 14-day sample."""

import math

import numpy as np

from casework.engine.compiler import inlined_rule
from casework.engine.draws import bits, next_key
from casework.engine.records import Floats, Rows
from cloudsense.generate.blueprints import UNKNOWN, Blueprint, Choice
from cloudsense.rules.sizing import surcharge
from cloudsense.state import CloudHead, Resource, Settings
from cloudsense.terms import Hours, Look, Stage

PART_BITS = 16
STORAGE_STEP_GB = 10

# Each entry is as likely as any other.
LIVE_LOOKS = np.array(
    [Look.OVERSIZED] * 9 + [Look.BUSY] * 4 + [Look.MEMORY_BOUND] * 2 + [Look.NIGHTLY_BATCH], np.int8
)
HOURS_OUTSIDE_PROD = np.array(
    [Hours.BUSINESS_HOURS] * 5 + [Hours.WEEKDAY_ONLY] + [Hours.ALWAYS] * 2, np.int8
)

# Ranges by Look: idle, oversized, busy, memory-bound, nightly batch.
CPU_PEAK = np.array([[0.01, 0.045], [0.08, 0.36], [0.55, 0.8], [0.03, 0.1], [0.55, 0.8]])
MEAN_OVER_PEAK = np.array([[0.3, 0.6], [0.2, 0.6], [0.35, 0.75], [0.3, 0.6], [0.05, 0.1]])
MEMORY = np.array([[0.05, 0.18], [0.1, 0.38], [0.45, 0.78], [0.6, 0.8], [0.3, 0.7]])
STORAGE_USED = np.array([[0.1, 0.7], [0.2, 0.7], [0.5, 0.8], [0.4, 0.8], [0.4, 0.8]])
BUCKET_READS = np.array([[0.0, 0.0], [0.02, 0.4], [1.0, 3.0], [1.0, 3.0], [1.0, 3.0]])
BUCKET_OLD_SHARE = np.array([[1.0, 1.0], [0.6, 0.98], [0.2, 0.8], [0.2, 0.8], [0.05, 0.4]])
TRAFFIC = np.array([[0.0, 0.0], [0.1, 0.5], [0.6, 1.5], [0.2, 1.0], [0.1, 0.5]])
# By Kind, in the unit of its traffic metric.
TYPICAL_TRAFFIC = np.array([300, 200, 120, 400, 90_000, 1500, 3000, 900, 300])

CRITICAL_CHANCE = np.array([[0.55, 0.12], [0.08, 0.03], [0.04, 0.02]])  # by Stage: live, idle
BACKUP_CHANCE = np.array([0.8, 0.4, 0.2])  # by Stage


@inlined_rule
def part(key: np.uint64, slot: int) -> float:
    """One of four independent numbers in [0, 1) that a key holds."""
    return bits(key, slot * PART_BITS, PART_BITS) / (1 << PART_BITS)


@inlined_rule
def within(bounds: Floats, position: float) -> float:
    return float(bounds[0] + (bounds[1] - bounds[0]) * position)


@inlined_rule
def given_or(given: float, drawn: float) -> float:
    return drawn if math.isnan(given) else given


@inlined_rule
def known_or(known: int, drawn: int) -> int:
    return drawn if known == UNKNOWN else known


@inlined_rule
def draw_inventory(
    head: CloudHead, resource: Resource, blueprint: Blueprint, choices: Rows[Choice], stage: int
) -> None:
    key = next_key(head)
    resource.kind, resource.pool = blueprint.kind, blueprint.pool
    resource.storage_class = blueprint.storage_class
    resource.storage_price = blueprint.storage_price
    resource.is_cluster, resource.is_discounted = blueprint.is_cluster, blueprint.is_discounted
    resource.is_replica, resource.is_gp2 = blueprint.is_replica, blueprint.is_gp2
    resource.stage = known_or(blueprint.stage, stage)
    resource.size = choices[
        blueprint.first_choice + int(part(key, 0) * blueprint.choice_count)
    ].size
    node_counts = blueprint.most_nodes - blueprint.fewest_nodes + 1
    resource.nodes = blueprint.fewest_nodes + int(part(key, 1) * node_counts)
    extra_gb = part(key, 2) * (blueprint.most_storage_gb - blueprint.least_storage_gb)
    resource.storage_gb = blueprint.least_storage_gb + STORAGE_STEP_GB * int(
        extra_gb / STORAGE_STEP_GB
    )
    backed_up = (resource.storage_gb > 0) & (part(key, 3) < BACKUP_CHANCE[resource.stage])
    resource.has_backups = known_or(blueprint.has_backups, backed_up) == 1


@inlined_rule
def draw_habits(
    head: CloudHead, resource: Resource, blueprint: Blueprint, abandoned: bool, routine: float
) -> None:
    """Draw the look of the sample. `routine` is shared by a service, whose members keep hours."""
    key = next_key(head)
    idle = abandoned | (part(key, 0) < blueprint.idle_chance)
    live_look = LIVE_LOOKS[int(part(key, 1) * len(LIVE_LOOKS))]
    resource.look = known_or(blueprint.look, Look.IDLE.value if idle else live_look)
    idle = resource.look == Look.IDLE

    hours = HOURS_OUTSIDE_PROD[int(routine * len(HOURS_OUTSIDE_PROD))]
    if (resource.stage == Stage.PROD) | (resource.look == Look.NIGHTLY_BATCH):
        hours = Hours.ALWAYS.value
    resource.active_hours = Hours.NEVER.value if idle else known_or(blueprint.active_hours, hours)

    labelled = part(key, 2) < CRITICAL_CHANCE[resource.stage, 1 if idle else 0]
    resource.is_critical = known_or(blueprint.is_critical, labelled) == 1
    traffic = TYPICAL_TRAFFIC[resource.kind] * within(TRAFFIC[resource.look], part(key, 3))
    resource.traffic = given_or(blueprint.traffic, int(traffic))


@inlined_rule
def draw_metrics(head: CloudHead, resource: Resource, blueprint: Blueprint) -> None:
    key, look = next_key(head), resource.look
    mean_over_peak = within(MEAN_OVER_PEAK[look], part(key, 0))
    peak = within(CPU_PEAK[look], part(key, 1))
    if not math.isnan(blueprint.cpu_mean):
        peak = min(blueprint.cpu_mean / mean_over_peak, 1.0)
    resource.cpu_peak = given_or(blueprint.cpu_peak, peak)
    resource.cpu_mean = given_or(blueprint.cpu_mean, resource.cpu_peak * mean_over_peak)
    resource.memory = given_or(blueprint.memory, within(MEMORY[look], part(key, 2)))
    storage_used = within(STORAGE_USED[look], part(key, 3))
    resource.storage_used = given_or(blueprint.storage_used, storage_used)


@inlined_rule
def draw_bucket_metrics(head: CloudHead, resource: Resource, blueprint: Blueprint) -> None:
    key, look = next_key(head), resource.look
    resource.reads = given_or(blueprint.reads, within(BUCKET_READS[look], part(key, 0)))
    resource.old_share = given_or(blueprint.old_share, within(BUCKET_OLD_SHARE[look], part(key, 1)))


@inlined_rule
def set_cost(task: Settings, resource: Resource, blueprint: Blueprint) -> None:
    """Price the resource. A stated cost is kept, and scales every other price of the resource."""
    size = task.sizes[resource.size]
    mean = given_or(blueprint.cpu_mean, 0.0)  # a user's bill must not depend on the seed
    mean_millicores = int(mean * size.peak_millicores * resource.nodes)
    list_price = (
        blueprint.fixed_cost
        + size.monthly_price * resource.nodes
        + surcharge(mean_millicores, size, resource.nodes)
        + np.float64(resource.storage_price) * resource.storage_gb
        + blueprint.traffic_price * resource.traffic
    )
    if math.isnan(blueprint.cost):
        resource.price_factor = blueprint.price_factor
        resource.cost = list_price * blueprint.price_factor
    else:
        resource.price_factor = blueprint.cost / list_price if list_price > 0 else 0.0
        resource.cost = blueprint.cost
