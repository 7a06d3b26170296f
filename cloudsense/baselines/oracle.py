"""Policies that read the hidden world."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from casework.engine.compiler import rule
from casework.engine.records import Floats, Records, Rows
from casework.policy import Context, Info, NumericPolicy, TypedPolicy
from cloudsense.episode.actions import action_of
from cloudsense.episode.visible_rows import visible_rows
from cloudsense.models import CloudAction
from cloudsense.numeric.focus import (
    ACTION_NAMES,
    ASK,
    FIRST_DECISION,
    NEXT,
    legal_decisions,
    plan_for,
)
from cloudsense.rules.best_plan import best_plan
from cloudsense.rules.moves import advice_after_asking
from cloudsense.rules.outcomes import judge, net
from cloudsense.state import CloudHead, Plan, Resource, Settings

ACTION_COUNT = len(ACTION_NAMES)


@rule
def fill_gains(task: Settings, head: CloudHead, resources: Rows[Resource], gains: Records) -> None:
    """`gains[row, asked, action]`: the true worth of each legal decision."""
    for index in range(len(resources)):
        resource = resources[index]
        for asked in range(2):
            hours = resource.truth.hours if asked else resource.seen.hours
            advice = advice_after_asking(resource) if asked else resource.seen
            for action in range(FIRST_DECISION, ACTION_COUNT):
                if legal_decisions(resource, hours) >> action & 1:
                    plan = plan_for(resource, hours, advice, action)
                    gains[index, asked, action] = net(judge(task, resource, resource.truth, plan))


def numeric_oracle(context: Context) -> NumericPolicy:
    """Numeric actions size a resource by what has been seen, so even the oracle has to ask."""
    lane = context.hidden
    count = len(lane.cases)
    gains = np.zeros((count, 2, ACTION_COUNT))
    lane.call(fill_gains, gains)
    unasked, asked = gains.max(axis=2).T
    first_step = np.maximum(unasked, asked / 2)
    step_values = np.concatenate([first_step, asked - first_step])
    chosen = np.argsort(-step_values, kind="stable")[: context.task.max_steps]
    steps = np.bincount(chosen[step_values[chosen] > 0] % count, minlength=count)

    def policy(observation: Floats, info: Info) -> int:
        index = lane.head["focus"]
        if steps[index] == 2 and info["action_mask"][ASK]:
            return ASK
        return int(gains[index, steps[index] - 1].argmax()) if steps[index] else NEXT

    return policy


@rule
def true_best_plan(task: Settings, head: CloudHead, resources: Rows[Resource], index: int) -> Plan:
    return best_plan(task, resources[index], resources[index].truth)


def typed_oracle(context: Context) -> TypedPolicy:
    lane, task = context.hidden, context.task
    rows = visible_rows(lane)

    def actions() -> Iterator[CloudAction]:
        for index, listing in enumerate(task.listings(lane, rows)):
            plan: Any = lane.call(true_best_plan, index)
            yield action_of(task.price_list, rows[index], listing.resource_id, plan)

    upcoming = actions()
    return lambda observation: next(upcoming)
