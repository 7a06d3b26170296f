"""The errors that environments raise, and a short wording for pydantic's."""

from gymnasium.error import ResetNeeded
from pydantic import ValidationError

LONGEST_ECHO = 40

MOST_PROBLEMS_SHOWN = 3
LONGEST_FIELD_SHOWN = 40


class NotRunningError(ResetNeeded):
    """A step came before the first reset or after the end."""

    def __init__(self, message: str = "No episode is running. Call reset() first.") -> None:
        super().__init__(message)


class RequestFailedError(OSError):
    """A language model gave no reply, retries included. The message holds no key."""


class InvalidActionError(ValueError):
    """Raised inside a typed episode, which turns it into a spent step and a message."""


def summarise(error: ValidationError) -> str:
    """The first few problems on one line, without echoing the values, which may be huge."""
    problems = []
    for problem in error.errors()[:MOST_PROBLEMS_SHOWN]:
        field = ".".join(map(str, problem["loc"]))[:LONGEST_FIELD_SHOWN]
        problems.append(f"{field!r}: {problem['msg']}" if field else problem["msg"])
    return "; ".join(problems)


def echo(value: object) -> str:
    """A short quotation of what an agent sent, whatever its size."""
    if isinstance(value, list | dict) or (isinstance(value, int) and value.bit_length() > 64):
        return f"that {type(value).__name__}"
    text = repr(value)
    return text if len(text) <= LONGEST_ECHO else f"{text[:LONGEST_ECHO]}…"
