"""Steps per wall-clock second over loopback, beside a stub that returns ready-made replies.

One client replays episodes of `reference` on the hardest task, resets included, and parses each
reply. The stub is a FastAPI application under the same uvicorn settings. It does nothing but send
the replies that the real server gave, in order.
"""

import asyncio
import http.client
import json
import multiprocessing
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import cycle
from statistics import median
from typing import Any, NamedTuple

import numpy as np
import uvicorn
from fastapi import FastAPI, Request, Response, WebSocket, WebSocketDisconnect
from pydantic_core import from_json
from timing import Player, rate, yardstick
from websockets.asyncio.client import connect

from casework.audit.promises import hardest_task
from casework.baselines import policy_maker
from casework.game import load_game
from casework.policy import Context
from casework.serving import Options
from fraudarena.arena import ROLES
from fraudarena.arena.match import Match
from fraudarena.arena.seats.players import player
from fraudarena.arena.tasks import match_task
from wrappers.shared.server import configure, listen

HOST = "127.0.0.1"
NAMES = ["cloudsense", "esc", "fraudarena"]
EPISODES = 5
PAIRS = 3  # the server and the stub take turns, so that both meet the same load


class Message(NamedTuple):
    path: str  # of the socket
    kind: str
    data: dict[str, Any]


Replies = list[tuple[str, list[tuple[str, str]]]]  # each with its cookie headers
Connect = Callable[[int, list[Message], Replies], Any]


def episode_script(name: str) -> list[Message]:
    game, script = load_game(name), []
    episode = game.episode(hardest_task(game))
    for seed in range(EPISODES):
        episode.reset(seed)
        script.append(Message("/ws", "reset", {"task_id": episode.task.id, "seed": seed}))
        context = Context(episode.task, np.random.default_rng(seed), episode.lane)
        policy = policy_maker(game, "text", "reference")(context)
        while not episode.done:
            action = policy(episode.observation)
            if isinstance(action, str):
                action = game.text.read(game.text.action, action)
            script.append(Message("/ws", "step", action.model_dump(exclude_none=True)))
            episode.step(action)
    return script


def match_script() -> list[Message]:
    match, script = Match(match_task(hardest_task(load_game("fraudarena")).id)), []
    for seed in range(EPISODES):
        match.reset(seed)
        reset = {"task_id": match.task.id, "seed": seed, "episode_id": f"match-{seed}"}
        script.append(Message(f"/ws/{ROLES[0]}", "reset", reset))
        script += [Message(f"/ws/{r}", "join", {"match_id": f"match-{seed}"}) for r in ROLES[1:]]
        players = {role: player(match, role, "reference", seed) for role in ROLES}
        while role := match.turn:
            action = players[role]()
            script.append(Message(f"/ws/{role}", "step", action.model_dump(exclude_none=True)))
            match.step(role, action)
    return script


def steps_in(script: list[Message]) -> int:
    return sum(message.kind == "step" for message in script)


@contextmanager
def over_sockets(port: int, script: list[Message], replies: Replies) -> Iterator[Player]:
    """A player. Its first round fills `replies`, if that is empty."""
    frames = [(path, json.dumps({"type": kind, "data": data})) for path, kind, data in script]
    sockets = {}

    async def play() -> int:
        for path, frame in frames:
            if path not in sockets:
                sockets[path] = await connect(f"ws://{HOST}:{port}{path}", proxy=None)
            await sockets[path].send(frame)
            reply = await sockets[path].recv(decode=False)
            assert from_json(reply)["type"] == "observation", reply
            if len(replies) < len(frames):
                replies.append((reply.decode(), []))
        return steps_in(script)

    with asyncio.Runner() as runner:
        yield lambda: runner.run(play())
        for socket in sockets.values():
            runner.run(socket.close())


@contextmanager
def over_http(port: int, script: list[Message], replies: Replies) -> Iterator[Player]:
    """The same with the standard library's client, which hides the least behind its own cost."""
    requests = [
        (f"/{kind}", json.dumps(http_body(kind, data)).encode()) for _, kind, data in script
    ]
    connection, cookies = http.client.HTTPConnection(HOST, port), {}

    def play() -> int:
        for path, body in requests:
            connection.request("POST", path, body, {"Cookie": "; ".join(cookies.values())})
            response = connection.getresponse()
            reply, headers = response.read(), response.headers.get_all("set-cookie", [])
            assert from_json(reply) and response.status == http.HTTPStatus.OK, reply
            cookies.update((line.partition("=")[0], line.partition(";")[0]) for line in headers)
            if len(replies) < len(requests):
                replies.append((reply.decode(), [("set-cookie", line) for line in headers]))
        return steps_in(script)

    yield play
    connection.close()


def http_body(kind: str, data: dict[str, Any]) -> dict[str, Any]:
    """CloudSense takes a bare action."""
    return data if kind == "reset" or "resource_id" in data else {"action": data}


def run_stub(replies: Replies, port_pipe: Any) -> None:
    app, texts = FastAPI(), cycle(text for text, _ in replies)
    responses = [Response(text, media_type="application/json") for text, _ in replies]
    for response, (_, headers) in zip(responses, replies, strict=True):
        response.raw_headers += [(name.encode(), value.encode()) for name, value in headers]
    upcoming = cycle(responses)

    @app.post("/step")
    @app.post("/reset")
    async def answer(request: Request) -> Response:
        await request.body()
        return next(upcoming)

    @app.websocket("/{path:path}")
    async def converse(socket: WebSocket) -> None:
        await socket.accept()
        with suppress(WebSocketDisconnect):
            while True:
                await socket.receive_text()
                await socket.send_text(next(texts))

    listener = listen(HOST, 0)
    port_pipe.send(listener.getsockname()[1])
    uvicorn.Server(configure(app, Options())).run([listener])


@contextmanager
def stub(replies: Replies) -> Iterator[int]:
    ours, theirs = multiprocessing.Pipe()
    process = multiprocessing.Process(target=run_stub, args=(replies, theirs))
    process.start()
    try:
        yield ours.recv()
    finally:
        process.terminate()
        process.join()


@contextmanager
def server(name: str) -> Iterator[int]:
    command = [sys.executable, "-m", "casework", "serve", name, "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield int(process.stdout.readline().rpartition(":")[2])
        finally:
            process.terminate()


def compare(port: int, over: Connect, script: list[Message]) -> tuple[float, float]:
    """The rates of the server and of its stub."""
    replies: Replies = []
    with ExitStack() as stack:
        real = stack.enter_context(over(port, script, replies))
        real()
        ready_made = stack.enter_context(over(stack.enter_context(stub(replies)), script, replies))
        rates = [
            [rate(play, time.perf_counter) for play in (real, ready_made)] for _ in range(PAIRS)
        ]
    return median(pair[0] for pair in rates), median(pair[1] for pair in rates)


def comparisons(names: list[str]) -> Iterator[tuple[str, float, float]]:
    for name in names:
        script = episode_script(name)
        with server(name) as port:
            yield f"{name} /ws", *compare(port, over_sockets, script)
            yield f"{name} POST /step", *compare(port, over_http, script)
            if name == "fraudarena":
                yield f"{name} role sockets", *compare(port, over_sockets, match_script())


def rows() -> Iterator[tuple[str, float]]:
    for label, real, ready_made in comparisons(NAMES):
        yield label, real
        yield f"{label}, stub", ready_made


if __name__ == "__main__":
    unit = yardstick()
    print(f"yardstick: {unit:,.0f} steps/s")
    for label, real, ready_made in comparisons(sys.argv[1:] or NAMES):
        print(
            f"{label:<24}{real:>7,.0f} steps/s  {real / unit:.4f}× the yardstick  "
            f"{real / ready_made:.0%} of the stub's {ready_made:,.0f}"
        )
