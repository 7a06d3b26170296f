from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.test_reader.conftest import answer, meeting, refuse
from tests.test_wrappers.running import ask, http, serving, socket

MESSAGE = {"message": "You must be worn out by now."}


def step_by_cookie(url):
    with http(url) as client:
        client.post("/reset")
        return client.post("/step", json={"action": MESSAGE}).json()["observation"]


def step_by_socket(url):
    with socket(url) as connection:
        ask(connection, "reset")
        return ask(connection, "step", MESSAGE)["observation"]


def step_by_mcp(url):
    with http(url) as client:
        made = client.post("/mcp", json={"id": 1, "method": "openenv/session/create"}).json()
        tools = client.post("/mcp", json={"id": 2, "method": "tools/list"}).json()["result"][
            "tools"
        ]
        call = {**made["result"], "name": tools[-1]["name"], "arguments": MESSAGE}
        return client.post("/mcp", json={"id": 3, "method": "tools/call", "params": call}).json()[
            "result"
        ]


@pytest.fixture
def url(server, monkeypatch):
    monkeypatch.setenv("ESC_SESSION_SECRET", "shared by the replicas")
    with serving("esc", settings={"judge": server.name, "voice": server.name}) as url:
        yield url


def test_episodes_on_every_route_wait_for_the_judge_together(server, url):
    players = [step_by_cookie, step_by_socket, step_by_mcp] * 2
    server.script = meeting(len(players))
    with ThreadPoolExecutor(len(players)) as pool:
        assert all(pool.map(lambda play: play(url), players))
    assert len(server.requests) == 2 * len(players)


def test_a_failed_call_ends_the_episode_and_tells_the_caller_nothing_of_the_model(server, url):
    with http(url) as client, socket(url) as connection:
        client.post("/reset")
        ask(connection, "reset")
        server.script = [refuse, refuse]
        refusal = client.post("/step", json={"action": MESSAGE})
        assert refusal.status_code == 502 and "Out of order" not in refusal.text
        assert client.post("/step", json={"action": MESSAGE}).status_code == 409
        for kind in ("step", "step", "finish"):
            assert "no score" in ask(connection, kind, MESSAGE)["message"]
        ask(connection, "reset")
        assert "observation" in ask(connection, "step", MESSAGE)


def test_a_cookie_cannot_be_played_again_while_the_judge_reads(server, url):
    with http(url) as client:
        client.post("/reset")
        statuses = []

        def try_again_then_answer(request):
            statuses.append(client.post("/step", json={"action": MESSAGE}).status_code)
            return answer(request)

        server.script = [try_again_then_answer]
        assert client.post("/step", json={"action": MESSAGE}).status_code == 200
    assert statuses == [409]


def test_another_replica_knows_the_reworded_lines(server, url):
    with http(url) as client:
        client.post("/reset")
        line = client.post("/step", json={"action": MESSAGE}).json()["observation"]
        with (
            serving("esc", settings={"voice": server.name}) as replica,
            http(replica, cookies=client.cookies) as other,
        ):
            transcript = [turn["text"] for turn in other.get("/state").json()["transcript"]]
    assert transcript[1:] == [MESSAGE["message"], line["seeker_utterance"]]
    assert transcript[-1].isupper()


def test_the_server_names_its_models_without_their_address(server, url):
    with http(url) as client:
        assert client.get("/metadata").json()["description"].endswith("judge: tiny; voice: tiny")
        assert all(server.url not in client.get(path).text for path in ("/", "/metadata", "/tasks"))


def test_a_caller_cannot_choose_a_model(server):
    chosen = {"judge": server.name, "voice": server.name}
    reset = {**chosen, "config": chosen, "settings": chosen}
    with serving("esc") as url, http(url) as client, socket(url) as connection:
        client.post("/reset", json=reset, params=chosen)
        assert client.post("/step", json={"action": MESSAGE, **reset}).status_code == 200
        ask(connection, "reset", reset)
        assert "observation" in ask(connection, "step", MESSAGE)
    assert server.requests == []
