"""A rough estimate of what a numeric decision gains under each trap, from an observation."""

import numpy as np

from cloudsense.baselines.beliefs import ONLY, Chances
from cloudsense.baselines.facts import Facts, TeamFacts
from cloudsense.numeric.focus import DECISIONS, change_for
from cloudsense.rules import outcomes
from cloudsense.tasks import AuditTask
from cloudsense.terms import Change, Kind, StorageClass, Trap

ANY_TRAP = 1 - ONLY[Trap.NONE]
NO_TRAP = np.zeros(len(Trap))
NEEDS_CAPACITY = ONLY[[Trap.MONTH_END_JOB, Trap.SEASONAL_PEAK, Trap.FAILOVER]].sum(axis=0)
IS_READ = ONLY[Trap.SEASONAL_PEAK] + ONLY[Trap.UNDECLARED_DEPENDENT]
STOPPING = (Change.TERMINATE, Change.RUN_BUSINESS_HOURS, Change.RUN_WEEKDAYS)

COMPUTE_SHARE = 0.88  # of a sized resource's cost; the rest is its disk or control plane
UNUSED_SHARE = 0.8  # of a year's reservation, for a workload that retires
UNSEEN_READS = 4.0 * ONLY[Trap.SEASONAL_PEAK] + 0.2 * ONLY[Trap.UNDECLARED_DEPENDENT]
# In shares of a bucket's cost: the price cut, and the fee for reading all of it once.
BUCKET_TERMS = {
    "add_lifecycle_policy": (0.46, 0.11),
    "move_to_glacier_instant": (0.8, 1.3),
    "move_to_deep_archive": (0.95, 0.9),
}


def change_of(choice: str, facts: Facts) -> int:
    nominal, resizes, _ = DECISIONS[choice]
    return change_for(nominal, resizes, facts.can_schedule, facts.needed)


def broken_by(choice: str, facts: Facts, found: Trap) -> Chances:
    """By usage trap: 1 if the decision causes an incident. The facts allow for the one found."""
    if choice == "next":
        return NO_TRAP
    change, decision = change_of(choice, facts), DECISIONS[choice]
    if change in STOPPING:
        traps = ANY_TRAP
    elif decision.storage_class == StorageClass.GLACIER_DEEP_ARCHIVE:
        traps = IS_READ
    elif decision.resizes and facts.kind != Kind.EBS:
        traps = NEEDS_CAPACITY
    else:
        traps = ONLY[Trap.FAILOVER] * (change == Change.AUTOSCALE)
    return np.asarray(traps * (1 - ONLY[found]))


def worth(task: AuditTask, choice: str, facts: Facts, more: TeamFacts) -> Chances:
    """[usage trap, commitment], in mean costs of a resource."""
    severity = task.damage_multiple * outcomes.STAGE_SEVERITY[facts.stage] + more.stake
    by_usage = -severity * broken_by(choice, facts, more.found_trap)
    by_commitment = NO_TRAP
    if choice in BUCKET_TERMS:
        cut, fee = BUCKET_TERMS[choice]
        reads = facts.reads + UNSEEN_READS * (not facts.asked)
        moved = more.old_share if choice == "add_lifecycle_policy" else 1.0
        by_usage += moved * (cut - fee * reads)
    elif facts.kind <= Kind.ELASTICSEARCH:
        by_commitment = compute_saving(choice, facts, more)
    else:
        by_usage += 1.0 if choice == "terminate" else more.rightsizing_cut
    return np.asarray(more.cost * (by_usage[:, None] + by_commitment))


def compute_saving(choice: str, facts: Facts, more: TeamFacts) -> Chances:
    """By commitment, as a share of the resource's cost."""
    change = change_of(choice, facts)
    if change == Change.TERMINATE:
        return np.asarray(1 - COMPUTE_SHARE * ONLY[Trap.RESERVED])
    kept = max(COMPUTE_SHARE - more.rightsizing_cut * DECISIONS[choice].resizes, 0.0)
    steadiness = facts.cpu_mean / max(facts.cpu_peak, 1e-9)
    billed_shares: dict[int, float] = {
        Change.RESERVE: outcomes.RESERVED_SHARE[facts.kind],
        Change.RUN_BUSINESS_HOURS: outcomes.BUSINESS_HOURS_SHARE,
        Change.RUN_WEEKDAYS: outcomes.WEEKDAYS_SHARE,
        Change.AUTOSCALE: steadiness + outcomes.AUTOSCALING_FLOOR * (1 - steadiness),
    }
    billed = kept * billed_shares.get(change, 1.0)
    saving = (COMPUTE_SHARE - billed) * (1 - ONLY[Trap.RESERVED])
    if change == Change.RESERVE:
        saving -= billed * ONLY[Trap.RESERVED] + kept * UNUSED_SHARE * ONLY[Trap.RETIRING]
    return np.asarray(saving)
