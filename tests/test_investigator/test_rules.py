from itertools import combinations

import gymnasium as gym
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import casework
from fraudarena import GAME
from fraudarena.advertisers import ALARMING, CLEAN, FRAUD, KIND_NAMES, KIND_TRUTH, TOOLS
from fraudarena.baselines.actions import END_TURN, join, pull, rule_on
from fraudarena.episode.evidence import reading_of
from fraudarena.episode.grading import true_rings
from fraudarena.episode.wording import ad_id_of
from fraudarena.numeric.focus import ACTION_NAMES, LINK, OBSERVATION_NAMES
from fraudarena.payoffs import (
    INVALID_REWARD,
    RIGHT_LINK,
    RIGHT_VERDICT,
    VERDICTS,
    WRONG_LINK,
)
from fraudarena.state import NO_RING
from tests.test_investigator.worlds import (
    NUMERIC,
    TEXT,
    episode_opening_with,
    new_episode,
    true_reward,
)


def payoff(kind, verdict, confidence):
    return true_reward(episode_opening_with(kind), rule_on("ad_001", verdict, confidence))


@pytest.mark.parametrize("kind", KIND_NAMES)
def test_only_the_right_verdict_earns_anything(kind):
    right = VERDICTS[RIGHT_VERDICT[KIND_NAMES.index(kind)]]
    for verdict in VERDICTS[1:]:
        best = max(payoff(kind, verdict, confidence) for confidence in (0, 0.5, 1))
        assert best > 0 if verdict == right else best < 0


@pytest.mark.parametrize("chance", [0.2, 0.5, 0.9])
def test_honest_confidence_is_best(chance):
    def expected(confidence):
        hit, miss = (payoff(kind, "reject", confidence) for kind in ("fake_crypto", "new_business"))
        return chance * hit + (1 - chance) * miss

    assert max(np.linspace(0, 1, 11), key=expected) == pytest.approx(chance)


def test_absent_confidence_is_one_half():
    assert payoff("fake_crypto", "reject", None) == payoff("fake_crypto", "reject", 0.5)


def episode_with_ring():
    episodes = (new_episode(seed=seed) for seed in range(100))
    episode, ring = next(
        (episode, ring)
        for episode in episodes
        for ring in true_rings(episode.lane)
        if len(ring.members) == 4
    )
    episode.lane.head["scale"] = 1.0
    return episode, ring


def test_a_ring_pays_once_for_each_part_joined():
    episode, ring = episode_with_ring()
    rewards = [true_reward(episode, join(*pair)) for pair in combinations(ring.ad_ids, 2)]
    assert rewards == pytest.approx([RIGHT_LINK] * 3 + [INVALID_REWARD] * 3)
    episode.step(END_TURN)
    assert episode.measures()["rings_found"] == 1
    assert episode.grading().network_links_correct == 3


def test_a_link_outside_a_ring_costs():
    episode, ring = episode_with_ring()
    rings = episode.lane.cases["ring"]
    lone, other_lone = map(ad_id_of, np.flatnonzero(rings == NO_RING)[:2])
    rival = ad_id_of(np.flatnonzero((rings != NO_RING) & (rings != rings[ring.members[0]]))[0])
    for pair in ((lone, other_lone), (lone, ring.ad_ids[0]), (rival, ring.ad_ids[1])):
        assert true_reward(episode, join(*pair)) == pytest.approx(WRONG_LINK)


def test_readings_do_not_depend_on_the_order_of_pulls():
    pulls = [pull(ad_id_of(index), tool) for index in range(4) for tool in TOOLS]
    forward, backward = new_episode(), new_episode()
    for first, last in zip(pulls, reversed(pulls), strict=True):
        forward.step(first), backward.step(last)
    assert sorted(forward.findings) == sorted(backward.findings)


@pytest.mark.parametrize("noise", [0, 0.5])
def test_readings_follow_the_table(noise):
    envs = gym.make_vec(NUMERIC, 4000, mix={"miracle_cure": 1}, noise=noise)
    envs.reset(seed=0)
    for tool in range(len(TOOLS)):
        observations, *_ = envs.step(np.full(4000, tool))
    means = dict(zip(OBSERVATION_NAMES, observations.mean(axis=0), strict=True))
    found = [[means[f"{tool}_doubtful"], means[f"{tool}_alarming"]] for tool in TOOLS]
    expected = envs.task.reading_chances()[KIND_NAMES.index("miracle_cure"), :, 1:]
    assert np.array(found) == pytest.approx(expected, abs=0.025)


def test_cover_hides_one_tool_and_blatancy_overrides_it():
    episode = new_episode(queue_size=100, action_budget=300, mix={"fake_giveaway": 1})
    covered, blatant, untouched = 1, 2, 5
    episode.lane.cases["cover"] = 1 << covered | 1 << blatant
    episode.lane.cases["blatant"] = 1 << blatant

    def share(tool, reading):
        for index in range(100):
            episode.step(pull(ad_id_of(index), TOOLS[tool]))
        return np.mean([reading_of(episode.lane, index, tool) == reading for index in range(100)])

    assert share(covered, CLEAN) > 0.8 and share(untouched, ALARMING) > 0.75
    assert share(blatant, ALARMING) == 1


def test_the_typed_oracle_scores_exactly_one(task_id):
    assert casework.evaluate(TEXT, "oracle", 30, task_id=task_id).scores == pytest.approx(1)


@settings(max_examples=40, derandomize=True, deadline=None)
@given(seed=st.integers(0, 2**32), budget=st.integers(1, 40), rng=st.randoms())
def test_no_order_of_right_moves_scores_above_one(seed, budget, rng):
    episode = new_episode(seed=seed, action_budget=budget)
    kinds = episode.lane.cases["kind"]
    moves = [rule_on(ad_id_of(n), VERDICTS[RIGHT_VERDICT[kinds[n]]], 1) for n in range(20)]
    for ring in true_rings(episode.lane):
        moves += [join(*pair) for pair in combinations(ring.ad_ids, 2)]
    for move in [*rng.sample(moves, len(moves)), END_TURN]:
        if not episode.done:
            episode.step(move)
    assert episode.score <= 1 + 1e-9


def test_measures_and_grading_count_every_ad():
    episode = new_episode()
    is_fraud = KIND_TRUTH[episode.lane.cases["kind"]] == FRAUD
    frauds, others = np.flatnonzero(is_fraud), np.flatnonzero(~is_fraud)
    for index in (*frauds[:3], others[0]):
        episode.step(rule_on(ad_id_of(index), "reject"))
    episode.step(rule_on(ad_id_of(frauds[3]), "approve"))
    assert not any(episode.measures().values())
    with pytest.raises(RuntimeError, match="hidden truth"):
        episode.grading()
    episode.step(END_TURN)
    assert episode.measures() == pytest.approx(
        {"precision": 0.75, "recall": 3 / len(frauds), "false_positives": 1, "rings_found": 0}
    )
    assert episode.grading() == (5, 5, 3, 1, 1, 15, len(frauds) - 4, 0, 0)


def test_the_numeric_link_goes_to_the_most_suspect_earlier_sharer():
    config = {"mix": {"network_crypto": 1}, "ring_shapes": {"clique": 1}}
    env = gym.make(NUMERIC, config=config)
    _, info = env.reset(seed=0)
    line = env.lane.cases["in_line"]
    for name in ("next", "reject_sure", "approve_sure"):
        _, _, _, _, info = env.step(ACTION_NAMES.index(name))
    assert not info["action_mask"][LINK]
    for tool in ("landing_page", "payment_method", "targeting_overlap"):
        env.step(TOOLS.index(tool))
    assert GAME.typed_action(env.task, env.lane, LINK) == join(*map(ad_id_of, line[[3, 1]]))
    rewards = [env.step(LINK)[1] for _ in range(4)]
    assert min(rewards[:3]) > 0 and rewards[3] == INVALID_REWARD


def test_both_references_make_the_same_moves(task_id):
    numeric, text = (
        casework.evaluate(env_id, "reference", 40, task_id=task_id) for env_id in (NUMERIC, TEXT)
    )
    assert text.scores == pytest.approx(numeric.scores)
