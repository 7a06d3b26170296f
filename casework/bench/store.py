"""A folder of finished runs, which only ever gains whole files that belong together."""

import json
from collections.abc import Iterable
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

from casework.bench.records import FORMAT_VERSION, Run, Setup
from casework.storage import locks
from casework.storage.files import whole_file


def claimed(folder: Path) -> AbstractContextManager[None]:
    """Keep other benchmarks out."""
    return locks.claimed(folder / ".lock", f"Another benchmark is running in {folder}.")


def save_run(folder: Path, run: Run) -> None:
    with whole_file(folder / f"{run.setup.name}.json") as draft:
        draft.write_text(run.model_dump_json() + "\n", encoding="utf-8")


def load_runs(folder: Path) -> list[Run]:
    runs = []
    for path in sorted(folder.glob("*/*/*.json")):
        run = read_run(path)
        # A copy under another name would count twice.
        if path != folder / f"{run.setup.name}.json":
            raise ValueError(f"{path} holds the run {run.setup.name}. Rename it or move it away.")
        runs.append(run)
    refuse_mixing(folder, [run.setup for run in runs])
    return runs


def read_run(path: Path) -> Run:
    try:
        stored = json.loads(path.read_bytes())
        if stored["format_version"] == 1:  # a digest of the source stood for the rules
            del stored["setup"]["rules"]
            stored["setup"]["rules_revision"] = 1
        if stored["format_version"] <= FORMAT_VERSION:
            return Run.model_validate(stored)
    except (ValueError, KeyError, TypeError):
        raise ValueError(f"{path} is not a benchmark result. Move it away.") from None
    raise ValueError(f"{path} was written by a newer Casework. Upgrade to read it.")


def refuse_mixing(folder: Path, setups: Iterable[Setup]) -> None:
    first_seen: dict[str, tuple[Setup, Any]] = {}
    for setup in setups:
        for condition, value in setup.conditions().items():
            first, expected = first_seen.setdefault(condition, (setup, value))
            if value != expected:
                raise ValueError(
                    f"{folder / first.name}.json has another {condition} ({expected}) than "
                    f"{setup.name} ({value}). Use another folder, or move the older results away."
                )
