"""Serve an environment over HTTP and WebSocket, with a page to play it in."""

import os
import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from dataclasses import fields
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any, get_args
from urllib.parse import urlsplit

from casework.cli.options import add_environment, positive
from casework.engine.lanes import Split
from casework.extras import require_extra
from casework.registry import find_game
from casework.serving import ENTRY_POINT_GROUP, Options, Server

HIGHEST_PORT = 65535
LIMITS = {
    "max_episodes": "HTTP episodes in play at once, and as many matches",
    "max_sockets": "sockets open at once",
    "idle_seconds": "how long a silent client keeps its episode",
    "ping_seconds": "the time between pings, which need no answer",
}


def add_arguments(parser: ArgumentParser) -> None:
    add_environment(parser)
    parser.add_argument("--host", default=Options.host, help="default: %(default)s")
    parser.add_argument(
        "--port",
        type=port,
        default=os.environ.get("PORT") or None,
        help="default: $PORT, or else the protocol's own",
    )
    parser.add_argument(
        "--split",
        choices=get_args(Split),
        default=Options.split,
        help="for a reset that names none (default: %(default)s)",
    )
    parser.add_argument(
        "--token",
        type=token,
        default=os.environ.get("CASEWORK_TOKEN"),
        help="an access token that clients must send (default: $CASEWORK_TOKEN)",
    )
    parser.add_argument(
        "--allow-origin",
        dest="origins",
        metavar="URL",
        type=origin,
        action="append",
        default=[],
        help="a site whose pages may call this server, or a proxy's public address",
    )
    for name, meaning in LIMITS.items():
        parser.add_argument(
            f"--{name.replace('_', '-')}",
            metavar="N",
            type=positive,
            default=getattr(Options, name),
            help=f"{meaning} (default: %(default)s)",
        )


def run(args: Namespace) -> None:
    game, _ = find_game(args.name)
    require_extra("server")
    given: dict[str, Any] = vars(args) | {
        "task_id": args.task,
        "settings": dict(args.settings),
        "origins": tuple(args.origins),
    }
    options = Options(**{field.name: given[field.name] for field in fields(Options)})
    load_server(game.name).run(options)


def load_server(name: str) -> Server:
    servers = entry_points(group=ENTRY_POINT_GROUP)
    if name not in servers.names:
        raise ValueError(f"{name} has no server. These do: {', '.join(sorted(servers.names))}.")
    # Many training folders have a wrappers.py of their own, which must not hide our package.
    home = str(Path(__file__).parents[2])
    sys.path.insert(0, home)
    try:
        server: Server = servers[name].load()
    finally:
        sys.path.remove(home)
    return server


def port(text: str) -> int:
    if not 0 <= (number := int(text)) <= HIGHEST_PORT:
        raise ArgumentTypeError(f"must be from 0 to {HIGHEST_PORT}")
    return number


def token(text: str) -> str:
    # An unset shell variable gives an empty token, which must not leave the server open.
    if not text:
        raise ArgumentTypeError("must not be empty")
    return text


def origin(text: str) -> str:
    parts = urlsplit(text.lower())
    if parts.scheme not in ("http", "https") or not parts.netloc:
        raise ArgumentTypeError(f"{text!r} is not like https://example.org")
    return f"{parts.scheme}://{parts.netloc}"
