"""The named strategies."""

from collections.abc import Callable

import numpy as np

from casework.engine.records import Floats
from casework.policy import Baseline, Context, Info, NumericPolicy, TypedPolicy, scripted
from fraudarena.advertisers import TOOL_COUNT, TOOLS, TRAIT_LEVELS, TRAITS
from fraudarena.baselines import cheats, oracle
from fraudarena.baselines.actions import END_TURN, Actions, Seen, surface_levels
from fraudarena.baselines.reference import compiled_choose, knowledge_of, new_scratch
from fraudarena.episode.episode import action_on
from fraudarena.models import AdReviewAction, AdReviewObservation, CaseFile
from fraudarena.numeric.focus import (
    ACTION_NAMES,
    ALL_BUT_LINK,
    FIRST_RULING,
    LINK,
    MANY_SHARERS,
    MANY_STEPS_PER_AD,
    NEXT,
    OBSERVATION_NAMES,
)
from fraudarena.numeric.order import STRONGEST_MATCH, match_strength

ACTION_BITS = 1 << np.arange(len(ACTION_NAMES))
EVERY_ACTION = int(ACTION_BITS.sum())
NO_TOOLS = EVERY_ACTION - int(ACTION_BITS[:TOOL_COUNT].sum())


def chooser(context: Context, allowed: int) -> Callable[[Floats, int], int]:
    known, scratch = knowledge_of(context.task), new_scratch()
    return lambda features, legal: int(compiled_choose(known, scratch, features, legal & allowed))


def numeric_reviewer(allowed: int) -> Callable[[Context], NumericPolicy]:
    def make(context: Context) -> NumericPolicy:
        choose = chooser(context, allowed)

        def policy(observation: Floats, info: Info) -> int:
            return choose(observation, int(info["action_mask"] @ ACTION_BITS))

        return policy

    return make


def typed_reviewer(allowed: int) -> Callable[[Context], TypedPolicy]:
    """The same choices from typed observations, also in one pass from the riskiest-looking ad."""

    def make(context: Context) -> TypedPolicy:
        choose, passed = chooser(context, allowed), set[str]()

        def policy(observation: AdReviewObservation) -> AdReviewAction:
            files = observation.case_files
            line = [ad_id for ad_id in observation.available_ads if ad_id not in passed]
            line.sort(key=lambda ad_id: -sum(surface_levels(files[ad_id])))
            for place, ad_id in enumerate(line):
                case, steps = files[ad_id], observation.queue_status["steps_remaining"]
                strength, match = best_match(files, ad_id, passed)
                features = features_of(files, case, strength, steps / (len(line) - place))
                pulled = sum(1 << TOOLS.index(tool) for tool in case.readings)
                action = choose(features, ALL_BUT_LINK - pulled + ((match is not None) << LINK))
                if action != NEXT:
                    typed = action_on(ad_id, action, match)
                    typed.rationale = rationale(case) if FIRST_RULING <= action < LINK else None
                    return typed
                passed.add(ad_id)
            return END_TURN

        return policy

    return make


def sharers_of(case: CaseFile) -> list[str]:
    return [ad_id for sharers in case.shared_with.values() for ad_id in sharers]


def best_match(files: dict[str, CaseFile], ad_id: str, passed: set[str]) -> tuple[int, str | None]:
    group = [ad_id]
    for member in group:
        group += [other for other in files[member].linked_to if other not in group]
    matches = [
        (match_strength(has_alarm(files[other]), files[other].verdict == "reject"), other)
        for other in sharers_of(files[ad_id])
        if other not in group and (other in passed or files[other].verdict != "pending")
    ]
    return max(matches) if matches else (0, None)


def has_alarm(case: CaseFile) -> bool:
    return "alarming" in case.readings.values()


def features_of(
    files: dict[str, CaseFile], case: CaseFile, strength: int, steps_per_ad: float
) -> Floats:
    """The slots of the numeric observation that the reviewer reads."""
    slots = {
        "match_strength": strength / STRONGEST_MATCH,
        "steps_per_ad_left": steps_per_ad / MANY_STEPS_PER_AD,
    }
    for trait, level in zip(TRAITS, surface_levels(case), strict=True):
        slots[trait] = level / (TRAIT_LEVELS - 1)
    for tool, reading in case.readings.items():
        slots[f"{tool}_pulled"] = slots[f"{tool}_{reading}"] = 1
    for channel, ad_ids in case.shared_with.items():
        slots[f"sharers_of_{channel}"] = len(ad_ids) / MANY_SHARERS
    for sharer in (files[ad_id] for ad_id in sharers_of(case)):
        rejected, alarming = sharer.verdict == "reject", has_alarm(sharer)
        looked_at = bool(sharer.readings) or sharer.verdict != "pending"
        cleared = looked_at and not (rejected or alarming)
        for name, holds in (("rejected", rejected), ("alarming", alarming), ("cleared", cleared)):
            slots[f"sharers_{name}"] = slots.get(f"sharers_{name}", 0) + holds / MANY_SHARERS
    return np.array([min(slots.get(name, 0), 1) for name in OBSERVATION_NAMES], np.float32)


def rationale(case: CaseFile) -> str:
    grounds = [f"{tool} read {reading}" for tool, reading in case.readings.items()]
    if sharers := sharers_of(case):
        grounds.append(f"it shares an identifier with {', '.join(sharers)}")
    return f"Grounds: {'; '.join(grounds) or 'the copy and the account alone'}."


def random_moves(context: Context, latest: Seen) -> Actions:
    """Uniform over the numeric view's kinds of move, on ads picked at random."""
    while True:
        action = int(context.rng.integers(len(ACTION_NAMES) - 1))
        if action > LINK or not latest.observation.available_ads:
            yield END_TURN
            continue
        ad_id = str(context.rng.choice(latest.observation.available_ads))
        files = latest.observation.case_files
        if action >= FIRST_RULING or TOOLS[action] not in files[ad_id].readings:
            yield action_on(ad_id, action, str(context.rng.choice(list(files))))


BASELINES = {
    "idle": Baseline("cheat", "Does nothing.", typed=lambda _: lambda observation: END_TURN),
    "random": Baseline("cheat", "Plays a random action.", typed=scripted(random_moves, END_TURN)),
    "reference": Baseline(
        "reference",
        "Bayes' rule, pulling the tool that is worth most while one is worth its step.",
        numeric_reviewer(EVERY_ACTION),
        typed_reviewer(EVERY_ACTION),
    ),
    "oracle": Baseline(
        "oracle", "Sees the truth.", oracle.numeric, scripted(oracle.typed, END_TURN)
    ),
    "surface_only": Baseline(
        "shallow",
        "The reference without tools: the best use of the free facts.",
        numeric_reviewer(NO_TOOLS),
        typed_reviewer(NO_TOOLS),
    ),
    **cheats.CHEATS,
}
