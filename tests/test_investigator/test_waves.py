"""The expert task: campaigns, the misfiring tool, reports, and learning them in an episode."""

from collections import Counter

import gymnasium as gym
import numpy as np
import pytest

import casework
from fraudarena import GAME
from fraudarena.advertisers import (
    EXPOSURE_CHANCE,
    FRAUD,
    KIND_TRUTH,
    MARK_CHANCE,
    MARK_COUNT,
    MARKS,
    NO_TOOL,
    PAIR_COUNT,
    SURFACE_LEVELS,
    TOOL_COUNT,
    TOOL_PAIRS,
)
from fraudarena.baselines import waves
from fraudarena.baselines.actions import END_TURN, rule_on
from fraudarena.baselines.both_views import ACTION_BITS
from fraudarena.episode.wording import ad_id_of
from fraudarena.numeric.focus import ACTION_NAMES, NEXT, OBSERVATION_NAMES, SHARER_SLOTS
from fraudarena.payoffs import REPORT_CHANCE, VERDICTS
from fraudarena.rules import investigate
from fraudarena.state import NO_AD, NO_RING
from fraudarena.text.prompts import situation, update
from tests.test_investigator.worlds import NUMERIC, new_episode, queues

DELAY = GAME.task("task_4").report_delay


def every_alarm(seeds, **settings):
    """For each queue: its head, which ads are fraud, and which tools raise an alarm on each."""
    episode = new_episode("task_4", **settings)
    for seed in seeds:
        lane = episode.lane
        lane.reset(seed)
        for index, tool in np.ndindex(len(lane.cases), TOOL_COUNT):
            lane.call(investigate, index, tool)
        alarms = lane.cases["alarming"][:, None] >> np.arange(TOOL_COUNT) & 1
        yield lane.head, KIND_TRUTH[lane.cases["kind"]] == FRAUD, alarms


def test_a_campaign_shows_in_its_two_tools_and_no_other():
    exposing, others = [], []
    for head, is_fraud, alarms in every_alarm(range(60), campaigns=1, misfire=0):
        pair = list(TOOL_PAIRS[head["campaign_tools"][0]])
        exposing += alarms[is_fraud][:, pair].ravel().tolist()
        others += np.delete(alarms[is_fraud], pair, axis=1).ravel().tolist()
    assert np.mean(exposing) == pytest.approx(EXPOSURE_CHANCE, abs=0.025)
    assert np.mean(others) == pytest.approx(0.02, abs=0.01)


def test_only_the_misfiring_tool_raises_false_alarms():
    misfired, others = [], []
    for head, is_fraud, alarms in every_alarm(range(60)):
        misfires = np.arange(TOOL_COUNT) == head["misfiring_tool"]
        misfired += alarms[~is_fraud][:, misfires].ravel().tolist()
        others += alarms[~is_fraud][:, ~misfires].ravel().tolist()
    assert np.mean(misfired) == pytest.approx(0.51, abs=0.05) and np.mean(others) < 0.035


def test_a_campaigns_ads_carry_its_mark_and_honest_ones_often_do():
    heads, ads = queues("task_4", campaigns=1)
    traits, levels = np.array(MARKS)[heads["campaign_marks"][:, 0]].T
    marked = SURFACE_LEVELS[ads["surface"], traits[:, None]] == levels[:, None]
    is_fraud = KIND_TRUTH[ads["kind"]] == FRAUD
    assert marked[is_fraud].mean() == pytest.approx(MARK_CHANCE + (1 - MARK_CHANCE) / 3, abs=0.01)
    assert marked[~is_fraud].mean() == pytest.approx(1 / 3, abs=0.02)


def test_a_ring_is_all_of_one_campaign():
    for ads in queues("task_4", 200)[1]:
        for ring in set(ads["ring"]) - {NO_RING}:
            assert int(np.bitwise_or.reduce(ads["blatant"][ads["ring"] == ring])).bit_count() <= 2


def test_no_rule_is_likelier_than_another():
    heads, _ = queues("task_4", 6000)
    for drawn, count in (
        (heads["campaign_marks"][:, :2], MARK_COUNT),
        (heads["campaign_tools"][:, :2], PAIR_COUNT),
        (heads["misfiring_tool"], NO_TOOL + 1),
    ):
        assert np.bincount(drawn.ravel()) * count / drawn.size == pytest.approx(
            [1] * count, abs=0.12
        )


@pytest.mark.parametrize("verdict", VERDICTS[1:])
def test_reports_are_true_and_come_on_time_at_their_rates(verdict):
    episode, decided, reported = new_episode("task_4"), Counter(), Counter()
    for seed in range(60):
        episode.reset(seed)
        truths = KIND_TRUTH[episode.lane.cases["kind"]]
        for index in range(len(truths)):
            episode.step(rule_on(ad_id_of(index), verdict))
            due = index - DELAY
            assert episode.lane.head["reported"] in (NO_AD, due)
            if due >= 0:
                report = episode.dossiers[due].case_file.report
                assert report in (None, "fraud" if truths[due] == FRAUD else "not_fraud")
                assert (f"Report on {ad_id_of(due)}" in update(episode)) == bool(report)
                decided[truths[due]] += 1
                reported[truths[due]] += bool(report)
    rates = [reported[truth] / decided[truth] for truth in range(len(REPORT_CHANCE))]
    assert rates == pytest.approx(REPORT_CHANCE[:, VERDICTS.index(verdict)], abs=0.08)


def test_an_invalid_step_brings_a_report_too_and_the_verdict_stands():
    scores = []
    for delay in (0, DELAY):
        episode = new_episode("task_4", report_delay=delay)
        for index in range(DELAY):
            episode.step(rule_on(ad_id_of(index), "reject"))
        for _ in range(DELAY):
            episode.refuse("Unreadable.")
        assert ("appealed" in situation(episode)) == bool(delay)
        episode.step(END_TURN)
        scores.append(episode.score)
    assert scores[0] == scores[1]


def test_a_report_shows_its_ad_again_until_next_dismisses_it():
    env, reject = gym.make(NUMERIC, task_id="task_4"), ACTION_NAMES.index("reject_sure")
    env.reset(seed=0)
    head, shown, reports = env.lane.head, {}, set()
    while head["position"] < 30:
        index = int(head["focus"])
        for action in (index % TOOL_COUNT, reject):
            observation, *_, info = env.step(action)
            if (reported := int(head["reported"])) != NO_AD:
                is_fraud = KIND_TRUTH[env.lane.cases["kind"][reported]] == FRAUD
                slots = dict(zip(OBSERVATION_NAMES, observation, strict=True))
                lit = [name for name in slots if name.startswith("sharers") and slots[name]]
                assert lit == ["sharers_rejected" if is_fraud else "sharers_cleared"]
                assert np.array_equal(observation[:SHARER_SLOTS], shown[reported])
                assert info["action_mask"].nonzero()[0].tolist() == [NEXT, NEXT + 1]
                place = int(head["position"]), int(head["steps_left"])
                observation, reward, *_ = env.step(NEXT)
                assert (head["position"], head["steps_left"], reward) == (*place, 0)
                reports.add(is_fraud)
            shown.setdefault(index, observation[:SHARER_SLOTS])
    assert len(reports) == 2


def test_the_reference_comes_to_believe_the_days_rule():
    env = gym.make(NUMERIC, task_id="task_4")
    model, on_marks, on_misfire = waves.wave_model(env.task), [], []
    for seed in range(40):
        observation, info = env.reset(seed=seed)
        belief, done = waves.opening_belief(learns=True), False
        while not done:
            legal = int(info["action_mask"] @ ACTION_BITS)
            action = waves.compiled_choose_in_wave(model, belief, observation, legal)
            observation, _, done, _, info = env.step(action)
        marks = np.unique(env.lane.head["campaign_marks"][:2])
        on_marks.append(belief["campaign"][0, marks].sum())
        on_misfire.append(belief["misfire"][0, env.lane.head["misfiring_tool"]])
    assert np.mean(on_marks) > 3 * 2 / MARK_COUNT and np.mean(on_misfire) > 2 / (NO_TOOL + 1)


@pytest.mark.parametrize(
    "config",
    [
        {"campaigns": 1, "misfire": 0, "report_delay": 1},
        {"campaigns": 4, "misfire": 1, "report_delay": 12, "noise": 0.2},
        {"campaigns": 0},
        {"mix": {"network_crypto": 1}},
        {"queue_size": 400, "action_budget": 800},
    ],
    ids=str,
)
def test_the_reference_plays_any_setting_in_both_views_alike(config):
    numeric, text = (
        casework.evaluate(GAME.env_id(view), "reference", 2, task_id="task_4", config=config)
        for view in ("numeric", "text")
    )
    assert numeric.mean > 0 and not numeric.invalid_actions.any()
    assert text.scores == pytest.approx(numeric.scores)
