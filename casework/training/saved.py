"""Saved models: Stable-Baselines3's own zip file, with a note of what it was trained on."""

import json
import zipfile
from pathlib import Path
from typing import Any

from stable_baselines3.common.base_class import BaseAlgorithm

from casework.game import load_game
from casework.registry import find_game
from casework.training.algorithms import find_algorithm

FORMAT_VERSION = 1
NOTE_FILE = "casework.json"


def save_model(model: BaseAlgorithm, path: Path, env_id: str, algorithm: str, **about: Any) -> None:
    """Write a new file. An existing one is never overwritten."""
    note = {"format_version": FORMAT_VERSION, "env_id": env_id, "algorithm": algorithm, **about}
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("xb") as file:
        model.save(file)
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr(NOTE_FILE, json.dumps(note))


def read_note(path: Path) -> dict[str, Any]:
    try:
        with zipfile.ZipFile(path) as archive:
            note: dict[str, Any] = json.loads(archive.read(NOTE_FILE))
    except (zipfile.BadZipFile, KeyError):
        raise ValueError(f"{path} is not a model saved by `casework train`.") from None
    if note["format_version"] > FORMAT_VERSION:
        raise ValueError(f"{path} was saved by a newer Casework. Upgrade to load it.")
    return note


def load_model(path: Path | str, env_id: str, role: str | None = None) -> BaseAlgorithm:
    """Load a model for this id, version included. Like any pickle, the file must be trusted.

    A model may change seats, or play alone, where the observations and actions stay the same.
    """
    note, (game, _) = read_note(Path(path)), find_game(env_id, role=role)
    same_package = note["env_id"].startswith(f"{game.name}:")
    trained = load_game(game.name).for_role(note.get("role")) if same_package else game
    if note["env_id"] != trained.env_id():
        raise ValueError(
            f"{path} was trained on {note['env_id']}, whose rules differ from {env_id}. "
            "Train a new model."
        )
    old, new = trained.rules, game.rules
    if (old.observation_names, old.action_names) != (new.observation_names, new.action_names):
        was, now = (f"as the {one.role}" if one.role else "alone" for one in (trained, game))
        raise ValueError(f"{path} was trained {was}, so it cannot play {now}.")
    model: BaseAlgorithm = find_algorithm(note["algorithm"]).model_class.load(path, device="cpu")
    return model
