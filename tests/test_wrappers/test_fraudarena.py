"""The investigator alone, the clients, and the shapes of every reply."""

import asyncio

import pytest
from websockets.exceptions import ConnectionClosed

import wrappers.fraudarena
from fraudarena.models import ACTION_MODELS, AdReviewAction
from tests.test_wrappers.matches import record_match, replay, scores_in, seated
from tests.test_wrappers.originals import differences, original_client, shapes_of
from tests.test_wrappers.running import ask, curl, http, on_the_wire, record, serving, socket
from wrappers.fraudarena import AdFraudEnv
from wrappers.shared.clients import ServerError

END = {"action_type": "end_turn"}
PLAIN_ROUTES = ("/health", "/metadata", "/schema", "/state", "/tasks", "/api/v1/health")


@pytest.fixture
def name():
    return "fraudarena"


@pytest.fixture(params=["ours", "original"])
def clients(request, monkeypatch):
    if request.param == "ours":
        return wrappers.fraudarena
    return original_client("fraudarena", "counterfeint", monkeypatch)


def test_the_sync_client_plays_as_in_process(clients, url):
    played = record("fraudarena", 3, "task_2")
    env = clients.AdFraudEnv(base_url=url).sync()
    env.connect()
    assert not env.reset(**played.reset).done
    results = [env.step(AdReviewAction(**action)) for action in played.actions]
    assert [result.reward for result in results] == played.rewards
    assert results[-1].observation.feedback == played.observations[-1]["feedback"]
    assert env.state().grader_score == max(played.score, 0)
    env.close()


def test_our_async_client_keeps_the_whole_observation_and_survives_an_error(url):
    played = record("fraudarena")

    async def play():
        async with AdFraudEnv(url) as env:
            await env.reset(seed=0)
            with pytest.raises(ServerError, match="needs verdict"):
                await env.step({"action_type": "verdict", "ad_id": "ad_001"})
            return await env.step(played.actions[0]), await env.state()

    result, state = asyncio.run(play())
    assert (on_the_wire(result.observation), state.step_count) == (played.observations[1], 1)


@pytest.mark.parametrize("kind", ["sync", "async"])
def test_our_client_raises_after_a_restart_until_it_resets(kind):
    with asyncio.Runner() as runner:
        finish = runner.run if kind == "async" else lambda result: result
        with serving("fraudarena") as url:
            env = AdFraudEnv(url) if kind == "async" else AdFraudEnv(url).sync()
            finish(env.reset(seed=0))
        with serving("fraudarena", port=int(url.rpartition(":")[2])):
            with pytest.raises(ConnectionClosed):
                finish(env.step(END))
            with pytest.raises(ServerError, match="Unknown task"):
                finish(env.reset(task_id="nothing"))
            for call in (lambda: env.step(END), env.state):
                with pytest.raises(ServerError, match="Call reset"):
                    finish(call())
            finish(env.reset(seed=0))
            assert finish(env.step(record("fraudarena").actions[0])).done is False
            finish(env.close())
            with pytest.raises(ServerError, match="Call reset"):
                finish(env.step(END))


def test_the_match_client_plays_as_in_process(clients, url):
    played = record_match(seed=1)

    async def play():
        async with clients.MatchClient(url.replace("http", "ws")) as match:
            await match.reset(**played.reset)
            with pytest.raises(clients.MultiAgentProtocolError) as caught:
                await match.investigator.step(AdReviewAction(**END))
            assert caught.value.code == "phase_violation"
            for role, action, _ in played.moves:
                assert (await match.state()).phase != "done"
                await getattr(match, role).step(ACTION_MODELS[role](**action))
            assert (await match.auditor.obs())["match_id"] == match.match_id
            return await match.state()

    assert scores_in(asyncio.run(play()).model_dump()) == played.scores


def test_case_files_are_sent_only_when_asked_for(url):
    played = record("fraudarena")
    expected = dict(played.observations[1])
    assert expected.pop("case_files")
    with socket(url) as connection, http(url) as client:
        ask(connection, "reset", {"seed": 0}), client.post("/reset", json={"seed": 0})
        assert ask(connection, "step", played.actions[0])["observation"] == expected
        reply = client.post("/step", json={"action": played.actions[0]})
        assert reply.json()["observation"] == expected
    with seated(url, {"seed": 0}) as (match_id, seats):
        plain = ask(seats["investigator"], "obs")
        full = ask(seats["investigator"], "join", {"match_id": match_id, "case_files": True})
    assert full.pop("case_files")
    assert full == plain


def test_a_step_with_no_episode_gets_an_observation_that_pays_nothing(url):
    with socket(url) as connection:
        assert ask(connection, "state")["step_count"] == 0
        before = ask(connection, "step", END)
        ask(connection, "reset")
        ask(connection, "step", END)
        after = ask(connection, "step", END)
        assert ask(connection, "state")["step_count"] == 1
    assert [(reply["reward"], reply["done"]) for reply in (before, after)] == [(0, True)] * 2
    assert "already complete" in after["observation"]["feedback"]


def test_unknown_ads_use_up_the_steps(url):
    action = {"action_type": "verdict", "ad_id": "ad_999", "verdict": "reject"}
    with socket(url) as connection:
        steps = ask(connection, "reset")["observation"]["queue_status"]["steps_remaining"]
        replies = [ask(connection, "step", action) for _ in range(steps)]
    assert replies[0]["observation"]["feedback"].startswith("Invalid")
    assert replies[-1]["done"]


def test_the_grader_gives_each_caller_its_own_last_result():
    played = record("fraudarena", 2)
    with serving("fraudarena") as url, http(url) as mine, http(url) as other:
        mine.post("/reset", json=played.reset | {"episode_id": "mine"}), other.post("/reset")
        for action in played.actions:
            assert mine.get("/grader").json()["grader_score"] is None
            mine.post("/step", json={"action": action})
        assert curl("GET", f"{url}/grader").json()["grader_score"] is None
        with seated(url, {}) as (_, seats):
            for role, action in zip(
                seats, ("commit_final", "end_turn", "submit_audit_report"), strict=True
            ):
                ask(seats[role], "step", {"action_type": action})
        assert curl("GET", f"{url}/grader").json()["mode"] == "multi_agent"
        with socket(url) as connection:
            ask(connection, "reset", {"episode_id": "later"}), ask(connection, "step", END)
        assert curl("GET", f"{url}/grader").json()["episode_id"] == "later"
        result = mine.get("/grader").json()
        assert (result["episode_id"], result["grader_score"]) == ("mine", max(played.score, 0))
        assert other.get("/grader").json()["grader_score"] is None


@pytest.mark.slow
def test_socket_replies_have_the_originals_shapes(url):
    shapes, played = shapes_of("fraudarena"), record("fraudarena", 0, "task_3")
    alone, together = shapes["r1_episode"]["shapes"], shapes["three_agent_match"]["shapes"]
    with socket(url) as connection:
        for kind, data in [("reset", played.reset), *(("step", one) for one in played.actions)]:
            reply, state = ask(connection, kind, data), ask(connection, "state")
            assert differences(reply, alone["r1.recv.observation"]["data"]) == []
            assert differences(state, alone["r1.recv.state"]["data"]) == []
    match, state_shape = record_match(0, "task_3"), together["fraudster.recv.state"]["data"]
    state_shape["investigator_state"]["grader_score"] = "float|null"
    # The original gave the auditor every tool's text, where we give those that were pulled.
    together["auditor.recv.observation"]["data"]["investigation_data_seen"] = {"<ad_id>": {}}
    with seated(url, match.reset) as (_, seats):
        for move in match.moves:
            replay(seats, [move])
            for role, seat in seats.items():
                shape = together[f"{role}.recv.observation"]["data"]
                assert differences(ask(seat, "obs"), shape) == []
                assert differences(ask(seat, "state"), state_shape) == []


def test_http_replies_have_the_originals_shapes():
    cases, match = shapes_of("fraudarena")["http"], record_match()
    with serving("fraudarena") as url:

        def check(case, match_id="", **body):
            method, path, *_ = case.replace("<match_id>", match_id).split()
            reply = curl(method, url + path, json=body or None)
            assert reply.status_code == cases[case]["status"], case
            if isinstance(cases[case]["body"], dict):
                assert differences(reply.json(), cases[case]["body"]) == [], case
            return reply

        for path in (*PLAIN_ROUTES, "/", "/web", "/docs", "/redoc", "/grader (nothing finished)"):
            check(f"GET {path}")
        for path in ("tasks", "schema/auditor", "schema/nobody", "metrics", "matches/nope"):
            check(f"GET /api/v1/{path}")
        check("POST /reset", seed=1, task_id="task_1")
        check("POST /step (bad enum)", action={"action_type": "guess"})
        check("POST /step", action=END)
        check("GET /grader (after R1)")
        check("POST /mcp", jsonrpc="2.0", id=1, method="resources/list")
        check("POST /api/v1/matches (out of range)", max_rounds=0)
        with seated(url, match.reset) as (match_id, seats):
            replay(seats, match.moves)
            check("GET /matches")
            for tail in ("", "/events", "/report"):
                check(f"GET /api/v1/matches/<match_id>{tail}", match_id)
            check("GET /grader (after a match)")
            check("DELETE /api/v1/matches/<match_id>", match_id)
        check("POST /api/v1/matches", seed=1)
        check("GET /api/v1/matches")
