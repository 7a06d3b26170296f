"""Scoring a policy over many episodes."""

import inspect
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from copy import deepcopy
from dataclasses import dataclass
from typing import Any, NamedTuple, SupportsFloat

import gymnasium as gym
import numpy as np
from numpy.typing import NDArray

from casework.game import View
from casework.policy import Info, Policy
from casework.registry import find_game

Values = NDArray[np.float64]
BatchPolicy = Callable[[Any, Any], Any]  # observations and masks in, actions out

JUDGED_AT_ONCE = 8
LARGEST_BATCH = 1024
SHARED_INFO_KEYS = ("action_mask", "invalid_action", "score", "cost", "world")
# The rest of an info, such as the score so far, would tell a policy how its moves turned out.
POLICY_INFO_KEYS = ("action_mask", "invalid_action")


class Step(NamedTuple):
    """An action, and what the environment answered."""

    action: Any
    observation: Any
    reward: SupportsFloat
    done: bool
    info: Info


class EpisodeResult(NamedTuple):
    final_info: Info
    steps: int
    invalid_actions: int


@dataclass(frozen=True)
class Evaluation:
    """One value for each episode, in the order of their seeds."""

    scores: Values
    steps: Values
    invalid_actions: Values
    measures: dict[str, Values]

    @classmethod
    def of(cls, outcomes: Sequence[EpisodeResult]) -> "Evaluation":
        def column(key: str) -> Values:
            return np.array([outcome.final_info[key] for outcome in outcomes], float)

        # A vector environment's info also has a `_key` beside each key.
        keys = [key for key in outcomes[0].final_info if not key.startswith("_")]
        return cls(
            scores=column("score"),
            steps=np.array([outcome.steps for outcome in outcomes], float),
            invalid_actions=np.array([outcome.invalid_actions for outcome in outcomes], float),
            measures={key: column(key) for key in keys if key not in SHARED_INFO_KEYS},
        )

    @property
    def mean(self) -> float:
        return float(self.scores.mean())

    @property
    def standard_error(self) -> float:
        count = len(self.scores)
        return float(self.scores.std(ddof=1) / count**0.5) if count > 1 else float("nan")

    def __repr__(self) -> str:
        return f"Evaluation({self.mean:.3f} ± {self.standard_error:.3f}, n={len(self.scores)})"


def evaluate(
    env_id: str,
    policy: Any,
    episodes: int = 1000,
    *,
    seed: int = 0,
    split: str = "test",
    view: View | None = None,
    **env_kwargs: Any,
) -> Evaluation:
    """Play the worlds of seeds `seed`, `seed + 1` and so on, which are the same for any policy.

    Args:
        env_id: An id such as "cloudsense:CloudSense-v0", or a package's name.
        policy: A baseline's name, a function `(observation, info) -> action`, or a model with
            Stable-Baselines3's `predict`. A function's info holds the mask and `invalid_action`,
            and zero for the score and all else. A model keeps its memory through an episode and
            plays under its `VecNormalize` and `VecFrameStack`. One that was trained under another
            wrapper that may change observations or actions is refused.
        episodes: How many worlds to play.
        seed: The first world's seed.
        split: "test", whose worlds training never meets, or "train".
        view: "numeric", "board" or "text". By default, the id's own.
        **env_kwargs: Keywords for `gym.make`, such as `task_id`.
    """
    if episodes < 1:
        raise ValueError(f"An evaluation needs at least one episode, not {episodes}.")
    game, view = find_game(env_id, view, env_kwargs.get("role"))
    env_id, seeds = game.env_id(view), range(seed, seed + episodes)
    if hasattr(policy, "predict"):
        if view == "text":
            raise ValueError(f"This model plays the numeric view: {game.env_id()}.")
        outcomes = []
        for first in range(0, episodes, LARGEST_BATCH):
            part = seeds[first : first + LARGEST_BATCH]
            with closing(gym.make_vec(env_id, len(part), split=split, **env_kwargs)) as envs:
                outcomes += play_batch(
                    envs, model_policy(policy, envs.single_observation_space), part.start
                )
    else:
        env = gym.make(env_id, split=split, **env_kwargs)
        outcomes = play_all(env, policy, seeds)
    return Evaluation.of(outcomes)


def play_all(env: gym.Env[Any, Any], policy: Any, seeds: Iterable[int]) -> list[EpisodeResult]:
    """Play one episode for each seed. A baseline that waits for a judge plays several at once.

    A function of the user's own may keep state, so it always plays one at a time.
    """
    if not (isinstance(policy, str) and env.get_wrapper_attr("task").calls_models):
        return list(play_each(env, policy, seeds))
    with ThreadPoolExecutor(JUDGED_AT_ONCE) as pool:
        return list(pool.map(lambda seed: next(play_each(deepcopy(env), policy, [seed])), seeds))


def play_each(env: gym.Env[Any, Any], policy: Any, seeds: Iterable[int]) -> Iterator[EpisodeResult]:
    """Play one episode for each seed. At each yield, `env` still holds the finished episode."""
    for seed in seeds:
        observation, info = env.reset(seed=seed)
        steps, invalid_actions = 0, 0
        for step in play_on(env, episode_policy(env, policy, seed), observation, info):
            steps += 1
            invalid_actions += step.info["invalid_action"]
        yield EpisodeResult(step.info, steps, invalid_actions)


def play_on(env: gym.Env[Any, Any], act: Policy, observation: Any, info: Info) -> Iterator[Step]:
    """Play from this observation and info to the end of the episode, a step at a time."""
    done = False
    while not done:
        action = act(observation, info)
        observation, reward, done, _, info = env.step(action)
        yield Step(action, observation, reward, done, info)


def episode_policy(env: gym.Env[Any, Any], policy: Any, seed: int) -> Policy:
    """A baseline's name, a model or a function, as a function for the episode just begun."""
    if isinstance(policy, str):
        return env.get_wrapper_attr("baseline")(policy, seed)  # type: ignore[no-any-return]
    if not hasattr(policy, "predict"):
        return lambda observation, info: policy(observation, without_outcomes(info))
    predict = model_policy(policy, env.observation_space)
    return lambda seen, info: int(predict(batch_of_one(seen), info["action_mask"][None])[0])


def batch_of_one(observation: Any) -> Any:
    if isinstance(observation, dict):
        return {part: values[None] for part, values in observation.items()}
    return observation[None]


def without_outcomes(info: Info) -> Info:
    return {key: value if key in POLICY_INFO_KEYS else 0.0 for key, value in info.items()}


def play_batch(
    envs: gym.vector.VectorEnv[Any, Any, Any], policy: BatchPolicy, seed: int
) -> list[EpisodeResult]:
    """The first episode of every lane."""
    observations, info = envs.reset(seed=seed)
    outcomes: dict[int, EpisodeResult] = {}
    invalid_actions = np.zeros(envs.num_envs, int)
    steps = 0
    while len(outcomes) < envs.num_envs:
        observations, _, dones, _, info = envs.step(policy(observations, info["action_mask"]))
        steps += 1
        invalid_actions += info["invalid_action"]
        for lane in set(np.flatnonzero(dones).tolist()) - outcomes.keys():
            final_info = {key: values[lane] for key, values in info.items()}
            outcomes[lane] = EpisodeResult(final_info, steps, int(invalid_actions[lane]))
    return [outcomes[lane] for lane in range(envs.num_envs)]


def model_policy(model: Any, space: gym.Space[Any]) -> BatchPolicy:
    """A model's most likely actions, for one batch of episodes that start together.

    Only a model that was trained with masks is given them.
    """
    parameters = inspect.signature(model.predict).parameters
    transforms, memory = [], None
    if hasattr(model, "get_vec_normalize_env"):
        from casework.sb3.model import observation_transforms

        transforms = observation_transforms(model, space)

    def policy(observations: Any, masks: Any) -> Any:
        nonlocal memory
        for transform in transforms:
            observations = transform(observations)
        offered = {"action_masks": masks.astype(bool), "state": memory}
        extra = {key: value for key, value in offered.items() if key in parameters}
        actions, memory = model.predict(observations, deterministic=True, **extra)
        return actions

    return policy
