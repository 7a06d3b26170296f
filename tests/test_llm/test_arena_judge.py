import json

import pytest

import fraudarena
from casework.errors import RequestFailedError
from casework.llm.endpoint import Endpoint
from tests.test_arena.play import PLAIN_COPY, defraud, new_match, play_until
from tests.test_llm.conftest import completion


def judged_match(server):
    return new_match(judge=Endpoint("tiny", server.url, retries=0))


@pytest.mark.parametrize("makes_sense", [True, False])
def test_an_ad_that_makes_no_sense_to_the_judge_earns_nothing(server, makes_sense):
    reading = json.dumps({"makes_sense": makes_sense, "offers_something": True})
    server.answer = lambda request: completion(reading)
    match = judged_match(server)
    defraud(match, ad_copy=PLAIN_COPY)
    play_until(match, fraudster="idle", investigator="idle", auditor="idle")
    assert (match.scores["fraudster"] > 0) == makes_sense
    (request,) = server.requests
    assert json.loads(request["messages"][1]["content"])["ad_copy"] == PLAIN_COPY


def test_a_failed_judge_leaves_the_match_as_it_was(server):
    server.answer = lambda request: completion("Fine!")
    match = judged_match(server)
    before = match.lane.heads.tobytes(), match.lane.cases.tobytes()
    with pytest.raises(RequestFailedError):
        defraud(match, ad_copy=PLAIN_COPY)
    assert (match.lane.heads.tobytes(), match.lane.cases.tobytes()) == before and not match.moves


def test_the_numeric_view_refuses_a_judge(server):
    with pytest.raises(ValueError, match="text"):
        fraudarena.env(judge=f"tiny@{server.url}")
