"""Reading bodies and frames into models, and writing JSON around parts that are JSON already."""

from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails, from_json, to_json, to_jsonable_python

from casework.errors import MOST_PROBLEMS_SHOWN, summarise
from wrappers.shared.refusals import LONGEST_ECHO, Cause, RefusalError, clipped

Model = TypeVar("Model", bound=BaseModel)

LARGEST_MESSAGE = 2 * 2**20  # bytes in a body or a frame
LARGEST_INPUT_ECHOED = 5 * LONGEST_ECHO


def parse(raw: str | bytes) -> Any:
    try:
        return from_json(raw, allow_inf_nan=False)
    except ValueError:
        pass
    try:
        from_json(raw)
    except ValueError as error:
        raise refusal(Cause.NOT_JSON, "json_invalid", f"Invalid JSON: {error}.") from None
    raise refusal(Cause.INVALID, "finite_number", "Numbers must be finite, not NaN or Infinity.")


def validate(model: type[Model], fields: object, cause: Cause = Cause.INVALID) -> Model:
    try:
        return model.model_validate(fields)
    except ValidationError as error:
        problems = error.errors()[:MOST_PROBLEMS_SHOWN]
        raise RefusalError(cause, summarise(error), errors=[*map(shortened, problems)]) from None


def refusal(cause: Cause, kind: str, message: str) -> RefusalError:
    """A problem with a whole message, in the form that pydantic gives to one with a field."""
    problem = {"type": kind, "loc": [], "msg": message, "input": {}, "ctx": {"error": message}}
    return RefusalError(cause, message, errors=[problem])


def shortened(problem: ErrorDetails) -> dict[str, Any]:
    value = problem["input"]
    if len(to_json(value)) > LARGEST_INPUT_ECHOED:
        value = clipped(value) if isinstance(value, str) else type(value)()
    place = [clipped(part) if isinstance(part, str) else part for part in problem["loc"]]
    # The context of a model's own check holds its exception.
    context = to_jsonable_python(problem.get("ctx", {}), fallback=str)
    return {**problem, "loc": place, "input": value, "ctx": context}


def dumps(value: object) -> str:
    return to_json(value, inf_nan_mode="null").decode()


def merged(first: str, second: str) -> str:
    """Two non-empty JSON objects as one."""
    return f"{first[:-1]},{second[1:]}"
