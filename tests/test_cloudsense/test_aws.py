"""What AWS allows and bills, against figures worked out from its documentation."""

import gymnasium as gym
import pytest
from pytest import approx

import casework
from cloudsense.numeric.focus import ACTION_NAMES
from cloudsense.terms import Change, Kind
from tests.test_cloudsense.helpers import (
    HARDEST,
    HOURS,
    NO_TRAPS,
    NUMERIC,
    TEXT,
    action,
    finish,
    host,
    started,
    write_account,
)


@pytest.fixture
def audit(tmp_path):
    return lambda *resources: started(account=write_account(tmp_path, *resources), **NO_TRAPS)


def database(resource_id="db", **fields):
    config = {"storage_gb": 200, **fields.pop("config", {})}
    return host(resource_id, "db.m5.xlarge", config=config, resource_type="rds", **fields)


def domain(**fields):
    config = {"node_count": 2, "storage_gb": 1000}
    stated = host(
        "es", "m5.large", 3, 9, 10, config=config, resource_type="elasticsearch", **fields
    )
    stated["utilization"]["storage_used_gb"] = 400
    return stated


def volume(volume_type, size_gb):
    return {
        "resource_id": "v",
        "resource_type": "ebs",
        "current_config": {"volume_type": volume_type, "size_gb": size_gb},
        "usage_pattern": "always_on",
    }


def rightsize(resource_id, **config):
    return action("rightsize_resource", resource_id, **config)


def test_a_database_disk_cannot_shrink_and_grows_by_a_tenth_at_least(audit):
    episode = audit(database())
    assert episode.observation.resources[0].recommendation["storage_gb"] == 200
    episode.step(rightsize("db", storage_gb=199))
    assert "cannot shrink" in episode.error
    assert finish(episode, rightsize("db", storage_gb=201))["dollars_saved"] == approx(-20 * 0.115)


def test_neither_a_replica_nor_its_primary_can_be_stopped(audit):
    office = {"usage_pattern": "business_hours"}
    replica = database("copy", config={"role": "replica"}, dependencies=["db"], **office)
    episode = audit(replica, database(**office), database("lone", **office))
    for resource_id in ("copy", "db"):
        episode.step(action("schedule_uptime", resource_id))
        assert "read replica" in episode.error
    episode.step(action("schedule_uptime", "lone"))
    assert episode.error is None


@pytest.mark.parametrize("env_id", [NUMERIC, TEXT])
@pytest.mark.parametrize("name", ["reference", "oracle"])
def test_no_baseline_does_what_aws_refuses(env_id, name):
    env = gym.make(env_id, task_id=HARDEST)
    for seed in range(10):
        observation, info = env.reset(seed=seed)
        policy, done = casework.baseline(env_id, name, env=env), False
        while not done:
            observation, _, done, _, info = env.step(policy(observation, info))
            assert not info["invalid_action"]
        rows = env.unwrapped.lane.cases
        resized = rows[rows["decided"] & (rows["kind"] == Kind.RDS) & (rows["change"] > 1)]
        assert (resized["new_storage_gb"] == resized["storage_gb"]).all()
        replicating = resized[resized["is_replica"] | resized["has_replica"]]
        assert set(replicating["change"]) <= {Change.RESIZE, Change.RESERVE}


def test_an_advised_disk_keeps_a_fifth_free_and_a_fuller_one_is_an_outage(audit):
    episode = audit(domain())
    episode.step(action("request_more_info", "es"))
    resource = episode.observation.resources[0]
    used = resource.findings.look_back["storage_used_gb"]
    advised = resource.recommendation["storage_gb"]
    assert used / advised == approx(0.8, abs=0.002)
    assert finish(episode, rightsize("es", storage_gb=advised))["incidents"] == 0
    assert finish(audit(domain()), rightsize("es", storage_gb=advised - 1))["incidents"] == 1


@pytest.mark.parametrize(
    ("present", "new", "price_cut", "rate"),
    [
        (host("a", "m5.large", 50, 60), "t3.large", 0.096 - 0.0832, 0.05),
        (host("a", "m6g.large", 50, 60), "t4g.large", 0.077 - 0.0672, 0.04),
        (host("a", "db.m5.large", 50, 60, resource_type="rds"), "db.t3.large", 0.035, 0.075),
    ],
)
def test_a_burstable_size_bills_cpu_above_its_baseline(audit, present, new, price_cut, rate):
    episode = audit(present)
    above_baseline = episode.lane.cases[0].truth.mean_millicores / 1000 - 0.3 * 2
    result = finish(episode, rightsize("a", instance_type=new))
    assert result["incidents"] == 0
    assert result["dollars_saved"] == approx((price_cut - above_baseline * rate) * HOURS)


def test_a_busy_burstable_host_pays_its_surcharge_and_is_advised_to_leave(audit):
    resource = audit(host("a", "t3.large", 80, 90, 70)).observation.resources[0]
    assert resource.monthly_cost == approx((0.0832 + (0.8 - 0.3) * 2 * 0.05) * HOURS, abs=0.05)
    assert resource.recommendation == {"instance_type": "m5.large"}


@pytest.mark.parametrize(("stage", "advised"), [("dev", "t3.small"), ("prod", "t3.medium")])
def test_the_smallest_search_size_is_not_for_production(audit, stage, advised):
    episode = audit(domain(environment=stage))
    assert episode.observation.resources[0].recommendation["instance_type"] == advised
    result = finish(episode, rightsize("es", instance_type="t3.small"))
    assert result["incidents"] == (stage == "prod")


@pytest.mark.parametrize(("size_gb", "saving"), [(500, 10), (2000, 40 - 3000 * 0.005)])
def test_a_gp2_volume_moves_to_gp3_and_keeps_its_iops(audit, size_gb, saving):
    episode = audit(volume("gp2", size_gb))
    advice = episode.observation.resources[0].recommendation
    assert finish(episode, rightsize("v", **advice))["dollars_saved"] == approx(saving)
    assert episode.observation.resources[0].current_config["volume_type"] == "gp3"
    assert episode.score == approx(1)
    for env_id in (NUMERIC, TEXT):
        played = casework.evaluate(env_id, "reference", 1, account=episode.task.account)
        assert played.mean == approx(1)


def test_a_volume_can_do_nothing_else_under_rightsizing(audit):
    episode = audit(volume("gp2", 500))
    for config in ({"volume_type": "sc1"}, {"storage_gb": 100}, {}):
        episode.step(rightsize("v", **config))
        assert "volume_type" in episode.error
    env = gym.make(NUMERIC, account=audit(volume("gp3", 500)).task.account)
    assert not env.reset(seed=0)[1]["action_mask"][ACTION_NAMES.index("rightsize")]


def test_the_prompt_states_the_prices_in_force(tmp_path):
    prices = tmp_path / "prices.csv"
    prices.write_text(
        "service,sku,usd\ns3,standard,0.025\ns3_retrieval,standard-ia,0.02\ncpu_credits,t3,0.1\n"
    )
    shipped, changed = (gym.make(TEXT, prices=path).reset(seed=0)[0] for path in (None, prices))
    assert "INFREQUENT_ACCESS (46% off, $0.01 a GB read)" in shipped
    assert "INFREQUENT_ACCESS (50% off, $0.02 a GB read)" in changed
    assert "costs $73 a month" in changed
