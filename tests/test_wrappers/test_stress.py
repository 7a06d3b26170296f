"""Many clients, and many abandoned resets, against a server in a process of its own."""

import asyncio
import json
import sys
from http.client import HTTPConnection
from pathlib import Path

import httpx
import pytest

from casework.game import load_game
from casework.serving import Options
from tests.test_wrappers.matches import record_match, scores_in
from tests.test_wrappers.running import PATIENCE, TLS, ask, command, http, record, socket, step_body
from wrappers.fraudarena import AdFraudEnv, MatchClient
from wrappers.shared.server import allow_open_files

pytestmark = pytest.mark.slow

CLIENTS = 500
RESETS = 20_000
MOST_GROWTH_MB = 5  # once the store is full
DEADLINE = 900


def all_at_once(play, recordings):
    """Each client waits at the barrier once it has started, so that all are live together."""

    async def run():
        started = asyncio.Barrier(len(recordings))
        async with asyncio.timeout(DEADLINE):
            return await asyncio.gather(*(play(played, started) for played in recordings))

    allow_open_files(8 * CLIENTS)
    return asyncio.run(run())


def test_500_sockets_and_500_http_clients_get_their_own_scores(name):
    recordings = [
        record.__wrapped__(name, seed)._replace(observations=[]) for seed in range(CLIENTS)
    ]

    async def over_socket(played, started):
        async with AdFraudEnv(url, timeout=PATIENCE) as client:  # `ask` suits any /ws
            await client.ask("reset", played.reset)
            await started.wait()
            return [(await client.ask("step", action))["reward"] for action in played.actions]

    async def over_http(played, started):
        settings = {"base_url": url, "timeout": PATIENCE, "trust_env": False, "verify": TLS}
        async with httpx.AsyncClient(**settings) as client:
            await client.post("/reset", json=played.reset)
            await started.wait()
            bodies = [step_body(name, action) for action in played.actions]
            return [(await client.post("/step", json=body)).json()["reward"] for body in bodies]

    with command(name) as (_, url):
        for play in (over_socket, over_http):
            assert all_at_once(play, recordings) == [played.rewards for played in recordings]


def test_500_matches_get_their_own_scores():
    recordings = [
        played._replace(moves=[move._replace(observation={}) for move in played.moves])
        for played in map(record_match.__wrapped__, range(CLIENTS))
    ]

    async def play(played, started):
        async with MatchClient(url, timeout=PATIENCE) as match:
            await match.reset(**played.reset)
            await started.wait()
            for move in played.moves:
                await getattr(match, move.role).step(move.action)
            return scores_in(await match.auditor.state())

    with command("fraudarena") as (_, url):
        assert all_at_once(play, recordings) == [played.scores for played in recordings]


def megabytes(process):
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(status.partition("VmRSS:")[2].split()[0]) / 1024


def growth(process, reset):
    """Megabytes gained over the resets that come after the store has filled twice."""
    for count in range(RESETS):
        if count == 2 * Options.max_episodes:
            before = megabytes(process)
        reset()
    return megabytes(process) - before


@pytest.mark.skipif(sys.platform != "linux", reason="reads the server's memory from /proc")
def test_abandoned_resets_leave_memory_flat_and_the_server_usable(name):
    played, body = record(name), json.dumps({"task_id": load_game(name).tasks[1].id})
    with command(name) as (process, url), http(url) as early, http(url) as late:
        early.post("/reset", json=played.reset)
        early.post("/step", json=step_body(name, played.actions[0]))
        flood = HTTPConnection(url.removeprefix("http://"))

        def reset():
            flood.request("POST", "/reset", body)
            assert b"task_id" in flood.getresponse().read()

        assert growth(process, reset) < MOST_GROWTH_MB
        flood.close()
        late.post("/reset", json=played.reset)
        for client, first in ((early, 1), (late, 0)):
            for action in played.actions[first:]:
                client.post("/step", json=step_body(name, action))
            assert client.get("/debrief").json()["score"] == played.score


@pytest.mark.skipif(sys.platform != "linux", reason="reads the server's memory from /proc")
def test_abandoned_matches_leave_memory_flat_and_the_server_usable():
    with command("fraudarena") as (process, url), socket(url, "/ws/fraudster") as flood:
        assert growth(process, lambda: ask(flood, "reset")["match_id"]) < MOST_GROWTH_MB
        with socket(url, "/ws/fraudster") as seat:
            ask(seat, "reset")
            assert ask(seat, "step", {"action_type": "end_turn"})["phase"] == "investigator_turn"
