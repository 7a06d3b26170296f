import copy
import pickle

import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import data_equivalence
from hypothesis import given, settings
from hypothesis import strategies as st

from casework.baselines import baselines_of
from tests import seats
from tests.test_contract.conftest import GAMES
from tests.test_contract.play import episode, finish, make, named

seeds = st.integers(0, 2**63)


def same(first, second):
    return data_equivalence(first, second, exact=True)


def test_later_episodes_do_not_depend_on_earlier_play(game, view):
    careful, lazy = make(game, view), make(game, view)
    episode(careful, "reference", seed=3), episode(lazy, "idle", seed=3)
    for _ in range(3):
        assert same(episode(careful), episode(lazy))
        episode(careful, "reference"), lazy.reset()


def test_a_used_environment_plays_a_seed_as_a_new_one_does(game_and_task, view):
    game, task = game_and_task
    used = make(game, view, task_id=task.id)
    for seed in range(20):
        assert same(episode(used, seed=seed), episode(make(game, view, task_id=task.id), seed=seed))


def test_the_splits_share_no_world(game):
    def worlds(split):
        env = make(game, split=split)
        return {pickle.dumps(episode(env, seed=seed)) for seed in range(100)}

    train, test = worlds("train"), worlds("test")
    assert len(train) > 90 and not train & test


@settings(max_examples=30)
@given(seed=seeds)
def test_any_actions_end_the_episode_and_add_up_to_a_score_of_at_most_one(game_and_task, seed):
    game, task = game_and_task
    env, rng = make(game, task_id=task.id), np.random.default_rng(seed)
    # Lopsided odds reach states that uniform play would not.
    odds = rng.dirichlet(np.full(env.action_space.n, 0.3))
    observation, info = env.reset(seed=seed)
    mask, total = info["action_mask"], 0.0
    actions, results = finish(env, lambda *_: rng.choice(len(odds), p=odds), observation, info)
    for action, (observation, reward, _, truncated, info) in zip(actions, results, strict=True):
        total += reward
        assert info["invalid_action"] == (not mask[action])
        assert info["score"] == pytest.approx(total)
        assert observation in env.observation_space and truncated is False
        mask = info["action_mask"]
        assert mask.dtype == np.int8 and mask.any()
    assert np.array_equal(env.unwrapped.action_masks(), mask)
    assert total <= 1 + 1e-6


@pytest.mark.parametrize(
    ("seat", "task_id"),
    [
        pytest.param(seat, task.id, id=f"{seat.address}-{task.id}")
        for seat in dict.fromkeys([*GAMES, *seats.SEATS])
        for task in seat.tasks
    ],
)
def test_stopping_early_never_pays(seat, task_id):
    env = seats.make(seat, "text", task_id=task_id)
    for seed, name in enumerate(baselines_of(seat, "text")):
        prompt, info = env.reset(seed=seed)
        policy, total, done = named(env, name), 0.0, False
        while not done:
            if total > 1e-9:
                rest = copy.deepcopy(env)
                _, results = finish(rest, named(rest, "idle"), prompt, info)
                assert total <= results[-1][-1]["score"] + 1e-6, name
            prompt, reward, done, _, info = env.step(policy(prompt, info))
            total += reward
            assert total == pytest.approx(info["score"], abs=1e-6), name


def test_a_policy_that_prefers_masked_actions_ends_and_loses(game):
    env = make(game)
    _, results = finish(env, lambda _, info: info["action_mask"].argmin(), *env.reset(seed=0))
    assert results[-1][-1]["score"] <= 0.1


@pytest.mark.parametrize(
    "reply", ["", "x" * 300_000, {"unknown": 1}], ids=["empty", "huge", "dict"]
)
def test_an_unreadable_reply_costs_a_step_and_says_why(game, reply):
    env = make(game, "text")
    _, results = finish(env, lambda *_: reply, *env.reset(seed=0))
    prompt, reward, *_ = results[0]
    assert reward < 0 and len(prompt) < 20_000
    assert all(info["invalid_action"] for *_, info in results)
    assert env.unwrapped.episode.error in prompt
    assert results[-1][-1]["score"] < 0


@settings(max_examples=50)
@given(reply=st.text(st.characters()) | st.from_regex(r'\{"action_type": ?.*\}'))
def test_no_reply_raises(game, reply):
    env = make(game, "text")
    env.reset(seed=0)
    prompt, reward, *_ = env.step(reply)
    assert prompt.encode() and np.isfinite(reward)


@pytest.mark.parametrize("action", [-1, 99, 1.5, None, [1, 2]])
def test_an_action_outside_the_space_raises_and_changes_nothing(game, view, action):
    env = make(game, view)
    observation, info = env.reset(seed=1)
    with pytest.raises(ValueError, match=r"[Aa]ction"):
        env.step(action)
    assert same(finish(env, named(env, "reference"), observation, info), episode(env, seed=1))


def test_a_step_before_reset_or_after_the_end_raises(game, view):
    env = make(game, view)
    actions, _ = episode(env, seed=0)
    for not_running in (env, make(game, view)):
        with pytest.raises(ResetNeeded):
            not_running.step(actions[0])


@pytest.mark.parametrize(
    ("kwargs", "message"),
    [
        ({"task_id": "nope"}, "Unknown task 'nope'. Choose from"),
        ({"split": "dev"}, "Unknown split"),
        ({"config": {"nope": 1}}, "Unknown setting 'nope'"),
    ],
)
def test_a_wrong_argument_is_named(game, view, kwargs, message):
    with pytest.raises(ValueError, match=message):
        make(game, view, **kwargs)


def test_reset_refuses_options_that_would_lapse(game, view):
    with pytest.raises(ValueError, match="no options"):
        make(game, view).reset(options={"task_id": game.tasks[0].id})


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_continues_exactly_and_apart(game, view, clone):
    env = make(game, view)
    actions, expected = episode(env, seed=2)
    following, half = episode(env), len(actions) // 2
    env.reset(seed=2)
    for action in actions[:half]:
        env.step(action)
    for player in (clone(env), env):
        assert same([player.step(action) for action in actions[half:]], expected[half:])
        assert same(episode(player), following)


def test_no_step_alters_what_an_earlier_one_returned(game):
    env = make(game)
    actions, _ = episode(env, seed=0)
    kept = [env.reset(seed=0)]
    copies = copy.deepcopy(kept)
    for action in actions:
        kept.append(env.step(action))
        copies.append(copy.deepcopy(kept[-1]))
    env.reset()
    assert same(kept, copies)
