"""The base of every environment's validated settings."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, Self, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from casework.engine.rules import Layout
from casework.errors import summarise


class Task(BaseModel):
    """One task's settings. Users override fields with `config=`, or by keyword."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    id: str
    difficulty: str
    description: str
    trained_on: str | None = None  # for an evaluation-only task: the task to train on instead

    @abstractmethod
    def lay_out(self) -> Layout:
        """These settings as the arrays that the rules read."""

    @cached_property
    def layout(self) -> Layout:
        return self.lay_out()

    @property
    def calls_models(self) -> bool:
        """Whether a step of the text view waits for a language model, such as a judge."""
        return False

    def overridden(self, overrides: Mapping[str, Any]) -> Self:
        if not overrides:
            return self
        fields = {name: getattr(self, name) for name in type(self).model_fields}
        if unknown := overrides.keys() - fields.keys():
            known = ", ".join(name for name in fields if name not in Task.model_fields)
            raise ValueError(f"Unknown setting {min(unknown)!r}. The settings are: {known}.")
        try:
            return self.model_validate({**fields, **overrides})
        except ValidationError as error:
            raise ValueError(f"Invalid settings for {self.id}: {summarise(error)}") from None

    def for_view(self, view: str) -> Self:
        """This task as a view shows it. Only text has raw evidence: arrays hold its conclusions."""
        is_raw = getattr(self, "evidence", None) == "raw"
        return (
            self.model_copy(update={"evidence": "summary"}) if is_raw and view != "text" else self
        )

    def __deepcopy__(self, memo: dict[int, Any] | None = None) -> Self:
        # A task never changes, and may hold a large account or a user's own model.
        return self


TaskT = TypeVar("TaskT", bound=Task)


def find_task(tasks: Sequence[TaskT], task_id: str | None) -> TaskT:
    """A task by id, or the first."""
    if isinstance(task_id, list | tuple):
        raise ValueError("Only a native batch, from make_vec or make_sb3, takes a list of tasks.")
    for task in tasks:
        if task_id in (None, task.id):
            return task
    known = ", ".join(task.id for task in tasks)
    raise ValueError(f"Unknown task {task_id!r}. Choose from: {known}.")
