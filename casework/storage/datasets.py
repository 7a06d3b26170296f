"""A policy's play as training data: Minari for the numeric view, chat lines for the text view."""

import re
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import gymnasium as gym
import numpy as np

from casework.evaluation import EpisodeResult, Evaluation, episode_policy, play_on
from casework.extras import require_extra
from casework.llm.conversation import Conversation, outcome_of
from casework.llm.transcripts import open_transcripts

MINARI_FORMAT_VERSION = 1
MINARI_ID = re.compile(r"([\w-]{2,}/)*[\w-]+-v\d+")


def save_chats(
    env: gym.Env[Any, Any], baseline: str, seeds: Sequence[int], path: Path
) -> Evaluation:
    """Append a line with `messages` for each seed that the file does not hold yet."""
    with open_transcripts(path, env, {"policy": baseline}) as transcripts:
        for seed in seeds:
            if seed not in transcripts.finished:
                transcripts.add(Conversation(env, seed).finish_with(baseline).record())
    return Evaluation.of([outcome_of(transcripts.finished[seed]) for seed in seeds])


def save_minari(
    env: gym.Env[Any, Any], policy: Any, seeds: Sequence[int], dataset_id: str, policy_name: str
) -> Evaluation:
    """Write a new dataset where `minari.load_dataset(dataset_id)` finds it, whole or not at all."""
    require_extra("datasets")
    import minari
    from minari.data_collector import EpisodeBuffer
    from minari.dataset.minari_storage import MinariStorage

    folder = minari_folder(dataset_id)
    if folder.exists():
        raise ValueError(f"{folder} exists already. Choose another name or version.")
    outcomes = []

    def episodes() -> Iterator[EpisodeBuffer]:
        for seed in seeds:
            arrays, outcome = trajectory(env, policy, seed)
            outcomes.append(outcome)
            yield EpisodeBuffer(seed=seed, **arrays)

    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".", dir=folder.parent) as scratch:
        draft = Path(scratch, folder.name)
        draft.mkdir()
        storage = MinariStorage.new(
            draft / "data", env.observation_space, env.action_space, env.spec
        )
        storage.update_metadata(
            {
                "dataset_id": dataset_id,
                "minari_version": minari.__version__,
                "casework_format_version": MINARI_FORMAT_VERSION,
                "casework_rules_revision": env.get_wrapper_attr("game").rules_revision,
                "algorithm_name": policy_name,
                "observation_names": env.get_wrapper_attr("observation_names"),
                "action_names": env.get_wrapper_attr("action_names"),
                "ref_min_score": 0.0,
                "ref_max_score": 1.0,
            }
        )
        storage.update_episodes(episodes())
        draft.rename(folder)
    return Evaluation.of(outcomes)


def minari_folder(dataset_id: str) -> Path:
    from minari.storage import get_dataset_path

    if not MINARI_ID.fullmatch(dataset_id):
        raise ValueError(
            f"{dataset_id!r} is not a Minari id such as casework/reference-v0. "
            "For chat-format JSON Lines, pass --view text."
        )
    return Path(get_dataset_path(dataset_id)).absolute()  # Minari cannot write to a relative one


def trajectory(
    env: gym.Env[Any, Any], policy: Any, seed: int
) -> tuple[dict[str, Any], EpisodeResult]:
    """One episode in the fields of Minari's buffer. Its own collector would bring in JAX."""
    observation, info = env.reset(seed=seed)
    steps = play_on(env, episode_policy(env, policy, seed), observation, info)
    actions, observations, rewards, dones, infos = zip(*steps, strict=True)
    columns = {key: np.array([each[key] for each in (info, *infos)]) for key in info}
    arrays = {
        "observations": np.array([observation, *observations]),
        "actions": np.array(actions, np.int64),
        "rewards": list(rewards),
        "terminations": list(dones),
        "truncations": [False] * len(actions),
        "infos": columns,
    }
    return arrays, EpisodeResult(infos[-1], len(actions), int(columns["invalid_action"].sum()))
