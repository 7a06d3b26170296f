"""The moves of an episode, which every view shares: ask, decide, or waste a step."""

from casework.engine.compiler import inlined_rule, rule
from casework.engine.draws import key_for, uniform
from casework.engine.records import Floats, Rows
from cloudsense.rules.outcomes import judge, net
from cloudsense.rules.sizing import fit, set_demand
from cloudsense.state import NOBODY, CloudHead, Plan, Resource, Settings
from cloudsense.terms import Incident, Owner, Trap

INVALID_REWARD = -0.005
MEASURE_NAMES = ("dollars_saved", "incidents", "damage_dollars", "monthly_bill")
REPORT_DRAW = 1  # the purpose of the keyed draw that decides whether an incident is noticed


@inlined_rule
def open_audit(task: Settings, head: CloudHead, resources: Rows[Resource]) -> None:
    head.steps_left, head.undecided = task.max_steps, len(resources)
    head.saved = head.damage = 0.0
    head.incidents = head.moves = 0
    head.reported = NOBODY
    for slot in range(len(head.due_reports)):
        head.due_reports[slot] = NOBODY


@inlined_rule
def end_move(task: Settings, head: CloudHead, resources: Rows[Resource], steps: int) -> None:
    """Spend a move's steps, or all that are left, and deliver the report that is due."""
    head.steps_left = max(head.steps_left - steps, 0)
    head.done = (head.steps_left == 0) | (head.undecided == 0)
    if task.report_chance > 0:
        slot = head.moves % len(head.due_reports)
        head.reported, head.due_reports[slot] = head.due_reports[slot], NOBODY
        if head.reported != NOBODY:
            broken = resources[head.reported]
            broken.reported_incident, broken.found_trap = broken.incident, broken.usage_trap
    head.moves += 1


@rule
def refuse(task: Settings, head: CloudHead, resources: Rows[Resource]) -> float:
    end_move(task, head, resources, 1)
    return INVALID_REWARD


@rule
def ask(task: Settings, head: CloudHead, resources: Rows[Resource], index: int) -> None:
    uncover(task, resources[index])
    end_move(task, head, resources, task.question_steps)


@inlined_rule
def only_the_owner_knows(trap: int) -> bool:
    """Whether the trap leaves no mark in metrics, job schedules, flow logs or billing."""
    return (trap == Trap.FAILOVER) | (trap == Trap.RETENTION) | (trap == Trap.RETIRING)


@inlined_rule
def uncover(task: Settings, resource: Resource) -> None:
    """The records and an informed owner together tell the truth."""
    fit_size, fit_nodes, hours = (
        resource.seen.fit_size,
        resource.seen.fit_nodes,
        resource.seen.hours,
    )
    resource.seen = resource.truth
    resource.asked, resource.found_trap = True, resource.usage_trap
    if resource.truth.is_standby:  # the advised size comes from metrics, which saw no failover
        resource.seen.fit_size, resource.seen.fit_nodes = fit_size, fit_nodes
    if resource.owner != Owner.INFORMED:
        leave_out_what_the_owner_misses(task, resource, hours)


@rule
def leave_out_what_the_owner_misses(task: Settings, resource: Resource, sampled_hours: int) -> None:
    """Make the answer the very one that the resource would give if it had no such trap."""
    seen = resource.seen
    resource.owner_is_contradicted = resource.owner == Owner.CONTRADICTED
    seen.retires_in = 0
    if only_the_owner_knows(resource.usage_trap):
        resource.found_trap = Trap.NONE.value
        seen.hours = max(sampled_hours, resource.called_hours)
    if seen.is_standby:
        seen.is_standby = False
        growth = resource.growth
        mean, peak, memory = resource.cpu_mean, resource.cpu_peak, resource.memory
        set_demand(task, resource, seen, mean * growth, peak * growth, memory * growth)
        fit(task, resource, seen)


@inlined_rule
def decide(
    task: Settings, head: CloudHead, resources: Rows[Resource], index: int, plan: Plan
) -> float:
    """Make a resource's final decision, and give its true reward."""
    resource = resources[index]
    outcome = judge(task, resource, resource.truth, plan)
    resource.decided, resource.change, resource.incident = True, plan.change, outcome.incident
    resource.new_size, resource.new_nodes = plan.size, plan.nodes
    resource.new_storage_gb, resource.new_class = plan.storage_gb, plan.storage_class
    head.saved += outcome.saving - outcome.waste
    head.damage += outcome.damage
    head.incidents += outcome.incident != Incident.NONE
    head.undecided -= 1
    if task.report_chance > 0 and outcome.incident != Incident.NONE:
        is_noticed = uniform(key_for(head.world, index, REPORT_DRAW)) < task.report_chance
        slot = (head.moves + task.report_delay) % len(head.due_reports)
        head.due_reports[slot] = index if is_noticed else NOBODY
    end_move(task, head, resources, 1)
    return net(outcome) / head.scale


@rule
def measure(task: Settings, head: CloudHead, resources: Rows[Resource], out: Floats) -> None:
    out[0], out[1], out[2], out[3] = head.saved, head.incidents, head.damage, head.bill
