"""A scriptable OpenAI-compatible server on the loopback address."""

import json
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from casework.cli import main

PARCELS = "parcels:ParcelsText-v0"
SEIZE = 'This looks bad.\n```json\n{"do": "seize"}\n```'


def completion(content, finish_reason="stop", **fields):
    choice = {"message": {"role": "assistant", "content": content}, "finish_reason": finish_reason}
    about = {"id": "one", "object": "chat.completion", "created": 0, "model": "scripted"}
    usage = {"prompt_tokens": 10, "completion_tokens": 3, "total_tokens": 13}
    return 200, {**about, "choices": [{"index": 0, **choice}], "usage": usage, **fields}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request)
        self.server.authorizations.add(self.headers["Authorization"])
        script = self.server.script
        status, body = (script.pop(0) if script else self.server.answer)(request)
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Retry-After-Ms", "1")
        self.end_headers()
        self.wfile.write(body if isinstance(body, bytes) else json.dumps(body).encode())

    def log_message(self, *_):
        pass


class Server(ThreadingHTTPServer):
    """Answers with each function of `script` once, and then with `answer`."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.requests, self.authorizations, self.script = [], set(), []
        self.answer = lambda request: completion(SEIZE)

    def handle_error(self, *_):
        """A client that timed out has closed its socket."""

    def command(self, *flags, name=PARCELS, episodes=2):
        size = ["--set", "parcels=3"] if name == PARCELS else []
        model = ["--model", "org/tiny", "--base-url", self.url]
        return ["eval", name, *size, *model, "--episodes", str(episodes), *flags]

    def evaluate(self, *flags, **options):
        return main(self.command(*flags, **options))


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path / "minari"))
    return tmp_path


@pytest.fixture
def server():
    with Server() as running:
        threading.Thread(target=running.serve_forever, args=(0.01,), daemon=True).start()
        yield running
        running.shutdown()


def run_program(name, *arguments):
    """Run another library's command, with its uploads off and its files in the test's folder."""
    own = {"LOCAL_API_KEY": "none", "PRIME_RUNS_MODE": "disabled", "XDG_DATA_HOME": str(Path.cwd())}
    command = [Path(sys.executable).with_name(name), *arguments]
    run = subprocess.run(command, env=os.environ | own, capture_output=True, text=True, timeout=900)
    assert run.returncode == 0, run.stdout + run.stderr


def saved(folder):
    """The records of the one transcript file in a folder."""
    (path,) = folder.rglob("*.jsonl")
    return [json.loads(line) for line in path.read_text().splitlines()]
