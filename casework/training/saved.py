"""Saved models: Stable-Baselines3's own zip file, with a note of what it was trained on."""

import json
import pickle
import sys
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path
from typing import Any

import torch
from stable_baselines3.common.base_class import BaseAlgorithm

from casework.game import Game, View, load_game
from casework.registry import find_game
from casework.sb3 import make_sb3
from casework.storage.files import unused, whole_file
from casework.training.algorithms import find_algorithm

FORMAT_VERSION = 1
NOTE_FILE, WEIGHTS_FILE = "casework.json", "policy.pth"


def save_model(model: BaseAlgorithm, path: Path, env_id: str, algorithm: str, **about: Any) -> None:
    """Write a new file, whole or not at all. An existing one is never overwritten.

    Args:
        model: A model made by `new_model`.
        path: The file to write.
        env_id: The id that it was trained on.
        algorithm: Its name in `ALGORITHMS`.
        **about: More plain values for the note, such as `role` and `task_id`.
    """
    game, _ = find_game(env_id, role=about.get("role"))
    # Stable-Baselines3 pickles these settings whenever they name an optimizer.
    network = {key: value for key, value in model.policy_kwargs.items() if "optimizer" not in key}
    note = {
        "format_version": FORMAT_VERSION,
        "env_id": env_id,
        "rules_revision": game.rules_revision,
        "algorithm": algorithm,
        "network": network,
        "steps": model.num_timesteps,
        **about,
    }
    with whole_file(path) as draft:
        with draft.open("wb") as file:
            model.save(file)
        with zipfile.ZipFile(draft, "a") as archive:
            archive.writestr(NOTE_FILE, json.dumps(note))


@contextmanager
def saved_on_interrupt(
    model: BaseAlgorithm, path: Path, env_id: str, algorithm: str, **about: Any
) -> Iterator[None]:
    """Save the model as it stands if Ctrl-C ends the block. The arguments are `save_model`'s."""
    try:
        yield
    except KeyboardInterrupt:
        path = unused(path)
        save_model(model, path, env_id, algorithm, **about)
        print(f"\nInterrupted after {model.num_timesteps:,} steps. Saved {path}")
        raise


def load_model(path: Path | str, env_id: str, role: str | None = None) -> BaseAlgorithm:
    """Load a model to play with. Only weights and plain settings are read, so no code runs.

    A model may change seats, or play alone, where the observations and actions stay the same.

    Args:
        path: A file that `casework train` saved.
        env_id: The id that the model is to play.
        role: The seat that it is to take, in a game of several agents.
    """
    game, view = find_game(env_id, role=role)
    with opened(path) as (archive, note):
        check_fit(path, note, game, view)
        weights = torch.load(BytesIO(archive.read(WEIGHTS_FILE)), "cpu", weights_only=True)
        algorithm, venv = find_algorithm(note["algorithm"]), make_sb3(env_id, 1, role=role)
        model: BaseAlgorithm = algorithm.model_class(
            algorithm.policy, venv, policy_kwargs=note.get("network", {}), device="cpu"
        )
        model.policy.load_state_dict(weights)
    if (revision := note.get("rules_revision", 1)) != game.rules_revision:
        print(
            f"casework: {path} was trained under revision {revision} of {game.name}'s rules, "
            f"and plays revision {game.rules_revision}.",
            file=sys.stderr,
        )
    return model


def saved_view(path: Path | str) -> View:
    """The view that a saved model plays."""
    with opened(path) as (_, note):
        return find_algorithm(note["algorithm"]).view


@contextmanager
def opened(path: Path | str) -> Iterator[tuple[zipfile.ZipFile, dict[str, Any]]]:
    """A model's archive and note. Whatever proves missing or malformed in them is one error."""
    try:
        with zipfile.ZipFile(path) as archive:
            note = json.loads(archive.read(NOTE_FILE))
            if note["format_version"] > FORMAT_VERSION:
                raise ValueError(f"{path} was saved by a newer Casework. Upgrade to load it.")
            yield archive, note
    except (
        zipfile.BadZipFile,
        json.JSONDecodeError,
        pickle.UnpicklingError,
        KeyError,
        TypeError,
        RuntimeError,
    ) as error:
        raise ValueError(f"{path} is not a model saved by `casework train`.") from error


def check_fit(path: Path | str, note: dict[str, Any], game: Game, view: View) -> None:
    same_package = note["env_id"].startswith(f"{game.name}:")
    trained = load_game(game.name).for_role(note.get("role")) if same_package else game
    if note["env_id"] != trained.env_id(view):
        raise ValueError(
            f"{path} was trained on {note['env_id']}, so it cannot play {game.env_id(view)}. "
            "Train a new model."
        )
    old, new = trained.rules, game.rules
    if (old.observation_names, old.action_names) != (new.observation_names, new.action_names):
        was, now = (f"as the {one.role}" if one.role else "alone" for one in (trained, game))
        raise ValueError(f"{path} was trained {was}, so it cannot play {now}.")
