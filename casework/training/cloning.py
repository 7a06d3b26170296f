"""Starting a model from `reference`'s play, by supervised learning on the train split."""

from collections.abc import Callable, Sequence
from math import ceil
from typing import Any, NamedTuple

import gymnasium as gym
import numpy as np
import torch
from sb3_contrib import MaskablePPO
from sb3_contrib.common.recurrent.type_aliases import RNNStates
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from casework.evaluation import episode_policy, play_on
from casework.training.algorithms import find_algorithm
from casework.training.recurrent import MaskedRecurrentPPO, extended

EPOCHS = 8
LEARNING_RATE = 1e-2
FINE_TUNING_RATE = 0.2  # as a share of the algorithm's own learning rate


class Demonstration(NamedTuple):
    """One episode, with a row for each step."""

    observations: Any
    masks: Any
    actions: Any
    rewards: Any


def fine_tuning(name: str) -> dict[str, Any]:
    """The settings for training that follows cloning. The usual ones would wipe it out."""
    algorithm = find_algorithm(name)
    if algorithm.model_class not in (MaskablePPO, MaskedRecurrentPPO):
        raise ValueError(f"Cloning needs a learner that takes masks, and {name} takes none.")
    return {"learning_rate": algorithm.settings["learning_rate"] * FINE_TUNING_RATE, "ent_coef": 0}


def demonstrations(env: gym.Env[Any, Any], count: int, run_seed: int = 0) -> list[Demonstration]:
    """`count` episodes of `reference`. Runs with different seeds get different worlds."""
    return [demonstration(env, run_seed * count + number) for number in range(count)]


def demonstration(env: gym.Env[Any, Any], seed: int) -> Demonstration:
    observation, info = env.reset(seed=seed)
    steps = play_on(env, episode_policy(env, "reference", seed), observation, info)
    actions, observations, rewards, _, infos = zip(*steps, strict=True)
    return Demonstration(
        joined([observation, *observations[:-1]], np.stack),
        np.array([each["action_mask"] for each in (info, *infos[:-1])], bool),
        np.array(actions),
        np.array(rewards),
    )


def joined(observations: Sequence[Any], join: Callable[[Any], Any]) -> Any:
    """Join observations with `join`, part by part if they are boards."""
    if isinstance(observations[0], dict):
        return {key: join([each[key] for each in observations]) for key in observations[0]}
    return join(observations)


def clone(model: Any, episodes: Sequence[Demonstration], epochs: int = EPOCHS) -> None:
    """Teach a masked model these episodes' actions, and its critic their returns.

    The critic is taught too, because an ignorant one would soon undo the cloning.
    """
    policy = model.policy
    lessons = [lesson(model, episode) for episode in episodes]
    step_count = sum(len(episode.actions) for episode in episodes)
    batch_count = min(ceil(step_count / model.batch_size), len(episodes))
    optimizer = torch.optim.Adam(policy.parameters(), fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, LEARNING_RATE, epochs * batch_count)
    rng = np.random.default_rng(model.seed)
    policy.set_training_mode(True)
    for _ in range(epochs):
        for chosen in np.array_split(rng.permutation(len(episodes)), batch_count):
            optimizer.zero_grad()
            imitation_loss(model, [lessons[index] for index in chosen]).backward()
            torch.nn.utils.clip_grad_norm_(policy.parameters(), model.max_grad_norm)
            optimizer.step()
            schedule.step()


def lesson(model: Any, episode: Demonstration) -> tuple[Any, ...]:
    """What the policy sees at each step, the mask, the action and the discounted return."""
    observations, masks, actions, rewards = episode
    if isinstance(model, MaskedRecurrentPPO):
        observations = extended(observations, np.append(-1, actions[:-1]), masks)
    returns = rewards.astype(np.float32)
    for step in reversed(range(len(returns) - 1)):
        returns[step] += model.gamma * returns[step + 1]
    return observations, masks, actions, returns


def imitation_loss(model: Any, lessons: Sequence[tuple[Any, ...]]) -> Any:
    has_memory = isinstance(model, MaskedRecurrentPPO)

    def end_to_end(episodes: Any) -> Tensor:
        tensors = [torch.as_tensor(episode) for episode in episodes]
        return pad_sequence(tensors, True).flatten(0, 1) if has_memory else torch.cat(tensors)

    seen, masks, actions, returns = (joined(c, end_to_end) for c in zip(*lessons, strict=True))
    extra: tuple[Any, ...] = (masks,)
    if has_memory:
        blank = (torch.zeros(1, len(lessons), model.policy.lstm_output_dim),) * 2
        extra = (RNNStates(blank, blank), torch.zeros(len(actions)))
    values, log_chances, _ = model.policy.evaluate_actions(seen, actions, *extra)
    losses = model.vf_coef * (values.flatten() - returns) ** 2 - log_chances
    return losses[masks.any(dim=1)].mean()  # padding has no legal action
