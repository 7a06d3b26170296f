"""The algorithms that Casework trains, with their settings."""

from dataclasses import dataclass
from typing import Any

import torch
from sb3_contrib import MaskablePPO
from stable_baselines3 import A2C, DQN, PPO
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.vec_env import VecEnv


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

# Without an entropy bonus, these two settle early on a poor strategy.
MASKABLE_PPO_SETTINGS = {**PPO_SETTINGS, "learning_rate": 3e-3, "ent_coef": 0.01}
A2C_SETTINGS = {
    "n_steps": 8,
    "learning_rate": 2e-3,
    "gamma": 0.95,
    "gae_lambda": 0.8,
    "ent_coef": 0.02,
    "normalize_advantage": True,  # one step's reward is a small share of a score
}
DQN_SETTINGS = {
    "batch_size": 256,
    "learning_rate": 1e-3,
    "gamma": 0.9,
    "buffer_size": 200_000,
    "learning_starts": 5000,
    "train_freq": 2,
    "target_update_interval": 4000,
    "exploration_fraction": 0.2,
    "exploration_final_eps": 0.02,
}

ALGORITHMS = {
    "ppo": Algorithm(PPO, 128, PPO_SETTINGS),
    "maskable_ppo": Algorithm(MaskablePPO, 128, MASKABLE_PPO_SETTINGS),
    "a2c": Algorithm(A2C, 64, A2C_SETTINGS),
    "dqn": Algorithm(DQN, 64, DQN_SETTINGS),
}


def find_algorithm(name: str) -> Algorithm:
    if name not in ALGORITHMS:
        raise ValueError(f"Unknown algorithm {name!r}. Choose from: {', '.join(ALGORITHMS)}.")
    return ALGORITHMS[name]


def new_model(name: str, venv: VecEnv, seed: int = 0, **overrides: Any) -> BaseAlgorithm:
    """An untrained model. Models of different seeds train on different worlds."""
    # Networks this small gain little from more threads, and on a busy machine run far slower.
    torch.set_num_threads(1)
    algorithm = find_algorithm(name)
    settings = {**algorithm.settings, "device": "cpu", **overrides}
    model: BaseAlgorithm = algorithm.model_class("MlpPolicy", venv, seed=seed, **settings)
    return model
