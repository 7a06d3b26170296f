import copy
import pickle
import warnings

import gymnasium as gym
import numpy as np
import pettingzoo
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import data_equivalence
from hypothesis import given, settings
from hypothesis import strategies as st
from pettingzoo.test import api_test, parallel_api_test, parallel_seed_test, seed_test
from pettingzoo.test.state_test import state_test as check_state

import casework
import fraudarena
from fraudarena.arena import ROLES
from fraudarena.arena.match.actions import pass_of, typed_action
from tests.test_arena.play import TASK_IDS, random_legal

VIEWS = ("numeric", "text")


def references(env, view):
    return {
        f"{role}_0": casework.baseline("fraudarena", "reference", role=role, view=view, env=env)
        for role in ROLES
    }


@pytest.mark.parametrize("task_id", TASK_IDS)
def test_the_numeric_view_passes_pettingzoos_tests_without_a_warning(task_id):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        api_test(fraudarena.env(task_id), num_cycles=200)
        seed_test(lambda: fraudarena.env(task_id))
        check_state(fraudarena.env(task_id), fraudarena.parallel_env(task_id), num_cycles=100)
        parallel_api_test(fraudarena.parallel_env(task_id))
        parallel_seed_test(lambda: fraudarena.parallel_env(task_id))


@pytest.mark.parametrize("view", VIEWS)
def test_every_way_in_names_the_rules_revision(view):
    envs = fraudarena.env(view=view), fraudarena.parallel_env(view=view)
    revisions = {env.metadata["rules_revision"] for env in envs}
    revisions |= {fraudarena.GAME.for_role(role).rules_revision for role in ROLES}
    assert revisions == {fraudarena.GAME.rules_revision} == {2}


@pytest.mark.filterwarnings("ignore:Action space for each agent")
def test_the_text_view_passes_the_api_and_seed_tests():
    api_test(fraudarena.env(view="text"), num_cycles=100)
    seed_test(lambda: fraudarena.env(view="text"))


def test_the_registry_makes_both_apis():
    assert pettingzoo.make("aec", "casework/FraudArena-v0", task_id="task_2").task.id == "task_2"
    prompts, _ = pettingzoo.make("parallel", "casework/FraudArenaText-v0").reset(seed=0)
    assert "fraudster" in prompts["fraudster_0"]


@pytest.mark.parametrize("view", VIEWS)
def test_rewards_add_up_to_the_scores_however_they_are_read(view):
    env = fraudarena.env("task_2", view)
    env.reset(seed=3)
    policies = references(env, view)
    from_last, from_rewards = (dict.fromkeys(env.agents, 0.0) for _ in range(2))
    scores = {}
    for agent in env.agent_iter():
        observation, reward, terminated, _, info = env.last()
        from_last[agent] += reward
        if terminated:
            scores[agent] = info["score"]
        env.step(None if terminated else policies[agent](observation, info))
        for name, reward in env.rewards.items():
            from_rewards[name] += reward
    assert from_last == pytest.approx(scores) and from_rewards == pytest.approx(scores)
    assert scores["investigator_0"] > 0 and not env.agents
    if view == "text":
        state = env.match.state()
        assert {f"{role}_0": getattr(state, f"{role}_reward") for role in ROLES} == scores


@settings(derandomize=True, deadline=None, max_examples=40)
@given(seed=st.integers(0, 2**32), task_id=st.sampled_from(TASK_IDS))
def test_numeric_play_replayed_as_typed_actions_gives_the_same_scores(seed, task_id):
    numeric, text = (fraudarena.env(task_id, view, split="test") for view in VIEWS)
    numeric.reset(seed), text.reset(seed)
    rng = np.random.default_rng(seed)
    while not numeric.terminations[mover := numeric.agent_selection]:
        action = random_legal(numeric.observe(mover)["action_mask"], rng)
        typed = typed_action(numeric.task, numeric.lane, action)
        numeric.step(action)
        if typed:
            text.step(typed)
            assert not text.infos[mover]["invalid_action"]
        if text.infos[mover]["to_move"] and not numeric.infos[mover]["to_move"]:
            text.step(pass_of(text.possible_agents.index(mover)))
    for agent in numeric.agents:
        assert text.infos[agent]["score"] == pytest.approx(numeric.infos[agent]["score"])


@settings(derandomize=True, deadline=None, max_examples=60)
@given(
    actions=st.lists(st.integers(0, 14), min_size=1, max_size=30),
    config=st.fixed_dictionaries(
        {
            "queue_size": st.integers(1, 30),
            "action_budget": st.integers(1, 40),
            "max_rounds": st.integers(1, 6),
            "max_proposals": st.integers(0, 50),
            "max_fraudster_actions_per_turn": st.integers(1, 10),
            "max_investigator_actions_per_turn": st.integers(1, 30),
        }
    ),
)
def test_every_match_ends_within_bounds_whatever_is_played(actions, config):
    env = fraudarena.env("task_3", config=config)
    env.reset(seed=len(actions))
    for step, agent in enumerate(env.agent_iter(20_000)):
        observation, _, terminated, _, info = env.last()
        assert env.observation_space(agent).contains(observation) and info["score"] <= 1
        assert env.state_space.contains(env.state())
        action = actions[step % len(actions)]
        env.step(None if terminated else action)
        if not terminated:
            assert env.infos[agent]["invalid_action"] == (not observation["action_mask"][action])
    assert not env.agents


def test_no_step_changes_what_an_earlier_one_returned():
    env, rng = fraudarena.parallel_env("task_2"), np.random.default_rng(0)
    results = [env.reset(seed=1)]
    copies = copy.deepcopy(results)
    while env.agents:
        masks = {agent: seen["action_mask"] for agent, seen in results[-1][0].items()}
        results.append(env.step({agent: random_legal(masks[agent], rng) for agent in masks}))
        copies.append(copy.deepcopy(results[-1]))
    assert data_equivalence(tuple(results), tuple(copies))
    assert len({frozenset(info) for result in results for info in result[-1].values()}) == 1


@pytest.mark.parametrize("view", VIEWS)
@pytest.mark.parametrize("clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_continues_the_match_exactly(view, clone):
    env = fraudarena.env("task_1", view)
    env.reset(seed=5)
    policies, twin = references(env, view), None
    for step, agent in enumerate(env.agent_iter()):
        twin = clone(env) if step == 20 else twin
        observation, _, terminated, _, info = last = env.last()
        action = None if terminated else policies[agent](observation, info)
        env.step(action)
        if twin:
            assert data_equivalence(twin.last(), last)
            twin.step(action)
    assert twin and not twin.agents


def test_the_investigator_has_the_slots_that_it_has_alone():
    env, alone = fraudarena.env(), gym.make("fraudarena:Investigator-v0").unwrapped
    assert env.observation_names["investigator_0"] == alone.observation_names
    assert env.action_names["investigator_0"] == alone.action_names
    assert env.observation_space("investigator_0")["observation"] == alone.observation_space


def test_misuse_raises_and_changes_nothing():
    env = fraudarena.env()
    with pytest.raises(ResetNeeded):
        env.step(0)
    env.reset(seed=0)
    before = env.lane.heads.tobytes()
    for action in (-1, 15, 1.5, None):
        with pytest.raises(ValueError, match="outside"):
            env.step(action)
    assert env.lane.heads.tobytes() == before
    for options, message in (
        ({"view": "pixels"}, "Unknown view"),
        ({"task_id": "task_9"}, "Unknown task"),
        ({"max_rounds": 0}, "max_rounds"),
        ({"allowed_categories": ["jam"]}, "allowed_categories"),
    ):
        with pytest.raises(ValueError, match=message):
            fraudarena.env(**options)


def test_rendering_shows_the_truth_only_at_the_end():
    env = fraudarena.env(render_mode="ansi")
    env.reset(seed=0)
    frames = {}
    while not env.terminations[agent := env.agent_selection]:
        frames[agent] = env.render()
        env.step(env.action_names[agent].index("next" if agent == "auditor_0" else "end_turn"))
    assert "right verdict" in env.render()
    assert "right verdict" not in frames["fraudster_0"] + frames["investigator_0"]


@pytest.mark.parametrize("view", VIEWS)
def test_num_worlds_limits_the_worlds(view):
    env, worlds = fraudarena.env(view=view, num_worlds=3), set()
    for seed in (7, *[None] * 30):
        env.reset(seed)
        worlds.add(env.world)
    assert worlds == {0, 1, 2}


def test_flat_observations_are_arrays_with_the_mask_in_the_info():
    flat, usual = fraudarena.parallel_env(flat=True), fraudarena.parallel_env()
    (arrays, infos), (dicts, usual_infos) = flat.reset(seed=0), usual.reset(seed=0)
    for agent in flat.agents:
        assert flat.observation_space(agent).contains(arrays[agent])
        assert (arrays[agent] == dicts[agent]["observation"]).all()
        assert "action_mask" in infos[agent] and "action_mask" not in usual_infos[agent]
        assert (infos[agent]["action_mask"] == usual_infos[agent]["action_mask"]).all()
    api_test(fraudarena.env(flat=True), num_cycles=100)


@pytest.mark.slow
@pytest.mark.parametrize("make", [fraudarena.env, fraudarena.parallel_env])
def test_torchrl_takes_the_defaults(make):
    from torchrl.envs import PettingZooWrapper

    assert len(PettingZooWrapper(make(), use_mask=True, seed=0).rollout(5)) == 5
