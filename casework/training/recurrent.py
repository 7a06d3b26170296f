"""`recurrent_ppo`: sb3-contrib's RecurrentPPO, given what a fair comparison needs.

RecurrentPPO takes no masks, so beside MaskablePPO it would lose for a reason other than memory.
Here the mask and the agent's own last action are added to each observation, and the policy
applies the mask. It never sees a reward.
"""

from typing import Any

import numpy as np
import torch
from gymnasium import spaces
from sb3_contrib import RecurrentPPO
from sb3_contrib.common.maskable.utils import get_action_masks
from sb3_contrib.common.recurrent.policies import RecurrentActorCriticPolicy
from sb3_contrib.common.recurrent.type_aliases import RNNStates
from stable_baselines3.common.distributions import Distribution
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor, MlpExtractor
from stable_baselines3.common.vec_env import VecEnv, VecEnvWrapper
from torch import Tensor, nn

from casework.engine.records import Floats

LstmState = tuple[Tensor, ...]

ILLEGAL_LOGIT = -1e4


def extended(observations: Floats, last_actions: Any, masks: Any) -> Floats:
    """Observations, then the last actions one-hot (-1 stands for none), then the masks."""
    one_hot = last_actions[..., None] == np.arange(masks.shape[-1])
    return np.concatenate([observations, one_hot, masks], axis=-1, dtype=np.float32)


class ExtendedObservations(VecEnvWrapper):
    """Shows the learner each observation as `extended` builds it."""

    def __init__(self, venv: Any) -> None:
        size = venv.observation_space.shape[0] + 2 * venv.action_space.n
        super().__init__(venv, spaces.Box(-np.inf, np.inf, (size,), np.float32))

    def reset(self) -> Floats:
        observations: Any = self.venv.reset()
        return extended(observations, np.full(self.num_envs, -1), get_action_masks(self.venv))

    def step_async(self, actions: Any) -> None:
        self.actions = actions
        self.venv.step_async(actions)

    def step_wait(self) -> Any:
        observations: Any
        observations, rewards, dones, infos = self.venv.step_wait()
        last_actions = np.where(dones, -1, self.actions)
        seen = extended(observations, last_actions, get_action_masks(self.venv))
        return seen, rewards, dones, infos


class Encoder(BaseFeaturesExtractor):
    def __init__(self, observation_space: Any, width: int) -> None:
        super().__init__(observation_space, width)
        self.layer = nn.Linear(observation_space.shape[0], width)

    def forward(self, observations: Tensor) -> Tensor:
        return torch.relu(self.layer(observations))


class MaskedLstmPolicy(RecurrentActorCriticPolicy):
    """One LSTM for actor and critic, whose heads also see the present observation directly.

    With that shortcut it starts as fast as a policy without memory, and memory only adds to it.
    """

    def __init__(
        self,
        observation_space: Any,
        action_space: Any,
        lr_schedule: Any,
        lstm_hidden_size: int,
        **kwargs: Any,
    ) -> None:
        super().__init__(
            observation_space,
            action_space,
            lr_schedule,
            activation_fn=nn.ReLU,
            features_extractor_class=Encoder,
            features_extractor_kwargs={"width": lstm_hidden_size},
            lstm_hidden_size=lstm_hidden_size,
            shared_lstm=True,
            enable_critic_lstm=False,
            **kwargs,
        )

    def _build_mlp_extractor(self) -> None:
        width = self.features_dim + self.lstm_output_dim
        self.mlp_extractor = MlpExtractor(width, self.net_arch, self.activation_fn, self.device)

    def run(
        self, obs: Tensor, state: LstmState, episode_starts: Tensor
    ) -> tuple[Distribution, Tensor, LstmState]:
        """Action distributions and values for sequences laid end to end, and the memory after."""
        features = self.features_extractor(obs)
        count = state[0].shape[1]
        # The buffer cuts sequences where episodes start, so the LSTM can take each in one call.
        kept = 1 - episode_starts.reshape(count, -1)[None, :, :1]
        by_time = features.reshape(count, -1, self.features_dim).transpose(0, 1)
        recalled, state = self.lstm_actor(by_time, (state[0] * kept, state[1] * kept))
        both = torch.cat([features, recalled.transpose(0, 1).flatten(0, 1)], dim=1)
        actor, critic = self.mlp_extractor(both)
        logits = self.action_net(actor)
        logits = logits.masked_fill(obs[:, -logits.shape[1] :] == 0, ILLEGAL_LOGIT)
        return self.action_dist.proba_distribution(logits), self.value_net(critic), state

    def forward(  # type: ignore[override]
        self,
        obs: Tensor,
        lstm_states: RNNStates,
        episode_starts: Tensor,
        deterministic: bool = False,
    ) -> tuple[Tensor, Tensor, Tensor, RNNStates]:
        distribution, values, state = self.run(obs, lstm_states.pi, episode_starts)
        actions = distribution.get_actions(deterministic)
        return actions, values, distribution.log_prob(actions), RNNStates(state, state)

    def evaluate_actions(  # type: ignore[override]
        self, obs: Tensor, actions: Tensor, lstm_states: RNNStates, episode_starts: Tensor
    ) -> Any:
        distribution, values, _ = self.run(obs, lstm_states.pi, episode_starts)
        return values, distribution.log_prob(actions), distribution.entropy()

    def get_distribution(  # type: ignore[override]
        self, obs: Tensor, lstm_states: LstmState, episode_starts: Tensor
    ) -> Any:
        distribution, _, state = self.run(obs, lstm_states, episode_starts)
        return distribution, state

    def predict_values(  # type: ignore[override]
        self, obs: Tensor, lstm_states: LstmState, episode_starts: Tensor
    ) -> Tensor:
        return self.run(obs, lstm_states, episode_starts)[1]


class MaskedRecurrentPPO(RecurrentPPO):
    """Trains on a plain environment, and predicts from plain observations and their masks."""

    @staticmethod
    def _wrap_env(env: Any, verbose: int = 0, monitor_wrapper: bool = True) -> VecEnv:
        venv = RecurrentPPO._wrap_env(env, verbose, monitor_wrapper)
        return venv if isinstance(venv, ExtendedObservations) else ExtendedObservations(venv)

    def predict(  # type: ignore[override]
        self,
        observation: Floats,
        state: Any = None,
        episode_start: Any = None,
        deterministic: bool = False,
        *,
        action_masks: Any,
    ) -> tuple[Any, Any]:
        """Actions, and the `state` to pass in at the next step.

        Args:
            observation: One observation, or a batch of them.
            state: What the last call returned, or None at the start.
            episode_start: For each observation, whether it is the first of an episode.
            deterministic: Whether to play the most likely action.
            action_masks: The legal actions for each observation.
        """
        last_actions, memory = state or (np.full(observation.shape[:-1], -1), None)
        if episode_start is not None:
            starts = np.reshape(episode_start, last_actions.shape)
            last_actions = np.where(starts, -1, last_actions)
        seen = extended(observation, last_actions, action_masks)
        actions, memory = self.policy.predict(seen, memory, episode_start, deterministic)
        return actions, (actions, memory)
