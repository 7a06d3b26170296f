"""What a report says in words and tables."""

from collections.abc import Iterable, Iterator

import numpy as np

from casework.bench.results import Results, TaskName
from casework.bench.statistics import RESAMPLES, chance_of_improvement
from casework.render.tables import Table

MISSING = "–"
WHOLE_NUMBERS_FROM = 100


def method(results: Results) -> str:
    setups = [run.setup for run in results.runs]
    seed_counts = [
        len(results.outcomes[task].get(algorithm, []))
        for task in results.tasks
        for algorithm in results.algorithms
    ]
    revisions = {setup.environment: setup.rules_revision for setup in setups}
    rules = ", ".join(f"{name} {revision}" for name, revision in revisions.items())
    testing = (
        f"Every policy played the same {setups[0].episodes:,} test-split episodes of a task "
        f"(rules revisions: {rules})."
    )
    if not seed_counts:
        return f"{testing} No training run has finished yet."
    fewest, most = min(seed_counts), max(seed_counts)
    seeds = str(most) if fewest == most else f"{fewest} to {most}; the benchmark is unfinished"
    steps = max(setup.steps or 0 for setup in setups)
    return (
        f"Each run trained for {steps:,} steps on the train split (seeds for each task and "
        f"algorithm: {seeds}). {testing} A figure is the interquartile mean of the runs' mean "
        f"scores. Its 95% interval comes from {RESAMPLES:,} resamples of the seeds within each "
        "task, so a baseline or a single seed has none."
    )


def score_table(results: Results, title: str, groups: dict[str, list[TaskName]]) -> Table:
    rows = [
        [policy, *(str(results.score(policy, tasks) or MISSING) for tasks in groups.values())]
        for policy in results.policies
    ]
    return Table(title, ["policy", *groups], rows)


def overview(results: Results) -> Table:
    return score_table(results, "Scores by environment", results.groups)


def task_scores(results: Results) -> Iterator[Table]:
    for name, tasks in results.environments.items():
        yield score_table(results, f"{name}: scores", {task.id: [task] for task in tasks})


def improvement(results: Results) -> Iterator[Table]:
    rivals = {name: results.strata(name, results.tasks) for name in results.algorithms}
    rivals = {name: strata for name, strata in rivals.items() if strata}
    rows = [
        [name]
        + [
            MISSING if other == name else f"{chance_of_improvement(ours, theirs):.0%}"
            for other, theirs in rivals.items()
        ]
        for name, ours in rivals.items()
    ]
    if len(rivals) > 1:
        yield Table("How often a run of the row beats a run of the column", ["", *rivals], rows)


def measures(results: Results) -> Iterator[Table]:
    for name, tasks in results.environments.items():
        played = {
            (task.id, policy): outcomes
            for task in tasks
            for policy in results.policies
            if (outcomes := results.outcomes[task].get(policy))
        }
        keys = list(next(iter(played.values()))[0].measures)
        means = np.array(
            [
                np.mean([[outcome.measures[key] for key in keys] for outcome in outcomes], axis=0)
                for outcomes in played.values()
            ]
        )
        decimals = np.where(abs(means).max(axis=0) < WHOLE_NUMBERS_FROM, 2, 0)
        rows = [
            [*labels, *map("{:z,.{}f}".format, row, decimals)]
            for labels, row in zip(played, means, strict=True)
        ]
        headings = ["task", "policy", *(key.replace("_", " ") for key in keys)]
        yield Table(f"{name}: means for one episode", headings, rows, labels=2)


def provenance(results: Results) -> Table:
    """Settings and versions. Where runs differ in one, every value is listed."""
    facts: dict[str, dict[str, None]] = {}
    runs = sorted(results.runs, key=lambda run: results.policies.index(run.setup.policy))

    def note(pairs: Iterable[tuple[str, str]]) -> None:
        for name, value in pairs:
            facts.setdefault(name, {})[value] = None

    note(
        (run.setup.policy, ", ".join(f"{key}={value}" for key, value in settings.items()))
        for run in runs
        if (settings := run.setup.algorithm_settings)
    )
    note((run.setup.env_id, f"rules revision {run.setup.rules_revision}") for run in runs)
    note(pair for run in runs for pair in [*run.versions.items(), ("machine", run.machine)])
    note([("CPU time", f"{sum(run.cpu_seconds for run in runs) / 60:.1f} minutes")])
    rows = [[name, " and ".join(values)] for name, values in facts.items()]
    return Table("Settings and versions", ["what", "value"], rows, labels=2)
