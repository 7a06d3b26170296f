"""A JSON Lines file of one run's episodes, which only ever grows and survives a kill."""

import json
import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

import gymnasium as gym

from casework.llm.conversation import replays
from casework.registry import describe
from casework.storage.locks import claimed

Record = dict[str, Any]

FORMAT_VERSION = 1
LINE_START = b'{"format_version": '


class Transcripts:
    """Every line names its run, so the file is one plain table and two runs cannot blend."""

    def __init__(self, file: BinaryIO, run: Record) -> None:
        self._file = file
        self._run = run
        self.finished: dict[int, Record] = {}  # by seed, without the messages
        self.failed: dict[int, str] = {}  # the last error of each seed that has not finished
        self.outdated: str | None = None  # why the file can be read but not added to

    def require_current(self) -> None:
        if self.outdated:
            raise ValueError(f"{self.outdated} Choose another file for new episodes.")

    def add(self, record: Record) -> None:
        self.require_current()
        line = {"format_version": FORMAT_VERSION, "run": self._run, **record}
        self._file.write(json.dumps(line).encode() + b"\n")
        self._file.flush()
        self.note(record)

    def note(self, record: Record) -> None:
        seed = record["seed"]
        self.failed.pop(seed, None)
        if record.get("error"):
            self.failed[seed] = record["error"]
        else:
            self.finished[seed] = {key: record[key] for key in record.keys() - {"messages", "run"}}


def run_settings(env: gym.Env[Any, Any], player: Record) -> Record:
    """All that makes episodes comparable, as it reads back from a file."""
    revision = env.get_wrapper_attr("game").rules_revision
    run = {**describe(env), "rules_revision": revision, **player}
    settings: Record = json.loads(json.dumps(run, default=str))
    return settings


@contextmanager
def open_transcripts(path: Path, env: gym.Env[Any, Any], player: Record) -> Iterator[Transcripts]:
    """Start a file, or open one that this player wrote in this environment.

    Episodes of other rules or prompts are read as they were saved, and none can be added to them.
    """
    run = run_settings(env, player)
    claim = claimed(path.with_name(f".{path.name}.lock"), f"Another run is writing {path}.")
    with claim, path.open("a+b") as file:
        transcripts = Transcripts(file, run)
        file.seek(0)
        for number, line in enumerate(file, 1):
            if is_cut_short(line):
                file.truncate(file.seek(-len(line), os.SEEK_END))
                break
            try:
                record = checked_record(line, run)
            except ValueError as error:
                raise ValueError(f"{path}, line {number}: {error} Choose another file.") from None
            transcripts.note(record)
            if not transcripts.outdated and (change := change_since(record, env, run)):
                transcripts.outdated = f"{path} was played {change}."
            if not line.endswith(b"\n"):
                file.write(b"\n")
        if transcripts.outdated:
            logging.getLogger(__name__).warning("%s Its scores are as saved.", transcripts.outdated)
        yield transcripts


def is_cut_short(line: bytes) -> bool:
    """Whether this is the start of a line of ours, which a kill left unfinished."""
    if line.endswith(b"\n") or not LINE_START.startswith(line[: len(LINE_START)]):
        return False
    try:
        json.loads(line)
    except ValueError:
        return True
    return False


def checked_record(line: bytes, run: Record) -> Record:
    try:
        record: Record = json.loads(line)
        version, stored = record["format_version"], record["run"]
    except (ValueError, KeyError, TypeError):
        raise ValueError("this is not an episode saved by Casework.") from None
    if version != FORMAT_VERSION:
        raise ValueError(f"the format is version {version}, not {FORMAT_VERSION}.")
    for key in sorted({*run, *stored} - {"rules_revision"}):
        if stored.get(key) != run.get(key):
            raise ValueError(f"that run had {key}={stored.get(key)!r}, not {run.get(key)!r}.")
    return record


def change_since(record: Record, env: gym.Env[Any, Any], run: Record) -> str | None:
    """What sets a saved episode apart from those that would be played now."""
    then, now = record["run"].get("rules_revision", 1), run["rules_revision"]
    if then != now:
        return f"under rules revision {then}, and this is revision {now}"
    if env.get_wrapper_attr("task").calls_models:
        return None  # a replay would pay for every call again, and might get other answers
    # Equal settings can hide a change, such as an edited account file or new wording.
    if not record.get("error") and not replays(env, record):
        return "with other prompts or scores: the environment has changed since"
    return None
