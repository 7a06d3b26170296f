"""Baselines and trained models as players of a typed match."""

from collections.abc import Callable
from typing import Any

import numpy as np

from casework.engine.lanes import Lane
from casework.engine.records import Floats, Records
from casework.policy import Context, Info
from fraudarena.arena import AUDITOR, ROLES, numeric, role_number
from fraudarena.arena.baselines import BASELINES, legal_bits, strategy_policy
from fraudarena.arena.match import Match
from fraudarena.arena.match.actions import pass_of, typed_action
from fraudarena.arena.seats.network import LAYERS, WIDTH, Network, compiled_best_action

Player = Callable[[], Any]  # the typed action to play now


def player(
    match: Match,
    role: str,
    who: str | Network,
    seed: int | None = None,
    mind: Records | None = None,
) -> Player:
    """A player for one role of a match. Players that share a `mind` share what they learn."""
    number = role_number(role)
    if isinstance(who, Network):
        return numeric_player(match, number, network_policy(who))
    check_name(who, number)
    entry = BASELINES[number][who]
    context = Context(match.task, np.random.default_rng(seed), match.lane)
    # A numeric form plays the same and is faster, but a numeric auditor cannot read.
    if entry.typed and (number == AUDITOR or not entry.numeric):
        policy = entry.typed(context)
        return lambda: policy(match.observation(role))
    return numeric_player(match, number, strategy_policy(number, who, context, mind))


def check_name(name: str, role: int) -> None:
    if name not in BASELINES[role]:
        known = ", ".join(BASELINES[role])
        raise ValueError(f"Unknown {ROLES[role]} {name!r}. Choose from: {known}.")


def network_policy(network: Network) -> Callable[[Floats, Info], int]:
    work = np.empty((LAYERS, WIDTH), np.float32)
    return lambda features, info: int(
        compiled_best_action(*network, features, legal_bits(info), work)
    )


def numeric_player(match: Match, role: int, policy: Callable[[Floats, Info], int]) -> Player:
    """Play each turn in the numeric view, on a copy of the lane, and give the typed equals."""
    shadow = Lane(numeric.RULES, match.task.layout, "train")
    observations, masks = shadow.blank_outputs()
    features, mask, copied_round = observations[0], masks[0], 0

    def play() -> Any:
        nonlocal copied_round
        if copied_round != match.round_number:
            shadow.heads[:], shadow.tables_of_cases[:] = match.lane.arrays[1:]
            copied_round = match.round_number
        while shadow.head["phase"] == role:
            shadow.call(numeric.show, role, features, mask)
            action = policy(features, {"action_mask": mask})
            typed = typed_action(match.task, shadow, action)
            shadow.call(numeric.move, action)
            if typed:
                return typed
        return pass_of(role)

    return play
