"""Finding the JSON action in a language model's reply."""

import re
from collections.abc import Callable
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from casework.errors import InvalidActionError, summarise
from casework.text.reasoning import DECODER, without_reasoning

ActionT = TypeVar("ActionT", bound=BaseModel)

LONGEST_REPLY = 200_000  # characters: room for a long chain of thought
MOST_OBJECTS_TRIED = 100  # keeps a reply full of braces from taking quadratic time
OBJECT_START = re.compile(r'\{\s*"')


def read_action(
    model: type[ActionT], action: object, read: Callable[[Any, str], ActionT] | None = None
) -> ActionT:
    """The typed form of a reply, a dict or a typed action. Reasoning is never played."""
    if isinstance(action, str):
        if len(action) > LONGEST_REPLY:
            raise InvalidActionError(f"The reply is longer than {LONGEST_REPLY:,} characters.")
        return (read or read_json_action)(model, without_reasoning(action))
    if isinstance(action, dict | model):
        return validate_action(model, action)
    raise ValueError(
        f"An action is a str, a dict or a {model.__name__}, not {type(action).__name__}."
    )


def read_json_action(model: type[ActionT], reply: str) -> ActionT:
    """The action in a reply, with or without a code fence or prose around it."""
    try:
        return model.model_validate_json(reply)
    except ValidationError:
        return validate_action(model, last_action_object(model, reply))


def write_json_action(action: BaseModel) -> str:
    return action.model_dump_json(exclude_defaults=True)


def validate_action(model: type[ActionT], fields: object) -> ActionT:
    try:
        return model.model_validate(fields)
    except ValidationError as error:
        raise InvalidActionError(f"The action is malformed: {summarise(error)}.") from None


def last_action_object(model: type[BaseModel], reply: str) -> dict[str, Any]:
    """Models think first and answer last, so the last object that could be an action counts."""
    required = {name for name, field in model.model_fields.items() if field.is_required()}
    starts = [match.start() for match in OBJECT_START.finditer(reply)]
    for start in reversed(starts[-MOST_OBJECTS_TRIED:]):
        try:
            fields: dict[str, Any] = DECODER.raw_decode(reply, start)[0]
        except (ValueError, RecursionError):
            continue
        if required & fields.keys():
            return fields
    keys = " and ".join(f'"{name}"' for name in sorted(required))
    raise InvalidActionError(f"The reply holds no JSON object with {keys}.")
