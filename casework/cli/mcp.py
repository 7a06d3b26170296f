"""Serve one episode to an MCP agent, over standard input and output."""

import asyncio
import os
import secrets
import signal
import sys
from argparse import ArgumentParser, Namespace
from contextlib import ExitStack
from itertools import count
from pathlib import Path
from statistics import fmean
from typing import TYPE_CHECKING

from casework.cli.options import add_environment, add_role, make_env
from casework.llm.transcripts import Transcripts, open_transcripts

if TYPE_CHECKING:
    from casework.llm.mcp_server import AgentEpisode

PLAYER = {"player": "mcp", "tools": True}
SEED_BITS = 53  # too many to search, and exact in JavaScript


def add_arguments(parser: ArgumentParser) -> None:
    add_environment(parser)
    add_role(parser)
    parser.add_argument("--split", choices=("train", "test"), default="test")
    parser.add_argument(
        "--seed", type=int, help="default: the first that --transcripts lacks, or else a new world"
    )
    parser.add_argument("--transcripts", metavar="FILE", type=Path, help="add the episode to this")


def run(args: Namespace) -> None:
    from casework.llm.mcp_server import AgentEpisode, serve

    env = make_env(args, "text")
    with ExitStack() as stack:
        path = args.transcripts
        transcripts = path and stack.enter_context(open_transcripts(path, env, PLAYER))
        episode = AgentEpisode(env, choose_seed(args.seed, transcripts), transcripts)

        def leave() -> None:
            conclude(episode, transcripts)
            os._exit(0)  # the SDK's thread that reads standard input cannot be stopped

        async def serve_until_stopped() -> None:
            # Hosts stop a server by a signal as often as by closing its input.
            if sys.platform != "win32":
                for stop in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
                    asyncio.get_running_loop().add_signal_handler(stop, leave)
            try:
                await serve(episode)
            finally:
                conclude(episode, transcripts)

        asyncio.run(serve_until_stopped())


def choose_seed(asked: int | None, transcripts: Transcripts | None) -> int:
    """Starting the server again must not give an agent a second try at a world."""
    if transcripts is None:
        return secrets.randbits(SEED_BITS) if asked is None else asked
    transcripts.require_current()
    begun = transcripts.finished.keys() | transcripts.failed.keys()
    if asked in begun:
        raise ValueError(f"The transcripts hold seed {asked} already, and a world is played once.")
    return next(seed for seed in count() if seed not in begun) if asked is None else asked


def conclude(episode: "AgentEpisode", transcripts: Transcripts | None) -> None:
    """Score and save the episode, and report on standard error, which hosts keep as a log."""
    episode.close()
    if not episode.begun:
        return
    conversation, score = episode.conversation, episode.conversation.info["score"]
    outcome = f"no score. {episode.failure}" if episode.failure else f"score {score:.4f}."
    report = f"Seed {conversation.seed}: {outcome}"
    if transcripts and transcripts.finished:
        scores = [record["score"] for record in transcripts.finished.values()]
        report += f" Mean of the {len(scores)} saved: {fmean(scores):.4f}."
        report += f" Begun and never scored: {len(transcripts.failed)}." * bool(transcripts.failed)
    print(report, file=sys.stderr, flush=True)
