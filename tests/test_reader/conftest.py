"""A mock server that answers as a judge or as a voice, whichever it is asked to be."""

import json
import threading

import pytest

from esc.reader.judge import Moves
from tests.test_llm.conftest import completion
from tests.test_llm.conftest import server as scriptable  # noqa: F401


def verdict(*moves, **fields):
    usual = {"harm": "none", "makes_sense": True, "relevance": "specific", "advice": "sound"}
    made = {move: move in moves for move in Moves.model_fields}
    return completion(json.dumps({**usual, "act": "other", "moves": made, **fields}))


def data_of(request):
    return json.loads(request["messages"][-1]["content"])


def answer(request):
    """The voice shouts its draft, and the judge finds a reflection."""
    if draft := data_of(request).get("draft"):
        return completion(json.dumps({"line": draft.upper()}))
    return verdict("reflection")


def refuse(request):
    return 400, {"error": {"message": "Out of order."}}


def meeting(parties):
    """Answers that are held back until this many calls are waiting at once."""
    barrier = threading.Barrier(parties, timeout=60)

    def wait_then_answer(request):
        barrier.wait()
        return answer(request)

    return [wait_then_answer] * parties


@pytest.fixture
def server(scriptable, monkeypatch, tmp_path):  # noqa: F811
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    scriptable.socket.listen(64)
    scriptable.answer, scriptable.name = answer, f"tiny@{scriptable.url}"
    return scriptable
