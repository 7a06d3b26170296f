"""The records that hold an account, and the values that the rules pass between them."""

from typing import Annotated, NamedTuple

from casework.engine.records import (
    Bool,
    Float32,
    Float64,
    Float64Array,
    Head,
    Int8,
    Int16,
    Int16Array,
    Int32,
    Int64,
    Rows,
    record_dtype,
)
from cloudsense.terms import Pool, StorageClass

MOST_RESOURCES = 20_000
MOST_SIZES = 4096
MILLICORES_PER_VCPU = 1000
MB_PER_GB = 1024
NOBODY = -1  # in a field that holds the index of a resource


class Capacity:
    """What one node of a size offers. Whole numbers make every comparison exact."""

    monthly_price: Float64
    surcharge: Float64  # a month, for each millicore of mean use above the baseline
    peak_millicores: Int32
    sustained_millicores: Int32
    baseline_millicores: Int32
    memory_mb: Int32
    is_for_testing: Bool  # it is unstable under a production load


class Odds:
    """The chances of one kind of trap, in the order in which they are drawn."""

    hint: Float64
    trap_if_hinted: Float64
    trap_if_unhinted: Float64


class Settings:
    damage_multiple: Float64
    gp3_price: Float64
    iops_price: Float64
    usage_odds: Odds
    commitment_odds: Odds
    class_price: Annotated[Float64Array, len(StorageClass)]
    retrieval_price: Annotated[Float64Array, len(StorageClass)]
    sizes: Annotated[Rows[Capacity], record_dtype(Capacity), MOST_SIZES]
    first_good_buy: Annotated[Int16Array, len(Pool)]
    last_good_buy: Annotated[Int16Array, len(Pool)]
    max_steps: Int32
    is_generated: Bool  # false for a user's own account
    has_gateways: Bool


class Needs:
    """What a resource must be given so that nothing breaks."""

    memory_mb: Int64
    peak_millicores: Int32
    mean_millicores: Int32
    storage_gb: Int32  # the data on its disk, without free space
    reads: Float32  # how many times over a bucket's contents are read in a month
    stake: Float32  # the monthly cost of the live resources that would go down with it
    fit_size: Int16  # the cheapest size and node count that meet these needs
    fit_nodes: Int16
    hours: Int8
    retires_in: Int8  # months, or 0 if it is staying
    reserved: Bool
    is_standby: Bool  # it needs its whole capacity, for a failover that no metric has seen


class Resource:
    """One row of the account."""

    seen: Needs  # what the agent has reason to believe
    truth: Needs  # hidden until the agent asks

    # The inventory.
    cost: Float64
    price_factor: Float64  # what it pays over the list price, such as 2 for Multi-AZ
    storage_price: Float32
    storage_gb: Float32
    blueprint: Int16
    size: Int16
    nodes: Int16
    kind: Int8
    pool: Int8
    stage: Int8
    storage_class: Int8
    is_cluster: Bool  # its node count can change
    is_replica: Bool
    has_replica: Bool
    is_gp2: Bool  # a volume of the older type, which can move to gp3
    is_critical: Bool
    has_backups: Bool
    is_discounted: Bool  # it already has a schedule, autoscaling or a lifecycle policy
    has_dependents: Bool
    has_hinted_dependent: Bool

    # The 14-day sample, in shares of capacity, and the hints, which may be stale.
    look: Int8
    active_hours: Int8
    usage_hint: Int8
    commitment_hint: Int8
    cpu_mean: Float32
    cpu_peak: Float32
    memory: Float32
    storage_used: Float32
    traffic: Float32  # connections, requests or operations, by kind
    reads: Float32
    old_share: Float32  # of a bucket's bytes, older than 30 days

    # Hidden.
    caller: Int16  # the undeclared dependent, if it is in this account
    usage_trap: Int8

    # The course of the episode.
    asked: Bool
    decided: Bool
    change: Int8
    new_class: Int8
    new_size: Int16
    new_nodes: Int16
    new_storage_gb: Int32
    following: Int16  # the row that the numeric view shows next
    heap: Int64  # room for sorting, since rules allocate nothing; not about this row


class CloudHead(Head):
    bill: Float64
    scale: Float64  # hidden: the dollars a month that make a score of 1
    saved: Float64  # hidden: the true fall in the bill
    damage: Float64  # hidden
    incidents: Int32  # hidden
    steps_left: Int32
    undecided: Int32
    focus: Int32
    following: Int32  # a copy of its `following`, to find that row without loading this one
    queued: Int32  # resources that the numeric view has yet to show
    cost_ahead: Float64  # what those cost


class Plan(NamedTuple):
    """A final decision. Whatever it leaves alone has the resource's present value."""

    change: int
    size: int
    nodes: int
    storage_gb: int
    storage_class: int


class Outcome(NamedTuple):
    """What a plan comes to, in dollars a month."""

    saving: float  # at list prices
    waste: float  # fees and stranded commitments, which eat into the saving
    damage: float
    incident: int
