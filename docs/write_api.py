"""Write docs/api.md from the docstrings of the public names: `python docs/write_api.py`."""

import ast
import inspect
import re
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from typing import Any

PAGE = Path(__file__).with_name("api.md")
INTRODUCTION = """\
# API reference

The names on this page keep working from one release to the next. `python docs/write_api.py` \
writes the page from their docstrings."""

# By section and module. A class is followed by its public methods and properties.
PUBLIC_NAMES = {
    "Environments, training and evaluation": {
        "casework.numeric_env": "NumericEnv",
        "casework.board_env": "BoardEnv",
        "casework.text_env": "TextEnv",
        "casework.vector_env": "VectorEnv",
        "casework": "make_sb3 evaluate Evaluation baseline",
        "casework.sb3.set_policy": "SetPolicy",
    },
    "CloudSense": {"cloudsense": "load_account Account AccountError"},
    "FraudArena": {"fraudarena": "env parallel_env vector_env", "fraudarena.arena.match": "Match"},
    "ESC": {"esc": "ESCEpisode Reading read_message content_words", "esc.tasks": "ESCTask"},
    "Language models": {
        "casework.llm.endpoint": "Endpoint",
        "casework.llm.runner": "evaluate_model",
        "casework.llm.conversation": "Conversation",
        "casework.llm.trl": "ToolEnv typed_tool_env rows as_tool_calls",
    },
    "Clients": {
        "wrappers.cloudsense": "*",
        "wrappers.esc": "*",
        "wrappers.fraudarena": "*",
        "wrappers.fraudarena.client": "RoleClient Connection",
        "wrappers.shared.clients": "HttpClient ServerError",
    },
    "Writing an environment": {
        "casework.game": "Game TextView",
        "casework.registry": "register",
        "casework.task": "Task",
        "casework.engine.rules": "Rules Layout",
        "casework.engine.board": "Board",
        "casework.engine.compiler": "rule",
        "casework.engine.draws": "key_for uniform below",
        "casework.engine.records": "Head new_record",
        "casework.engine.lanes": "Lane",
        "casework.episode": "Episode Payoff",
        "casework.errors": "InvalidActionError",
        "casework.policy": "Baseline Context",
        "casework.panel": "Panel",
    },
}
ARGUMENT = re.compile(r"^    (\*{0,2}\w+): ", re.MULTILINE)
SECTION = re.compile(r"^(Args|Attributes|Returns|Raises):\n", re.MULTILINE)


def public_objects() -> Iterator[tuple[str, str, Any]]:
    """Each public name's section, full name and value."""
    for section, modules in PUBLIC_NAMES.items():
        for path, names in modules.items():
            module = import_module(path)
            for name in module.__all__ if names == "*" else names.split():
                yield section, f"{path}.{name}", getattr(module, name)


def signature(function: Any) -> str:
    """The parameters with their defaults. Types would bury them, and editors show those."""
    parameters = [
        parameter.replace(annotation=parameter.empty, default=shown_default(parameter))
        for parameter in inspect.signature(function).parameters.values()
        if parameter.name != "self"
    ]
    return str(inspect.Signature(parameters)).replace("Ellipsis", "...")


def shown_default(parameter: inspect.Parameter) -> Any:
    default = parameter.default
    is_plain = default is parameter.empty or isinstance(default, str | int | float | tuple | None)
    return default if is_plain else ...


def as_markdown(docstring: str) -> str:
    listed = ARGUMENT.sub(r"- `\1`: ", docstring)
    return re.sub(r"\n {4,}", " ", SECTION.sub(r"**\1**\n\n", listed))


def members(owner: type) -> Iterator[str]:
    """A table row for each documented method and property that a class defines itself."""
    for name, member in vars(owner).items():
        function = getattr(member, "fget", getattr(member, "func", member))
        if inspect.isfunction(function) and function.__doc__ and not name.startswith("_"):
            call = name + signature(function) * inspect.isfunction(member)
            listed = ARGUMENT.sub(r"<br>`\1`: ", inspect.cleandoc(function.__doc__))
            yield f"| `{call}` | {' '.join(SECTION.sub('', listed).split())} |"


def fields(owner: type) -> str:
    """The lines that declare a class's fields, with their comments."""
    source = inspect.getsource(owner)
    body = ast.parse(source).body[0].body
    declared = [node for node in body if isinstance(node, ast.AnnAssign)]
    if not declared or "__init__" in source:
        return ""
    lines = source.splitlines()[body[0].end_lineno : declared[-1].end_lineno]
    return "\n".join(line.removeprefix("    ") for line in lines).strip()


def entry(name: str, value: Any) -> str:
    blocks = [f"### `{name}`", as_markdown(inspect.cleandoc(value.__doc__))]
    if inspect.isclass(value) and fields(value):
        blocks.append(f"```text\n{fields(value)}\n```")
    elif inspect.isfunction(value) or inspect.isfunction(value.__init__):
        blocks.insert(1, f"```text\n{value.__name__}{signature(value)}\n```")
    if inspect.isclass(value) and (rows := list(members(value))):
        blocks.append("\n".join(["| Member | |", "|---|---|", *rows]))
    return "\n\n".join(blocks)


def page() -> str:
    blocks = [INTRODUCTION]
    for section, name, value in public_objects():
        if f"## {section}" not in blocks:
            blocks.append(f"## {section}")
        blocks.append(entry(name, value))
    return "\n\n".join(blocks) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
