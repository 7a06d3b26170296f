"""The board view's policy for sb3-contrib's `MaskablePPO`."""

from typing import Any

import numpy as np
import torch
from gymnasium import spaces
from sb3_contrib.common.maskable.distributions import (
    MaskableCategoricalDistribution,
    MaskableDistribution,
)
from sb3_contrib.common.maskable.policies import MaskableMultiInputActorCriticPolicy
from stable_baselines3.common.type_aliases import Schedule
from torch import Tensor

from casework.sb3.set_network import SetNetwork


class SetPolicy(MaskableMultiInputActorCriticPolicy):
    """Treats a board's cases as a set, so that one model plays tasks of any size.

    Use it as `MaskablePPO(SetPolicy, venv, policy_kwargs={"width": 64})`.

    Args:
        observation_space: A board view's `Dict`.
        action_space: Its `Discrete`.
        lr_schedule: The learning rate, which Stable-Baselines3 supplies.
        width: How many numbers stand for each case.
        rounds: How many times the cases exchange what they know.
        **kwargs: The optimizer's settings, as for any Stable-Baselines3 policy.
    """

    def __init__(
        self,
        observation_space: Any,
        action_space: Any,
        lr_schedule: Schedule,
        width: int = 48,
        rounds: int = 2,
        **kwargs: Any,
    ) -> None:
        if (
            not isinstance(observation_space, spaces.Dict)
            or "cases" not in observation_space.spaces
        ):
            raise ValueError("SetPolicy plays a board view, such as cloudsense:CloudSenseBoard-v0.")
        self.width, self.rounds = width, rounds
        super().__init__(observation_space, action_space, lr_schedule, **kwargs)

    def _build(self, lr_schedule: Schedule) -> None:
        board: Any = self.observation_space
        actions: Any = self.action_space
        (case_count, feature_count), has_links = board["cases"].shape, "links" in board.spaces
        self.network = SetNetwork(
            feature_count,
            relation_count=board["relations"].shape[1] + has_links,
            summary_size=board["summary"].shape[0],
            move_count=(int(actions.n) - 1) // case_count - case_count * has_links,
            has_links=has_links,
            width=self.width,
            rounds=self.rounds,
        )
        settings: dict[str, Any] = {"lr": lr_schedule(1), **self.optimizer_kwargs}
        self.optimizer = self.optimizer_class(self.parameters(), **settings)

    def _get_constructor_parameters(self) -> dict[str, Any]:
        return {**super()._get_constructor_parameters(), "width": self.width, "rounds": self.rounds}

    def _rate(self, board: Any, masks: Any) -> tuple[MaskableDistribution, Tensor]:
        logits, values = self.network(board)
        distribution = MaskableCategoricalDistribution(logits.shape[1]).proba_distribution(logits)
        distribution.apply_masking(masks)
        return distribution, values

    def forward(
        self, obs: Any, deterministic: bool = False, action_masks: Any = None
    ) -> tuple[Tensor, Tensor, Tensor]:
        distribution, values = self._rate(obs, action_masks)
        actions = distribution.get_actions(deterministic)
        return actions, values, distribution.log_prob(actions)

    def evaluate_actions(
        self, obs: Any, actions: Tensor, action_masks: Any = None
    ) -> tuple[Tensor, Tensor, Tensor | None]:
        distribution, values = self._rate(obs, action_masks)
        return values, distribution.log_prob(actions), distribution.entropy()

    def get_distribution(self, obs: Any, action_masks: Any = None) -> MaskableDistribution:
        return self._rate(obs, action_masks)[0]

    def predict_values(self, obs: Any) -> Tensor:
        values: Tensor = self.network(obs)[1]
        return values

    def obs_to_tensor(self, observation: Any) -> tuple[Any, bool]:
        # Stable-Baselines3's own conversion would refuse a board of another size.
        is_batch = np.ndim(observation["summary"]) == 2
        tensors = {
            key: torch.as_tensor(part if is_batch else part[None], device=self.device)
            for key, part in observation.items()
        }
        return tensors, is_batch
