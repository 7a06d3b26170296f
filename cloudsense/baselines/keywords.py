"""`reference` with a reader that sees words and numbers, but not how they relate."""

import copy
from collections.abc import Iterator
from functools import cache, partial
from typing import Any

from casework.engine.lanes import Lane
from casework.policy import Context, Latest
from casework.text.word_model import WordModel
from cloudsense.baselines.both_views import learner_policy, skip_the_rest
from cloudsense.baselines.learner import learning
from cloudsense.baselines.perfect_reader import numeric_pass
from cloudsense.baselines.worth import NEEDS_CAPACITY, UNSEEN_READS
from cloudsense.episode.episode import CloudEpisode
from cloudsense.models import ActionType, CloudAction, CloudObservation, CloudResource
from cloudsense.state import Resource
from cloudsense.tasks import TASKS
from cloudsense.terms import Kind, Trap

EXAMPLES = 4000  # answers to fit on
WARINESS = 0.1  # a need this likely is allowed for. It did best on the train split


def facts_in(row: Resource) -> dict[str, int]:
    """What an answer settles."""
    return {
        "hours": row.seen.hours,
        "trap": row.found_trap,
        "reserved": row.seen.reserved,
        "retiring": row.seen.retires_in > 0,
        "contradicted": row.owner_is_contradicted,
    }


def text_of(resource: CloudResource) -> str:
    shown = "resource_type", "environment", "is_critical", "utilization", "tags"
    return resource.model_dump_json(include={*shown, "findings", "records"})


@cache
def fitted_models(evidence: str, has_teams: bool) -> dict[str, WordModel[int]]:
    """A model for each fact, fitted on train-split answers of the largest task of this kind."""
    task = [task for task in TASKS if bool(task.teams) == has_teams][-1]
    steps = (task.question_steps + 1) * task.resources
    episode = CloudEpisode(task.overridden({"evidence": evidence, "spare_steps": steps}), "train")
    texts: list[str] = []
    facts: list[dict[str, int]] = []
    for seed in range(EXAMPLES // task.resources):
        episode.reset(seed)
        for listing in episode.listings:
            question = ActionType.request_more_info
            episode.step(CloudAction(action_type=question, resource_id=listing.resource_id))
        texts += map(text_of, episode.observation.resources)
        facts += map(facts_in, episode.rows)
    return {name: WordModel(texts, [each[name] for each in facts]) for name in facts[0]}


def keywords(context: Context, latest: Latest[CloudObservation]) -> Iterator[CloudAction]:
    """`reference`, guessing each answer's facts from single words and numbers."""
    models = fitted_models(context.task.evidence, context.task.teams > 0)
    as_read = partial(with_guesses, context.hidden, copy.deepcopy(context.hidden), models, latest)
    yield from numeric_pass(learner_policy(learning, context), context, as_read)
    yield from skip_the_rest(latest.observation)


def with_guesses(
    lane: Lane,
    guessed: Lane,
    models: dict[str, WordModel[int]],
    latest: Latest[CloudObservation],
    index: int,
) -> Lane:
    """Bring `guessed`, a copy made before any question, up to date. Reports are read rightly."""
    guessed.heads[:] = lane.heads
    if (reported := lane.head["reported"]) >= 0:
        guessed.cases[reported] = lane.cases[reported]
    if lane.cases[index]["asked"]:
        text = text_of(latest.observation.resources[index])
        take_as_answer(
            guessed.cases[index],
            **{name: wary_guess(model.chances(text)) for name, model in models.items()},
        )
    return guessed


def wary_guess(chances: dict[int, float]) -> int:
    """Missing a need costs more than imagining one, and 0 stands for none in every fact."""
    needs = {value: chance for value, chance in chances.items() if value}
    return max(needs, key=needs.__getitem__) if sum(needs.values()) > WARINESS else 0


def take_as_answer(
    row: Any, hours: int, trap: int, reserved: int, retiring: int, contradicted: int
) -> None:
    """The sample's advice stands unless a heavy load is guessed, which keeps the present size."""
    row.asked, row.found_trap, row.owner_is_contradicted = True, trap, contradicted
    seen = row["seen"]
    seen["hours"] = max(hours, seen["hours"])  # the sample's hours are never in doubt
    if row.kind == Kind.S3:
        seen["reads"] += UNSEEN_READS[trap]
    elif row.kind <= Kind.ELASTICSEARCH:
        seen["reserved"], seen["retires_in"] = reserved, retiring
        seen["is_standby"] = trap == Trap.FAILOVER
        if NEEDS_CAPACITY[trap]:
            seen["fit_size"], seen["fit_nodes"] = row["size"], row.nodes
