import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import BaseModel

from casework.errors import InvalidActionError
from casework.replies import LONGEST_REPLY, read_json_action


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
        read_json_action(Move, reply)
