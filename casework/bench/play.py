"""One run, from its setup to its record. This is what a worker process does."""

import platform
import time
from importlib.metadata import version
from typing import Any

from stable_baselines3.common.callbacks import BaseCallback

from casework.bench.records import Run, Setup, TaskResult
from casework.evaluation import evaluate
from casework.registry import find_game
from casework.sb3 import make_sb3
from casework.training.algorithms import new_model

CURVE_POINTS = 10
CURVE_EPISODES = 200
DECIMALS = 4
PACKAGES = ("casework", "gymnasium", "numba", "numpy", "sb3-contrib", "stable-baselines3", "torch")


class LearningCurves(BaseCallback):
    """Scores the model at even intervals. Nothing is chosen by these scores."""

    def __init__(self, setup: Setup) -> None:
        super().__init__()
        self.setup = setup
        self.curves: dict[str, dict[int, float]] = {task_id: {} for task_id in setup.task_settings}
        budget = setup.steps or 0
        self.due = sorted({budget * point // CURVE_POINTS for point in range(CURVE_POINTS + 1)})

    def _on_rollout_start(self) -> None:
        # Between rollouts, the model has learned from every step so far.
        while self.due and self.due[0] <= self.model.num_timesteps:
            steps, episodes = self.due.pop(0), min(self.setup.episodes, CURVE_EPISODES)
            for task_id, curve in self.curves.items():
                result = evaluate(self.setup.env_id, self.model, episodes, task_id=task_id)
                curve[steps] = round(result.mean, DECIMALS)

    def _on_training_end(self) -> None:
        self._on_rollout_start()

    def _on_step(self) -> bool:
        return True


def play(setup: Setup) -> Run:
    game, _ = find_game(setup.env_id)
    if game.rules_revision != setup.rules_revision:
        raise ValueError(f"A worker has another revision of {game.name}'s rules than this command.")
    started, curves = time.process_time(), LearningCurves(setup)
    policy = trained_model(setup, curves) if setup.algorithm_settings else setup.policy
    outcomes = {
        task_id: outcome(setup, policy, task_id, curve) for task_id, curve in curves.curves.items()
    }
    return Run(
        setup=setup,
        versions={
            "python": platform.python_version(),
            **{name: version(name) for name in PACKAGES},
        },
        machine=f"{platform.system()} {platform.machine()}",
        cpu_seconds=round(time.process_time() - started, 1),
        outcomes=outcomes,
    )


def trained_model(setup: Setup, curves: LearningCurves) -> Any:
    assert setup.algorithm_settings and setup.steps and setup.seed is not None
    settings = dict(setup.algorithm_settings)
    venv = make_sb3(setup.env_id, settings.pop("n_envs"), task_id=setup.task_id)
    return new_model(setup.policy, venv, setup.seed, **settings).learn(setup.steps, curves)


def outcome(setup: Setup, policy: Any, task_id: str, curve: dict[int, float]) -> TaskResult:
    result = evaluate(setup.env_id, policy, setup.episodes, task_id=task_id)
    measures = {**result.measures, "invalid_actions": result.invalid_actions}
    return TaskResult(
        scores=result.scores.round(DECIMALS).tolist(),
        measures={name: values.mean().round(DECIMALS) for name, values in measures.items()},
        curve=curve,
    )
