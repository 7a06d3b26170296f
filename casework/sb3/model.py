"""Showing a Stable-Baselines3 model observations as its training wrappers showed them."""

from collections.abc import Callable
from typing import Any, NoReturn

import gymnasium as gym
import numpy as np
from gymnasium.envs.registration import load_env_creator
from stable_baselines3.common import vec_env
from stable_baselines3.common.monitor import Monitor
from stable_baselines3.common.on_policy_algorithm import OnPolicyAlgorithm

from casework.training.recurrent import ExtendedObservations

Transform = Callable[[Any], Any]  # of a batch of observations

# These leave observations and actions as they are.
PLAIN_VEC_WRAPPERS = (
    vec_env.VecMonitor,
    vec_env.VecCheckNan,
    vec_env.VecVideoRecorder,
    ExtendedObservations,  # its model extends the observations itself
)
PLAIN_WRAPPERS = (
    Monitor,
    gym.RewardWrapper,
    gym.wrappers.NormalizeReward,
    gym.wrappers.RecordEpisodeStatistics,
    gym.wrappers.RecordVideo,
)
MASK_WRAPPER = "sb3_contrib.common.wrappers.action_masker:ActionMasker"


def observation_transforms(model: Any, space: gym.Space[Any]) -> list[Transform]:
    """What to apply, in order, to each observation of one batch of episodes that start together.

    `space` is the plain observation space of those episodes.
    Raises `ValueError` if the model was trained under a wrapper that cannot be reproduced.
    """
    transforms: list[Transform] = []
    venv = model.get_env()
    while isinstance(venv, vec_env.VecEnvWrapper):
        if type(venv) is vec_env.VecNormalize:
            transforms.insert(0, venv.normalize_obs)  # this leaves the statistics as they are
        elif type(venv) is vec_env.VecFrameStack:
            transforms.insert(0, frame_stacker(venv))
        elif not isinstance(venv, PLAIN_VEC_WRAPPERS):
            refuse(f"it was trained under {type(venv).__name__}")
        venv = venv.venv
    if isinstance(venv, vec_env.DummyVecEnv | vec_env.SubprocVecEnv):
        check_single_wrappers(venv, space)
    if not model.get_vec_normalize_env() and was_normalized(model):
        refuse(
            "it was trained on normalized observations, and lacks their statistics. "
            "Call model.set_env(VecNormalize.load(...)) first"
        )
    return transforms


def frame_stacker(wrapper: vec_env.VecFrameStack) -> Transform:
    stack: Any = None

    def stacked(observations: Any) -> Any:
        nonlocal stack
        if stack is None:
            depth, space = wrapper.stacked_obs.n_stack, wrapper.venv.observation_space
            stack = vec_env.StackedObservations(len(observations), depth, space)  # type: ignore[arg-type]
            return stack.reset(observations)
        return stack.update(observations, np.zeros(len(observations), bool), [])[0]

    if isinstance(wrapper.observation_space, gym.spaces.Dict):
        refuse("it was trained on stacked Dict observations")
    return stacked


def check_single_wrappers(venv: Any, space: gym.Space[Any]) -> None:
    if getattr(venv, "closed", False):
        # Closed subprocesses cannot name their wrappers, so only a changed space shows one.
        if isinstance(space, gym.spaces.Box) and venv.observation_space != space:
            refuse(f"it was trained on observations in {venv.observation_space}")
        return
    (spec,) = venv.get_attr("spec", 0)
    for wrapper in spec.additional_wrappers if spec else ():
        try:
            is_plain = issubclass(load_env_creator(wrapper.entry_point), PLAIN_WRAPPERS)  # type: ignore[arg-type]
        except AttributeError:  # a class that was defined inside a function
            is_plain = False
        if not is_plain and wrapper.entry_point != MASK_WRAPPER:
            refuse(f"it was trained under {wrapper.name}")


def was_normalized(model: Any) -> bool:
    """A saved model keeps no wrappers, but its last observations give `VecNormalize` away."""
    if isinstance(model, OnPolicyAlgorithm):
        return model._last_original_obs is not None
    last = model._last_obs
    return isinstance(last, np.ndarray) and not all(map(model.observation_space.contains, last))


def refuse(cause: str) -> NoReturn:
    raise ValueError(
        f"This model cannot be scored faithfully: {cause}. If it plays plain observations and "
        "actions, pass model.policy in its place. Otherwise pass a function that does the same "
        "as your wrappers."
    )
