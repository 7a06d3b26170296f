"""The board view: every resource at once, and any question or decision on any of them."""

import numpy as np

from casework.engine.board import UNRELATED, Board
from casework.engine.compiler import inlined_rule, rule
from casework.engine.lanes import Lane
from casework.engine.records import Floats, Records, Rows
from cloudsense.generate.accounts import gateway_of, is_host
from cloudsense.generate.blueprints import Tables
from cloudsense.generate.services import DEPENDENCY_OFFSETS
from cloudsense.numeric.focus import ACTION_NAMES, ASK, NEXT, legal_decisions, plan_for
from cloudsense.numeric.observation import (
    HINT_SLOTS,
    OBSERVATION_NAMES,
    Slot,
    observe_needs,
    observe_sample,
    squash,
)
from cloudsense.rules.moves import ask, decide
from cloudsense.state import NOBODY, CloudHead, Resource, Settings
from cloudsense.terms import Incident, Trap

# A resource has the slots that it has in focus. The first few, which there describe the whole
# audit, say here what has become of it.
STATUS_NAMES = ("is_case", "decided", "incident_reported", "owner_is_contradicted")
DECIDED, INCIDENT_REPORTED, OWNER_IS_CONTRADICTED = range(1, Slot.COST_SHARE)
FOUND_SLOTS = len(OBSERVATION_NAMES)
FEATURE_NAMES = (
    *STATUS_NAMES,
    *OBSERVATION_NAMES[Slot.COST_SHARE :],
    *(f"found_{trap.name.lower()}" for trap in Trap if Trap.NONE < trap < Trap.RETIRING),
)

MOST_NEEDS = 4  # all that a generated resource has; a user's may have more, which are left out
SAME_TEAM, CALLED_BY, FIRST_NEED = range(3)
RELATION_NAMES = ("same_team", "called_by", *(f"needs_{place + 1}" for place in range(MOST_NEEDS)))
# For each blueprint, how many rows further on its dependencies are, and then zeros.
NEED_OFFSETS = np.array([(*own, *[0] * (MOST_NEEDS - len(own))) for own in DEPENDENCY_OFFSETS])


@inlined_rule
def describe(
    task: Settings,
    head: CloudHead,
    resources: Rows[Resource],
    index: int,
    out: Floats,
    relations: Records,
) -> None:
    resource = resources[index]
    observe_sample(task, resource, out)
    observe_needs(task, resource, out)
    out[Slot.COST_SHARE] = cost_share = resource.cost / max(head.bill, 1e-9)
    out[Slot.COST_OVER_MEAN] = squash(cost_share * len(resources))
    # Hints stay after an answer, because the two together tell how far a team's tags hold.
    out[HINT_SLOTS + resource.usage_hint] = out[HINT_SLOTS + resource.commitment_hint] = 1.0
    out[HINT_SLOTS] = resource.usage_hint + resource.commitment_hint == Trap.NONE
    out[DECIDED] = resource.decided
    out[INCIDENT_REPORTED] = resource.reported_incident != Incident.NONE
    out[OWNER_IS_CONTRADICTED] = resource.owner_is_contradicted
    if resource.found_trap != Trap.NONE:
        out[FOUND_SLOTS + resource.found_trap - 1] = 1.0
    if resource.asked and resource.caller != NOBODY:
        relations[CALLED_BY] = resource.caller


@rule
def relate(
    task: Settings, head: CloudHead, resources: Rows[Resource], tables: Tables, out: Records
) -> None:
    """Each team, by its first row, and the declared dependencies."""
    for team in range(task.teams):
        first = UNRELATED
        for index in range(len(resources)):
            if resources[index].team == team:
                first = out[index, SAME_TEAM] = index if first == UNRELATED else first
    _, _, links, _ = tables
    for position in range(0 if task.is_generated else len(links)):
        add_need(out, links[position].dependent, links[position].dependency)
    for index in range(len(resources) if task.is_generated else 0):
        resource = resources[index]
        for offset in NEED_OFFSETS[resource.blueprint % len(NEED_OFFSETS)]:
            if offset:
                add_need(out, index, index + offset)
        if task.has_gateways and is_host(resource):
            add_need(out, index, gateway_of(resource.stage))


@inlined_rule
def add_need(relations: Records, dependent: int, dependency: int) -> None:
    for column in range(FIRST_NEED, FIRST_NEED + MOST_NEEDS):
        if relations[dependent, column] == UNRELATED:
            relations[dependent, column] = dependency
            return


@inlined_rule
def summarise(task: Settings, head: CloudHead, resources: Rows[Resource], out: Floats) -> None:
    out[0] = head.steps_left / task.max_steps
    out[1] = head.undecided / len(resources)
    out[2] = squash(head.steps_left / max(head.undecided, 1))


@inlined_rule
def legal(task: Settings, head: CloudHead, resources: Rows[Resource], index: int) -> int:
    """Moves are the focus view's actions without `next`."""
    resource = resources[index]
    actions = (not resource.asked) << ASK | legal_decisions(resource)
    return (actions >> ASK) * (not resource.decided)


@inlined_rule
def act(task: Settings, head: CloudHead, resources: Rows[Resource], index: int, move: int) -> float:
    if move == 0:
        ask(task, head, resources, index)
        return 0.0
    return decide(task, head, resources, index, plan_for(resources[index], ASK + move))


@inlined_rule
def finish(task: Settings, head: CloudHead, resources: Rows[Resource]) -> float:
    head.done = True
    return 0.0


@inlined_rule
def changed(
    task: Settings, head: CloudHead, resources: Rows[Resource], index: int, out: Records
) -> int:
    out[0], out[1] = index, head.reported
    return 1 + (head.reported != NOBODY)


def from_focus(lane: Lane, action: int) -> tuple[int, int] | None:
    return None if action == NEXT else (int(lane.head["focus"]), action - ASK)


BOARD = Board(
    id="CloudSenseBoard-v0",
    feature_names=FEATURE_NAMES,
    relation_names=RELATION_NAMES,
    summary_names=("steps_left", "resources_undecided", "steps_per_undecided_resource"),
    move_names=ACTION_NAMES[ASK:],
    describe=describe,
    summarise=summarise,
    legal=legal,
    act=act,
    finish=finish,
    changed=changed,
    from_focus=from_focus,
    relate=relate,
)
