"""Typed actions: what is refused, and what an accepted one shows."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cloudsense.models import ActionType, CloudAction
from tests.test_cloudsense.helpers import (
    NO_TRAPS,
    action,
    finish,
    host,
    idle_host,
    started,
    write_account,
)

DATABASE = {
    "resource_id": "db",
    "resource_type": "rds",
    "current_config": {"instance_type": "db.m5.xlarge", "storage_gb": 200},
}
BUCKET = {"resource_id": "logs", "resource_type": "s3", "current_config": {"size_gb": 500}}


@pytest.fixture(scope="module")
def account(tmp_path_factory):
    fleet = host("web", config={"node_count": 4}, dependencies=["db"])
    front = host("front", environment="prod", dependencies=["web"])
    return write_account(tmp_path_factory.mktemp("account"), fleet, front, DATABASE, BUCKET)


def rightsize(resource_id="web", **config):
    return action("rightsize_resource", resource_id, **config)


@pytest.mark.parametrize(
    ("invalid", "words"),
    [
        (rightsize(instance_type="m9.huge"), ["unknown size", "m5.large"]),
        (rightsize(instance_type="db.t3.small"), ["another service", "t3.small"]),
        (rightsize(instance_type="m6g.large"), ["processor", "m5.large"]),
        (rightsize("db", instance_type="t3.small"), ["another service", "db.t3.small"]),
        (rightsize(instance_type=None), ["unknown size"]),
        *[
            (rightsize(node_count=count), ["node_count", "from 1 to 8"])
            for count in (0, -3, float("nan"), float("inf"), 10**9, 10**5000, 2.5, "two", True)
        ],
        (rightsize("front", node_count=2), ["1 for a single instance"]),
        (rightsize("db", storage_gb=0), ["storage_gb", "from 1 to 65536"]),
        (rightsize(storage_gb=10), ["takes no 'storage_gb'", "node_count"]),
        (rightsize(), ["needs a new_config", "instance_type"]),
        (rightsize("logs", instance_type="t3.small"), ["s3", "add_lifecycle_policy"]),
        (action("purchase_reservation", "web", schedule="business_hours"), ["takes no"]),
        (action("schedule_uptime", "web", schedule="nights"), ["business_hours, weekday_only"]),
        (action("change_storage_class", "logs", storage_class="TAPE"), ["GLACIER_INSTANT"]),
        (action("skip_resource", "nothing"), ["No resource has the id 'nothing'"]),
    ],
    ids=lambda value: "",
)
def test_an_invalid_action_names_its_cause_and_costs_only_a_step(account, invalid, words):
    episode = started(account=account)
    before, rows = episode.observation, episode.lane.cases.tobytes()
    assert episode.step(invalid) < 0
    after = episode.observation
    assert all(word in after.last_action_error for word in words), after.last_action_error
    assert episode.lane.cases.tobytes() == rows
    assert (after.resources, after.actions_taken) == (before.resources, [])
    assert (after.step_number, after.monthly_cost_current) == (1, before.monthly_cost_current)


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=12),
    lambda values: st.lists(values, max_size=2) | st.dictionaries(st.text(), values, max_size=2),
    max_leaves=3,
)
KEYS = ("instance_type", "node_type", "node_count", "storage_gb", "schedule", "storage_class", "x")


@given(
    action_type=st.sampled_from(ActionType),
    resource_id=st.sampled_from(["web", "front", "db", "logs"]),
    config=st.dictionaries(st.sampled_from(KEYS), JSON, max_size=3),
)
def test_no_config_raises_or_spoils_the_observation(account, action_type, resource_id, config):
    episode = started(account=account)
    episode.step(CloudAction(action_type=action_type, resource_id=resource_id, new_config=config))
    json.dumps(episode.observation.model_dump(), allow_nan=False)
    assert episode.observation.monthly_cost_current > 0


def test_a_decision_is_final_and_a_question_is_asked_once(account):
    episode = started(account=account)
    for twice, words in (("request_more_info", "known already"), ("purchase_reservation", "final")):
        episode.step(action(twice, "web"))
        assert episode.error is None
        episode.step(action(twice, "web"))
        assert words in episode.error


def test_a_decision_shows_in_the_resource_the_bill_and_the_history(account):
    episode = started(account=account)
    before = episode.observation
    episode.step(action("purchase_reservation", "web", instance_type=" M5.Large", node_count=2))
    after = episode.observation
    web = after.resources[0]
    assert web.monthly_cost == round(2 * 0.096 * 730 * 0.63, 2)
    assert web.current_config["reservation_status"] == "reserved"
    assert (web.current_config["instance_type"], web.current_config["vcpus"]) == ("m5.large", 2)
    saving = before.resources[0].monthly_cost - web.monthly_cost
    assert before.monthly_cost_current - after.monthly_cost_current == pytest.approx(saving, 1e-4)
    assert after.actions_taken[0]["new_config"] == {"instance_type": "m5.large", "node_count": 2}
    assert after.resources[1] is before.resources[1]
    assert before.actions_taken == []


def test_reasoning_is_recorded_and_earns_nothing(account):
    plain, wordy = started(account=account), started(account=account)
    reserve = action("purchase_reservation", "web")
    finish(plain, reserve)
    finish(wordy, reserve.model_copy(update={"reasoning": "Underutilized; low blast radius."}))
    assert plain.score == wordy.score
    assert wordy.observation.actions_taken[0]["reasoning"] == "Underutilized; low blast radius."


def test_the_blast_radius_lists_transitive_dependents(account):
    episode = started(account=account)
    episode.step(action("terminate_resource", "db"))
    blast = episode.step_info["blast_radius"]
    assert (blast["affected_resources"], blast["risk_level"]) == (["web", "front"], "critical")
    episode.step(action("skip_resource", "web"))
    assert episode.step_info["blast_radius"]["risk_level"] == "none"


def test_an_undeclared_dependent_joins_the_blast_radius_once_it_is_found():
    episode = next(
        episode
        for episode in (started("enterprise-finops", seed) for seed in range(100))
        if (episode.lane.cases["caller"] >= 0).any()
    )
    index = int(episode.lane.cases["caller"].argmax())
    caller = episode.listings[episode.lane.cases["caller"][index]].resource_id
    removal = action("terminate_resource", episode.listings[index].resource_id)
    assert caller not in episode.blast_radius(removal).affected_resources
    episode.step(action("request_more_info", removal.resource_id))
    assert episode.observation.resources[index].findings.undeclared_dependents == [caller]
    assert caller in episode.blast_radius(removal).affected_resources


def test_the_task_score_comes_with_the_last_step_alone(tmp_path):
    episode = started(account=write_account(tmp_path, idle_host("a"), idle_host("b")), **NO_TRAPS)
    episode.step(action("terminate_resource", "a"))
    assert "task_score" not in episode.step_info
    episode.step(action("skip_resource", "b"))
    assert episode.step_info["task_score"] == pytest.approx(0.5)
