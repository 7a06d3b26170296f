"""Taking a language model's reasoning out of its reply, so that only its answer is played."""

import json
import re
from bisect import bisect
from collections.abc import Iterator
from typing import Any, NamedTuple

from casework.errors import InvalidActionError

TAG_NAMES = ("think", "thinking", "thought", "thoughts", "reasoning", "scratchpad", "seed:think")
# Each mark that opens reasoning, and the mark that closes it. Case is ignored.
CLOSING_MARKS = {
    **{f"<{name}>": f"</{name}>" for name in TAG_NAMES},
    "[think]": "[/think]",
    "◁think▷": "◁/think▷",
    "<|begin_of_thought|>": "<|end_of_thought|>",
    "<|start_thinking|>": "<|end_thinking|>",
    "<|channel>thought": "<channel|>",
    "<|channel|>analysis": "<|channel|>final<|message|>",
}
MARK = re.compile(
    "|".join(map(re.escape, [*CLOSING_MARKS, *CLOSING_MARKS.values()])), re.IGNORECASE | re.ASCII
)
JSON_START = re.compile(r'(?:\[\s*)?\{\s*"')
MOST_FALSE_STARTS = 1000  # keeps a reply full of braces from taking quadratic time
DECODER = json.JSONDecoder(strict=False)  # models put raw line breaks inside strings


class JsonValue(NamedTuple):
    start: int
    end: int
    value: Any


def without_reasoning(reply: str) -> str:
    """The reply less its reasoning, such as `<think>…</think>`.

    A closing mark with no opening one ends reasoning that began with the reply, because many
    chat templates write the opening mark themselves. A mark inside a JSON string is only text.

    Args:
        reply: What the model wrote.

    Raises:
        InvalidActionError: The reasoning is never closed, or there is nothing but reasoning.
    """
    # Most replies lack the first character of any mark, which is far quicker to see.
    may_have_marks = "<" in reply or "[" in reply or "◁" in reply
    if not (may_have_marks and (marks := list(MARK.finditer(reply)))):
        return reply
    values = list(json_values(reply))
    answer, position, awaited = "", 0, None
    for mark in marks:
        name = mark[0].lower()
        if awaited:
            if name == awaited:
                position, awaited = mark.end(), None
        elif is_inside(values, mark.start()):
            continue
        elif name in CLOSING_MARKS:
            answer, awaited = answer + reply[position : mark.start()], CLOSING_MARKS[name]
        else:
            answer, position = "", mark.end()
    if awaited:
        raise InvalidActionError("The reply ends inside its reasoning, so it holds no answer.")
    if not (answer := (answer + reply[position:]).strip()):
        raise InvalidActionError("The reply holds reasoning and no answer.")
    return answer


def is_inside(values: list[JsonValue], position: int) -> bool:
    before = bisect(values, position, key=lambda value: value.start)
    return before > 0 and position < values[before - 1].end


def json_values(text: str) -> Iterator[JsonValue]:
    """The outermost JSON objects, and arrays of objects, among any other words."""
    position = false_starts = 0
    while false_starts < MOST_FALSE_STARTS and (found := JSON_START.search(text, position)):
        try:
            value, position = DECODER.raw_decode(text, found.start())
        except (ValueError, RecursionError):
            position, false_starts = found.start() + 1, false_starts + 1
        else:
            yield JsonValue(found.start(), position, value)
