"""The board view's compiled loops. A step draws again only the rows that it has changed."""

from functools import cache
from typing import Any, NamedTuple

import numpy as np

from casework.engine.board import FULL, UNRELATED, Board
from casework.engine.compiler import compile_driver, inlined_rule, rule
from casework.engine.draws import world_id
from casework.engine.drivers import (
    COST,
    FIRST_MEASURE,
    LANES_AHEAD,
    REWARD,
    SCORE,
    Tables,
    begin,
    cost_reader,
    package_of,
)
from casework.engine.prefetch import prefetch
from casework.engine.records import Floats, Head, Mask, Records
from casework.engine.rules import Rules

CHANGES_PER_CASE = 4


class BoardArrays(NamedTuple):
    """What each lane shows. The first axis is the lane."""

    cases: Records
    relations: Records
    links: Records  # for each case, the lowest row that links have joined it with
    summary: Floats
    masks: Mask
    # Scratch space, since rules allocate nothing. Lanes share it, so each thread has its own.
    features: Floats
    changed: Records


class BoardDrivers(NamedTuple):
    start_many: Any
    step_many: Any


def new_board_arrays(board: Board, count: int, rows: int) -> BoardArrays:
    feature_count = len(board.feature_names)
    return BoardArrays(
        cases=np.zeros((count, rows, feature_count), np.uint8),
        relations=np.zeros((count, rows, len(board.relation_names)), np.int16),
        links=np.zeros((count, rows), np.int16),
        summary=np.zeros((count, len(board.summary_names)), np.float32),
        masks=np.zeros((count, board.action_count(rows)), np.int8),
        features=np.zeros(feature_count, np.float32),
        changed=np.zeros(CHANGES_PER_CASE * rows, np.int16),
    )


@rule
def clear_board(shown: BoardArrays, lane: int, case_count: int, move_count: int) -> None:
    """Nothing is related or linked, any two cases can be linked, and later rows are padding."""
    mask, rows = shown.masks[lane], shown.cases.shape[1]
    stride = (len(mask) - 1) // rows
    shown.relations[lane].fill(UNRELATED)
    shown.links[lane].fill(UNRELATED)
    shown.cases[lane, case_count:].fill(0)
    mask.fill(0)
    mask[-1] = 1
    for index in range(case_count if stride > move_count else 0):
        partners = mask[index * stride + move_count :][:case_count]
        partners.fill(1)
        partners[index] = 0


@inlined_rule
def join_groups(shown: BoardArrays, lane: int, index: int, other: int, move_count: int) -> None:
    """Give two cases' groups one label, and forbid every link between them."""
    mask, links, members = shown.masks[lane], shown.links[lane], shown.changed
    stride, size = move_count + len(links), 0
    for case in (index, other):
        links[case] = case if links[case] == UNRELATED else links[case]
    kept, dropped = min(links[index], links[other]), max(links[index], links[other])
    # Both groups' members are listed, from the two ends, with no branch to mispredict.
    last = len(members) - 1
    for case in range(len(links)):
        members[size] = members[last] = case
        size += links[case] == kept
        last -= links[case] == dropped
    for case in members[last + 1 :]:
        links[case] = kept
        for member in members[:size]:
            mask[np.uint64(case * stride + move_count + member)] = 0
            mask[np.uint64(member * stride + move_count + case)] = 0


@inlined_rule
def relate_nothing(task: Any, head: Head, cases: Records, tables: Tables, out: Records) -> None:
    """The `relate` of a board that has none."""


@inlined_rule
def link_nothing(task: Any, head: Head, cases: Records, index: int, other: int) -> float:
    """The `link` of a board that has none."""
    return 0.0


@cache
def board_drivers_for(rules: Rules, board: Board) -> BoardDrivers:
    start, refuse, measure = rules.start, rules.refuse, rules.measure
    describe, summarise, legal = board.describe, board.summarise, board.legal
    act, finish, changed = board.act, board.finish, board.changed
    relate, link = board.relate or relate_nothing, board.link or link_nothing
    cost_so_far = cost_reader(rules.cost_field)
    feature_count, move_count = len(board.feature_names), len(board.move_names)
    has_links = board.link is not None

    @inlined_rule
    def draw_row(
        task: Any, head: Head, cases: Records, shown: BoardArrays, lane: int, index: int
    ) -> None:
        features, row = shown.features, shown.cases[lane, index]
        for slot in range(feature_count):
            features[slot] = 0.0
        describe(task, head, cases, index, features, shown.relations[lane, index])
        features[0] = 1.0
        for slot in range(feature_count):
            level = np.int32(features[slot] * np.float32(FULL) + np.float32(0.5))
            row[slot] = min(max(level, np.int32(0)), np.int32(FULL))
        moves = legal(task, head, cases, index)
        mask = shown.masks[lane, index * (move_count + has_links * shown.cases.shape[1]) :]
        for move in range(move_count):
            mask[move] = moves >> move & 1

    @rule
    def begin_board(
        task: Any,
        head: Head,
        cases: Records,
        tables: Tables,
        num_worlds: int,
        shown: BoardArrays,
        lane: int,
    ) -> None:
        begin(start, task, head, cases, tables, num_worlds)
        clear_board(shown, lane, len(cases), move_count)
        relate(task, head, cases, tables, shown.relations[lane])
        for index in range(len(cases)):
            draw_row(task, head, cases, shown, lane, index)
        summarise(task, head, cases, shown.summary[lane])

    @inlined_rule
    def play(
        task: Any, head: Head, cases: Records, shown: BoardArrays, lane: int, action: int
    ) -> float:
        index, move = divmod(action, move_count + has_links * shown.cases.shape[1])
        if not shown.masks[lane, action]:
            index, reward = 0, refuse(task, head, cases)
        elif index == shown.cases.shape[1]:
            index, reward = 0, finish(task, head, cases)
        elif move < move_count:
            reward = act(task, head, cases, index, move)
        else:
            reward = link(task, head, cases, index, move - move_count)
            join_groups(shown, lane, index, move - move_count, move_count)
        for place in range(changed(task, head, cases, index, shown.changed)):
            draw_row(task, head, cases, shown, lane, int(np.int64(shown.changed[place])))
        summarise(task, head, cases, shown.summary[lane])
        return reward

    def start_many(
        tasks: Records,
        heads: Records,
        cases: Records,
        tables: Tables,
        case_count: int,
        num_worlds: int,
        shown: BoardArrays,
        lanes: Records,
    ) -> None:
        for lane in lanes:
            rows = cases[lane][:case_count]
            begin_board(tasks[0], heads[lane], rows, tables, num_worlds, shown, lane)

    def step_many(
        tasks: Records,
        heads: Records,
        cases: Records,
        tables: Tables,
        case_count: int,
        num_worlds: int,
        shown: BoardArrays,
        lanes: Records,
        actions: Records,
        numbers: Records,
        flags: Records,
        worlds: Records,
    ) -> bool:
        """Step the given lanes, restarting finished ones. False if an action is unknown."""
        for action in actions:
            if not 0 <= action < shown.masks.shape[1]:
                return False
        task = tasks[0]
        stride = move_count + has_links * shown.cases.shape[1]
        for position in range(len(lanes)):
            lane, later = lanes[position], lanes[min(position + LANES_AHEAD, len(lanes) - 1)]
            prefetch(heads[later])
            prefetch(cases[later, min(actions[later] // stride, case_count - 1)])
            head, rows = heads[lane], cases[lane][:case_count]
            if head.done:
                begin_board(task, head, rows, tables, num_worlds, shown, lane)
                continue
            cost_before, flags[1, lane] = cost_so_far(head), not shown.masks[lane, actions[lane]]
            numbers[REWARD, lane] = play(task, head, rows, shown, lane, actions[lane])
            head.score += numbers[REWARD, lane]
            numbers[SCORE, lane], numbers[COST, lane] = head.score, cost_so_far(head) - cost_before
            flags[0, lane] = head.done
            if head.done:
                measure(task, head, rows, numbers[FIRST_MEASURE:, lane])
                worlds[lane] = world_id(head, num_worlds)
        return True

    package = package_of(start)
    return BoardDrivers(
        compile_driver(start_many, "start_boards", package),
        compile_driver(step_many, "step_boards", package, nogil=True),
    )
