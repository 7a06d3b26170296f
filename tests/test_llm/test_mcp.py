"""`casework mcp`, through the official client. `make interop-inspect` repeats it on version 2."""

import asyncio
import json
import os
import signal
import subprocess
import sys
from contextlib import asynccontextmanager, contextmanager

import pytest
from mcp import ClientSession, StdioServerParameters
from mcp.client.stdio import stdio_client

import cloudsense
from casework.cli import main
from casework.cli.mcp import PLAYER, conclude
from casework.errors import RequestFailedError
from casework.llm.mcp_server import AgentEpisode
from casework.llm.transcripts import open_transcripts
from tests.seats import SEATS, make, words_for
from tests.test_llm.conftest import saved
from tests.test_llm.scripted import FIFTY_SEEDS, SHORT_ROLLOUT, scores, script

SEAT = cloudsense.GAME
SAVING = ("--transcripts", "agent.jsonl")


def command(seat, *flags):
    return [sys.executable, "-m", "casework", "mcp", *words_for(seat), *flags]


def environment():
    return {**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)}


@asynccontextmanager
async def connected(seat, *flags):
    program, *arguments = command(seat, *flags)
    server = StdioServerParameters(command=program, args=arguments, env=environment())
    async with stdio_client(server, sys.__stderr__) as streams, ClientSession(*streams) as session:
        await session.initialize()
        yield session


def results_of(calls, seat, *flags):
    async def play():
        async with connected(seat, *flags) as session:
            return [(await session.call_tool(*call)).model_dump(by_alias=True) for call in calls]

    return asyncio.run(play())


def text_of(result):
    return result["content"][0]["text"]


OTHER_SEATS = [
    pytest.param(seat, [0], id=seat.address, marks=pytest.mark.slow) for seat in SEATS[1:]
]


@pytest.mark.parametrize(("seat", "seeds"), [(SEAT, [0, 1]), *OTHER_SEATS, FIFTY_SEEDS])
def test_the_scripted_model_gets_its_score_on_one_world_after_another(seat, seeds, folder):
    for seed in seeds:
        _, calls, score, _ = script(seat, seed)
        task, *results, late = results_of([("read_task", {}), *calls, calls[0]], seat, *SAVING)
        assert text_of(task).startswith(script(seat, seed).first_prompt)
        assert all(result["isError"] for result in results[1:2])
        assert results[-1]["_meta"]["casework/score"] == score
        assert text_of(results[-1]).endswith(text_of(late))
        assert text_of(late) == f"The episode is over. Score: {score:.4f}."
    assert [record["score"] for record in saved(folder)[1::2]] == scores(seat, seeds)


def test_listing_the_tools_uses_up_no_world(folder):
    async def tools():
        async with connected(SEAT, *SAVING) as session:
            return (await session.list_tools()).model_dump(by_alias=True)["tools"]

    first, *typed = asyncio.run(tools())
    functions = [tool["function"] for tool in make(SEAT, "text").unwrapped.tools]
    assert first["name"] == "read_task"
    assert [(tool["name"], tool["inputSchema"]) for tool in typed] == [
        (function["name"], function["parameters"]) for function in functions
    ]
    assert saved(folder) == []


@contextmanager
def after_a_few_moves():
    """A server that has been spoken to by hand, so that the test decides how it is stopped."""
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}}
    requests = [("initialize", hello | {"clientInfo": {"name": "test", "version": "1"}})]
    for name, arguments in script(SEAT, 0).calls[:SHORT_ROLLOUT]:
        requests.append(("tools/call", {"name": name, "arguments": arguments}))
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command(SEAT, *SAVING), env=environment(), **pipes) as process:
        for number, (method, params) in enumerate(requests):
            message = {"jsonrpc": "2.0", "id": number, "method": method, "params": params}
            print(json.dumps(message), file=process.stdin, flush=True)
            assert "result" in json.loads(process.stdout.readline())
        yield process
        process.wait(60)


@pytest.mark.parametrize("stop", ["close", "terminate", "kill"])
def test_an_agent_that_leaves_is_finished_by_idle_and_gets_no_second_try(stop, folder, capsys):
    with after_a_few_moves() as process:
        process.stdin.close() if stop == "close" else getattr(process, stop)()
    last = saved(folder)[-1]
    if stop == "kill":
        assert (process.returncode, last["score"]) == (-signal.SIGKILL, None)
    else:
        assert (process.returncode, last["score"]) == (0, script(SEAT, 0).score_if_cut_short)
        assert (last["stopped_early"], last["steps"]) == (True, SHORT_ROLLOUT)
    assert main(["mcp", "cloudsense", "--seed", "0", *SAVING]) == 1
    assert "a world is played once" in capsys.readouterr().err


def test_an_episode_whose_judge_fails_is_saved_without_a_score(folder, monkeypatch, capsys):
    def ask_judge(self, action):
        raise RequestFailedError("The judge is away.")

    monkeypatch.setattr(SEAT.episode, "_play", ask_judge)
    env = make(SEAT, "text")
    with open_transcripts(folder / "agent.jsonl", env, PLAYER) as transcripts:
        episode = AgentEpisode(env, 0, transcripts)
        with pytest.raises(RequestFailedError):
            episode.call("skip_resource", {"resource_id": "res-easy-001"})
        conclude(episode, transcripts)
    assert (saved(folder)[-1]["score"], saved(folder)[-1]["error"]) == (None, "The judge is away.")
    assert "no score. The judge is away." in capsys.readouterr().err
