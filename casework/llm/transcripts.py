"""A JSON Lines file of one run's episodes, which only ever grows and survives a kill."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

import gymnasium as gym

from casework.llm.conversation import replays
from casework.locks import claimed
from casework.registry import describe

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

    def add(self, record: Record) -> None:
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
    settings: Record = json.loads(json.dumps({**describe(env), **player}, default=str))
    return settings


@contextmanager
def open_transcripts(path: Path, env: gym.Env[Any, Any], player: Record) -> Iterator[Transcripts]:
    """Start a file, or resume one that this player wrote in this environment."""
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
                transcripts.note(checked_record(line, env, run))
            except ValueError as error:
                raise ValueError(f"{path}, line {number}: {error} Choose another file.") from None
            if not line.endswith(b"\n"):
                file.write(b"\n")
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


def checked_record(line: bytes, env: gym.Env[Any, Any], run: Record) -> Record:
    try:
        record: Record = json.loads(line)
        version, stored = record["format_version"], record["run"]
    except (ValueError, KeyError, TypeError):
        raise ValueError("this is not an episode saved by Casework.") from None
    if version != FORMAT_VERSION:
        raise ValueError(f"the format is version {version}, not {FORMAT_VERSION}.")
    for key in {**run, **stored}:
        if stored.get(key) != run.get(key):
            raise ValueError(f"that run had {key}={stored.get(key)!r}, not {run.get(key)!r}.")
    # Equal settings can hide a change: an edited account file, or new rules or wording.
    if not record.get("error") and not replays(env, record):
        raise ValueError("the environment has changed since this episode was played.")
    return record
