"""Raw evidence holds no conclusion, settles every fact, and changes no score."""

import json
import re
from collections import Counter
from pathlib import Path

import gymnasium as gym
import pytest
from pytest import approx

import casework
from cloudsense import GAME
from cloudsense.episode.actions import suitable_actions
from cloudsense.episode.records.writer import style_for
from cloudsense.terms import Hours, Pool
from tests.test_cloudsense.helpers import (
    EXAMPLE,
    EXPERT,
    HARDEST,
    NUMERIC,
    TEXT,
    action,
    conversation,
    finish,
    started,
    tokens_in,
)
from tests.test_cloudsense.record_reader import Reader, day_in

MID_SIZE = "mid-size-audit"


def answers(split, seeds, **settings):
    """For every resource: a reader of its raw records, and the summary of the same answer."""
    settings |= {"spare_steps": 400}
    env = gym.make(TEXT, split=split, evidence="raw", **settings)
    for seed in seeds:
        prompt, _ = env.reset(seed=seed)
        summary = started(seed=seed, split=split, evidence="summary", **settings)
        for index, listing in enumerate(summary.listings):
            question = action("request_more_info", listing.resource_id)
            summary.step(question)
            line = re.search(rf"^{listing.resource_id} .*", prompt, re.MULTILINE)[0]
            yield Reader(prompt, line, env.step(question)[0]), summary.findings[index]


@pytest.mark.parametrize("split", ["train", "test"])
@pytest.mark.parametrize(
    "settings",
    [{"task_id": HARDEST}, {"task_id": EXPERT}, {"account": EXAMPLE}],
    ids=["hard", "expert", "own"],
)
@pytest.mark.parametrize("seeds", [range(8), pytest.param(range(8, 150), marks=pytest.mark.slow)])
def test_a_careful_reader_reaches_every_finding(split, settings, seeds):
    seen = Counter()
    for reader, findings in answers(split, seeds, **settings):
        assert reader.needed() == findings.needed, reader.text
        assert reader.retires_in() == findings.retires_in_months
        assert reader.owner_is_contradicted() == findings.owner_is_contradicted
        if reader.text["reservations"]:
            assert reader.is_reserved() == findings.already_reserved
            assert reader.is_standby() == findings.is_standby
        for key, read in reader.look_back().items():
            # Records round up to whole percentages, and summaries to tenths.
            # A standby's summary has no figures.
            assert findings.is_standby or -0.11 <= read - findings.look_back[key] <= 1.05
        seen.update([findings.needed, *(key for key, value in findings if value)])
    assert {"never", "always", "already_reserved", "retires_in_months"} <= set(seen)
    assert seen["is_standby"] or "account" in settings  # whose tags make one rare


@pytest.mark.parametrize("split", ["train", "test"])
def test_no_prompt_observation_or_panel_states_a_conclusion(split):
    env = gym.make(TEXT, task_id=EXPERT, split=split)
    _, *later = conversation(env, seed=0)
    episode = env.unwrapped.episode
    numeric = gym.make(NUMERIC, task_id=EXPERT, split=split)
    numeric.reset(seed=0), numeric.step(1)
    shown = [
        GAME.text.situation(episode),
        *later[1::2],
        *GAME.panel(episode.task, numeric.unwrapped.lane).lines,
    ]
    shown += [
        json.dumps(item.model_dump(exclude_none=True)) for item in episode.observation.resources
    ]
    conclusions = (
        r"(?i)\bfit\b|needed|unused|rarely_used|always_on|batch_nightly|recommendation|findings"
        r"|access_frequency|undeclared_dependents"
    )
    assert episode.records
    assert not re.findall(conclusions, "\n".join(shown))


def test_the_blast_radius_does_not_say_which_caller_is_real():
    episode = next(
        episode
        for episode in (started(HARDEST, seed, evidence="raw") for seed in range(100))
        if (episode.lane.cases["caller"] >= 0).any()
    )
    resource_id = episode.listings[episode.lane.cases["caller"].argmax()].resource_id
    removal = action("terminate_resource", resource_id)
    before = episode.blast_radius(removal)
    episode.step(action("request_more_info", resource_id))
    assert episode.blast_radius(removal) == before


@pytest.mark.parametrize("task_id", [MID_SIZE, EXPERT])
def test_the_same_moves_earn_the_same_with_either_evidence(task_id):
    raw, summary = (gym.make(TEXT, task_id=task_id, evidence=kind) for kind in ("raw", "summary"))
    for seed in range(5):
        replies = conversation(raw, seed)[1::2]
        raw.reset(seed=seed), summary.reset(seed=seed)
        ends = [[env.step(reply) for reply in replies][-1] for env in (raw, summary)]
        assert ends[0][2] and ends[0][-1] == approx(ends[1][-1])


def test_no_estimate_says_what_the_records_meant():
    """Removing a resource looks the same with and without its answer, needed or reserved."""
    asked, unasked = (started(HARDEST, evidence="raw", spare_steps=50) for _ in range(2))
    for listing in asked.listings[:-1]:
        asked.step(action("request_more_info", listing.resource_id))
        removal = action("terminate_resource", listing.resource_id)
        assert asked.step(removal) == unasked.step(removal) == 0
        assert asked.observation.actions_taken[-1] == unasked.observation.actions_taken[-1]
        assert asked.current_cost == unasked.current_cost
    gauges = [GAME.panel(episode.task, episode.lane).gauges[1] for episode in (asked, unasked)]
    assert gauges[0] == gauges[1]
    assert asked.lane.cases["truth"]["reserved"].any()


@pytest.mark.parametrize("task_id", [HARDEST, EXPERT])
def test_no_estimate_says_which_months_count(task_id):
    """Autoscaling and burstable sizes are billed by the load, which only the records tell."""
    played = Counter()
    for seed in range(6):
        pair = [started(task_id, seed, evidence="raw", spare_steps=400) for _ in range(2)]
        asked, unasked = pair
        for row, listing in zip(unasked.rows[:-1], unasked.listings, strict=False):
            kinds = suitable_actions(row)
            if "enable_autoscaling" in kinds and row.is_cluster:
                decision = action("enable_autoscaling", listing.resource_id)
            elif "enable_autoscaling" in kinds and row.active_hours != Hours.NEVER:
                names = asked.task.price_list.names(Pool(row.pool))
                burstable = next(name for name in names if name.startswith("t"))
                decision = action(
                    "rightsize_resource", listing.resource_id, instance_type=burstable
                )
            else:
                continue
            asked.step(action("request_more_info", listing.resource_id))
            asked.step(decision), unasked.step(decision)
            assert asked.error is None
            assert asked.moves[-1].saving == approx(unasked.moves[-1].saving, abs=0.01)
            played[decision.action_type] += 1
        gauges = [GAME.panel(episode.task, episode.lane).gauges[1] for episode in pair]
        assert gauges[0].share == approx(gauges[1].share)
    assert len(played) == 2


def test_records_do_not_depend_on_the_order_of_questions():
    forwards, backwards = (started(HARDEST, evidence="raw") for _ in range(2))
    for episode, order in ((forwards, 1), (backwards, -1)):
        for listing in episode.listings[::order]:
            episode.step(action("request_more_info", listing.resource_id))
    assert forwards.records == backwards.records


def test_the_test_split_has_its_own_words_and_layout():
    def words(style):
        lists = style.systems, style.probes, style.work_jobs, style.housekeeping_jobs
        lists += style.milestones, style.hours, style.titles.values(), *style.phrases.values()
        return {style.day_format, style.month_format, *(word for each in lists for word in each)}

    train, test = style_for(False), style_for(True)
    assert not words(train) & words(test)
    assert list(train.titles) != list(test.titles)


@pytest.mark.parametrize("split", ["train", "test"])
@pytest.mark.parametrize("task", GAME.tasks, ids=lambda task: task.id)
def test_a_conversation_is_at_most_twice_as_long_as_with_summaries(task, split):
    def tokens(evidence):
        env = gym.make(TEXT, task_id=task.id, evidence=evidence, split=split)
        return sum(tokens_in(conversation(env, seed)) for seed in range(8))

    assert tokens("raw") <= 2 * tokens("summary")


@pytest.mark.slow
@pytest.mark.parametrize("task_id", [MID_SIZE, EXPERT])
def test_keywords_can_read_summaries_but_not_records(task_id):
    def score(name, evidence, split="test"):
        return casework.evaluate(
            TEXT, name, 200, task_id=task_id, evidence=evidence, split=split
        ).mean

    reference = score("reference", "raw")
    assert reference == approx(score("reference", "summary"), abs=0.01)
    assert score("keywords", "raw") <= reference / 2
    assert score("keywords", "summary", "train") >= 0.75 * reference


def test_the_manuals_worked_example_is_real():
    env = gym.make(TEXT, task_id=MID_SIZE, evidence="raw")
    env.reset(seed=41)
    answer = env.step(action("request_more_info", "res-med-015"))[0].rpartition("\n")[0]
    assert answer in (Path(__file__).parents[2] / "docs" / "cloudsense.md").read_text()


def test_a_weekday_caller_was_last_seen_on_a_weekday():
    days = [
        day_in(caller).weekday()
        for reader, _ in answers("test", range(8), task_id=HARDEST)
        for caller in reader.items("callers")
        if "weekdays" in caller
    ]
    assert max(days) == 4


def test_the_last_prompt_tells_of_fees_and_wasted_reservations():
    episode = started(HARDEST)
    index = int(episode.lane.cases["truth"]["reserved"].argmax())
    measures = finish(episode, action("purchase_reservation", episode.listings[index].resource_id))
    waste = (
        episode.lane.cases[index].nodes
        * episode.task.price_list.sizes[episode.rows[index].size].monthly_price
    )
    assert measures["incidents"] == 0
    assert f"after ${waste * episode.rows[index].price_factor:,.0f} of" in GAME.text.update(episode)
