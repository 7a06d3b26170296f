"""Fictitious self-play: each role in turn learns a best response to all the others' players."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from casework.sb3 import make_sb3
from casework.training.algorithms import find_algorithm, new_model
from casework.training.saved import save_model, saved_on_interrupt
from fraudarena.arena import AUDITOR, ROLE_ID, ROLES
from fraudarena.arena.seats.rules import LARGEST_POOL
from fraudarena.arena.tasks import match_task

ENV_ID = f"fraudarena:{ROLE_ID}"
FIRST_PLAYERS = {"fraudster": "no_cover", "investigator": "reference", "auditor": "reference"}
# The investigator makes about this many times as many moves in a match.
STEP_MULTIPLES = {"fraudster": 1, "investigator": 4, "auditor": 1}

League = dict[str, dict[str, Any]]  # by role and name: a baseline's name, or a model's file


def self_play(
    task_id: str,
    config: Mapping[str, Any],
    folder: Path,
    rounds: int,
    steps: int,
    algorithm: str,
    seed: int,
    **model_settings: Any,
) -> League:
    """Train each role in turn in each round, and save every model in `folder`.

    A role's model carries on from its last round. An auditor that raises flags stays `reference`,
    since trained players leave it next to nothing to find.
    """
    learners = ROLES if match_task(task_id, config).hears_appeals else ROLES[:AUDITOR]
    league: League = {role: {name: name} for role, name in FIRST_PLAYERS.items()}
    models: dict[str, Any] = {}
    n_envs = find_algorithm(algorithm).n_envs
    for number in range(1, rounds + 1):
        for role in learners:
            rivals = {
                rival: list(league[rival].items())[-LARGEST_POOL:]
                for rival in ROLES
                if rival != role
            }
            names = dict.fromkeys(name for pool in rivals.values() for name, _ in pool)
            print(f"Round {number}: the {role} trains against {', '.join(names)}", flush=True)
            opponents = {rival: [player for _, player in pool] for rival, pool in rivals.items()}
            venv = make_sb3(
                ENV_ID, n_envs, role=role, task_id=task_id, config=config, opponents=opponents
            )
            # Each round has a seed of its own, so that it meets new worlds.
            model = new_model(algorithm, venv, seed * rounds + number - 1, **model_settings)
            if role in models:
                model.policy.load_state_dict(models[role].policy.state_dict())
            name = f"{role}_{number}"
            league[role][name] = path = folder / f"{name}.zip"
            about = {"task_id": task_id, "seed": seed, "role": role}
            with saved_on_interrupt(model, path, ENV_ID, algorithm, **about):
                models[role] = model.learn(steps * STEP_MULTIPLES[role], progress_bar=True)
            save_model(model, path, ENV_ID, algorithm, **about)
    return league
