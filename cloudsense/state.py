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
MOST_TEAMS = 4  # as many as the numeric observation can tell apart
LONGEST_REPORT_DELAY = 7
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


class TeamOdds:
    """The chances that traps and hints are drawn with in an account that has teams."""

    habit_strength: Float64  # that a resource has the trap which its team's habit gives it
    usage_trap_rate: Float64  # that it has one otherwise
    commitment_trap_rate: Float64
    hint_accuracy: Float64  # in a team that keeps its tags


class Settings:
    damage_multiple: Float64
    gp3_price: Float64
    iops_price: Float64
    usage_odds: Odds
    commitment_odds: Odds
    team_odds: TeamOdds
    report_chance: Float64
    class_price: Annotated[Float64Array, len(StorageClass)]
    retrieval_price: Annotated[Float64Array, len(StorageClass)]
    sizes: Annotated[Rows[Capacity], record_dtype(Capacity), MOST_SIZES]
    first_good_buy: Annotated[Int16Array, len(Pool)]
    last_good_buy: Annotated[Int16Array, len(Pool)]
    max_steps: Int32
    question_steps: Int32
    report_delay: Int32
    teams: Int32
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
    team: Int8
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
    growth: Float32  # a year's highest demand over the sample's, traps apart
    caller: Int16  # the undeclared dependent, if it is in this account
    usage_trap: Int8
    called_hours: Int8  # when its declared dependents need it
    owner: Int8
    incident: Int8  # what its decision broke

    # The course of the episode. This order leaves no padding, so that a row is three cache lines.
    following: Int16  # the row that the numeric view shows next
    new_size: Int16
    new_nodes: Int16
    new_storage_gb: Int32
    asked: Bool
    decided: Bool
    found_trap: Int8  # the usage trap that an answer or a report has shown
    owner_is_contradicted: Bool  # by the records that came with the answer
    reported_incident: Int8
    change: Int8
    new_class: Int8
    sort_key: Int64  # room for sorting, since rules allocate nothing; not about this row


class CloudHead(Head):
    bill: Float64
    scale: Float64  # hidden: the dollars a month that make a score of 1
    saved: Float64  # hidden: the true fall in the bill
    damage: Float64  # hidden
    incidents: Int32  # hidden
    # Hidden: the row to report at each move, or NOBODY. The index wraps around.
    due_reports: Annotated[Int16Array, LONGEST_REPORT_DELAY + 1]
    moves: Int32  # questions, decisions and invalid actions so far
    reported: Int32  # the row whose incident came to light with the last move, or NOBODY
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
