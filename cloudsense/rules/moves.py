"""The moves of an episode, which every view shares: ask, decide, or waste a step."""

from casework.engine.compiler import inlined_rule, rule
from casework.engine.records import Floats, Rows
from cloudsense.rules.outcomes import judge, net
from cloudsense.state import CloudHead, Needs, Plan, Resource, Settings
from cloudsense.terms import Incident

INVALID_REWARD = -0.005
MEASURE_NAMES = ("dollars_saved", "incidents", "damage_dollars", "monthly_bill")


@inlined_rule
def open_audit(task: Settings, head: CloudHead, resources: Rows[Resource]) -> None:
    head.steps_left, head.undecided = task.max_steps, len(resources)
    head.saved = head.damage = 0.0
    head.incidents = 0


@inlined_rule
def spend_step(head: CloudHead) -> None:
    head.steps_left -= 1
    head.done = (head.steps_left == 0) | (head.undecided == 0)


@rule
def refuse(task: Settings, head: CloudHead, resources: Rows[Resource]) -> float:
    spend_step(head)
    return INVALID_REWARD


@inlined_rule
def advice_after_asking(resource: Resource) -> Needs:
    """The advised size comes from metrics alone, so it stays too small for a standby."""
    return resource.seen if resource.truth.is_standby else resource.truth


@rule
def ask(task: Settings, head: CloudHead, resources: Rows[Resource], index: int) -> None:
    """The long look-back, the owner's note and the flow logs together tell the truth."""
    resource = resources[index]
    advice = advice_after_asking(resource)
    fit_size, fit_nodes = advice.fit_size, advice.fit_nodes
    resource.seen = resource.truth
    resource.seen.fit_size, resource.seen.fit_nodes = fit_size, fit_nodes
    resource.asked = True
    spend_step(head)


@inlined_rule
def decide(task: Settings, head: CloudHead, resource: Resource, plan: Plan) -> float:
    """Make a resource's final decision, and give its true reward."""
    outcome = judge(task, resource, resource.truth, plan)
    resource.decided, resource.change = True, plan.change
    resource.new_size, resource.new_nodes = plan.size, plan.nodes
    resource.new_storage_gb, resource.new_class = plan.storage_gb, plan.storage_class
    head.saved += outcome.saving - outcome.waste
    head.damage += outcome.damage
    head.incidents += outcome.incident != Incident.NONE
    head.undecided -= 1
    spend_step(head)
    return net(outcome) / head.scale


@rule
def measure(task: Settings, head: CloudHead, resources: Rows[Resource], out: Floats) -> None:
    out[0], out[1], out[2], out[3] = head.saved, head.incidents, head.damage, head.bill
