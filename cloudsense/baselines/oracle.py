"""Policies that read the hidden world."""

import copy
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
from cloudsense.rules.moves import uncover
from cloudsense.rules.outcomes import judge, net
from cloudsense.rules.results import verdicts
from cloudsense.state import CloudHead, Plan, Resource, Settings

ACTION_COUNT = len(ACTION_NAMES)


@rule
def fill_gains(task: Settings, head: CloudHead, resources: Rows[Resource], gains: Records) -> None:
    """`gains[row, asked, action]`: the true worth of each legal decision. It uncovers each row."""
    for index in range(len(resources)):
        resource = resources[index]
        for asked in range(2):
            if asked:
                uncover(task, resource)
            for action in range(FIRST_DECISION, ACTION_COUNT):
                if legal_decisions(resource) >> action & 1:
                    plan = plan_for(resource, action)
                    gains[index, asked, action] = net(judge(task, resource, resource.truth, plan))


def numeric_oracle(context: Context) -> NumericPolicy:
    """Numeric actions size a resource by what has been seen, so even the oracle has to ask."""
    lane, question_steps = context.hidden, context.task.question_steps
    count = len(lane.cases)
    gains = np.zeros((count, 2, ACTION_COUNT))
    copy.deepcopy(lane).call(fill_gains, gains)
    # Each resource offers a decision and then a question. Take those that gain most for a step.
    unasked, asked = gains.max(axis=2).T
    decision_rate = np.maximum(unasked, asked / (1 + question_steps))
    question_rate = np.minimum((asked - unasked) / question_steps, decision_rate)
    rates = np.concatenate([decision_rate, question_rate])
    moves, steps_left = np.zeros(count, int), context.task.max_steps
    for offer in np.argsort(-rates, kind="stable")[: np.count_nonzero(rates > 0)]:
        steps = 1 if offer < count else question_steps
        if steps <= steps_left:
            moves[offer % count] += 1
            steps_left -= steps

    def policy(observation: Floats, info: Info) -> int:
        index = lane.head["focus"]
        if moves[index] == 2 and info["action_mask"][ASK]:
            return ASK
        return int(gains[index, moves[index] - 1].argmax()) if moves[index] else NEXT

    return policy


@rule
def true_best_plan(task: Settings, head: CloudHead, resources: Rows[Resource], index: int) -> Plan:
    return best_plan(task, resources[index], resources[index].truth)


def typed_oracle(context: Context) -> TypedPolicy:
    lane, task = context.hidden, context.task
    rows = visible_rows(lane)

    def actions() -> Iterator[CloudAction]:
        listings = task.listings(lane, rows)
        for index in np.argsort(-verdicts(lane, by_truth=True)["best"], kind="stable").tolist():
            plan: Any = lane.call(true_best_plan, index)
            yield action_of(task.price_list, rows[index], listings[index].resource_id, plan)

    upcoming = actions()
    return lambda observation: next(upcoming)
