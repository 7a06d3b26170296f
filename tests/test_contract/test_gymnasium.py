import subprocess
import sys

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from stable_baselines3.common.env_checker import check_env as check_sb3_env

import casework
from tests.seats import every_seat, role_of
from tests.test_contract.play import episode, make


@pytest.mark.filterwarnings("error")
def test_gymnasiums_checker_has_no_warning(game_and_task, view):
    game, task = game_and_task
    check_env(make(game, view, task_id=task.id).unwrapped)


@pytest.mark.filterwarnings("error")
def test_sb3s_checker_has_no_warning(game_and_task):
    game, task = game_and_task
    check_sb3_env(make(game, task_id=task.id))


def test_spaces_are_small_named_and_the_same_for_every_task(game):
    envs = [make(game, task_id=task.id).unwrapped for task in game.tasks]
    first = envs[0]
    assert all(env.observation_space == first.observation_space for env in envs)
    assert all(env.action_space == first.action_space for env in envs)
    assert first.observation_space.dtype == np.float32
    assert len(set(first.observation_names)) == first.observation_space.shape[0] <= 64
    assert len(set(first.action_names)) == first.action_space.n <= 24


def test_the_default_task_is_the_first(game, view):
    assert gym.make(game.env_id(view)).unwrapped.task.id == game.tasks[0].id


@every_seat
def test_metadata_gives_the_rules_revision(seat, monkeypatch):
    monkeypatch.setitem(vars(seat), "rules_revision", 7)
    envs = [gym.make(seat.env_id(view), **role_of(seat)) for view in ("numeric", "text")]
    envs.append(gym.make_vec(seat.env_id(), 2, **role_of(seat)))
    envs.append(casework.make_sb3(seat.env_id(), 2, **role_of(seat)))
    assert [env.metadata["rules_revision"] for env in envs] == [7] * 4


def test_infos_are_flat_numbers_with_fixed_keys_and_types(game, view):
    env = make(game, view)
    _, first = env.reset(seed=0)
    assert {"score", "invalid_action"} <= first.keys()
    assert all(isinstance(value, float | int | np.uint64 | np.ndarray) for value in first.values())
    for *_, info in episode(env, seed=0)[1]:
        assert {key: type(info[key]) for key in info} == {key: type(first[key]) for key in first}


def test_rendering_works_from_first_step_to_debrief(game, view):
    text, picture = (make(game, view, render_mode=mode) for mode in ("ansi", "rgb_array"))
    text.reset(seed=0), picture.reset(seed=0)
    opening, first_frame = text.render(), picture.render()
    episode(text, seed=0), episode(picture, seed=0)
    assert opening.strip() and text.render() != opening
    assert picture.render().shape == first_frame.shape  # a video needs frames of one size
    assert first_frame.dtype == np.uint8
    assert text.unwrapped.debrief().rows


def test_the_debrief_waits_for_the_end(game, view):
    env = make(game, view)
    env.reset(seed=0)
    with pytest.raises(RuntimeError, match="hidden truth"):
        env.unwrapped.debrief()


def test_async_text_gives_the_right_text_or_a_clear_error(game):
    options = {"num_envs": 2, "vectorization_mode": "async"}
    with pytest.raises(ValueError, match="shared_memory"):
        gym.make_vec(game.env_id("text"), **options)
    # Forking a process that runs threads, as test workers do, is unsafe.
    options["vector_kwargs"] = {"shared_memory": False, "context": "spawn"}
    envs = gym.make_vec(game.env_id("text"), **options)
    prompts, _ = envs.reset(seed=4)
    envs.close()
    assert prompts[1] == gym.make(game.env_id("text")).reset(seed=5)[0]


def test_a_new_interpreter_meets_the_same_world_without_heavy_imports(game, view, tmp_path):
    (tmp_path / "wrappers.py").write_text("raise ImportError('this is the user’s own module')")
    script = f"""
import sys, gymnasium as gym
print(ascii(gym.make({game.env_id(view)!r}).reset(seed=7)[0]))
assert not {{"torch", "fastapi", "sklearn", "PIL", "wrappers"}} & sys.modules.keys()
"""
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True)
    assert printed.strip() == ascii(gym.make(game.env_id(view)).reset(seed=7)[0])
