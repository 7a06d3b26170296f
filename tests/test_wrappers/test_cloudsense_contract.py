"""What a client written for CloudSense's protocol relies on."""

import pytest

from tests.test_wrappers.running import curl, record
from tests.test_wrappers.shapes import (
    BAD_BODY,
    NUMBER,
    REFUSAL,
    body_of,
    keys,
    or_null,
    require_shape,
)

# Each task's difficulty, resources, steps and the middle of its resource ids.
TASKS = {
    "startup-cleanup": ("easy", 7, 10, "easy"),
    "mid-size-audit": ("medium", 15, 20, "med"),
    "enterprise-finops": ("hard", 40, 45, "hard"),
}
ACTION_TYPES = """rightsize_resource terminate_resource add_lifecycle_policy change_storage_class
enable_autoscaling purchase_reservation schedule_uptime request_more_info skip_resource""".split()  # noqa: SIM905
# For each type of resource, the keys that `current_config` and `utilization` always have.
RESOURCE_KEYS = {
    "ec2": ("instance_type vcpus memory_gb", "cpu_percent memory_percent network_mbps"),
    "rds": (
        "instance_type storage_gb engine multi_az",
        "cpu_percent connections storage_used_gb iops",
    ),
    "s3": (
        "storage_class size_gb versioning lifecycle_policy",
        "access_frequency last_accessed_days_ago get_requests_per_day",
    ),
    "load_balancer": (
        "type listeners target_groups active_targets",
        "requests_per_second active_connections healthy_targets",
    ),
    "kubernetes": (
        "node_type node_count autoscaling",
        "cpu_percent memory_percent pod_count pod_capacity",
    ),
    "nat_gateway": ("type elastic_ip", "gb_processed_monthly"),
    "elasticsearch": (
        "instance_type node_count storage_gb",
        "cpu_percent memory_percent documents queries_per_second",
    ),
    "ebs": ("instance_type volume_type size_gb attached", "cpu_percent memory_percent iops"),
    "eip": ("instance_type associated", "cpu_percent memory_percent"),
}

RESOURCE = {
    **keys("resource_id resource_type name environment region usage_pattern", str),
    **keys("current_config utilization", dict),
    **keys("has_backups is_critical", bool),
    "monthly_cost": float,
    "tags": keys("team project *", str),
    "dependencies": [str],
    "subnet": or_null(str),
}
PAST_ACTION = {
    **keys("action_type resource_id reasoning", str),
    "new_config": or_null(dict),
    "_raw_reward": float,
}
BLAST_RADIUS = {"affected_resources": [str], **keys("risk_level explanation", str)}
OBSERVATION = {
    **keys("task_id goal account_id", str),
    **keys("monthly_cost_current total_possible_savings monthly_cost_optimized", float),
    **keys("step_number max_steps", int),
    "resources": [RESOURCE],
    "actions_taken": [PAST_ACTION],
    "warnings": list,
    "last_reward": NUMBER,
    "last_action_error": or_null(str),
    "info": {"blast_radius?": BLAST_RADIUS},
}
STEP = {
    "observation": dict,
    "reward": float,
    "done": bool,
    "info": {"blast_radius": BLAST_RADIUS, "task_score?": float},
}
STATE = {
    "task_id": str,
    "resources": [RESOURCE],
    **keys("original_cost current_cost", float),
    **keys("step_count max_steps", int),
    "done": bool,
    "actions_history": [PAST_ACTION],
}
SKIP = {"action_type": "skip_resource", "resource_id": "res-easy-001"}


@pytest.fixture
def name():
    return "cloudsense"


def test_the_service_describes_itself(client):
    identity = {"name": "cloudsense", "version": "1.0.0"}
    assert "CloudSense" in client.get("/").text
    assert client.get("/health").json() == {"status": "ok"}
    assert client.get("/status").json() == {"status": "ok", **identity}
    assert client.get("/version").json() == {"api": "v1", **identity}
    tasks = body_of(client.get("/tasks"), [keys("id difficulty description", str)])
    assert [(task["id"], task["difficulty"], task["max_steps"]) for task in tasks] == [
        *((task_id, difficulty, steps) for task_id, (difficulty, _, steps, _) in TASKS.items()),
        ("merger-audit", "expert", 40),
    ]


@pytest.mark.parametrize("task_id", TASKS)
def test_a_script_with_no_cookies_acts_once_on_each_resource(url, task_id):
    _, count, steps, word = TASKS[task_id]
    first = curl("POST", f"{url}/reset", params={"task_id": task_id, "seed": 1}).json()
    ids = [resource["resource_id"] for resource in first["resources"]]
    assert ids == [f"res-{word}-{number:03}" for number in range(1, count + 1)]
    assert (first["account_id"], first["max_steps"]) == (f"account-{task_id}", steps)
    assert (first["step_number"], first["actions_taken"], first["info"]) == (0, [], {})
    left = first["monthly_cost_current"] - first["total_possible_savings"]
    assert first["monthly_cost_optimized"] == pytest.approx(left, abs=0.011)

    actions = [{"action_type": "terminate_resource", "resource_id": one} for one in ids]
    replies = [curl("POST", f"{url}/step", json=action).json() for action in actions]
    require_shape(replies, STEP)
    require_shape([first, *(reply["observation"] for reply in replies)], OBSERVATION)
    ends = [False] * (count - 1) + [True]
    assert [reply["done"] for reply in replies] == ends
    assert ["task_score" in reply["info"] for reply in replies] == ends
    assert 0 <= replies[-1]["info"]["task_score"] <= 1
    risks = {reply["info"]["blast_radius"]["risk_level"] for reply in replies}
    assert risks <= {"none", "low", "medium", "high", "critical"}
    state = body_of(curl("GET", f"{url}/state"), STATE)
    assert (state["done"], state["step_count"], len(state["resources"])) == (True, count, count)
    assert all(resource["current_config"]["terminated"] for resource in state["resources"])
    assert "reset" in body_of(curl("POST", f"{url}/step", json=SKIP), REFUSAL, 400)["detail"]


def test_each_type_of_resource_has_its_keys(client):
    resources = client.post("/reset?task_id=enterprise-finops&seed=1").json()["resources"]
    assert {resource["resource_type"] for resource in resources} == RESOURCE_KEYS.keys()
    for resource in resources:
        config, utilization = RESOURCE_KEYS[resource["resource_type"]]
        assert resource["current_config"].keys() >= set(config.split())
        assert resource["utilization"].keys() >= set(utilization.split())
        assert resource["environment"] in ("prod", "staging", "dev")


def test_every_type_of_action_is_accepted(client):
    resources = client.post("/reset?task_id=enterprise-finops&seed=1").json()["resources"]
    played = set()
    for action_type in ACTION_TYPES:
        kind = "s3" if action_type in ("add_lifecycle_policy", "change_storage_class") else "ec2"
        config = {"instance_type": "t3.small"} if action_type == "rightsize_resource" else None
        for resource in (one for one in resources if one["resource_type"] == kind):
            client.post("/reset?task_id=enterprise-finops&seed=1")
            action = {"action_type": action_type, "resource_id": resource["resource_id"]}
            reply = client.post("/step", json=action | {"new_config": config, "reasoning": "why"})
            if reply.json()["observation"]["last_action_error"] is None:
                played.add(action_type)
                break
    assert played == set(ACTION_TYPES)


@pytest.mark.parametrize(
    "change",
    [{"action_type": "guess"}, {"resource_id": "nothing"}, {"action_type": "rightsize_resource"}],
)
def test_an_action_that_cannot_be_played_uses_a_step_and_is_no_http_error(client, change):
    client.post("/reset", json=record("cloudsense").reset)
    seen = body_of(client.post("/step", json=SKIP | change), {"observation": dict})["observation"]
    assert seen["last_action_error"]
    assert (seen["step_number"], seen["actions_taken"]) == (1, [])


def test_the_state_is_blank_and_a_step_is_refused_when_there_is_no_episode(client):
    assert client.post("/reset").json()["task_id"] == "startup-cleanup"
    assert client.post("/close").json() == {"status": "closed"}
    state = client.get("/state").json()
    assert state.keys() >= STATE.keys()
    assert state["task_id"] is None
    assert not any(state.values())
    assert "reset" in body_of(client.post("/step", json=SKIP), REFUSAL, 400)["detail"]


def test_faults_have_their_statuses(client):
    unknown = body_of(client.post("/reset?task_id=nothing"), REFUSAL, 400)
    assert unknown["detail"].startswith("Unknown task")
    for body in ("{", '{"action_type": "skip_resource"}', '{"action_type": 1, "resource_id": "a"}'):
        body_of(client.post("/step", content=body), BAD_BODY, 422)
    body_of(client.get("/nowhere"), REFUSAL, 404)
    body_of(client.get("/step"), REFUSAL, 405)
