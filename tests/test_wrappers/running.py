"""Real servers on loopback, and the in-process episodes that they are compared with."""

import json
import os
import ssl
import subprocess
import sys
import threading
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import NamedTuple

import httpx
import numpy as np
import uvicorn
from starlette.routing import Mount, Router
from websockets.sync.client import connect

from casework.baselines import policy_maker
from casework.cli.serve import load_server
from casework.game import load_game
from casework.policy import Context
from casework.serving import Options
from wrappers.shared.server import configure, listen

ROOT = Path(__file__).parents[2]
NAMES = ("cloudsense", "esc", "fraudarena")
PATIENCE = 120  # seconds, which a first compile may need
TLS = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)  # unused, but slow for each client to make


@contextmanager
def serving(name, port=0, prefix=None, **options):
    """A server in a thread of this process, if asked only under a path prefix. Gives its URL."""
    options = Options(**options)
    app = load_server(name).create_app(options)
    server = uvicorn.Server(configure(Router([Mount(prefix, app)]) if prefix else app, options))
    with listen(options.host, port) as listener:
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        thread.start()
        try:
            yield url
        finally:
            server.should_exit = True
            thread.join()


@contextmanager
def command(*words, cwd=ROOT, **variables):
    """`casework serve` in a process of its own. Gives the process and its URL."""
    with subprocess.Popen(
        [sys.executable, "-m", "casework", "serve", *words],
        cwd=cwd,
        env={**os.environ, "PORT": "0", **variables},
        stdout=subprocess.PIPE,
        text=True,
    ) as process:
        try:
            yield process, process.stdout.readline().split()[-1]
        finally:
            process.terminate()


def http(url, **settings):
    """A client with a cookie jar of its own."""
    return httpx.Client(base_url=url, trust_env=False, timeout=PATIENCE, verify=TLS, **settings)


def curl(method, url, **settings):
    """One request from a caller that keeps no cookies."""
    with http("") as client:
        return client.request(method, url, **settings)


def socket(url, path="/ws", **settings):
    return connect(url.replace("http", "ws", 1) + path, proxy=None, **settings)


def send(connection, raw):
    connection.send(raw)
    return json.loads(connection.recv(PATIENCE))


def ask(connection, kind, data=None):
    """The data of the reply, which for an error has a `code`."""
    return send(connection, json.dumps({"type": kind, "data": data or {}}))["data"]


def step_body(name, action):
    return action if name == "cloudsense" else {"action": action}


class Recording(NamedTuple):
    reset: dict
    actions: list
    observations: list  # one more than there are actions
    rewards: list
    score: float


@cache
def record(name, seed=0, task_id=None, split="train", baseline="reference"):
    """One episode of a baseline, played in this process. Tests share it, so none may change it."""
    game = load_game(name)
    episode = game.episode(game.task(task_id), split)
    episode.reset(seed)
    actions, observations, rewards = [], [on_the_wire(episode.observation)], []
    for action in finish(game, episode, baseline, seed):
        actions.append(action.model_dump(mode="json"))
        rewards.append(episode.last_reward)
        observations.append(on_the_wire(episode.observation))
    reset = {"seed": seed, "task_id": episode.task.id, "split": split, "case_files": True}
    return Recording(reset, actions, observations, rewards, episode.score)


def finish(game, episode, baseline, seed=0):
    """Let a baseline play the rest of an episode. Yields each action once it is played."""
    policy = policy_maker(game, "text", baseline)(
        Context(episode.task, np.random.default_rng(seed), episode.lane)
    )
    while not episode.done:
        action = policy(episode.observation)
        if isinstance(action, str):
            action = game.text.read(game.text.action, action)
        episode.step(action)
        yield action


def on_the_wire(observation):
    return observation.model_dump(mode="json", exclude={"done", "reward", "metadata"})
