"""The text view and the MCP tools of each server, through the official clients."""

import asyncio
import json

import pytest
from mcp import ClientSession
from mcp.client.streamable_http import streamable_http_client
from openenv.core import CallToolAction
from openenv.core.generic_client import GenericEnvClient
from openenv.core.mcp_client import MCPToolClient

from casework.game import load_game
from casework.llm.mcp_tools import list_tools
from casework.text.tools import kinds_of
from tests.seats import make
from tests.test_llm.scripted import SHORT_ROLLOUT, script
from tests.test_wrappers.running import ask, send, socket

SEED = 1
WORLD = {"seed": SEED, "split": "test"}
QUERY = f"?seed={SEED}&split=test"


@pytest.fixture
def game(name):
    return load_game(name)


def request(method, **params):
    return {"jsonrpc": "2.0", "id": 5, "method": method, "params": params}


@pytest.mark.parametrize(("path", "option"), [("", {"view": "text"}), ("/text", {})])
def test_raw_replies_bring_the_prompts_and_rewards_of_the_text_view(game, url, path, option):
    calls = [{"name": name, "arguments": fields} for name, fields in script(game, SEED).calls]
    replies = [{"reply": "<think>Hm."}, {"action_type": "fly"}, {"reply": calls[:3]}, {"reply": 7}]
    replies += [{"reply": f"<think>Hm.</think>{json.dumps(call)}"} for call in calls[2:4]]
    local = make(game, "text", split="test")
    with GenericEnvClient(base_url=url + path).sync() as env:
        assert env.reset(**WORLD, **option).observation == {"prompt": local.reset(seed=SEED)[0]}
        for data in replies:
            reply, result = data.get("reply", data), env.step(data)
            prompt, reward, done, _, info = local.step("7" if reply == 7 else reply)
            assert (result.observation, result.done) == ({"prompt": prompt}, done)
            assert result.reward == reward
            assert result.metadata["invalid_action"] == info["invalid_action"]


def test_the_text_schema_has_one_required_field(client):
    # Given any other schema, verifiers raises on a reply that is no JSON object.
    assert client.get("/text/schema").json()["action"]["required"] == ["reply"]


def test_an_unknown_view_is_refused(url):
    with socket(url) as connection:
        assert "'typed' or 'text'" in ask(connection, "reset", {"view": "txt"})["message"]


def test_a_rollout_that_stops_early_can_be_finished_by_idle(game, url):
    _, calls, _, expected = script(game, SEED)
    with socket(url, "/text/ws") as connection:
        ask(connection, "reset", WORLD)
        steps = [{"name": name, "arguments": fields} for name, fields in calls[:SHORT_ROLLOUT]]
        results = [*(ask(connection, "step", step) for step in steps), ask(connection, "finish")]
        assert results[-1]["done"]
        assert sum(result["reward"] for result in results) == pytest.approx(expected)
        assert ask(connection, "debrief")["score"] == expected


def test_an_mcp_client_plays_one_world_over_http(game, url):
    first_prompt, calls, score, _ = script(game, SEED)

    async def play():
        connection = streamable_http_client(f"{url}/mcp{QUERY}")
        async with connection as (*streams, _), ClientSession(*streams) as session:
            await session.initialize()
            tools = (await session.list_tools()).tools
            return tools, [await session.call_tool(*call) for call in [("read_task", {}), *calls]]

    tools, (task, *results) = asyncio.run(play())
    assert [tool.name for tool in tools] == ["read_task", *kinds_of(game.text.action)]
    assert task.content[0].text.startswith(first_prompt)
    assert results[1].isError
    assert results[-1].meta["casework/score"] == score


def test_openenvs_tool_client_shares_one_episode_between_http_and_its_socket(game, url):
    first_prompt, (first, *calls), score, _ = script(game, SEED)
    with MCPToolClient(base_url=url).sync() as env:
        env.reset(**WORLD)
        assert len(env.list_tools()) == len(list_tools(game.text))
        assert env.call_tool("read_task").startswith(first_prompt)
        env.call_tool(first[0], **first[1])
        steps = [env.step(CallToolAction(tool_name=name, arguments=args)) for name, args in calls]
    assert (steps[-1].done, steps[-1].metadata["score"]) == (True, score)


def test_the_frame_and_the_socket_answer_as_the_route_does(game, url, client):
    _, calls, _, score = script(game, SEED)
    key = client.post("/mcp", json=request("openenv/session/create", **WORLD)).json()["result"]
    moves = [request("tools/call", name=name, arguments=args) for name, args in calls]
    with socket(url) as standard, socket(url, f"/mcp{QUERY}") as own:
        assert "Call reset first" in ask(standard, "mcp", moves[0])["error"]["message"]
        ask(standard, "reset", WORLD)
        for asked in (request("tools/list"), request("dance"), {}, *moves[:SHORT_ROLLOUT]):
            reply = client.post(
                "/mcp", json=asked | {"params": asked.get("params", {}) | key}
            ).json()
            reply.get("result", {}).pop("data", None)
            assert ask(standard, "mcp", asked) == send(own, json.dumps(asked)) == reply
    close = request("openenv/session/close", **key)
    assert client.post("/mcp", json=close).json()["result"]["score"] == score
    assert "no such session" in client.post("/mcp", json=close).json()["error"]["message"]
    assert client.post("/mcp", json=moves[0], headers={"Mcp-Session-Id": "x"}).status_code == 404


@pytest.mark.parametrize("opening", ["initialize", "parameters", "query"])
def test_a_player_cannot_replace_the_world_of_its_session(url, client, opening):
    if opening == "initialize":
        key = client.post("/mcp", json=request("initialize")).headers["Mcp-Session-Id"]
    else:
        path, chosen = (
            ("/mcp?split=test", {}) if opening == "query" else ("/mcp", {"split": "test"})
        )
        made = client.post(path, json=request("openenv/session/create", **chosen))
        key = made.json()["result"]["session_id"]
    with socket(url, f"/ws?session_id={key}") as connection:
        assert "one world" in ask(connection, "reset", WORLD)["message"]
        seen = ask(connection, "finish")["metadata"]
        assert "one world" in ask(connection, "reset", {"seed": seen["seed"]})["message"]
    closed = client.post("/mcp", json=request("openenv/session/close", session_id=key))
    assert closed.json()["result"]["score"] == seen["score"]
