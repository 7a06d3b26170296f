"""Why a request is refused, and what each protocol calls that. A refusal changes nothing."""

from enum import Enum
from typing import Any, NamedTuple

LONGEST_ECHO = 40  # characters of a client's own input in an error


class Codes(NamedTuple):
    status: int  # over HTTP
    openenv: str  # on /ws
    role: str  # on FraudArena's role sockets


class Cause(Enum):
    NOT_JSON = Codes(422, "INVALID_JSON", "invalid_json")
    NOT_A_MESSAGE = Codes(422, "SESSION_ERROR", "fatal_error")
    INVALID = Codes(422, "VALIDATION_ERROR", "validation_error")
    UNKNOWN_TYPE = Codes(400, "UNKNOWN_TYPE", "unknown_type")
    BAD_RESET = Codes(400, "EXECUTION_ERROR", "reset_error")
    BAD_SETTING = Codes(422, "EXECUTION_ERROR", "reset_error")
    NO_EPISODE = Codes(409, "EXECUTION_ERROR", "no_match")
    OUT_OF_TURN = Codes(409, "EXECUTION_ERROR", "phase_violation")
    MISSING_MATCH_ID = Codes(400, "EXECUTION_ERROR", "missing_match_id")
    UNKNOWN_MATCH = Codes(404, "EXECUTION_ERROR", "unknown_match")
    SEAT_TAKEN = Codes(409, "EXECUTION_ERROR", "seat_taken")
    TOO_LARGE = Codes(413, "VALIDATION_ERROR", "validation_error")
    FULL = Codes(503, "CAPACITY_REACHED", "capacity_reached")
    FAULT = Codes(500, "EXECUTION_ERROR", "execution_error")
    MODEL_FAILED = Codes(502, "EXECUTION_ERROR", "execution_error")


class RefusalError(Exception):
    def __init__(self, cause: Cause, message: str, **details: Any) -> None:
        super().__init__(message)
        self.cause = cause
        self.details = details  # further keys of the error, such as pydantic's `errors`


def clipped(text: str) -> str:
    return text if len(text) <= LONGEST_ECHO else f"{text[:LONGEST_ECHO]}…"
