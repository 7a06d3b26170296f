"""Change everything that the agent has not uncovered, and nothing that it sees may change."""

import copy

import gymnasium as gym
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_equal

import casework
from fraudarena.advertisers import (
    CHANNEL_COUNT,
    KIND_COUNT,
    MARK_COUNT,
    NO_TOOL,
    PAIR_COUNT,
    TOOL_CHANNEL,
    TOOL_COUNT,
    TOOLS,
)
from fraudarena.numeric.focus import END_TURN, NEXT
from fraudarena.numeric.order import begin_turn
from fraudarena.state import NO_AD, REPORT_SLOTS
from tests.test_investigator.worlds import NUMERIC, TEXT

seeds = st.integers(0, 2**32)
quick = settings(max_examples=10, derandomize=True, deadline=None)


def scramble_hidden(lane, rng):
    head, ads = lane.head, lane.cases
    ads["kind"] = rng.integers(KIND_COUNT, size=len(ads))
    ads["ring"] = rng.integers(5, size=len(ads))
    ads["cover"], ads["blatant"] = rng.integers(1 << TOOL_COUNT, size=(2, len(ads)))
    for channel in range(CHANNEL_COUNT):
        unknown = np.flatnonzero(ads["exposed"] >> channel & 1 == 0)
        ads["sharer"][unknown, channel] = rng.permutation(unknown)
    head["scale"], head["fraud_count"] = rng.random(), rng.integers(20)
    head["prizes"] = rng.integers(5, size=head["prizes"].shape)
    head["misfiring_tool"] = rng.integers(NO_TOOL + 1)
    for field, count in (("campaign_marks", MARK_COUNT), ("campaign_tools", PAIR_COUNT)):
        head[field] = rng.integers(count, size=head[field].shape)


def uncover_report(lane, source):
    """Give it the truth of the one ad whose verdict may come back with the next step."""
    head, delay = source.head, source.task["report_delay"]
    due = head["awaited"][(head["budget"] - head["steps_left"] + 1 - delay) % REPORT_SLOTS]
    if delay and due != NO_AD:
        lane.cases["kind"][due] = source.cases["kind"][due]


def uncover(lane, source, index, tool):
    """Give the scrambled world just the facts that a pull is about to buy."""
    for field in ("kind", "cover", "blatant"):
        lane.cases[field][index] = source.cases[field][index]
    if tool in (lane.head["misfiring_tool"], source.head["misfiring_tool"]):
        lane.head["misfiring_tool"] = source.head["misfiring_tool"]
    if (channel := TOOL_CHANNEL[tool]) >= 0:
        lane.cases["sharer"][:, channel] = source.cases["sharer"][:, channel]


@quick
@given(seed=seeds)
def test_the_numeric_view_shows_nothing_hidden(task_id, seed):
    env, rng = gym.make(NUMERIC, task_id=task_id, render_mode="ansi"), np.random.default_rng(seed)
    env.reset(seed=seed)
    twin, done = copy.deepcopy(env), False
    scramble_hidden(twin.lane, rng)
    begin_turn(twin.lane.head, twin.lane.cases)  # lines the ads up again
    while not done:
        action = rng.integers(END_TURN) if rng.random() < 0.8 else NEXT
        scramble_hidden(twin.lane, rng)
        uncover_report(twin.lane, env.lane)
        if action < TOOL_COUNT:
            uncover(twin.lane, env.lane, env.lane.head["focus"], action)
        (seen, _, done, _, info), (twin_seen, _, twin_done, _, twin_info) = (
            player.step(action) for player in (env, twin)
        )
        assert_equal((twin_seen, twin_done), (seen, done))
        for key in ("action_mask", "invalid_action"):
            assert_equal(twin_info[key], info[key])
    assert twin.render() == env.render()


@quick
@given(
    seed=seeds, name=st.sampled_from(["reference", "random", "link_by_registrar", "appeal_farming"])
)
def test_the_text_view_and_its_rewards_show_nothing_hidden(task_id, seed, name):
    env, rng = gym.make(TEXT, task_id=task_id, full_prompt=True), np.random.default_rng(seed)
    prompt, info = env.reset(seed=seed)
    policy, twin = casework.baseline(TEXT, name, env=env, seed=seed), copy.deepcopy(env)
    scramble_hidden(twin.lane, rng)
    twin.episode._begin()  # words the ads again, from the scrambled world
    while not env.episode.done:
        assert (twin.observation, twin.episode.state) == (env.observation, env.episode.state)
        reply = policy(prompt, info)
        action = env.game.text.read(env.game.text.action, reply)
        scramble_hidden(twin.lane, rng)
        uncover_report(twin.lane, env.lane)
        if action.investigation_target:
            index, tool = int(action.ad_id[3:]) - 1, TOOLS.index(action.investigation_target)
            uncover(twin.lane, env.lane, index, tool)
        result, twin_result = env.step(reply), twin.step(reply)
        assert twin.episode.done == env.episode.done
        assert env.episode.done or twin_result == result


@pytest.mark.parametrize("tool", range(TOOL_COUNT))
def test_scrambling_would_show_if_it_reached_a_pull(tool):
    """Otherwise the two tests above could pass by scrambling nothing that matters."""
    env, rng, differences = gym.make(NUMERIC, task_id="task_3"), np.random.default_rng(0), 0
    for seed in range(10):
        env.reset(seed=seed)
        twin = copy.deepcopy(env)
        scramble_hidden(twin.lane, rng)
        differences += (twin.step(tool)[0] != env.step(tool)[0]).any()
    assert differences >= 3
