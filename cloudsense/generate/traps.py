"""Drawing a resource's true needs: what its sample says, and what the sample misses.

The hint is drawn before the trap. That gives the same joint odds as the other way round, and
lets a user's own tags stand in for the hint.
"""

import math

import numpy as np

from casework.engine.compiler import inlined_rule
from casework.engine.draws import next_key
from cloudsense.generate.blueprints import UNKNOWN, Blueprint
from cloudsense.generate.metrics import known_or, part, within
from cloudsense.generate.teams import (
    draw_owner,
    draw_team_trap,
    habits_of,
    habitual_commitment,
    habitual_usage_trap,
)
from cloudsense.rules.changes import has_size
from cloudsense.rules.sizing import set_demand
from cloudsense.state import NOBODY, CloudHead, Needs, Odds, Resource, Settings
from cloudsense.terms import Hours, Kind, Look, Owner, Situation, Stage, Trap

HEADROOM = 1.25  # sizing from the sample keeps 20% of capacity free, as Compute Optimizer does
GROWTH = np.array([1.0, 1.2])  # a year's highest demand over the sample's, with no trap
SEASONAL_FACTOR = np.array([2.5, 5.0])
SEASONAL_MEMORY_FACTOR = 1.6
FLAT_OUT_CPU = np.array([0.6, 0.95])  # during a month-end job
FLAT_OUT_MEMORY = np.array([0.45, 0.85])
SEASONAL_READS = np.array([2.0, 6.0])
UNDECLARED_READS = np.array([0.05, 0.4])
TRICKLE = 2  # the traffic that hints at an undeclared dependent
LONGEST_RETIREMENT = 4  # months

# The traps that suit each Situation. Each entry of a row is as likely as any other.
SUSPECTS = np.array(
    [
        [Trap.MONTH_END_JOB, Trap.MONTH_END_JOB, Trap.NIGHTLY_JOB, Trap.UNDECLARED_DEPENDENT],
        [Trap.FAILOVER] * 4,
        [Trap.NIGHTLY_JOB, Trap.NIGHTLY_JOB, Trap.MONTH_END_JOB, Trap.MONTH_END_JOB],
        [Trap.SEASONAL_PEAK, Trap.SEASONAL_PEAK, Trap.MONTH_END_JOB, Trap.MONTH_END_JOB],
        [Trap.SEASONAL_PEAK, Trap.SEASONAL_PEAK, Trap.FAILOVER, Trap.FAILOVER],
        [Trap.RETENTION, Trap.RETENTION, Trap.UNDECLARED_DEPENDENT, Trap.UNDECLARED_DEPENDENT],
        [Trap.SEASONAL_PEAK] * 4,
        [Trap.UNDECLARED_DEPENDENT, Trap.UNDECLARED_DEPENDENT, Trap.FAILOVER, Trap.FAILOVER],
        [Trap.NONE] * 4,
    ],
    np.int8,
)
# By Kind, then by active Hours: never, business hours, weekdays, always.
SITUATIONS = np.array(
    [
        *[[Situation.IDLE_HOST, *[Situation.OFFICE_HOST] * 2, Situation.LIVE_HOST]] * 4,
        [Situation.IDLE_STORE, *[Situation.LIVE_BUCKET] * 3],
        [Situation.IDLE_NETWORK, *[Situation.PLAIN] * 3],
        [Situation.IDLE_NETWORK, *[Situation.PLAIN] * 3],
        [Situation.IDLE_STORE, *[Situation.PLAIN] * 3],
        [Situation.IDLE_NETWORK, *[Situation.PLAIN] * 3],
    ],
    np.int8,
)


@inlined_rule
def situation_of(kind: int, active_hours: int, stage: int, is_replica: bool) -> int:
    situation = int(SITUATIONS[kind, active_hours])
    situation += (situation == Situation.LIVE_HOST) & (stage == Stage.PROD)
    return Situation.REPLICA.value if is_replica else situation


@inlined_rule
def draw_trap(key: np.uint64, odds: Odds, suspect: int, known_hint: int) -> tuple[int, int]:
    """A hint and a trap, each either the suspect or NONE."""
    hint = known_or(known_hint, suspect * (part(key, 0) < odds.hint))
    hinted = hint != Trap.NONE
    chance = odds.trap_if_hinted if hinted else odds.trap_if_unhinted
    return hint, (hint if hinted else suspect) * (part(key, 1) < chance)


@inlined_rule
def draw_usage_trap(
    task: Settings, head: CloudHead, resource: Resource, blueprint: Blueprint
) -> None:
    key = next_key(head)
    situation = situation_of(
        resource.kind, resource.active_hours, resource.stage, resource.is_replica
    )
    suspect = SUSPECTS[situation, int(part(key, 2) * SUSPECTS.shape[1])]
    traced = blueprint.traced_hours != UNKNOWN
    if traced:  # a trace shows every job and peak, but not a caller that costs no CPU
        suspect = Trap.UNDECLARED_DEPENDENT.value * (blueprint.traced_hours == Hours.NEVER)
    hint, trap = draw_trap(key, task.usage_odds, suspect, blueprint.usage_hint)
    if task.teams:
        habits, odds = habits_of(head.world, resource.team), task.team_odds
        habitual = habitual_usage_trap(habits, situation)
        hint, trap = draw_team_trap(
            next_key(head), odds, habits, habitual, suspect, odds.usage_trap_rate
        )
        resource.owner = draw_owner(next_key(head), habits)
    resource.usage_hint = hint
    resource.usage_trap = suspect * (trap != Trap.NONE) if traced else trap
    if (hint == Trap.UNDECLARED_DEPENDENT) & math.isnan(blueprint.traffic):
        resource.traffic = TRICKLE
    resource.caller = NOBODY


@inlined_rule
def draw_commitment(
    task: Settings, head: CloudHead, resource: Resource, blueprint: Blueprint
) -> None:
    key = next_key(head)
    retiring = (part(key, 2) < 0.5) & (resource.look != Look.IDLE)
    suspect = Trap.RETIRING.value if retiring else Trap.RESERVED.value
    suspect *= retiring | (blueprint.is_reserved == UNKNOWN)
    hint, trap = draw_trap(key, task.commitment_odds, suspect, blueprint.commitment_hint)
    if task.teams:
        habits, odds = habits_of(head.world, resource.team), task.team_odds
        habitual = habitual_commitment(habits, resource.look == Look.IDLE)
        hint, trap = draw_team_trap(
            next_key(head), odds, habits, habitual, suspect, odds.commitment_trap_rate
        )
    resource.commitment_hint = hint
    resource.seen.reserved = blueprint.is_reserved == 1
    resource.truth.reserved = known_or(blueprint.is_reserved, trap == Trap.RESERVED) == 1
    months = 1 + int(part(key, 3) * LONGEST_RETIREMENT)
    resource.truth.retires_in = months * (trap == Trap.RETIRING)


@inlined_rule
def storage_need(resource: Resource, margin: float) -> int:
    wanted = math.ceil(resource.storage_gb * resource.storage_used * margin)
    return min(wanted, int(resource.storage_gb))


@inlined_rule
def draw_demand(task: Settings, head: CloudHead, resource: Resource, blueprint: Blueprint) -> None:
    key, trap = next_key(head), resource.usage_trap
    resource.growth = within(GROWTH, part(key, 0))
    growth = resource.growth
    mean, peak, memory = resource.cpu_mean, resource.cpu_peak, resource.memory
    set_demand(task, resource, resource.seen, mean * HEADROOM, peak * HEADROOM, memory * HEADROOM)
    resource.seen.storage_gb = storage_need(resource, HEADROOM)

    mean, peak, memory = mean * growth, peak * growth, memory * growth
    if trap == Trap.SEASONAL_PEAK:
        peak *= within(SEASONAL_FACTOR, part(key, 1))
        memory *= SEASONAL_MEMORY_FACTOR
    resource.truth.is_standby = trap == Trap.FAILOVER
    if trap == Trap.FAILOVER:
        peak = memory = 1.0
    if trap == Trap.MONTH_END_JOB:
        peak = max(peak, within(FLAT_OUT_CPU, part(key, 1)))
        memory = max(memory, within(FLAT_OUT_MEMORY, part(key, 2)))
    if blueprint.traced_hours != UNKNOWN:
        mean, peak = blueprint.traced_mean, blueprint.traced_peak
    set_demand(task, resource, resource.truth, mean, peak, memory)
    resource.truth.storage_gb = storage_need(resource, growth)


@inlined_rule
def draw_reads(head: CloudHead, resource: Resource) -> None:
    key = next_key(head)
    reads = resource.reads * within(GROWTH, part(key, 0))
    if resource.usage_trap == Trap.SEASONAL_PEAK:
        reads += within(SEASONAL_READS, part(key, 1))
    if resource.usage_trap == Trap.UNDECLARED_DEPENDENT:
        reads += within(UNDECLARED_READS, part(key, 1))
    resource.seen.reads, resource.truth.reads = resource.reads * HEADROOM, reads


@inlined_rule
def clear(needs: Needs) -> None:
    needs.peak_millicores = needs.mean_millicores = needs.memory_mb = needs.storage_gb = 0
    needs.fit_size = needs.fit_nodes = needs.retires_in = 0
    needs.reads = needs.stake = 0.0
    needs.reserved = needs.is_standby = False


@inlined_rule
def draw_needs(task: Settings, head: CloudHead, resource: Resource, blueprint: Blueprint) -> None:
    seen, truth = resource.seen, resource.truth
    clear(seen)
    clear(truth)
    resource.commitment_hint = Trap.NONE.value
    resource.owner, resource.called_hours = Owner.INFORMED.value, Hours.NEVER.value
    resource.growth = 1.0
    draw_usage_trap(task, head, resource, blueprint)
    if has_size(resource):
        draw_commitment(task, head, resource, blueprint)
        draw_demand(task, head, resource, blueprint)
    elif resource.kind == Kind.S3:
        draw_reads(head, resource)
    # The label promises that it stays up. It says nothing of its size or its price.
    seen.hours = Hours.ALWAYS.value if resource.is_critical else resource.active_hours
    trapped = resource.usage_trap != Trap.NONE
    truth.hours = Hours.ALWAYS.value if trapped else max(seen.hours, blueprint.traced_hours)
