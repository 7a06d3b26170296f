"""The algorithms that Casework trains, with their settings."""

from copy import deepcopy
from dataclasses import dataclass
from typing import Any

import torch
from sb3_contrib import MaskablePPO
from stable_baselines3 import A2C, DQN, PPO
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.utils import LinearSchedule
from stable_baselines3.common.vec_env import VecEnv

from casework.game import View
from casework.sb3.set_policy import SetPolicy
from casework.training.recurrent import MaskedLstmPolicy, MaskedRecurrentPPO


@dataclass(frozen=True)
class Algorithm:
    model_class: Any
    n_envs: int
    settings: dict[str, Any]
    policy: Any = "MlpPolicy"
    view: View = "numeric"


# Every learning rate falls in a straight line to `final_learning_rate`. Without an entropy bonus,
# a policy settles early on a poor strategy.
PPO_SETTINGS = {
    "n_steps": 8,
    "batch_size": 2048,
    "n_epochs": 2,
    "learning_rate": 2e-2,
    "final_learning_rate": 0,
    "gamma": 0.95,
    "gae_lambda": 0.8,
    "ent_coef": 0.02,
    "policy_kwargs": {"net_arch": [32, 32]},
}
RECURRENT_PPO_SETTINGS = {
    "n_steps": 32,
    "batch_size": 1024,
    "n_epochs": 2,
    "learning_rate": 3e-3,
    "final_learning_rate": 0,
    "gamma": 0.95,
    "gae_lambda": 0.8,
    "ent_coef": 0.01,
    "policy_kwargs": {"lstm_hidden_size": 64, "net_arch": [64]},
}
SET_PPO_SETTINGS = {
    "n_steps": 16,
    "batch_size": 256,
    "n_epochs": 1,
    "learning_rate": 3e-3,
    "final_learning_rate": 0,
    "gamma": 0.95,
    "gae_lambda": 0.8,
    "ent_coef": 0.01,
    "policy_kwargs": {"width": 32, "rounds": 2},
}
A2C_SETTINGS = {
    "n_steps": 8,
    "learning_rate": 2e-3,
    "gamma": 0.95,
    "gae_lambda": 0.8,
    "ent_coef": 0.02,
    "normalize_advantage": True,  # one step's reward is a small share of a score
}
DQN_SETTINGS = {
    "batch_size": 512,
    "learning_rate": 3e-3,
    "final_learning_rate": 0,
    "gamma": 0.9,
    "buffer_size": 200_000,
    "learning_starts": 5000,
    "train_freq": 1,
    "target_update_interval": 4000,
    "exploration_fraction": 0.2,
    "exploration_final_eps": 0.02,
}

ALGORITHMS = {
    "ppo": Algorithm(PPO, 512, PPO_SETTINGS),
    "maskable_ppo": Algorithm(MaskablePPO, 512, PPO_SETTINGS),
    "a2c": Algorithm(A2C, 64, A2C_SETTINGS),
    "dqn": Algorithm(DQN, 256, DQN_SETTINGS),
    "recurrent_ppo": Algorithm(MaskedRecurrentPPO, 128, RECURRENT_PPO_SETTINGS, MaskedLstmPolicy),
    "set_ppo": Algorithm(MaskablePPO, 128, SET_PPO_SETTINGS, SetPolicy, "board"),
}
# A set policy reads every case on every step, so it takes far longer and must be asked for.
BENCHMARKED = [name for name, algorithm in ALGORITHMS.items() if algorithm.view == "numeric"]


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
    settings = deepcopy(settings)  # some algorithms write into `policy_kwargs`
    if (final_rate := settings.pop("final_learning_rate", None)) is not None:
        settings["learning_rate"] = LinearSchedule(settings["learning_rate"], final_rate, 1.0)
    model: BaseAlgorithm = algorithm.model_class(algorithm.policy, venv, seed=seed, **settings)
    return model
