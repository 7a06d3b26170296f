"""Compiled entry points for typed episodes, panels and reports."""

from typing import Any

import numpy as np

from casework.engine.compiler import inlined_rule, rule
from casework.engine.lanes import Lane
from casework.engine.records import Float64, Records, Rows, record_dtype
from cloudsense.rules.best_plan import best_gain
from cloudsense.rules.changes import make_plan
from cloudsense.rules.moves import decide
from cloudsense.rules.outcomes import judge
from cloudsense.state import CloudHead, Plan, Resource, Settings


class Verdict:
    """What a resource's decision came to, in dollars a month. All zero without a decision."""

    saving: Float64  # after fees and stranded commitments
    waste: Float64  # those fees and commitments
    damage: Float64
    incident: Float64
    best: Float64  # the most that any decision could have gained


@rule
def play(
    task: Settings,
    head: CloudHead,
    resources: Rows[Resource],
    index: int,
    change: int,
    size: int,
    nodes: int,
    storage_gb: int,
    storage_class: int,
) -> tuple[float, float, float, float]:
    """Decide. Gives the true reward, then the saving, waste and damage by visible facts."""
    resource = resources[index]
    plan = make_plan(change, size, nodes, storage_gb, storage_class)
    expected = judge(task, resource, resource.seen, plan)
    reward = decide(task, head, resources, index, plan)
    return reward, expected.saving, expected.waste, expected.damage


@inlined_rule
def chosen_plan(resource: Resource) -> Plan:
    return make_plan(
        resource.change,
        resource.new_size,
        resource.new_nodes,
        resource.new_storage_gb,
        resource.new_class,
    )


@rule
def fill_verdicts(
    task: Settings, head: CloudHead, resources: Rows[Resource], by_truth: bool, out: Rows[Verdict]
) -> None:
    for index in range(len(resources)):
        resource, verdict = resources[index], out[index]
        needs = resource.truth if by_truth else resource.seen
        verdict.best = best_gain(task, resource, needs)
        if resource.decided:
            outcome = judge(task, resource, needs, chosen_plan(resource))
            verdict.saving, verdict.damage = outcome.saving - outcome.waste, outcome.damage
            verdict.waste, verdict.incident = outcome.waste, outcome.incident


def verdicts(lane: Lane, by_truth: bool) -> Records:
    """A `Verdict` for each resource, by the hidden truth or by what the agent has seen."""
    out: Any = np.zeros(len(lane.cases), record_dtype(Verdict))
    lane.call(fill_verdicts, by_truth, out)
    return np.asarray(out)


def best_total(results: Records, steps: int) -> float:
    """The most that could be gained, if each decision takes one of `steps`."""
    return float(np.sort(results["best"])[-steps:].sum())
