"""Running an application under uvicorn."""

import socket
import sys
from collections.abc import Callable
from dataclasses import dataclass

import uvicorn
from fastapi import FastAPI

from casework.baselines import baselines_of
from casework.evaluation import play_each
from casework.game import Game
from casework.serving import Options
from casework.text_env import TextEnv
from wrappers.shared.guard import is_loopback
from wrappers.shared.messages import LARGEST_MESSAGE

KEEP_ALIVE_SECONDS = 75  # longer than most proxies keep a connection
SHUTDOWN_SECONDS = 2


@dataclass(frozen=True)
class Server:
    """What a `casework.servers` entry point names."""

    game: Game
    create_app: Callable[[Options], FastAPI]
    port: int

    def run(self, options: Options) -> None:
        app = self.create_app(options)
        allow_open_files(2 * options.max_sockets)
        with listen(options.host, self.port if options.port is None else options.port) as listener:
            self.rehearse()
            if not options.token and not is_loopback(options.host):
                print("Anyone who can reach this port can play. See --token.", file=sys.stderr)
            host = f"[{options.host}]" if ":" in options.host else options.host
            print(f"Serving {app.title} at http://{host}:{listener.getsockname()[1]}", flush=True)
            uvicorn.Server(configure(app, options)).run([listener])

    def rehearse(self) -> None:
        """Play well and badly now, so that no client waits for the compiler."""
        env = TextEnv(self.game.name)
        env.reset(seed=0)
        env.step("")  # an invalid reply, which has a rule of its own
        for name, entry in baselines_of(self.game, "text").items():
            if entry.kind != "oracle":
                next(play_each(env, name, seeds=[0]))
        env.debrief()


def configure(app: FastAPI, options: Options) -> uvicorn.Config:
    return uvicorn.Config(
        app,
        log_level="warning",
        access_log=False,
        timeout_keep_alive=KEEP_ALIVE_SECONDS,
        timeout_graceful_shutdown=SHUTDOWN_SECONDS,
        ws_max_size=LARGEST_MESSAGE,
        ws_per_message_deflate=False,  # compressing a reply takes longer than the step
        # Pings keep tunnels open. A client busy with its model answers none, and must not be cut.
        ws_ping_interval=options.ping_seconds,
        ws_ping_timeout=None,
    )


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=socket.SOMAXCONN)
    except OSError as error:
        raise OSError(f"Cannot listen: {error.strerror}. See --host and --port.") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def allow_open_files(count: int) -> None:
    """The usual limit of 1,024 is less than 500 matches need."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = count if hard == resource.RLIM_INFINITY else min(count, hard)
        if 0 <= soft < wanted:
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
