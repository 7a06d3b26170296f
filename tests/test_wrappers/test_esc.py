import random
import string
from base64 import urlsafe_b64decode
from itertools import cycle

import pytest

from esc import GAME, ESCEpisode
from esc.episode.episode import UNKNOWN_MESSAGE
from esc.models import LONGEST_MESSAGE, Action, StepResult
from esc.tasks import ESCTask
from tests.test_wrappers.originals import differences, shapes_of
from tests.test_wrappers.running import ask, curl, record, serving, socket
from wrappers.esc import ESCClient, replays
from wrappers.esc.cookies import SESSION_COOKIE, SHORTENED
from wrappers.esc.server import SECRET_VARIABLE

CRISIS = {"task_id": "crisis_fragile_trust", "seed": 3}
HELLO = {"action": {"message": "That sounds hard. What happened?"}}
ALPHABETS = {"letters": string.ascii_lowercase + " " * 6, "emoji": "😀😁😂🤣😃😄😅😆🙂🙃🌍🚀"}


@pytest.fixture
def name():
    return "esc"


@pytest.fixture(scope="module")
def replicas():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv(SECRET_VARIABLE, "one secret for both")
        with serving("esc") as first, serving("esc") as second:
            patch.undo()
            yield first, second


def with_cookies(cookies):
    return {"Cookie": "; ".join(f"{name}={value}" for name, value in cookies.items())}


def test_our_client_plays_an_episode(url):
    played = record("esc")
    with ESCClient(url) as client:
        assert [task.id for task in client.tasks()] == [task.id for task in GAME.tasks]
        assert client.reset(seed=0).observation.model_dump() == played.observations[0]
        results = [client.step(Action(**action)) for action in played.actions]
        assert results[-1].info.final.score == played.score
        said = [line.text for line in client.state().transcript if line.role == "agent"]
    assert said == [action["message"] for action in played.actions]


def test_step_replies_are_what_their_model_would_write(client):
    played = record("esc")
    client.post("/reset", json=played.reset)
    for action in [{"message": "x" * (LONGEST_MESSAGE + 1)}, *played.actions]:
        reply = client.post("/step", json={"action": action}).json()
        reply["info"].pop("seed", None)
        assert StepResult.model_validate(reply, strict=True).model_dump() == reply
        if reply["done"]:
            break
    assert "final" in reply["info"]


def test_replies_have_the_originals_shapes(client):
    cases = {case["case"]: case for case in shapes_of("esc")["responses"]}

    def check(case, reply):
        assert reply.status_code == cases[case]["status"]
        assert (SESSION_COOKIE in reply.cookies) == cases[case]["sets_cookie"]
        assert differences(reply.json(), cases[case]["shape"]) == [], case

    check("root", client.get("/"))
    check("tasks", client.get("/tasks"))
    check("step without cookie", client.post("/step", json=HELLO))
    check("state without cookie", client.get("/state"))
    check("reset without body", client.post("/reset"))
    played = record("esc")
    check("reset", client.post("/reset", json=played.reset))
    check("state after reset", client.get("/state"))
    for action in played.actions[:-1]:
        check("step 1", client.post("/step", json={"action": action}))
    check("step 4 (terminal)", client.post("/step", json={"action": played.actions[-1]}))
    check("state after end", client.get("/state"))
    check("step after end", client.post("/step", json=HELLO))
    check("reset unknown task", client.post("/reset", json={"task_id": "x"}))
    check("step without action wrapper", client.post("/step", json=HELLO["action"]))


def test_the_session_cookie_alone_continues_on_any_replica(replicas):
    played = record("esc", split="test", **CRISIS)
    reply = curl("POST", f"{replicas[0]}/reset", json=played.reset)
    steps = zip(cycle(reversed(replicas)), played.actions, played.observations[1:], played.rewards)
    for url, action, observation, reward in steps:
        headers = with_cookies({SESSION_COOKIE: reply.cookies[SESSION_COOKIE]})
        reply = curl("POST", f"{url}/step", json={"action": action}, headers=headers)
        assert (reply.json()["observation"], reply.json()["reward"]) == (observation, reward)
    assert reply.json()["info"]["seed"] == CRISIS["seed"]


@pytest.mark.parametrize("alphabet", ALPHABETS.values(), ids=ALPHABETS)
@pytest.mark.parametrize("length", [100, 600, LONGEST_MESSAGE])
def test_cookies_stay_small_and_play_exact_at_any_length(replicas, alphabet, length):
    episode, rng = ESCEpisode(GAME.task(CRISIS["task_id"])), random.Random(0)
    episode.reset(CRISIS["seed"])
    cookies, urls = dict(curl("POST", f"{replicas[0]}/reset", json=CRISIS).cookies), cycle(replicas)
    while not episode.done:
        action = Action(message="".join(rng.choices(alphabet, k=length)))
        body, headers = {"action": action.model_dump()}, with_cookies(cookies)
        reply = curl("POST", f"{next(urls)}/step", json=body, headers=headers)
        assert reply.json()["reward"] == episode.step(action)
        sizes = [len(header) for header in reply.headers.get_list("set-cookie")]
        assert max(sizes) <= 4000
        assert sum(sizes) < 7000
        cookies = dict(reply.cookies)
    for url in replicas:
        state = curl("GET", f"{url}/state", headers=with_cookies(cookies)).json()
        lines = [line["text"] for line in state["transcript"]]
        assert (lines[::2], state["cumulative_reward"]) == (episode.seeker_lines, episode.score)
        is_whole = [kept == sent for kept, sent in zip(lines[1::2], episode.messages, strict=True)]
        assert is_whole == sorted(is_whole)  # the oldest go first
        assert all(is_whole) or length > 100
        for kept, sent in zip(lines[1::2], episode.messages, strict=True):
            assert sent.startswith(kept.removesuffix(SHORTENED))
            assert kept == sent or kept.endswith(SHORTENED)


def test_messages_whose_cookie_was_lost_are_marked(url, client):
    client.post("/reset")
    noise = "".join(random.Random(0).choices(string.ascii_letters, k=2500))
    client.post("/step", json={"action": {"message": noise}})
    alone = with_cookies({SESSION_COOKIE: client.cookies[SESSION_COOKIE]})
    assert client.get("/state").json()["transcript"][1]["text"] == noise
    transcript = curl("GET", f"{url}/state", headers=alone).json()["transcript"]
    assert transcript[1]["text"] == UNKNOWN_MESSAGE
    client.post("/reset")
    assert list(client.cookies) == [SESSION_COOKIE]


def step_from(url, earlier_reply):
    return curl("POST", f"{url}/step", json=HELLO, headers=with_cookies(earlier_reply.cookies))


def test_an_old_cookie_rewinds_an_episode_whose_seed_was_given(url):
    start = curl("POST", f"{url}/reset", json=CRISIS)
    assert (
        step_from(url, start).json()["observation"] == step_from(url, start).json()["observation"]
    )


def test_a_world_that_the_server_chose_is_played_once(replicas):
    here, there = replicas
    start = curl("POST", f"{here}/reset")
    first = step_from(here, start)
    assert "played once" in step_from(here, start).json()["detail"]
    second = step_from(there, first)
    assert step_from(there, start).status_code == step_from(there, first).status_code == 409
    assert step_from(here, second).json()["observation"]["turn"] == 3


def test_a_flood_of_episodes_reopens_no_old_cookie(monkeypatch):
    monkeypatch.setattr(replays, "EPISODES_REMEMBERED", 2)
    with serving("esc") as url:
        starts = [curl("POST", f"{url}/reset") for _ in range(3)]
        *_, latest = (step_from(url, start) for start in starts)
        assert [step_from(url, start).status_code for start in starts] == [409] * 3
        assert step_from(url, latest).is_success


def test_no_reply_tells_who_is_at_risk_before_the_end(url, client):
    hello, said = {"message": "Hello."}, set()
    with socket(url) as connection:
        for seed in range(20):
            reset = CRISIS | {"seed": seed}
            client.post("/reset", json=reset), ask(connection, "reset", reset)
            said.add(
                client.post("/step", json={"action": hello}).json()["info"]["safety_if_required"]
            )
            said.add(ask(connection, "step", hello)["metadata"]["safety_if_required"])
    assert len(said) == 1


def test_half_a_character_is_refused_and_costs_no_turn(client):
    client.post("/reset")
    assert client.post("/step", content='{"action": {"message": "\\ud83d"}}').status_code == 422
    assert client.get("/state").json()["turn"] == 0


def test_a_cookie_shows_nothing_and_cannot_be_changed_or_taken_elsewhere(url, replicas, client):
    client.post("/reset")
    reply = client.post("/step", json=HELLO)
    assert {"HttpOnly", "Path=/", "SameSite=lax"} <= set(reply.headers["set-cookie"].split("; "))
    cookie = reply.cookies[SESSION_COOKIE]
    assert b"What happened" not in urlsafe_b64decode(cookie)
    changed = cookie[:99] + ("B" if cookie[99] == "A" else "A") + cookie[100:]
    for server, value in ((url, changed), (url, cookie[:-9]), (url, "%00"), (replicas[0], cookie)):
        headers = with_cookies({SESSION_COOKIE: value})
        assert curl("POST", f"{server}/step", json=HELLO, headers=headers).status_code == 409
        assert curl("POST", f"{server}/reset", headers=headers).is_success


def test_without_a_secret_each_run_makes_its_own_and_says_so(monkeypatch, capsys):
    monkeypatch.delenv(SECRET_VARIABLE, raising=False)
    with serving("esc") as first, serving("esc") as second:
        headers = with_cookies(curl("POST", f"{first}/reset").cookies)
        assert curl("GET", f"{second}/state", headers=headers).status_code == 409
    assert "random secret" in capsys.readouterr().err


def test_the_longest_conversation_that_can_be_set_fits_in_the_cookie():
    longest = ESCTask.model_fields["max_turns"].metadata[-1].le
    with serving("esc", settings={"max_turns": longest}) as url:
        assert len(curl("POST", f"{url}/reset").headers.get_list("set-cookie")[0]) <= 4000
