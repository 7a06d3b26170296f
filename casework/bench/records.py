"""The stored form of a benchmark: one JSON file for each run."""

from typing import Any

from pydantic import BaseModel, ConfigDict

FORMAT_VERSION = 2


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", ser_json_inf_nan="strings")


class Setup(Record):
    """All that decides a run's outcome, known before it starts."""

    env_id: str
    rules_revision: int
    task_id: str
    task_position: int  # among the environment's tasks
    # That task, then the evaluation-only tasks that are trained on it.
    task_settings: dict[str, dict[str, Any]]
    policy: str  # an algorithm or a baseline
    episodes: int  # the test split's worlds of seeds 0, 1 and so on
    # A baseline has none of these.
    seed: int | None = None
    steps: int | None = None
    algorithm_settings: dict[str, Any] | None = None

    @property
    def environment(self) -> str:
        return self.env_id.partition(":")[0]

    @property
    def name(self) -> str:
        policy = self.policy if self.seed is None else f"{self.policy}-{self.seed}"
        return f"{self.environment}/{self.task_id}/{policy}"

    def conditions(self) -> dict[str, Any]:
        """What must be equal among runs for their results to stand in one table."""
        conditions: dict[str, Any] = {
            "step budget": self.steps,
            "number of test episodes": self.episodes,
            f"revision of {self.environment}'s rules": self.rules_revision,
            f"configuration of {self.policy}": self.algorithm_settings,
        }
        for task_id, settings in self.task_settings.items():
            conditions |= {
                f"value of {key} in {self.environment}'s {task_id}": value
                for key, value in settings.items()
                if key != "description"
            }
        return {name: value for name, value in conditions.items() if value is not None}


class TaskResult(Record):
    """A run's play on one task's test split."""

    scores: list[float]  # one for each episode, in the order of their seeds
    measures: dict[str, float]  # means for one episode
    curve: dict[int, float]  # the mean score after so many training steps


class Run(Record):
    format_version: int = FORMAT_VERSION
    setup: Setup
    versions: dict[str, str]
    machine: str
    cpu_seconds: float
    outcomes: dict[str, TaskResult]  # by task id
