"""Whose episode an HTTP request continues, and how long it is kept."""

import pytest

from casework.serving import Options
from tests.test_wrappers.running import curl, http, record, serving, step_body
from wrappers.shared import store


@pytest.fixture(params=["cloudsense", "fraudarena"])
def name(request):
    return request.param


@pytest.fixture
def played(name):
    return record(name)


@pytest.fixture
def step(name, played):
    return lambda client, index=0: client.post("/step", json=step_body(name, played.actions[index]))


class Curl:
    def __init__(self, url):
        self.get = lambda path: curl("GET", url + path)
        self.post = lambda path, **settings: curl("POST", url + path, **settings)


def steps_of(client):
    return client.get("/state").json()["step_count"]


def test_a_caller_without_cookies_plays_a_whole_episode(url, played, step):
    script = Curl(url)
    script.post("/reset", json=played.reset)
    assert [step(script, i).json()["reward"] for i in range(len(played.actions))] == played.rewards
    assert step(script).is_client_error


def test_an_episode_whose_cookie_came_back_is_not_shared(url, client, played, step):
    script = Curl(url)
    script.post("/reset", json=played.reset)
    client.post("/reset", json={"seed": 99})
    assert steps_of(client) == 0
    assert step(script).json()["observation"] == played.observations[1]
    client.post("/reset", json={"seed": 98})
    assert step(script, 1).json()["observation"] == played.observations[2]
    assert steps_of(client) == 0


def test_a_cookie_that_returns_late_gets_an_untouched_copy(url, client, played, step):
    script = Curl(url)
    client.post("/reset", json=played.reset)
    step(script, 0), step(script, 1)
    assert step(client).json()["observation"] == played.observations[1]
    assert (steps_of(client), steps_of(script)) == (1, 2)


def test_an_unknown_cookie_gets_nobody_elses_episode(name, url, played, step):
    Curl(url).post("/reset", json=played.reset)
    with http(url, cookies={f"{name}_session": "made-up"}) as stranger:
        reply = step(stranger)
    assert reply.is_client_error
    assert "reset" in reply.json()["detail"]


def test_only_episodes_that_are_not_in_play_make_room(name, played, step):
    with (
        serving(name, max_episodes=3) as url,
        http(url) as playing,
        http(url) as oldest,
        http(url) as newer,
        http(url) as newest,
    ):
        playing.post("/reset", json=played.reset)
        step(playing)
        for client in (oldest, newer, newest):
            client.post("/reset", json=played.reset)
        assert step(oldest).is_client_error
        assert step(newer).is_success
        assert step(newest).is_success
        assert oldest.post("/reset").status_code == 503
        assert all(step(playing, i).is_success for i in range(1, len(played.actions)))
        assert oldest.post("/reset").is_success


def test_ten_minutes_of_thought_are_fine_and_an_idle_episode_frees_its_place(
    name, played, step, monkeypatch
):
    clock = [0.0]
    monkeypatch.setattr(store, "monotonic", lambda: clock[0])
    with serving(name, max_episodes=1) as url, http(url) as thinker, http(url) as newcomer:
        thinker.post("/reset", json=played.reset)
        for index in range(4):
            clock[0] += 601
            assert step(thinker, index).is_success
        assert newcomer.post("/reset").status_code == 503
        clock[0] += Options.idle_seconds
        assert newcomer.post("/reset").is_success
        assert "expired" in step(thinker).json()["detail"]
