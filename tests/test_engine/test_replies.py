import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import BaseModel

from casework.errors import InvalidActionError
from casework.text.reasoning import CLOSING_MARKS
from casework.text.replies import LONGEST_REPLY, read_action, read_json_action


class Move(BaseModel):
    kind: str
    details: dict[str, int] | None = None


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
