"""Accounts with teams: habits, owners who are out of touch, late reports and the step limit."""

import copy

import gymnasium as gym
import numpy as np
import pytest
from pytest import approx

import casework
from cloudsense import GAME
from cloudsense.baselines.beliefs import ALL_HABITS, PRIOR, commitment_table, usage_table
from cloudsense.baselines.facts import team_facts
from cloudsense.episode.visible_rows import HIDDEN_FIELDS
from cloudsense.generate.teams import habits_of
from cloudsense.generate.traps import situation_of
from cloudsense.numeric.focus import ACTION_NAMES, ASK, NEXT
from cloudsense.rules.results import verdicts
from cloudsense.terms import Hours, Kind, Look, Owner, Situation, Trap
from cloudsense.text.prompts import situation, update
from tests.test_cloudsense.helpers import EXAMPLE, EXPERT, NUMERIC, TEXT, action, started

TERMINATE = ACTION_NAMES.index("terminate")
TASK = GAME.task(EXPERT)


@pytest.fixture(scope="module")
def estates():
    """The rows of many accounts, and each row's place in `ALL_HABITS`."""
    envs = gym.make_vec(NUMERIC, 600, task_id=EXPERT)
    envs.reset(seed=0)
    batch = envs.unwrapped.batch
    by_team = [
        [ALL_HABITS.index(habits_of(world, team)) for team in range(TASK.teams)]
        for world in batch.heads["world"]
    ]
    rows = batch.tables_of_cases
    return rows.ravel(), np.take_along_axis(np.array(by_team), rows["team"], axis=1).ravel()


def assert_drawn_by(table, hints, habits, traps):
    """Apart for each value of each habit, the pairs come as often as the table says."""
    for values in np.array(ALL_HABITS).T:
        for value in set(values):
            chosen = values[habits] == value
            counts = np.zeros((len(Trap), len(Trap)))
            np.add.at(counts, (hints[chosen], traps[chosen]), 1)
            expected = table[:, habits[chosen]].sum(axis=1)
            assert (abs(counts - expected) <= 4.5 * np.sqrt(expected) + 2).all()


@pytest.mark.parametrize("where", Situation)
def test_traps_and_hints_follow_the_chances_that_the_reference_assumes(estates, where):
    rows, habits = estates
    fields = rows[["kind", "active_hours", "stage", "is_replica"]].tolist()
    here = np.array([situation_of(*values) for values in fields]) == where.value
    table = usage_table(where, TASK.usage_trap_rate, TASK.habit_strength, TASK.hint_accuracy)
    assert here.sum() > 300
    assert_drawn_by(table, rows["usage_hint"][here], habits[here], rows["usage_trap"][here])


@pytest.mark.parametrize("idle", [False, True])
def test_so_do_commitments(estates, idle):
    rows, habits = estates
    here = (rows["kind"] <= Kind.ELASTICSEARCH) & ((rows["look"] == Look.IDLE) == idle)
    truth = rows["truth"][here]
    traps = Trap.RESERVED * truth["reserved"] + Trap.RETIRING * (truth["retires_in"] > 0)
    odds = TASK.commitment_trap_rate, TASK.habit_strength, TASK.hint_accuracy
    table = commitment_table(True, idle, *odds)
    assert_drawn_by(table, rows["commitment_hint"][here], habits[here], traps)


def test_a_teams_number_and_its_samples_say_nothing_of_its_habits(estates):
    rows, habits = estates
    visible = [rows[field] for field in ("team", "cost", "cpu_peak", "memory", "is_critical")]
    visible.append(rows["look"] == Look.IDLE)
    for habit in np.array(ALL_HABITS)[habits].T:
        assert all(abs(np.corrcoef(habit > 0, field)[0, 1]) < 0.06 for field in visible)
    assert PRIOR.sum() == approx(1)


def test_costs_have_a_long_tail(estates):
    costs = np.sort(estates[0]["cost"].reshape(-1, TASK.resources))
    assert (costs[:, -16:].sum(axis=1) / costs.sum(axis=1)).mean() > 0.45


def test_a_score_of_one_is_the_best_decisions_that_the_steps_allow():
    for seed in range(5):
        lane = started(EXPERT, seed, steps_per_resource=0.25).lane
        best = sorted(verdicts(lane, by_truth=True)["best"])
        assert lane.head["scale"] == approx(sum(best[-20:]))
        assert lane.head["scale"] < sum(best)


def test_a_question_takes_three_steps_or_all_that_are_left():
    episode, left = started(EXPERT), []
    while not episode.done:
        episode.step(action("request_more_info", episode.listings[len(left)].resource_id))
        left.append(episode.steps_left)
    assert left == [*range(37, 0, -3), 0]


def first_with(condition, **settings):
    """An episode, and a row of it that meets the condition."""
    for seed in range(200):
        episode = started(EXPERT, seed, **settings)
        if (found := condition(episode.lane.cases)).any():
            return episode, int(found.argmax())
    raise AssertionError("No such row was drawn.")


@pytest.mark.parametrize("trap", [Trap.FAILOVER, Trap.RETENTION])
def test_an_owner_who_is_out_of_touch_answers_as_if_there_were_no_trap(trap):
    """The twin is the same seed's account in which habits lead to no trap at all."""
    plain = {"hint_accuracy": 0.5, "usage_trap_rate": 0, "commitment_trap_rate": 0}
    compared = 0
    for seed in range(12):
        episode = started(EXPERT, seed, spare_steps=300, **plain)
        twin = started(EXPERT, seed, spare_steps=300, habit_strength=0, **plain)
        rows = episode.lane.cases
        if (rows["cost"] != twin.lane.cases["cost"]).any():
            continue  # one of them was drawn again, or a trickle of traffic is billed
        missed = (rows["usage_trap"] == trap) & (rows["owner"] != Owner.INFORMED)
        alone = ~rows["has_dependents"] & ~rows["truth"]["reserved"]
        for index in np.flatnonzero(missed & alone):
            for each in (episode, twin):
                each.step(action("request_more_info", each.listings[index].resource_id))
            assert episode.rows[index].seen == twin.rows[index].seen
            assert update(episode) == update(twin)
            compared += 1
    assert compared > 3


def test_the_records_show_a_job_whoever_the_owner_is():
    episode, index = first_with(
        lambda rows: (
            (rows["usage_trap"] == Trap.MONTH_END_JOB) & (rows["owner"] == Owner.CONTRADICTED)
        )
    )
    episode.step(action("request_more_info", episode.listings[index].resource_id))
    row = episode.rows[index]
    assert (row.found_trap, row.seen.hours) == (Trap.MONTH_END_JOB, Hours.ALWAYS)
    assert row.owner_is_contradicted


def test_an_incident_is_reported_three_moves_later_with_its_cause():
    episode, index = first_with(
        lambda rows: rows["usage_trap"] == Trap.NIGHTLY_JOB, report_chance=1
    )
    broken, other = episode.listings[index], episode.listings[index - 1]
    episode.step(action("terminate_resource", broken.resource_id))
    episode.step(action("request_more_info", other.resource_id))
    episode.step(action("skip_resource", other.resource_id))
    assert not episode.observation.warnings
    episode.step(action("skip_resource", "no such id"))
    (report,) = episode.observation.warnings
    assert all(word in report for word in (broken.resource_id, broken.tags["team"], "nightly"))
    assert report in update(episode) and report in situation(episode)
    episode.step(action("skip_resource", "no such id"))
    assert report not in update(episode) and episode.observation.warnings == [report]


def test_the_numeric_view_shows_each_team_and_each_report_once():
    env, reports, incidents = gym.make(NUMERIC, task_id=EXPERT), 0, 0
    for seed in range(10):
        (observation, _), lane = env.reset(seed=seed), env.unwrapped.lane
        removed, done = [], False
        while not done:
            facts = team_facts(observation.tolist())
            assert facts.team == lane.cases[lane.head["focus"]].team
            if facts.report:
                broken = lane.cases[removed[-4]]
                assert facts.report == (broken.team, broken.usage_trap)
                reports += 1
                observation, _, done, _, _ = env.step(NEXT)
                assert done or team_facts(observation.tolist()).report is None
            else:
                removed.append(int(lane.head["focus"]))
                observation, _, done, _, _ = env.step(TERMINATE)
        incidents += np.count_nonzero(lane.cases["incident"][removed[:-4]])
    assert reports / incidents == approx(0.75, abs=0.08)


@pytest.mark.parametrize("seed", range(4))
def test_nothing_tells_of_an_incident_before_its_report(seed):
    env = gym.make(NUMERIC, task_id=EXPERT, report_chance=1)
    env.reset(seed=seed)
    twin = copy.deepcopy(env)
    harmless = twin.unwrapped.lane.cases
    for field in set(HIDDEN_FIELDS) - {"caller"}:
        harmless[field] = np.zeros_like(harmless[field])
    for move in (TERMINATE, NEXT, TERMINATE, TERMINATE):
        assert env.step(move)[0].tolist() == twin.step(move)[0].tolist()
        assert env.unwrapped.panel() == twin.unwrapped.panel()
    assert env.unwrapped.lane.head["incidents"] > twin.unwrapped.lane.head["incidents"]


def test_an_observation_holds_nothing_of_earlier_answers():
    """So a policy without memory cannot read off a habit."""
    asking, passing = (gym.make(NUMERIC, task_id=EXPERT, spare_steps=300) for _ in range(2))
    asking.reset(seed=0), passing.reset(seed=0)
    for _ in range(TASK.resources - 1):
        asking.step(ASK)
        # The first two slots count steps.
        assert asking.step(NEXT)[0][2:].tolist() == passing.step(NEXT)[0][2:].tolist()


@pytest.mark.parametrize("name", ["reference", "forgetful", "informed"])
def test_the_learners_play_alike_in_both_views(name):
    numeric, text = (casework.evaluate(view, name, 8, task_id=EXPERT) for view in (NUMERIC, TEXT))
    assert text.scores == approx(numeric.scores, abs=1e-5)


def test_the_debrief_tells_each_teams_habits():
    episode = started(EXPERT)
    lines = GAME.debrief(episode.task, episode.lane).lines
    for team in {listing.tags["team"] for listing in episode.listings}:
        assert sum(line.startswith(f"Team {team}: tags") for line in lines) == 1


@pytest.mark.parametrize(
    "settings", [{"account": EXAMPLE, "teams": 2}, {"has_gateways": True}, {"teams": 5}]
)
def test_teams_refuse_what_they_cannot_be_played_with(settings):
    with pytest.raises(ValueError, match="teams"):
        GAME.task(EXPERT, **settings)
