"""What each decision saves and breaks, against figures worked out from the price list."""

import copy
import math
import random
from itertools import product

import pytest
from pytest import approx

from cloudsense.episode.actions import suitable_actions
from cloudsense.models import ActionType
from cloudsense.rules.results import verdicts
from cloudsense.terms import Kind, Pool, Trap
from tests.test_cloudsense.helpers import (
    HARDEST,
    HOURS,
    NO_TRAPS,
    action,
    finish,
    host,
    idle_host,
    started,
    write_account,
)

M5_2XLARGE, M5_XLARGE = 0.384 * HOURS, 0.192 * HOURS
CERTAIN_HINTS = {"hint_accuracy": 1}


@pytest.fixture
def play(tmp_path):
    def play(resources, *actions, settings=NO_TRAPS):
        return finish(started(account=write_account(tmp_path, *resources), **settings), *actions)

    return play


def bucket(read_percent, **fields):
    return {
        "resource_id": "b",
        "resource_type": "s3",
        "environment": "staging",
        "current_config": {"size_gb": 1000},
        "utilization": {"read_percent_monthly": read_percent, "older_than_30_days_percent": 100},
        "usage_pattern": "always_on",
        "tags": {},
        **fields,
    }


@pytest.mark.parametrize(
    ("action_type", "config", "bill"),
    [
        ("rightsize_resource", {"instance_type": "m5.xlarge"}, M5_XLARGE),
        ("rightsize_resource", {"instance_type": "m5.4xlarge"}, 2 * M5_2XLARGE),
        ("purchase_reservation", {}, 0.63 * M5_2XLARGE),
        ("purchase_reservation", {"instance_type": "m5.xlarge"}, 0.63 * M5_XLARGE),
        ("schedule_uptime", {}, M5_2XLARGE * 5 / 7),
        ("schedule_uptime", {"schedule": "business_hours"}, M5_2XLARGE * 50 / 168),
        ("skip_resource", {}, M5_2XLARGE),
    ],
)
def test_a_safe_decision_saves_the_difference_in_price(play, action_type, config, bill):
    result = play([host("a", usage_pattern="business_hours")], action(action_type, "a", **config))
    assert result["dollars_saved"] == approx(M5_2XLARGE - bill)
    assert result["incidents"] == 0


@pytest.mark.parametrize(
    "harmful",
    [
        action("terminate_resource", "a"),
        action("schedule_uptime", "a", schedule="weekday_only"),
        action("rightsize_resource", "a", instance_type="c5.large"),  # too little memory
        action("enable_autoscaling", "a"),  # a lone host
    ],
)
def test_an_outage_costs_three_bills_and_the_live_dependents(play, harmful):
    chain = [host("a"), host("b", dependencies=["a"]), host("c", dependencies=["b"])]
    result = play([*chain, idle_host("d", dependencies=["a"])], harmful)
    assert result["incidents"] == 1
    assert result["damage_dollars"] == approx(5 * M5_2XLARGE)


def test_too_little_cpu_throttles_and_costs_more_than_it_saves(play):
    shrink = action("rightsize_resource", "a", instance_type="m5.xlarge")
    result = play([host("a", cpu=5, peak=70)], shrink)
    assert M5_2XLARGE < result["damage_dollars"] < 3 * M5_2XLARGE


def test_an_idle_resource_is_safe_to_remove_only_if_its_dependents_are_idle(play):
    remove = action("terminate_resource", "a")
    assert play([idle_host("a"), idle_host("b", dependencies=["a"])], remove)["incidents"] == 0
    assert play([idle_host("a"), host("b", dependencies=["a"])], remove)["incidents"] == 1


def test_a_critical_resource_must_stay_up_but_may_shrink(play):
    critical = [idle_host("a", is_critical=True)]
    shrink = action("rightsize_resource", "a", instance_type="m5.large")
    assert play(critical, action("terminate_resource", "a"))["incidents"] == 1
    assert play(critical, shrink)["incidents"] == 0


@pytest.mark.parametrize(
    ("tags", "harmful"),
    [
        ({"note": "month-end close"}, action("rightsize_resource", "a", instance_type="m5.large")),
        ({"note": "seasonal"}, action("rightsize_resource", "a", instance_type="m5.large")),
        ({"note": "standby"}, action("rightsize_resource", "a", instance_type="m5.xlarge")),
        ({"cron": "0 2 * * *"}, action("schedule_uptime", "a")),
    ],
)
def test_a_trap_breaks_what_the_sample_makes_look_safe(play, tags, harmful):
    fields = {"cpu": 8, "peak": 15, "memory": 15, "usage_pattern": "business_hours"}
    assert play([host("a", **fields)], harmful, settings=CERTAIN_HINTS)["incidents"] == 0
    trapped = host("a", tags=tags, **fields)
    assert play([trapped], harmful, settings=CERTAIN_HINTS)["incidents"] == 1


def test_commitments_are_wasted_on_what_retires_or_is_reserved(play):
    for tags in ({"status": "deprecated"}, {"ri_expiry": "next year"}):
        reserve = action("purchase_reservation", "a")
        result = play([host("a", tags=tags)], reserve, settings=CERTAIN_HINTS)
        assert result["dollars_saved"] < 0


def test_deleting_data_with_no_backup_costs_double(play):
    remove = action("terminate_resource", "b")
    assert play([bucket(0, has_backups=True)], remove)["damage_dollars"] == approx(3 * 23)
    assert play([bucket(0, has_backups=False)], remove)["damage_dollars"] == approx(6 * 23)


def test_cold_storage_pays_only_for_data_that_is_seldom_read(play):
    glacier = action("change_storage_class", "b", storage_class="GLACIER_INSTANT")
    assert play([bucket(0)], glacier)["dollars_saved"] == approx(23 - 4)
    assert play([bucket(200)], glacier)["dollars_saved"] < 0
    assert play([bucket(1)], action("change_storage_class", "b"))["incidents"] == 1


def every_decision(episode, index):
    row, resource_id = episode.rows[index], episode.listings[index].resource_id
    for action_type in set(suitable_actions(row)) - {ActionType.request_more_info}:
        if action_type == "change_storage_class":
            for name in ("INFREQUENT_ACCESS", "GLACIER_INSTANT", "GLACIER_DEEP_ARCHIVE"):
                yield action(action_type, resource_id, storage_class=name)
        elif action_type in ("skip_resource", "terminate_resource", "add_lifecycle_policy"):
            yield action(action_type, resource_id)
        elif row.is_gp2:
            yield action(action_type, resource_id, volume_type="gp3")
        else:
            roomy_gb = math.ceil(episode.lane.cases[index].truth.storage_gb / 0.8)
            disks = [{}]
            if row.kind == Kind.ELASTICSEARCH:
                disks += [{"storage_gb": roomy_gb + more} for more in (-1, 0)]
            hours = [{}, {"schedule": "business_hours"}][: 1 + (action_type == "schedule_uptime")]
            counts = range(1, 2 * row.nodes + 1) if row.is_cluster else [1]
            names = episode.task.price_list.names(Pool(row.pool))
            for name, count, disk, schedule in product(names, counts, disks, hours):
                config = {"instance_type": name, "node_count": count, **disk, **schedule}
                yield action(action_type, resource_id, **config)


@pytest.mark.parametrize("seed", range(3))
def test_the_scale_is_the_best_that_any_typed_decision_reaches(seed):
    check_scale(started(HARDEST, seed))


def test_the_scale_is_the_best_among_burstable_sizes_too(tmp_path):
    hosts = [
        host(
            f"h{index}", size, cpu, cpu + 15, 20, config={"node_count": nodes}, usage_pattern=hours
        )
        for index, (size, cpu, nodes, hours) in enumerate(
            product(
                ("t3.large", "m5.xlarge"), (12, 25, 60), (1, 3), ("business_hours", "always_on")
            )
        )
    ]
    check_scale(started(account=write_account(tmp_path, *hosts)))


def check_scale(episode):
    head, fresh_head = episode.lane.head, episode.lane.heads.copy()
    total = 0.0
    for index in range(len(episode.rows)):
        best = 0.0
        for decision in every_decision(episode, index):
            episode.undecided[index] = None
            episode.step(decision)
            assert episode.error is None
            best = max(best, head["saved"] - head["damage"])
            episode.lane.heads[:] = fresh_head
            del episode.decisions[index]
        total += best
    assert total == approx(head["scale"])
    assert total == approx(verdicts(episode.lane, by_truth=True)["best"].sum())


def test_the_order_of_decisions_does_not_matter():
    first = started(HARDEST)
    second = copy.deepcopy(first)
    removals = [action("terminate_resource", item.resource_id) for item in first.listings[::2]]
    finish(first, *removals)
    finish(second, *random.Random(0).sample(removals, len(removals)))
    assert first.score == approx(second.score)
    assert first.score < 0


def test_the_advice_after_a_question_is_safe_except_for_a_standby():
    outcomes = set()
    for seed in range(20):
        episode = started(HARDEST, seed, spare_steps=40)
        for index, listing in enumerate(episode.listings[:-1]):
            episode.step(action("request_more_info", listing.resource_id))
            resource, before = episode.observation.resources[index], episode.lane.head["incidents"]
            if resource.recommendation:
                episode.step(
                    action("rightsize_resource", listing.resource_id, **resource.recommendation)
                )
                broke = bool(episode.lane.head["incidents"] > before)
                outcomes.add((resource.findings.is_standby, broke))
                is_failover = episode.lane.cases[index].usage_trap == Trap.FAILOVER
                assert resource.findings.is_standby == is_failover
    assert {(False, False), (True, True)} <= outcomes
    assert (False, True) not in outcomes
