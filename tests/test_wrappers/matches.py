"""Matches played in this process, and the same ones over the role sockets."""

from contextlib import ExitStack, contextmanager
from functools import cache
from typing import NamedTuple

from fraudarena.arena import ROLES
from fraudarena.arena.match import Match
from fraudarena.arena.seats.players import player
from fraudarena.arena.tasks import match_task
from tests.test_wrappers.running import ask, socket


class Move(NamedTuple):
    role: str
    action: dict
    observation: dict


class MatchRecording(NamedTuple):
    reset: dict
    moves: list[Move]
    scores: dict


@cache
def record_match(seed=0, task_id="task_1"):
    match = Match(match_task(task_id))
    match.reset(seed)
    players, moves = {role: player(match, role, "reference", seed) for role in ROLES}, []
    while role := match.turn:
        action = players[role]()
        match.step(role, action)
        seen = match.observation(role).model_dump(mode="json", exclude={"metadata"})
        moves.append(Move(role, action.model_dump(mode="json", exclude_none=True), seen))
    reset = {"seed": seed, "task_id": task_id, "case_files": True}
    return MatchRecording(reset, moves, match.scores)


@contextmanager
def seated(url, reset):
    """A new match's id, and a socket in each of its seats."""
    with ExitStack() as stack:
        seats = {role: stack.enter_context(socket(url, f"/ws/{role}")) for role in ROLES}
        match_id = ask(seats[ROLES[0]], "reset", reset)["match_id"]
        for role in ROLES[1:]:
            ask(seats[role], "join", reset | {"match_id": match_id})
        yield match_id, seats


def replay(seats, moves):
    return [ask(seats[move.role], "step", move.action) for move in moves]


def scores_in(state):
    return {role: state[f"{role}_reward"] for role in ROLES}
