"""What holds on every server: play equals in-process play, and bad input changes nothing."""

import json
import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from websockets.exceptions import ConnectionClosedOK

from casework.game import load_game
from tests.test_wrappers.running import ask, http, record, send, serving, socket, step_body

HUGE = "x" * 1_000_000
LONGEST_ERROR = 2000
BAD_FRAMES = {
    "malformed": ("{", "INVALID_JSON"),
    "too deep": ("[" * 100_000, "INVALID_JSON"),
    "half a character": ('{"type": "step", "data": {"message": "\\ud800"}}', "INVALID_JSON"),
    "array": ("[1]", "SESSION_ERROR"),
    "binary": (b"{}", "SESSION_ERROR"),
    "unknown type": (json.dumps({"type": HUGE}), "UNKNOWN_TYPE"),
    "type is a list": ('{"type": []}', "UNKNOWN_TYPE"),
    "data is a list": ('{"type": "reset", "data": [1]}', "VALIDATION_ERROR"),
    "NaN": ('{"type": "step", "data": {"confidence": NaN}}', "VALIDATION_ERROR"),
    "wrong type": (
        '{"type": "step", "data": {"action_type": 1, "message": 1}}',
        "VALIDATION_ERROR",
    ),
    "huge key": (json.dumps({"type": "step", "data": {HUGE: HUGE}}), "VALIDATION_ERROR"),
    "seed is a list": ('{"type": "reset", "data": {"seed": [1]}}', "EXECUTION_ERROR"),
    "negative seed": ('{"type": "reset", "data": {"seed": -1}}', "EXECUTION_ERROR"),
    "unknown split": ('{"type": "reset", "data": {"split": "dev"}}', "EXECUTION_ERROR"),
    "unknown task": (json.dumps({"type": "reset", "data": {"task_id": HUGE}}), "EXECUTION_ERROR"),
    "early debrief": ('{"type": "debrief"}', "EXECUTION_ERROR"),
}
BAD_BODIES = ("{", "[]", "7", "", b"\xff", '{"action": NaN}', json.dumps({"action": HUGE}))
JSON_VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(),
    lambda values: st.lists(values) | st.dictionaries(st.text(), values),
    max_leaves=4,
)


def each_task(name):
    for seed, task in enumerate(load_game(name).tasks):
        yield record(name, seed, task.id, split=("train", "test")[seed % 2])


def test_the_socket_plays_as_in_process(name, url):
    with socket(url) as connection:
        for played in each_task(name):
            replies = [ask(connection, "reset", played.reset)]
            replies += [ask(connection, "step", action) for action in played.actions]
            assert [reply["observation"] for reply in replies] == played.observations
            assert [reply["reward"] for reply in replies[1:]] == played.rewards
            assert [reply["done"] for reply in replies].index(True) == len(played.actions)
            assert ask(connection, "debrief")["score"] == played.score


def test_two_interleaved_http_clients_play_as_in_process(name, url):
    *_, first, second = each_task(name)
    with http(url) as one, http(url) as other:
        players = ((one, first), (other, second))
        for client, played in players:
            client.post("/reset", json=played.reset)
        for step in range(max(len(first.actions), len(second.actions))):
            for client, played in players:
                if step < len(played.actions):
                    reply = client.post("/step", json=step_body(name, played.actions[step])).json()
                    assert reply["observation"] == played.observations[step + 1]
                    assert reply["reward"] == played.rewards[step]
        for client, played in players:
            assert client.get("/debrief").json()["score"] == played.score


def test_a_seed_that_the_server_chose_is_shown_only_at_the_end(name, url):
    with socket(url) as connection:
        replies, actions = [ask(connection, "reset", {"case_files": True})], record(name).actions
        while not replies[-1]["done"]:
            replies.append(ask(connection, "state"))
            replies.append(ask(connection, "step", actions[len(replies) // 2 % len(actions)]))
        seed = replies.pop()["metadata"]["seed"]
    assert str(seed) not in json.dumps(replies)
    assert record(name, seed).observations[0] == replies[0]["observation"]


def test_the_server_sets_the_default_split_and_task(name):
    hardest = load_game(name).tasks[-1].id
    with serving(name, split="test", task_id=hardest) as url, socket(url) as connection:
        reply = ask(connection, "reset", {"seed": 4, "case_files": True})
    assert reply["observation"] == record(name, 4, hardest, "test").observations[0]
    assert reply["observation"] != record(name, 4, hardest, "train").observations[0]


@pytest.mark.parametrize(("raw", "code"), BAD_FRAMES.values(), ids=BAD_FRAMES)
def test_a_bad_frame_gets_a_short_error_and_changes_nothing(name, url, raw, code):
    played = record(name)
    with socket(url) as connection:
        ask(connection, "reset", played.reset)
        reply = send(connection, raw)
        assert (reply["type"], reply["data"]["code"]) == ("error", code)
        assert len(json.dumps(reply)) < LONGEST_ERROR
        assert ask(connection, "step", played.actions[0])["observation"] == played.observations[1]


def test_a_bad_request_gets_a_short_error_and_changes_nothing(name, client):
    played = record(name)
    client.post("/reset", json=played.reset)
    for body in BAD_BODIES:
        reply = client.post("/step", content=body)
        assert reply.status_code == 422
        assert reply.json()["detail"][0].keys() >= {"type", "loc", "msg", "input"}
        assert len(reply.content) < LONGEST_ERROR
    unknown = client.post("/reset", json={"task_id": HUGE})
    assert unknown.status_code == 400
    assert unknown.json()["detail"].startswith("Unknown task")
    assert len(unknown.content) < LONGEST_ERROR
    assert client.post("/reset", json={"seed": "soon"}).status_code == 422
    assert client.get("/debrief").is_client_error
    assert (client.get("/nowhere").status_code, client.get("/reset").status_code) == (404, 405)
    reply = client.post("/step", json=step_body(name, played.actions[0]))
    assert reply.json()["observation"] == played.observations[1]


def test_no_value_in_any_field_makes_the_server_fail(name, url, caplog):
    played = record(name)
    requests = [("reset", played.reset | {"episode_id": "a"}), ("step", played.actions[0])]
    with socket(url) as connection:

        @settings(derandomize=True, deadline=None, max_examples=60, database=None)
        @given(st.sampled_from([(*pair, key) for pair in requests for key in pair[1]]), JSON_VALUES)
        def check(request, value):
            kind, data, key = request
            ask(connection, "reset", played.reset)
            assert ask(connection, kind, data | {key: value}).keys() & {"observation", "code"}
            assert not caplog.records

        check()


def test_a_full_server_turns_a_socket_away_until_one_leaves():
    with serving("cloudsense", max_sockets=1) as url:
        with socket(url) as first, socket(url) as second:
            refusal = json.loads(second.recv(10))["data"]
            assert (refusal["code"], refusal["max_sessions"]) == ("CAPACITY_REACHED", 1)
            assert "observation" in ask(first, "reset")
        time.sleep(0.1)
        with socket(url) as third:
            assert "observation" in ask(third, "reset")


def test_a_client_that_answers_no_pings_keeps_its_episode_until_the_idle_limit():
    played = record("cloudsense")
    with serving("cloudsense", ping_seconds=0.02, idle_seconds=1.5) as url, socket(url) as thinker:
        ask(thinker, "reset", played.reset)
        with thinker.protocol_mutex:  # the client's thread can send no pong meanwhile
            time.sleep(0.3)
        assert ask(thinker, "step", played.actions[0])["observation"] == played.observations[1]
        with pytest.raises(ConnectionClosedOK, match="Idle"):
            thinker.recv(10)
