"""Nothing that an agent sees depends on what it has not uncovered."""

import copy

import gymnasium as gym
import numpy as np
import pytest

import casework
from cloudsense import GAME
from cloudsense.episode.visible_rows import HIDDEN_FIELDS
from cloudsense.numeric.focus import ASK
from cloudsense.text.prompts import situation
from tests.test_cloudsense.helpers import EXAMPLE, EXPERT, HARDEST, NUMERIC, TEXT

WORLDS = [
    {"task_id": HARDEST},
    {"task_id": "startup-cleanup"},
    {"account": EXAMPLE},
    {"task_id": EXPERT, "report_chance": 0},
]


def with_other_secrets(env, spared):
    """A copy in which every row but the spared ones has the hidden fields of another seed."""
    twin, donor = copy.deepcopy(env), copy.deepcopy(env)
    donor.reset(seed=999)
    cases, lent = twin.unwrapped.lane.cases, donor.unwrapped.lane.cases
    changed = ~np.isin(np.arange(len(cases)), spared)
    for field in HIDDEN_FIELDS:
        cases[field][changed] = lent[field][changed]
    twin.unwrapped.lane.head["scale"] *= 3
    assert cases.tobytes() != env.unwrapped.lane.cases.tobytes()
    return twin


@pytest.mark.parametrize("world", WORLDS)
@pytest.mark.parametrize("seed", range(3))
def test_numeric_observations_masks_and_panels_ignore_hidden_fields(world, seed):
    env = gym.make(NUMERIC, **world)
    _, info = env.reset(seed=seed)
    twin = with_other_secrets(env, spared=[env.unwrapped.lane.head["focus"]])
    rng, action, done = np.random.default_rng(seed), ASK, False
    while not done:
        observation, _, done, _, info = env.step(action)
        other, _, other_done, _, other_info = twin.step(action)
        assert (observation.tolist(), done) == (other.tolist(), other_done)
        assert info["action_mask"].tolist() == other_info["action_mask"].tolist()
        assert env.unwrapped.panel() == twin.unwrapped.panel()
        action = rng.choice([a for a in range(env.action_space.n) if a != ASK])


@pytest.mark.parametrize("world", WORLDS)
@pytest.mark.parametrize("name", ["reference", "random", "surface_facts", "terminate_everything"])
def test_prompts_rewards_and_typed_observations_ignore_hidden_fields(world, name):
    env = gym.make(TEXT, **world)
    prompt, info = env.reset(seed=1)
    start, policy = copy.deepcopy(env), casework.baseline(TEXT, name, env=env, seed=0)
    replies, done = [], False
    while not done:
        replies.append(policy(prompt, info))
        prompt, _, done, _, info = env.step(replies[-1])

    twin = with_other_secrets(start, spared=np.flatnonzero(env.unwrapped.lane.cases["asked"]))
    twin.unwrapped.episode._begin()  # so that whatever is worked out at the start is redone
    for reply in replies[:-1]:  # the last step settles the score
        assert start.step(reply) == twin.step(reply)
        one, other = start.unwrapped.episode, twin.unwrapped.episode
        assert (one.observation, one.state) == (other.observation, other.state)
        assert situation(one) == situation(other)


@pytest.mark.parametrize("seed", range(10))
def test_a_generated_account_looks_the_same_whatever_its_traps(seed):
    """Hints that are right half of the time say nothing, so the trap rate must not show."""
    prompts, observations, traps = [], [], []
    for rate in (0.05, 0.6):
        rates = {"usage_trap_rate": rate, "commitment_trap_rate": rate / 2, "hint_accuracy": 0.5}
        text, numeric = (gym.make(name, task_id=HARDEST, **rates) for name in (TEXT, NUMERIC))
        prompts.append((text.reset(seed=seed)[0], text.unwrapped.observation))
        seen = [numeric.reset(seed=seed)[0]]
        seen += [numeric.step(0)[0] for _ in range(GAME.task(HARDEST).resources)]
        observations.append(np.array(seen).tolist())
        traps.append(np.count_nonzero(text.unwrapped.lane.cases["usage_trap"]))
    assert traps[0] < traps[1]
    assert prompts[0] == prompts[1]
    assert observations[0] == observations[1]
