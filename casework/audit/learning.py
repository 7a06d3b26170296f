"""What unmodified PPO learns, with and without the actions that buy information."""

from functools import cache
from typing import Any

import numpy as np
from gymnasium import spaces
from stable_baselines3.common.vec_env import VecEnv, VecEnvWrapper

from casework.game import Game
from casework.sb3 import make_sb3
from casework.training.algorithms import ALGORITHMS, new_model

STEPS = 2_000_000
INFORMATION_PREFIXES = ("investigate_", "request_")
# The best that were tried on the expert tasks, by the score on the train split.
EXPERT_MLP_SETTINGS = {
    "learning_rate": 5e-3,
    "n_steps": 16,
    "batch_size": 1024,
    "n_epochs": 3,
    "gamma": 0.98,
    "policy_kwargs": {"net_arch": [64, 64]},
}


class ActionSubset(VecEnvWrapper):
    """Offers the learner only some of the actions."""

    def __init__(self, venv: VecEnv, actions: list[int]) -> None:
        super().__init__(venv, action_space=spaces.Discrete(len(actions)))
        self.actions = np.array(actions)

    def reset(self) -> Any:
        return self.venv.reset()

    def step_async(self, actions: Any) -> None:
        self.venv.step_async(self.actions[actions])

    def step_wait(self) -> Any:
        return self.venv.step_wait()


class SubsetModel:
    """A model trained through `ActionSubset`, answering in the full action space."""

    def __init__(self, model: Any, venv: ActionSubset) -> None:
        self.model, self.actions = model, venv.actions

    def predict(self, observations: Any, deterministic: bool) -> tuple[Any, None]:
        return self.actions[self.model.predict(observations, deterministic=deterministic)[0]], None


def uninformed_actions(game: Game) -> list[int]:
    names = game.rules.action_names
    return [index for index, name in enumerate(names) if not name.startswith(INFORMATION_PREFIXES)]


@cache  # an evaluation-only task is played by the model of another
def train_ppo(
    game: Game, task_id: str, informed: bool = True, seed: int = 0, steps: int = STEPS
) -> SubsetModel:
    actions = list(range(len(game.rules.action_names))) if informed else uninformed_actions(game)
    venv = ActionSubset(make_sb3(game.env_id(), ALGORITHMS["ppo"].n_envs, task_id=task_id), actions)
    return SubsetModel(new_model("ppo", venv, seed).learn(steps), venv)


def train_memoryless(game: Game, task_id: str, seed: int = 0, steps: int = STEPS) -> Any:
    venv = make_sb3(game.env_id(), ALGORITHMS["maskable_ppo"].n_envs, task_id=task_id)
    return new_model("maskable_ppo", venv, seed, **EXPERT_MLP_SETTINGS).learn(steps)
