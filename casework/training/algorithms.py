"""The algorithms that Casework trains, with their settings."""

from dataclasses import dataclass
from typing import Any

from sb3_contrib import MaskablePPO
from stable_baselines3 import A2C, DQN, PPO
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.vec_env import VecEnv

# Lane i plays seed + i, so runs need seeds far apart to meet different worlds.
RUN_SEED_SPACING = 1_000_000


@dataclass(frozen=True)
class Algorithm:
    model_class: Any
    n_envs: int
    settings: dict[str, Any]


PPO_SETTINGS = {
    "n_steps": 32,
    "batch_size": 1024,
    "n_epochs": 4,
    "learning_rate": 1e-3,
    "gamma": 0.95,
    "gae_lambda": 0.8,
}

ALGORITHMS = {
    "ppo": Algorithm(PPO, 128, PPO_SETTINGS),
    "maskable_ppo": Algorithm(MaskablePPO, 128, PPO_SETTINGS),
    "a2c": Algorithm(A2C, 128, {"learning_rate": 3e-3, "gamma": 0.95, "gae_lambda": 0.8}),
    "dqn": Algorithm(DQN, 64, {"learning_rate": 1e-3, "gamma": 0.95, "batch_size": 256}),
}


def find_algorithm(name: str) -> Algorithm:
    if name not in ALGORITHMS:
        raise ValueError(f"Unknown algorithm {name!r}. Choose from: {', '.join(ALGORITHMS)}.")
    return ALGORITHMS[name]


def new_model(name: str, venv: VecEnv, seed: int = 0, **overrides: Any) -> BaseAlgorithm:
    """An untrained model. Models of different seeds train on different worlds."""
    algorithm = find_algorithm(name)
    settings = {**algorithm.settings, "device": "cpu", **overrides}
    model: BaseAlgorithm = algorithm.model_class("MlpPolicy", venv, seed=seed, **settings)
    venv.seed(seed * RUN_SEED_SPACING)
    return model
