"""The error for a file that cannot be used."""

from collections.abc import Sequence
from pathlib import Path

from pydantic import ValidationError

from casework.errors import echo

MOST_PROBLEMS_SHOWN = 200


class AccountError(ValueError):
    """Everything that is wrong with one file. Each problem names its row and its cause."""

    def __init__(self, path: Path, problems: Sequence[str]) -> None:
        super().__init__(path, problems)
        self.path, self.problems = path, problems

    def __str__(self) -> str:
        shown = list(self.problems[:MOST_PROBLEMS_SHOWN])
        if more := len(self.problems) - len(shown):
            shown.append(f"and {more:,} more")
        return "\n  ".join([f"Cannot use {self.path}:", *shown])


class UnmodelledError(ValueError):
    """A resource is described well enough, but the simulation has nothing like it."""


def causes(error: ValueError) -> list[str]:
    """One line for each thing that a validation found."""
    if not isinstance(error, ValidationError):
        return [str(error)]
    lines = []
    for problem in error.errors():
        field = ".".join(map(str, problem["loc"]))
        if problem["type"] == "missing":
            lines.append(f"{field} is missing")
        else:
            message = problem["msg"].removeprefix("Value error, ")
            lines.append(f"{field} is {echo(problem['input'])}: {message}" if field else message)
    return lines
