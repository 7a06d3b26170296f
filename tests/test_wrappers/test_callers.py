"""Whose episode an HTTP request continues, and how long it is kept."""

import pytest

from casework.serving import Options
from tests.test_wrappers.running import curl, http, record, serving, step_body
from wrappers.cloudsense import CloudSenseClient
from wrappers.shared import store
from wrappers.shared.http import ID_HEADER


@pytest.fixture(params=["cloudsense", "fraudarena"])
def name(request):
    return request.param


@pytest.fixture
def played(name):
    return record(name)


@pytest.fixture
def step(name, played):
    return lambda client, index=0: client.post("/step", json=step_body(name, played.actions[index]))


@pytest.fixture
def clock(monkeypatch):
    now = [0.0]
    monkeypatch.setattr(store, "monotonic", lambda: now[0])
    return now


class Curl:
    """A caller that keeps no cookies."""

    def __init__(self, url, headers=None):
        self.get = lambda path: curl("GET", url + path, headers=headers)
        self.post = lambda path, **settings: curl("POST", url + path, headers=headers, **settings)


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


def test_a_world_that_the_server_chose_is_played_once(url, client, played, step):
    script = Curl(url)
    client.post("/reset")
    while not step(script).json()["done"]:
        pass
    assert "seed" in script.get("/debrief").json()
    for reply in (step(client), client.get("/debrief")):
        assert reply.is_client_error
        assert "played once" in reply.json()["detail"]
    client.post("/reset", json=played.reset)
    assert step(client).json()["observation"] == played.observations[1]


def test_a_world_played_with_its_cookie_is_not_offered_again(url, client, step):
    episode_id = client.post("/reset").headers[ID_HEADER]
    step(client)
    assert step(Curl(url)).headers.get(ID_HEADER) != episode_id
    assert (steps_of(client), steps_of(Curl(url, {ID_HEADER: episode_id}))) == (1, 1)


def test_an_episode_id_keeps_an_episode_whatever_else_is_reset(url, played, step):
    anonymous = Curl(url)
    first = anonymous.post("/reset", json=played.reset).headers[ID_HEADER]
    assert step(anonymous).headers[ID_HEADER] == first
    second = anonymous.post("/reset", json={"seed": 99}).headers[ID_HEADER]
    assert step(Curl(url, {ID_HEADER: first}), 1).json()["observation"] == played.observations[2]
    assert step(anonymous).headers[ID_HEADER] == second != first
    assert steps_of(Curl(url, {ID_HEADER: first})) == 2
    assert step(Curl(url, {ID_HEADER: "unknown"})).is_client_error
    assert Curl(url, {ID_HEADER: "x" * 256}).post("/reset").status_code == 400


@pytest.mark.parametrize("headers", [{ID_HEADER: "mine"}, {"User-Agent": "another program"}])
def test_a_reset_with_an_id_or_from_another_program_displaces_nobody(url, played, step, headers):
    script, other = Curl(url), Curl(url, headers)
    script.post("/reset", json=played.reset)
    step(script)
    other.post("/reset")
    assert step(script, 1).json()["observation"] == played.observations[2]
    assert step(other).is_success
    assert (steps_of(script), steps_of(other)) == (2, 1)


def test_our_client_displaces_nobody(url_of):
    script = Curl(url_of("cloudsense"))
    script.post("/reset?task_id=mid-size-audit")
    with CloudSenseClient(url_of("cloudsense")) as client:
        client.reset()
        assert script.get("/state").json()["task_id"] == "mid-size-audit"


def test_a_dropped_episode_is_not_replaced_by_an_older_one(name, played, step):
    with serving(name, max_episodes=1) as url:
        script = Curl(url)
        script.post("/reset", json=played.reset), step(script), script.post("/reset")
        Curl(url, {ID_HEADER: "other"}).post("/reset")
        assert "expired" in step(script).json()["detail"]


def test_abandoned_episodes_lock_nobody_out_and_spare_a_thinker(name, played, step, clock):
    with serving(name, max_episodes=8) as url, http(url) as thinker:
        thinker.post("/reset", json=played.reset), step(thinker), step(thinker, 1)
        for count in range(24):
            clock[0] += 1
            leaver = Curl(url, {ID_HEADER: f"leaver {count}"})
            assert leaver.post("/reset", json=played.reset).is_success
            assert step(leaver).is_success
        newcomers = [Curl(url, {ID_HEADER: f"newcomer {count}"}) for count in range(3)]
        assert all(one.post("/reset", json=played.reset).is_success for one in newcomers)
        assert all(step(one).is_success for one in newcomers)
        assert step(thinker, 2).json()["observation"] == played.observations[3]
        assert "--max-episodes" in step(Curl(url, {ID_HEADER: "leaver 0"})).json()["detail"]


def test_resets_push_out_no_episode_in_play(name, played, step):
    with serving(name, max_episodes=1) as url, http(url) as playing, http(url) as waiting:
        playing.post("/reset", json=played.reset), step(playing), waiting.post("/reset")
        assert all(Curl(url).post("/reset").is_success for _ in range(3))
        assert step(waiting).is_client_error
        assert step(playing, 1).json()["observation"] == played.observations[2]


def test_ten_minutes_of_thought_are_fine_but_an_idle_episode_expires(name, played, step, clock):
    with serving(name) as url, http(url) as thinker:
        thinker.post("/reset", json=played.reset)
        for index in range(4):
            clock[0] += 601
            assert step(thinker, index).is_success
        clock[0] += Options.idle_seconds
        assert "expired" in step(thinker).json()["detail"]
