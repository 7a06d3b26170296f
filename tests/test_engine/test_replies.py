import json
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import BaseModel

from casework.errors import InvalidActionError
from casework.text.reasoning import CLOSING_MARKS
from casework.text.replies import LONGEST_REPLY, read_json_action, read_reply, typed_action


class Move(BaseModel):
    kind: str
    details: dict[str, int] | None = None


def read_action(model, reply):
    (entry,) = read_reply(model, reply).entries
    return typed_action(model, entry)


def kinds_in(reply):
    """Each action's kind, or the start of the reason why it is invalid."""
    for entry in read_reply(Move, reply).entries:
        try:
            yield typed_action(Move, entry).kind
        except InvalidActionError as error:
            yield str(error).partition(":")[0]


@given(kind=st.text(), before=st.text(), after=st.text().filter(lambda text: "{" not in text))
def test_the_action_is_found_in_any_prose(kind, before, after):
    fields = {"kind": kind, "details": {"count": 2}}
    assert read_json_action(Move, before + json.dumps(fields) + after) == Move(**fields)


def test_the_last_action_counts():
    reply = 'Perhaps {"kind": "first"}. No:\n```json\n{"kind": "two\nlines"}\n```'
    assert read_json_action(Move, reply).kind == "two\nlines"


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        ("I would wait.", 'no JSON object with "kind"'),
        ('{"kind": 3}', "'kind': Input should be a valid string"),
        ('{"a":' * 30_000, "no JSON object"),
        ("x" * (LONGEST_REPLY + 1), "longer than 200,000"),
    ],
    ids=["prose", "wrong type", "deep", "long"],
)
def test_an_unreadable_reply_names_its_cause(reply, cause):
    with pytest.raises(InvalidActionError, match=cause):
        read_action(Move, reply)


A, B, C = ({"kind": kind} for kind in "abc")
JSON_A, JSON_B, JSON_C = map(json.dumps, (A, B, C))
CALL_A, CALL_B = ({"name": "act", "arguments": fields} for fields in (A, B))
NOT_JSON = "The action is not valid JSON."


@pytest.mark.parametrize(
    "reply",
    [
        [A, B],
        [Move(**A), CALL_B],
        json.dumps([A, B], indent=2),
        f"Both:\n```json\n[{JSON_A}, {JSON_B},]\n```\nDone.",
        f"{JSON_A}\n{JSON_B}",
        f"1. `{JSON_A}`\n2. `{JSON_B}`",
        f"```json\n{JSON_A}\n```\n```json\n{JSON_B}\n```",
        json.dumps({"actions": [A, B]}),
        "".join(f"<tool_call>\n{json.dumps(call)}\n</tool_call>\n" for call in (CALL_A, CALL_B)),
        f"[TOOL_CALLS]{json.dumps([CALL_A, CALL_B])}",
        "; ".join(json.dumps({"name": "act", "parameters": fields}) for fields in (A, B)),
        json.dumps(
            {
                "tool_calls": [
                    {"function": {"name": "act", "arguments": f}} for f in (JSON_A, JSON_B)
                ]
            }
        ),
        f"<function=act>{JSON_A}</function>\n<function=act>\n<parameter=kind>\nb\n</parameter>\n"
        '<parameter=details>{"count": 2}</parameter></function>',
    ],
)
def test_several_actions_are_read_in_order(reply):
    assert list(kinds_in(reply)) == ["a", "b"]
    assert read_reply(Move, reply).passed_over == 0


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        (f'[{JSON_A}, {{"kind": oops}}, {JSON_C}]', ["a", NOT_JSON, "c"]),
        (f'So: [{{"kind": oops}}, {JSON_C}]', [NOT_JSON, "c"]),
        (f'[{JSON_A}, {JSON_B}, {{"ki', ["a", "b", NOT_JSON]),
        (f"[{JSON_A}, 7, {JSON_C}]", ["a", "The action is malformed", "c"]),
        ([{"name": "fly", "arguments": {}}], ["There is no tool 'fly'. Choose from"]),
        ([{"name": "act", "arguments": "{"}], ["The arguments of act are not a JSON object."]),
        ([{"name": "act", "arguments": {**A, "x": 1}}], ["act takes kind, details, and no 'x'."]),
    ],
)
def test_a_broken_action_keeps_its_place(reply, expected):
    assert list(kinds_in(reply)) == expected


def test_actions_that_are_passed_over_are_counted():
    reply = f"Perhaps {JSON_A}, or else {JSON_B}. On balance:\n[{JSON_B}, {JSON_C}]"
    assert read_reply(Move, reply) == ([B, C], 1)


@given(st.lists(st.sampled_from([*'{}[],:" x', JSON_A, '"kind"', "<function=act>", "</function>"])))
@settings(derandomize=True, max_examples=300)
def test_no_reply_raises_anything_else(pieces):
    with suppress(InvalidActionError):
        assert list(kinds_in("".join(pieces)))


THOUGHT, ANSWER = 'Perhaps {"kind": "thought"}.', '{"kind": "answer"}'


@pytest.mark.parametrize(("opening", "closing"), [*CLOSING_MARKS.items(), ("<THINK>", "</Think>")])
def test_reasoning_is_never_played(opening, closing):
    block = opening + THOUGHT + closing
    for reply in (block + ANSWER, ANSWER + block, THOUGHT + closing + ANSWER, block * 2 + ANSWER):
        assert read_action(Move, reply).kind == "answer"
    for reply in (opening + THOUGHT, ANSWER + opening + THOUGHT, block + opening + THOUGHT):
        with pytest.raises(InvalidActionError, match="ends inside its reasoning"):
            read_action(Move, reply)
    for reply in (block, THOUGHT + closing):
        with pytest.raises(InvalidActionError, match="reasoning and no answer"):
            read_action(Move, reply)


def test_only_its_own_closing_mark_ends_a_block():
    with pytest.raises(InvalidActionError, match="ends inside its reasoning"):
        read_action(Move, f"<think>The page says </reasoning>. {THOUGHT}")


@pytest.mark.parametrize("mark", ["<think>", "</think>"])
@pytest.mark.parametrize("before", ["", "So: ", "<think>Hm.</think>"])
def test_a_mark_that_an_action_quotes_is_text(before, mark):
    # Or an advertiser could spoil every verdict that quotes its ad.
    assert read_action(Move, before + json.dumps({"kind": mark})).kind == mark
