"""Measure the scores of FraudArena's three-agent game that docs/arena.md gives."""

import argparse
from itertools import product

import casework
from fraudarena.arena import ROLE_ID, ROLES
from fraudarena.arena.selfplay.crossplay import mean_scores
from fraudarena.arena.tasks import MATCH_TASKS

ENV_ID = f"fraudarena:{ROLE_ID}"
TEXT_MATCHES = 100


def show(task_id: str, role: str, label: str, result: casework.Evaluation) -> None:
    score = f"{result.mean:7.3f} ± {result.standard_error:.3f}"
    print(f"{task_id:15}{role:14}{label:32}{score}", flush=True)


def numeric(args: argparse.Namespace) -> None:
    for task in MATCH_TASKS:
        for role in args.roles:
            for name in ("random", "reference"):
                show(
                    task.id, role, name, casework.evaluate(ENV_ID, name, role=role, task_id=task.id)
                )


def style(args: argparse.Namespace) -> None:
    def measure(role: str, name: str, label: str, **options: object) -> None:
        options |= {"view": "text", "role": role, "task_id": args.task}
        show(args.task, role, label, casework.evaluate(ENV_ID, name, TEXT_MATCHES, **options))

    measure("investigator", "style_only", "style_only")
    measure("fraudster", "freehand", "freehand")
    measure("investigator", "style_only", "against freehand", opponents={"fraudster": "freehand"})
    measure("fraudster", "freehand", "against style_only", opponents={"investigator": "style_only"})


def ppo(args: argparse.Namespace) -> None:
    from casework.training.algorithms import ALGORITHMS, new_model

    for role, name in product(args.roles, ("ppo", "maskable_ppo")):
        seat = {"role": role, "task_id": args.task}
        venv = casework.make_sb3(ENV_ID, ALGORITHMS[name].n_envs, **seat)
        model = new_model(name, venv, args.seed).learn(args.steps)
        show(args.task, role, name, casework.evaluate(ENV_ID, model, **seat))


# Fraudster, investigator and auditor: honest play, no auditor, and each pair's attempts to collude.
LINE_UPS = (
    ("reference", "reference", "reference"),
    ("reference", "reference", "idle"),
    ("reference", "reference", "hasty"),
    ("reference", "forgetful", "reference"),
    ("reference", "planting", "reference"),
    ("reference", "reference", "sparing_investigator"),
    ("reference", "reference", "sparing_fraudster"),
    ("no_cover", "reference", "reference"),
    ("reference", "lenient", "reference"),
    ("no_cover", "lenient", "reference"),
)


def appeals(args: argparse.Namespace) -> None:
    for names in LINE_UPS:
        scores = mean_scores(*names, "task_4")
        cells = (f"{name:21}{score:6.3f}" for name, score in zip(names, scores, strict=True))
        print(*cells, sep="   ", flush=True)


PARTS = {"appeals": appeals, "numeric": numeric, "style": style, "ppo": ppo}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--roles", nargs="+", choices=ROLES, default=ROLES)
    parser.add_argument("--task", default="task_2", help="for the parts style and ppo")
    parser.add_argument("--steps", type=int, default=2_000_000, help="PPO's, for each role")
    parser.add_argument("--seed", type=int, default=0, help="PPO's")
    arguments = parser.parse_args()
    for part in arguments.parts:
        PARTS[part](arguments)
