"""The compiled loops, written once as closures over an environment's rules."""

from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from casework.engine.compiler import compile_driver, inlined_rule
from casework.engine.draws import open_next_world, world_id
from casework.engine.records import Floats, Head, Mask, Records
from casework.engine.rules import Rules

Rule = Callable[..., Any]
Tables = tuple[Records, ...]

LANES_AHEAD = 4  # enough work to cover a trip to main memory
REWARD, SCORE, COST, FIRST_MEASURE = range(4)  # the rows of `numbers` in `step_many`


class Drivers(NamedTuple):
    start_many: Any
    step_one: Any
    step_many: Any


@inlined_rule
def begin(
    start: Rule, task: Any, head: Head, cases: Records, tables: Tables, num_worlds: int
) -> None:
    open_next_world(head, num_worlds)
    head.score = 0.0
    head.paid = 0.0
    head.done = False
    start(task, head, cases, tables)


@inlined_rule
def advance(
    act: Rule, refuse: Rule, task: Any, head: Head, cases: Records, action: int
) -> tuple[float, bool]:
    # Judging the action by the stored mask keeps the two from ever disagreeing.
    invalid = (head.legal >> action) & 1 == 0
    reward = refuse(task, head, cases) if invalid else act(task, head, cases, action)
    head.score += reward
    return reward, invalid


@inlined_rule
def show(
    legal: Rule,
    observe: Rule,
    sizes: tuple[int, int],
    task: Any,
    head: Head,
    cases: Records,
    observation: Floats,
    mask: Mask,
) -> None:
    # The sizes are compile-time constants, so both loops become a few vector instructions.
    observation_size, action_count = sizes
    for slot in range(observation_size):
        observation[slot] = 0.0
    observe(task, head, cases, observation)
    if not head.done:  # a finished episode keeps its last mask, which is never empty
        head.legal = legal(task, head, cases)
    legal_actions = head.legal
    for action in range(action_count):
        mask[action] = (legal_actions >> action) & 1


@inlined_rule
def do_nothing(task: Any, head: Head, cases: Records) -> None:
    """The `look_ahead` of rules that have none."""


def cost_reader(field: str | None) -> Rule:
    """A rule that gives the cost so far of the episode in a head."""
    if field is None:
        return inlined_rule(lambda head: 0.0)
    return inlined_rule(lambda head: np.float64(head[field]))


@cache
def drivers_for(rules: Rules) -> Drivers:
    start, legal, observe = rules.start, rules.legal, rules.observe
    act, refuse, measure = rules.act, rules.refuse, rules.measure
    look_ahead = rules.look_ahead or do_nothing
    cost_so_far = cost_reader(rules.cost_field)
    sizes = len(rules.observation_names), len(rules.action_names)

    def start_many(
        tasks: Records,
        heads: Records,
        cases: Records,
        tables: Tables,
        case_count: int,
        num_worlds: int,
        lanes: Records,
        anew: bool,
        observations: Floats,
        masks: Mask,
    ) -> None:
        """Show the given lanes, after starting their next episodes if `anew`."""
        for lane in lanes:
            task, head, rows = tasks[0], heads[lane], cases[lane][:case_count]
            if anew:
                begin(start, task, head, rows, tables, num_worlds)
            show(legal, observe, sizes, task, head, rows, observations[lane], masks[lane])

    def step_one(
        tasks: Records,
        heads: Records,
        cases: Records,
        num_worlds: int,
        action: int,
        observation: Floats,
        mask: Mask,
    ) -> tuple[float, bool, float, bool, float, np.uint64]:
        task, head, rows = tasks[0], heads[0], cases[0]
        cost_before = cost_so_far(head)
        reward, invalid = advance(act, refuse, task, head, rows, action)
        show(legal, observe, sizes, task, head, rows, observation, mask)
        world = world_id(head, num_worlds) if head.done else np.uint64(0)
        return reward, head.done, head.score, invalid, cost_so_far(head) - cost_before, world

    def step_many(
        tasks: Records,
        heads: Records,
        cases: Records,
        tables: Tables,
        case_count: int,
        num_worlds: int,
        lanes: Records,
        actions: Records,
        observations: Floats,
        masks: Mask,
        numbers: Records,
        flags: Records,
        worlds: Records,
    ) -> bool:
        """Step the given lanes, restarting finished ones. False if an action is unknown."""
        unknown = False
        for lane in range(len(actions)):
            unknown |= (actions[lane] < 0) | (actions[lane] >= sizes[1])
        if unknown:
            return False
        task = tasks[0]
        for position in range(len(lanes)):
            lane, later = lanes[position], lanes[min(position + LANES_AHEAD, len(lanes) - 1)]
            look_ahead(task, heads[later], cases[later][:case_count])
            head, rows = heads[lane], cases[lane][:case_count]
            if head.done:
                begin(start, task, head, rows, tables, num_worlds)
            else:
                cost_before = cost_so_far(head)
                reward, invalid = advance(act, refuse, task, head, rows, actions[lane])
                numbers[REWARD, lane], numbers[SCORE, lane] = reward, head.score
                numbers[COST, lane] = cost_so_far(head) - cost_before
                flags[0, lane], flags[1, lane] = head.done, invalid
                if head.done:
                    measure(task, head, rows, numbers[FIRST_MEASURE:, lane])
                    worlds[lane] = world_id(head, num_worlds)
            show(legal, observe, sizes, task, head, rows, observations[lane], masks[lane])
        return True

    package = package_of(start)
    return Drivers(
        compile_driver(start_many, "start_many", package),
        compile_driver(step_one, "step_one", package),
        compile_driver(step_many, "step_many", package, nogil=True),
    )


@cache
def caller_for(function: Rule) -> Any:
    """A driver that runs one rule on a single lane, for typed episodes and oracles."""

    def call(tasks: Records, heads: Records, cases: Records, *arguments: Any) -> Any:
        return function(tasks[0], heads[0], cases[0], *arguments)

    label = f"{function.__module__}.{function.__name__}"
    return compile_driver(call, label, package_of(function))


def package_of(function: Rule) -> str:
    return function.__module__.partition(".")[0]
