"""Finished runs, arranged by task and policy for the tables and plots."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from casework.bench.records import Run, TaskResult
from casework.bench.statistics import Estimate, estimate
from casework.evaluation import Values

WHOLE_SUITE = "all tasks"


class TaskName(NamedTuple):
    environment: str
    id: str


class Results:
    def __init__(self, runs: Sequence[Run], policy_order: Sequence[str]) -> None:
        self.runs = sorted(runs, key=lambda run: (run.setup.environment, run.setup.task_position))
        self.outcomes: dict[TaskName, dict[str, list[TaskResult]]] = defaultdict(
            dict
        )  # of each seed
        for run in self.runs:
            for task_id, outcome in run.outcomes.items():
                task = TaskName(run.setup.environment, task_id)
                self.outcomes[task].setdefault(run.setup.policy, []).append(outcome)
        self.tasks = list(self.outcomes)
        present = {run.setup.policy for run in runs}
        ordered = dict.fromkeys([*policy_order, *sorted(present)])
        self.policies = [policy for policy in ordered if policy in present]
        trained = {run.setup.policy for run in runs if run.setup.steps}
        self.algorithms = [policy for policy in self.policies if policy in trained]

    @property
    def environments(self) -> dict[str, list[TaskName]]:
        names = dict.fromkeys(task.environment for task in self.tasks)
        return {name: [task for task in self.tasks if task.environment == name] for name in names}

    @property
    def groups(self) -> dict[str, list[TaskName]]:
        """Each environment's tasks, after the whole suite if there are several environments."""
        environments = self.environments
        return {WHOLE_SUITE: self.tasks, **environments} if len(environments) > 1 else environments

    def strata(self, policy: str, tasks: Sequence[TaskName]) -> list[Values]:
        """Each seed's mean score on each task, or nothing unless the policy has played them all."""
        if any(policy not in self.outcomes[task] for task in tasks):
            return []
        return [
            np.array([np.mean(outcome.scores) for outcome in self.outcomes[task][policy]])
            for task in tasks
        ]

    def score(self, policy: str, tasks: Sequence[TaskName]) -> Estimate | None:
        strata = self.strata(policy, tasks)
        return estimate(strata) if strata else None
