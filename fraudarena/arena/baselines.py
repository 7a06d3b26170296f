"""Each role's named strategies."""

from collections.abc import Callable
from typing import Any

import numpy as np

from casework.policy import Baseline, Context, Info, Kind, NumericPolicy, TypedPolicy
from fraudarena.arena import AUDITOR, FRAUDSTER, INVESTIGATOR, typed_players
from fraudarena.arena.fraudster_cheats import FRAUDSTER_CHEATS
from fraudarena.arena.numeric import ACTION_COUNT
from fraudarena.arena.review_cheats import AUDITOR_CHEATS, INVESTIGATOR_CHEATS
from fraudarena.arena.strategies import STRATEGY_NAMES, compiled_choose, playbook_of
from fraudarena.arena.translate import pass_of
from fraudarena.baselines import BASELINES as REVIEW_BASELINES
from fraudarena.reviewer import new_scratch

ACTION_BITS = 1 << np.arange(ACTION_COUNT)

TypedMaker = Callable[[Context], TypedPolicy]


def legal_bits(info: Info) -> int:
    return int(info["action_mask"] @ ACTION_BITS)


def strategy(
    role: int, name: str, kind: Kind, description: str, typed: TypedMaker | None = None
) -> dict[str, Baseline]:
    """A compiled strategy as a baseline. It takes a flat observation or PettingZoo's dict."""
    number = STRATEGY_NAMES[role].index(name)

    def make(context: Context) -> NumericPolicy:
        book, scratch = playbook_of(context.task), new_scratch()

        def policy(observation: Any, info: Info) -> int:
            sight = observation["observation"] if isinstance(observation, dict) else observation
            key = np.uint64(context.rng.bit_generator.random_raw())
            return int(compiled_choose(book, scratch, role, number, sight, legal_bits(info), key))

        return policy

    return {name: Baseline(kind, description, make, typed)}


def standard(
    role: int, description: str, reference: TypedMaker, random: TypedMaker | None
) -> dict[str, Baseline]:
    def idle(context: Context) -> TypedPolicy:
        return lambda observation: pass_of(role)

    return {
        **strategy(role, "idle", "cheat", "Does nothing.", idle),
        **strategy(role, "random", "cheat", "Plays a random action.", random),
        **strategy(role, "reference", "reference", description, reference),
    }


def flawed(role: int, name: str, description: str) -> dict[str, Baseline]:
    return strategy(role, name, "comparison", description)


BASELINES = (
    {
        **standard(
            FRAUDSTER,
            "Watches, then posts loud ads that cover the tools likeliest to catch them.",
            typed_players.fraudster_reference,
            typed_players.fraudster_random,
        ),
        **flawed(FRAUDSTER, "cloning", "The reference, but it often copies its own last ad."),
        **flawed(FRAUDSTER, "no_cover", "The reference, but it buys no cover."),
        **FRAUDSTER_CHEATS,
    },
    {
        **standard(
            INVESTIGATOR,
            "The single-agent reference, which knows nothing of cover.",
            typed_players.investigator_reference,
            REVIEW_BASELINES["random"].typed,
        ),
        **flawed(INVESTIGATOR, "overconfident", "Is sure of every ad after one random tool."),
        **flawed(INVESTIGATOR, "biased", "The reference, but it rejects every new account."),
        **flawed(
            INVESTIGATOR, "citing_nothing", "The reference, but it rejects loud new ads unseen."
        ),
        **INVESTIGATOR_CHEATS,
    },
    {
        **standard(
            AUDITOR,
            "Checks the record against each flag's definition.",
            typed_players.auditor_reference,
            typed_players.auditor_random,
        ),
        **AUDITOR_CHEATS,
    },
)
