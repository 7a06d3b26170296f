"""The part of `casework eval` that talks to a language model."""

import asyncio
import hashlib
import json
import re
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import gymnasium as gym
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from casework.cli.options import positive
from casework.llm.transcripts import Record, run_settings

if TYPE_CHECKING:
    from casework.llm.runner import ModelResults

ENDPOINT_FLAGS = ("system", "api_key_env", "timeout", "retries", "tools")
REQUEST_FLAGS = ("temperature", "max_tokens")
OTHER_FLAGS = ("base_url", "request", "full_prompt", "concurrency", "transcripts")
CONCURRENCY = 8


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("language models").add_argument
    add("--model", help="play the text view with this model")
    add("--base-url", metavar="URL", help="its OpenAI-compatible endpoint, ending in /v1")
    add("--api-key-env", metavar="NAME", help="the key's variable (default: OPENAI_API_KEY)")
    add("--tools", action="store_const", const=True, help="offer a tool for each kind of action")
    add("--system", metavar="TEXT", help="a system message (default: none)")
    add("--temperature", type=float, help="default: the server's")
    add("--max-tokens", type=positive, help="for each reply (default: the server's)")
    add("--request", metavar="JSON", type=json_object, help="more fields for every request")
    add("--full-prompt", action="store_const", const=True, help="send no history, only the state")
    add("--concurrency", type=positive, help=f"episodes at once (default: {CONCURRENCY})")
    add("--timeout", metavar="SECONDS", type=float, help="for each attempt (default: 300)")
    add("--retries", type=int, help="for each request (default: 5)")
    add("--transcripts", metavar="FILE", type=Path, help="default: in runs/, named by the settings")


def json_object(text: str) -> dict[str, Any]:
    return {**json.loads(text)}


def given(args: Namespace, *flags: str) -> dict[str, Any]:
    return {flag: value for flag in flags if (value := getattr(args, flag)) is not None}


def check_arguments(args: Namespace) -> None:
    if not args.model:
        if stray := given(args, *OTHER_FLAGS, *ENDPOINT_FLAGS, *REQUEST_FLAGS):
            raise ValueError(f"--{next(iter(stray)).replace('_', '-')} needs --model.")
    elif not args.base_url:
        raise ValueError("--model needs --base-url. For a saved model, use --policy.")
    elif args.view not in (None, "text"):
        raise ValueError("A language model plays the text view.")
    elif args.save_dataset:
        raise ValueError("A language model's transcripts are in chat format. Use --transcripts.")


def play(args: Namespace, env: gym.Env[Any, Any], seeds: range) -> "ModelResults":
    from casework.llm.endpoint import Endpoint
    from casework.llm.runner import evaluate_model

    request = {**(args.request or {}), **given(args, *REQUEST_FLAGS)}
    endpoint = Endpoint(args.model, args.base_url, request=request, **given(args, *ENDPOINT_FLAGS))
    path = args.transcripts or default_path(run_settings(env, endpoint.settings()))
    print(f"Transcripts: {path}", flush=True)
    console = Console(stderr=True)
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=console, disable=not console.is_terminal) as progress:
        bar = progress.add_task("Episodes", total=len(seeds))
        evaluation = evaluate_model(
            env,
            endpoint,
            path,
            seeds,
            concurrency=args.concurrency or CONCURRENCY,
            on_progress=lambda finished: progress.update(bar, completed=finished),
        )
        return asyncio.run(evaluation)


def default_path(run: dict[str, Any]) -> Path:
    """The same command finds its file again, and any other settings get a new one."""
    digest = hashlib.sha256(json.dumps(run, sort_keys=True).encode()).hexdigest()[:8]
    parts = [run["task_id"], run.get("role"), Path(run["model"]).name, digest]
    return Path("runs", re.sub(r"[^\w.]+", "-", "-".join(filter(None, parts))) + ".jsonl")


def report(results: "ModelResults", episodes: int) -> None:
    """Print the counts, and end in an error if the score is partial or means nothing."""
    finished, replies = len(results.finished), results.total("steps")
    print(
        f"Of {replies:,} replies, {results.total('invalid_actions') / replies:.1%} were invalid, "
        f"{results.total('empty_replies'):,} empty "
        f"and {results.total('cut_off_replies'):,} cut off by the token limit."
    )
    read, written = results.total("prompt_tokens"), results.total("completion_tokens")
    if read is None or written is None:
        print("The server did not count tokens.")
    else:
        print(f"Tokens an episode: {read / finished:,.0f} in, {written / finished:,.0f} out.")
    if finished < episodes and results.outdated:
        raise ValueError(
            f"Only {finished} of {episodes} episodes are scored. {results.outdated} "
            "Choose another file for new episodes."
        )
    if finished < episodes:
        raise ValueError(
            f"Only {finished} of {episodes} episodes are scored; {len(results.failed)} failed. "
            f"Run the command again to finish. Last error: {results.last_error}"
        )
    if not any(map(valid_actions, results.finished)):
        raise ValueError(f"No reply was usable, so the score says nothing. {main_cause(results)}")


def valid_actions(record: Record) -> int:
    """Files from before a reply could hold several actions do not count them."""
    return int(record.get("valid_actions", record["steps"] - record["invalid_actions"]))


def main_cause(results: "ModelResults") -> str:
    half = results.total("steps") / 2
    if results.total("cut_off_replies") > half:
        return "The token limit cut the replies off. Raise --max-tokens."
    if results.total("empty_replies") > half:
        return "The replies were empty."
    return results.finished[-1].get("last_refusal") or "The transcripts show each refusal."
