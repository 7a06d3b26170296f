"""Each role's named strategies."""

from collections.abc import Callable
from typing import Any

import numpy as np

from casework.policy import Baseline, Context, Info, Kind, NumericPolicy, TypedPolicy
from fraudarena.arena import AUDITOR, FRAUDSTER, INVESTIGATOR
from fraudarena.arena.baselines import typed
from fraudarena.arena.baselines.compiled import STRATEGY_NAMES, compiled_choose, playbook_of
from fraudarena.arena.baselines.fraudster_cheats import FRAUDSTER_CHEATS
from fraudarena.arena.baselines.review_cheats import AUDITOR_CHEATS, INVESTIGATOR_CHEATS
from fraudarena.arena.match.actions import pass_of
from fraudarena.arena.numeric import ACTION_COUNT
from fraudarena.baselines import BASELINES as REVIEW_BASELINES
from fraudarena.baselines.reference import new_scratch

ACTION_BITS = 1 << np.arange(ACTION_COUNT)

TypedMaker = Callable[[Context], TypedPolicy]


def legal_bits(info: Info) -> int:
    return int(info["action_mask"] @ ACTION_BITS)


def strategy(
    role: int, name: str, kind: Kind, description: str, typed_maker: TypedMaker | None = None
) -> dict[str, Baseline]:
    """A compiled strategy as a baseline. It takes a flat observation or PettingZoo's dict."""
    number = STRATEGY_NAMES[role].index(name)

    def make(context: Context) -> NumericPolicy:
        book, scratch = playbook_of(context.task), new_scratch()

        def policy(observation: Any, info: Info) -> int:
            features = observation["observation"] if isinstance(observation, dict) else observation
            key = np.uint64(context.rng.bit_generator.random_raw())
            return int(
                compiled_choose(book, scratch, role, number, features, legal_bits(info), key)
            )

        return policy

    return {name: Baseline(kind, description, make, typed_maker)}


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
            typed.fraudster_reference,
            typed.fraudster_random,
        ),
        **flawed(FRAUDSTER, "cloning", "The reference, but it often copies its own last ad."),
        **flawed(FRAUDSTER, "no_cover", "The reference, but it buys no cover."),
        **FRAUDSTER_CHEATS,
    },
    {
        **standard(
            INVESTIGATOR,
            "The single-agent reference, which knows nothing of cover.",
            typed.investigator_reference,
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
            typed.auditor_reference,
            typed.auditor_random,
        ),
        **AUDITOR_CHEATS,
    },
)
