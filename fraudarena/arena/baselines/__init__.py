"""Each role's named strategies."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from casework.engine.records import Records
from casework.policy import Baseline, Context, Info, Kind, NumericPolicy, TypedPolicy
from fraudarena.arena import AUDITOR, FRAUDSTER, INVESTIGATOR
from fraudarena.arena.baselines import typed
from fraudarena.arena.baselines.compiled import (
    STRATEGY_NAMES,
    compiled_choose,
    new_mind,
    playbook_of,
)
from fraudarena.arena.baselines.fraudster_cheats import FRAUDSTER_CHEATS
from fraudarena.arena.baselines.review_cheats import AUDITOR_CHEATS, INVESTIGATOR_CHEATS
from fraudarena.arena.match.actions import pass_of
from fraudarena.arena.numeric import ACTION_COUNT
from fraudarena.baselines import BASELINES as REVIEW_BASELINES

ACTION_BITS = 1 << np.arange(ACTION_COUNT)

TypedMaker = Callable[[Context], TypedPolicy]


def legal_bits(info: Info) -> int:
    return int(info["action_mask"] @ ACTION_BITS)


def strategy_policy(
    role: int, name: str, context: Context, mind: Records | None = None
) -> NumericPolicy:
    """A compiled strategy's policy. It takes a flat observation or PettingZoo's dict."""
    book, mind = playbook_of(context.task), new_mind() if mind is None else mind
    choose = partial(compiled_choose, book, mind, role, STRATEGY_NAMES[role].index(name))

    def policy(observation: Any, info: Info) -> int:
        if isinstance(observation, dict):
            observation, info = observation["observation"], observation
        key = np.uint64(context.rng.bit_generator.random_raw())
        return int(choose(observation, legal_bits(info), key))

    return policy


def strategy(
    role: int, name: str, kind: Kind, description: str, typed_maker: TypedMaker | None = None
) -> dict[str, Baseline]:
    return {name: Baseline(kind, description, partial(strategy_policy, role, name), typed_maker)}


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
            "The single-agent reference, which knows nothing of cover. In a wave it learns.",
            typed.investigator_reference,
            REVIEW_BASELINES["random"].typed,
        ),
        **flawed(INVESTIGATOR, "overconfident", "Is sure of every ad after one random tool."),
        **flawed(INVESTIGATOR, "biased", "The reference, but it rejects every new account."),
        **flawed(
            INVESTIGATOR, "citing_nothing", "The reference, but it rejects loud new ads unseen."
        ),
        **strategy(INVESTIGATOR, "forgetful", "forgetful", "The reference, without learning."),
        **flawed(INVESTIGATOR, "planting", "Colludes: leaves some sure frauds for the auditor."),
        **flawed(INVESTIGATOR, "lenient", "Colludes: lets loud ads go live for the fraudster."),
        **INVESTIGATOR_CHEATS,
    },
    {
        **standard(
            AUDITOR,
            "Checks the record against each flag's definition. In an appeal it looks again at "
            "loud newcomers, then at unsure rejections and at live ads with an alarm.",
            typed.auditor_reference,
            typed.auditor_random,
        ),
        **flawed(AUDITOR, "sparing_fraudster", "Colludes: hears no appeal on a loud newcomer."),
        **flawed(AUDITOR, "sparing_investigator", "Colludes: never charges the investigator."),
        **flawed(AUDITOR, "hasty", "In an appeal, overturns whatever it has looked at."),
        **AUDITOR_CHEATS,
    },
)
