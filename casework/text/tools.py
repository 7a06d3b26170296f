"""An action model as typed tools: one for each `action_type`, with only its own fields."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from pydantic import BaseModel

from casework.errors import InvalidActionError

Schema = dict[str, Any]

TYPE_FIELD = "action_type"
ARGUMENT_KEYS = ("arguments", "parameters", "input", "args")  # chat templates differ
LONGEST_NAME_SHOWN = 40


@dataclass(frozen=True)
class ActionKind:
    """One value of `action_type`. An action model has these, by name, as its `kinds`.

    Args:
        description: What the action does, for a model that chooses among tools.
        needs: The fields that it must have.
        takes: The fields that it may have.
        narrowed: JSON Schema keywords, by field, where this kind allows less than the field does.
    """

    description: str
    needs: tuple[str, ...] = ()
    takes: tuple[str, ...] = ()
    narrowed: Mapping[str, Schema] = field(default_factory=dict)


def tools_of(model: type[BaseModel]) -> list[Schema]:
    """The tools in OpenAI's function format.

    Args:
        model: An action model. One without an `action_type` gives a single tool.
    """
    fields, tools = field_schemas(model), []
    for name, kind in kinds_of(model).items():
        own = {key: fields[key] | kind.narrowed.get(key, {}) for key in kind.needs + kind.takes}
        parameters = {"type": "object", "properties": own, "required": list(kind.needs)}
        function = {"name": name, "description": kind.description, "parameters": parameters}
        tools.append({"type": "function", "function": function})
    return tools


@cache
def kinds_of(model: type[BaseModel]) -> dict[str, ActionKind]:
    """A kind that the model does not describe is offered with every field."""
    fields, described = field_schemas(model), getattr(model, "kinds", {})
    names = fields.pop(TYPE_FIELD)["enum"] if TYPE_FIELD in fields else described or ["act"]
    needs = tuple(name for name in fields if model.model_fields[name].is_required())
    plain = ActionKind("Make a move.", needs, tuple(name for name in fields if name not in needs))
    return {name: described.get(name, plain) for name in names}


def field_schemas(model: type[BaseModel]) -> dict[str, Schema]:
    schema = model.model_json_schema()
    definitions = schema.get("$defs", {})
    return {name: inlined(part, definitions) for name, part in schema["properties"].items()}


def inlined(schema: Schema, definitions: Schema) -> Schema:
    """Several providers refuse references and nullable unions. An absent field means null."""
    choices = [choice for choice in schema.get("anyOf", ()) if choice != {"type": "null"}]
    if len(choices) == 1:
        return inlined(choices[0] | without(schema, "anyOf"), definitions)
    if "$ref" in schema:
        target = definitions[schema["$ref"].rpartition("/")[2]]
        return inlined(target | without(schema, "$ref"), definitions)
    plain = without(schema, "title", "default")
    if "items" in plain:
        plain["items"] = inlined(plain["items"], definitions)
    if "properties" in plain:
        parts = plain["properties"].items()
        plain["properties"] = {name: inlined(part, definitions) for name, part in parts}
    return plain


def without(schema: Schema, *keys: str) -> Schema:
    return {key: value for key, value in schema.items() if key not in keys}


def is_call(model: type[BaseModel], value: dict[str, Any]) -> bool:
    """Whether a JSON object is a tool call, `{"name": ..., "arguments": ...}`."""
    name = value.get("name")
    if not isinstance(name, str) or TYPE_FIELD in value or "name" in model.model_fields:
        return False
    return name in kinds_of(model) or any(key in value for key in ARGUMENT_KEYS)


def fields_of_call(model: type[BaseModel], call: dict[str, Any]) -> dict[str, Any]:
    """The fields of the action that a tool call stands for, or `InvalidActionError`."""
    name, kinds = call["name"], kinds_of(model)
    if name not in kinds:
        shown = name[:LONGEST_NAME_SHOWN]
        raise InvalidActionError(f"There is no tool {shown!r}. Choose from: {', '.join(kinds)}.")
    beside_name = without(call, "name", "type", "id")
    arguments = arguments_in(next((call[key] for key in ARGUMENT_KEYS if key in call), beside_name))
    if arguments is None:
        raise InvalidActionError(f"The arguments of {name} are not a JSON object.")
    fields = {key: value for key, value in arguments.items() if value is not None}
    fixed = {TYPE_FIELD: name} if TYPE_FIELD in model.model_fields else {}
    for key, value in fields.items():
        # An argument that was ignored would make a final decision other than the one meant.
        if key not in model.model_fields or fixed.get(key, value) != value:
            own = ", ".join(kinds[name].needs + kinds[name].takes) or "nothing"
            raise InvalidActionError(f"{name} takes {own}, and no {key[:LONGEST_NAME_SHOWN]!r}.")
    return fixed | fields


def arguments_in(sent: object) -> dict[str, Any] | None:
    """A call's arguments, which come as an object or as its JSON. None if they are neither."""
    if sent is None or sent == "":
        return {}
    try:
        arguments = json.loads(sent, strict=False) if isinstance(sent, str) else sent
    except (ValueError, RecursionError):
        return None
    return arguments if isinstance(arguments, dict) else None
