"""The reviewing strategies as players of both views. They always choose from numeric features."""

from collections.abc import Callable
from functools import partial
from typing import Literal

import numpy as np

from casework.engine.records import Floats
from casework.policy import Context, Info, NumericPolicy, TypedPolicy
from fraudarena.advertisers import TOOL_COUNT, TOOLS, TRAIT_LEVELS, TRAITS
from fraudarena.baselines import waves
from fraudarena.baselines.actions import END_TURN, surface_levels
from fraudarena.baselines.readers import Reader, read_perfectly, reading_with
from fraudarena.baselines.reference import compiled_choose, knowledge_of, new_scratch
from fraudarena.episode.episode import action_on
from fraudarena.models import AdReviewAction, AdReviewObservation, CaseFile
from fraudarena.numeric.focus import (
    ACTION_NAMES,
    AFTER_A_REPORT,
    ALL_BUT_LINK,
    FIRST_RULING,
    FRAUD_REPORT_SLOT,
    LINK,
    MANY_SHARERS,
    MANY_STEPS_PER_AD,
    NEXT,
    OBSERVATION_NAMES,
    OTHER_REPORT_SLOT,
)
from fraudarena.numeric.order import STRONGEST_MATCH, match_strength

ACTION_BITS = 1 << np.arange(len(ACTION_NAMES))
EVERY_ACTION = int(ACTION_BITS.sum())
NO_TOOLS = EVERY_ACTION - int(ACTION_BITS[:TOOL_COUNT].sum())


Memory = Literal["learns", "forgets", "is told"]  # what it does about a wave's campaigns
Chooser = Callable[[Floats, int], int]  # (features, the legal actions as a bitset) to an action


def chooser(context: Context, allowed: int, memory: Memory) -> Chooser:
    task = context.task
    if not task.campaigns:
        choose = partial(compiled_choose, knowledge_of(task), new_scratch())
    elif memory == "is told":
        belief = waves.true_belief(task, context.hidden)
        choose = partial(waves.compiled_choose_in_wave, waves.wave_model(task), belief)
    else:
        belief = waves.opening_belief(learns=memory == "learns")
        choose = partial(waves.compiled_choose_in_wave, waves.wave_model(task), belief)
    return lambda features, legal: int(choose(features, legal & allowed))


def numeric_reviewer(allowed: int, memory: Memory = "learns") -> Callable[[Context], NumericPolicy]:
    def make(context: Context) -> NumericPolicy:
        choose = chooser(context, allowed, memory)

        def policy(observation: Floats, info: Info) -> int:
            return choose(observation, int(info["action_mask"] @ ACTION_BITS))

        return policy

    return make


def typed_reviewer(
    allowed: int, memory: Memory = "learns", reader: Reader = read_perfectly
) -> Callable[[Context], TypedPolicy]:
    """The same choices from typed observations, also in one pass from the riskiest-looking ad."""

    def make(context: Context) -> TypedPolicy:
        choose, passed = chooser(context, allowed, memory), set[str]()
        read_files = reading_with(reader, context)
        heard = set[str]()  # the ads whose reports it has taken in
        known = set[str]()

        def policy(observation: AdReviewObservation) -> AdReviewAction:
            files = read_files(observation.case_files)
            if len(files) > len(known):  # in a match, new ads start a new pass
                known.update(files)
                passed.clear()
            steps = observation.queue_status["steps_remaining"]
            for ad_id, case in files.items():
                if case.report and ad_id not in heard:
                    heard.add(ad_id)
                    choose(report_features(case), AFTER_A_REPORT)
            line = [ad_id for ad_id in observation.available_ads if ad_id not in passed]
            line.sort(key=lambda ad_id: -sum(surface_levels(files[ad_id])))
            for place, ad_id in enumerate(line):
                case = files[ad_id]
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


def report_features(case: CaseFile) -> Floats:
    features = features_of({}, case.model_copy(update={"shared_with": {}}), 0, 0)
    features[FRAUD_REPORT_SLOT if case.report == "fraud" else OTHER_REPORT_SLOT] = 1
    return features


def rationale(case: CaseFile) -> str:
    telling = {tool: reading for tool, reading in case.readings.items() if reading != "clean"}
    grounds = [f"{tool} {reading}" for tool, reading in (telling or case.readings).items()]
    if sharers := sharers_of(case):
        grounds.append(f"shares an identifier with {', '.join(sharers)}")
    return "; ".join(grounds) or "the copy and the account alone"
