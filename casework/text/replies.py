"""Finding the actions in a language model's reply."""

import json
import re
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, NamedTuple, TypeVar

from pydantic import BaseModel, ValidationError

from casework.errors import InvalidActionError, summarise
from casework.text.reasoning import json_values, without_reasoning
from casework.text.tools import arguments_in, fields_of_call, is_call

ActionT = TypeVar("ActionT", bound=BaseModel)
Reader = Callable[[Any, str], Any]

LONGEST_REPLY = 200_000  # characters: room for a long chain of thought
DEEPEST_WRAPPING = 3  # as in {"message": {"tool_calls": [...]}}
# What may stand between the actions of one list: punctuation, numbering, fences and tags.
LIST_MARKUP = re.compile(r"(?:[\s\d,;.*()\[\]-]|`+(?:json)?|</?[\w|]+>|TOOL_CALLS)*+")
ENDS_AS_LIST_ITEM = re.compile(r"\}\s*,\s*$")
# The tool calls that some chat templates write as tags: <function=NAME>…</function>.
FUNCTION_TAG = re.compile(r"<function=(\w+)>((?:(?!</?function\b).)*+)</function>", re.DOTALL)
PARAMETER_TAG = re.compile(r"<parameter=(\w+)>((?:(?!</?parameter\b).)*+)</parameter>", re.DOTALL)
BROKEN_JSON = InvalidActionError("The action is not valid JSON.")


class Written(NamedTuple):
    """What a reply asks for."""

    entries: Sequence[Any]  # in order, each of which `typed_action` reads
    passed_over: int = 0  # other actions that the reply mentions before these


def read_reply(model: type[BaseModel], reply: object, read: Reader | None = None) -> Written:
    """The actions that a reply asks for. Reasoning is never played.

    Args:
        model: The action model.
        reply: A model's words, a typed action, a dict of its fields, a tool call, or a list of
            the last three.
        read: What makes an action of words that hold no JSON action.

    Raises:
        InvalidActionError: The reply holds no action.
    """
    if isinstance(reply, str):
        if len(reply) > LONGEST_REPLY:
            raise InvalidActionError(f"The reply is longer than {LONGEST_REPLY:,} characters.")
        answer = without_reasoning(reply)
        written = written_actions(model, answer)
        return written if written.entries else Written([(read or read_json_action)(model, answer)])
    if isinstance(reply, dict | model):
        return Written([reply])
    if isinstance(reply, list) and all(isinstance(entry, dict | model) for entry in reply):
        if not reply:
            raise InvalidActionError("The list holds no action.")
        return Written(reply)
    raise ValueError(
        f"An action is a str, a dict, a {model.__name__} or a list of the last two, "
        f"not this {type(reply).__name__}."
    )


def read_json_action(model: type[ActionT], reply: str) -> ActionT:
    """The one action in a reply, with or without a code fence or prose around it."""
    entries = written_actions(model, reply).entries
    if not entries:
        keys = " and ".join(f'"{name}"' for name in sorted(required_fields(model)))
        raise InvalidActionError(f"The reply holds no JSON object with {keys}.")
    if len(entries) > 1:
        raise InvalidActionError("Give one action at a time.")
    return typed_action(model, entries[0])


def write_json_action(action: BaseModel) -> str:
    return action.model_dump_json(exclude_defaults=True)


def write_json_actions(actions: Sequence[BaseModel]) -> str:
    return f"[{','.join(map(write_json_action, actions))}]"


def typed_action(model: type[ActionT], entry: object) -> ActionT:
    """One entry of a reply as an action, or `InvalidActionError`."""
    if isinstance(entry, model):
        return entry
    if entry is BROKEN_JSON:
        raise InvalidActionError(str(entry))
    if isinstance(entry, dict) and is_call(model, call := unwrapped(entry)):
        entry = fields_of_call(model, call)
    return validate_action(model, entry)


def validate_action(model: type[ActionT], fields: object) -> ActionT:
    try:
        return model.model_validate(fields)
    except ValidationError as error:
        raise InvalidActionError(f"The action is malformed: {summarise(error)}.") from None


def written_actions(model: type[BaseModel], text: str) -> Written:
    """Models think first and answer last, so the last list of actions counts.

    A list is a JSON array, or actions with no words between them.
    """
    if text.startswith("{"):
        try:  # the usual reply is one bare action
            return Written([model.model_validate_json(text)])
        except ValidationError:
            pass
    text = FUNCTION_TAG.sub(tag_as_json, text)
    earlier: list[Any] = []
    entries: list[Any] = []
    position = 0
    for start, end, value in json_values(text):
        if found := entries_in(model, value, DEEPEST_WRAPPING):
            gap, position = text[position:start], end
            follows_on = bool(entries) and continues_list(model, gap)
            if not follows_on and not LIST_MARKUP.fullmatch(gap):
                earlier += entries
                entries = []
            if follows_on or (ENDS_AS_LIST_ITEM.search(gap) and names_action(model, gap)):
                entries.append(BROKEN_JSON)
            entries += found
    if entries and continues_list(model, text[position:]):
        entries.append(BROKEN_JSON)
    return Written(entries, len({*map(repr, earlier)} - {*map(repr, entries)}) if earlier else 0)


def continues_list(model: type[BaseModel], rest: str) -> bool:
    """Whether one more action begins here, which must be broken since it could not be read."""
    markup = LIST_MARKUP.match(rest)
    assert markup is not None  # it may be empty
    return rest.startswith("{", markup.end()) and ("}" not in rest or names_action(model, rest))


def names_action(model: type[BaseModel], text: str) -> bool:
    return any(key in text for key in (*required_fields(model), '"arguments"'))


def entries_in(model: type[BaseModel], value: object, depth: int) -> list[Any]:
    if isinstance(value, list):
        return value if any(is_action(model, entry) for entry in value) else []
    if is_action(model, value):
        return [value]
    if isinstance(value, dict) and depth:
        return [entry for part in value.values() for entry in entries_in(model, part, depth - 1)]
    return []


def is_action(model: type[BaseModel], value: object) -> bool:
    if not isinstance(value, dict):
        return False
    return not required_fields(model).isdisjoint(value) or is_call(model, unwrapped(value))


def unwrapped(call: dict[str, Any]) -> dict[str, Any]:
    """OpenAI's format keeps a call's name and arguments under "function"."""
    inner = call.get("function")
    return inner if isinstance(inner, dict) else call


@cache
def required_fields(model: type[BaseModel]) -> frozenset[str]:
    return frozenset(name for name, field in model.model_fields.items() if field.is_required())


def tag_as_json(tag: re.Match[str]) -> str:
    name, body = tag.groups()
    arguments = {key: parameter_value(value.strip()) for key, value in PARAMETER_TAG.findall(body)}
    return json.dumps({"name": name, "arguments": arguments or body.strip()})


def parameter_value(text: str) -> Any:
    """Objects and arrays are written as JSON. The action model converts numbers itself."""
    wrapped = arguments_in(f'{{"value": {text}}}') if text.startswith(("{", "[")) else None
    return wrapped["value"] if wrapped else text
