"""How text baselines get from a finding to its reading."""

from collections.abc import Callable
from functools import cache

from casework.policy import Context
from casework.text.word_model import WordModel
from fraudarena.advertisers import READINGS, TOOLS
from fraudarena.baselines.actions import pull
from fraudarena.episode.episode import ReviewEpisode
from fraudarena.episode.evidence import reading_of
from fraudarena.models import CaseFile
from fraudarena.tasks import TASKS

# (context, the ad's place in the queue, its case file, a pulled tool) to the reading.
Reader = Callable[[Context, int, CaseFile, str], str]

STUDIED_TASK = next(task for task in TASKS if task.id == "task_3")
STUDIED_SEEDS = range(10**9, 10**9 + 60)  # far from any that it is scored on
LEAST_CERTAINTY = 0.9  # a false alarm costs most; tuned on the train split


def read_perfectly(context: Context, index: int, case: CaseFile, tool: str) -> str:
    """Every raw record settles its reading, so a perfect reader may as well be told it."""
    if context.task.evidence == "summary":
        return case.readings[tool]
    return READINGS[reading_of(context.hidden, index, TOOLS.index(tool))]


def read_by_keywords(context: Context, index: int, case: CaseFile, tool: str) -> str:
    chances = word_models(context.task.evidence)[tool].chances(text_of(case, tool))
    return next((reading for reading in chances if chances[reading] > LEAST_CERTAINTY), "clean")


def text_of(case: CaseFile, tool: str) -> str:
    return f"{case.ad_copy}\n{case.findings[tool]}"


@cache
def word_models(evidence: str) -> dict[str, WordModel[str]]:
    """For each tool, a model fitted to its findings on every ad of some training queues."""
    budget = STUDIED_TASK.queue_size * len(TOOLS)
    episode = ReviewEpisode(
        STUDIED_TASK.overridden({"evidence": evidence, "action_budget": budget})
    )
    dossiers = []
    for seed in STUDIED_SEEDS:
        episode.reset(seed)
        for ad_id in episode.pending:
            for tool in TOOLS:
                episode.step(pull(ad_id, tool))
        dossiers += episode.dossiers
    return {
        tool: WordModel(
            [text_of(dossier.case_file, tool) for dossier in dossiers],
            [dossier.readings[tool] for dossier in dossiers],
        )
        for tool in TOOLS
    }


def reading_with(
    reader: Reader, context: Context
) -> Callable[[dict[str, CaseFile]], dict[str, CaseFile]]:
    """A function that gives case files with this reader's readings. Each file is read once."""
    read: dict[str, tuple[CaseFile, CaseFile]] = {}  # by ad: its file as shown, and as read

    def read_files(files: dict[str, CaseFile]) -> dict[str, CaseFile]:
        for index, (ad_id, case) in enumerate(files.items()):
            if ad_id not in read or read[ad_id][0] is not case:
                readings = {tool: reader(context, index, case, tool) for tool in case.readings}
                read[ad_id] = (
                    case,
                    case.model_copy(update={"readings": readings}) if readings else case,
                )
        return {ad_id: as_read for ad_id, (_, as_read) in read.items()}

    return read_files
