import pytest

from cloudsense.models import ActionType, CloudAction
from tests.test_wrappers.originals import differences, original_client, shapes_of
from tests.test_wrappers.running import ask, record, socket
from wrappers.cloudsense import CloudSenseClient
from wrappers.shared.clients import ServerError

SKIP = {"action_type": "skip_resource", "resource_id": "res-easy-001"}


@pytest.fixture
def name():
    return "cloudsense"


@pytest.fixture(params=["ours", "original"])
def sdk(request, url, monkeypatch):
    if request.param == "original":
        yield original_client("cloudsense", "env", monkeypatch).CloudSenseClient(url)
    else:
        with CloudSenseClient(url) as client:
            yield client


def test_a_client_plays_an_episode_with_every_method(sdk):
    assert sdk.health() == {"status": "ok"}
    first, second, third, *rest = sdk.reset(sdk.tasks()[1]["id"]).resources
    refused = sdk.rightsize(first.resource_id, "t9.vast")
    assert refused.observation.last_action_error
    sdk.terminate(first.resource_id, "idle")
    sdk.skip(second.resource_id)
    for resource in (third, *rest):
        action = CloudAction(action_type=ActionType.skip_resource, resource_id=resource.resource_id)
        result = sdk.step(action)
    assert result.done
    assert 0 <= result.info["task_score"] <= 1
    assert sdk.state()["actions_history"][0]["reasoning"] == "idle"
    sdk.close()
    assert sdk.state()["task_id"] is None


def test_our_client_says_why_a_request_was_refused(url):
    with (
        CloudSenseClient(url) as client,
        pytest.raises(ServerError, match="Unknown task") as caught,
    ):
        client.reset("nothing")
    assert caught.value.code == 400


def test_replies_have_the_originals_shapes(client):
    cases = {case["case"]: case for case in shapes_of("cloudsense")["responses"]}

    def check(case, reply):
        assert reply.status_code == cases[case]["status"]
        assert differences(reply.json(), any_resource(cases[case]["shape"])) == [], case

    for path in ("/status", "/health", "/version", "/tasks"):
        check(path, client.get(path))
    client.post("/reset"), client.post("/close")
    check("state before reset", client.get("/state"))
    check("step before reset", client.post("/step", json=SKIP))
    check("unknown task", client.post("/reset?task_id=x"))
    check("reset hard", client.post("/reset?task_id=enterprise-finops"))
    check("reset", client.post("/reset?seed=1"))
    check("rejected action", client.post("/step", json=SKIP | {"resource_id": "nothing"}))
    check("missing field", client.post("/step", json={"action_type": "skip_resource"}))
    replies = [
        client.post("/step", json=SKIP | {"resource_id": f"res-easy-00{n}"}) for n in "1234567"
    ]
    check("step with non-empty blast radius", replies[0])
    assert type(replies[-1].json()["info"]["task_score"]) is float
    assert "task_score" not in replies[-2].json()["info"]
    check("state after episode", client.get("/state"))
    check("step after done", client.post("/step", json=SKIP))
    check("close", client.post("/close"))
    assert "CloudSense" in client.get("/").text


def any_resource(shape):
    """The recorded accounts were fixed, so which keys a resource's own dicts had is incidental."""
    if not isinstance(shape, dict):
        return shape
    if shape.get("resources"):
        varying = {"current_config": {}, "utilization": {}, "tags": {}, "subnet": "string|null"}
        shape = shape | {"resources": [shape["resources"][0] | varying]}
    return {key: any_resource(inner) for key, inner in shape.items()}


def test_the_task_and_seed_come_from_the_query_or_the_body(client):
    expected = record("cloudsense", 5, "mid-size-audit").observations[0]
    choices = {"task_id": "mid-size-audit", "seed": 5}
    assert client.post("/reset", params=choices).json() == expected
    assert client.post("/reset", json=choices).json() == expected
    assert client.post("/reset?seed=5", json={"task_id": "mid-size-audit"}).json() == expected
    assert "differ on seed" in client.post("/reset?seed=6", json=choices).json()["detail"]
    assert client.post("/reset?seed=soon").status_code == 422


def test_a_bad_number_in_new_config_breaks_nothing(client):
    server = next(
        resource
        for resource in client.post("/reset?seed=0").json()["resources"]
        if resource["resource_type"] == "ec2"
    )
    body = '{"action_type": "rightsize_resource", "resource_id": "%s", "new_config": %s}'
    nan = client.post("/step", content=body % (server["resource_id"], '{"node_count": NaN}'))
    assert (nan.status_code, client.get("/state").json()["step_count"]) == (422, 0)
    for count in ('"two"', "-1", "1e999", "9" * 400):
        config = f'{{"node_count": {count}}}'
        reply = client.post("/step", content=body % (server["resource_id"], config)).json()
        assert "node_count" in reply["observation"]["last_action_error"]
        assert server in reply["observation"]["resources"]


def test_a_preview_is_free_and_offers_only_what_a_step_accepts(url):
    reset = {"task_id": "mid-size-audit", "seed": 2}
    with socket(url) as connection:
        for resource in ask(connection, "reset", reset)["observation"]["resources"]:
            target = {"resource_id": resource["resource_id"]}
            for action_type in ask(connection, "preview", SKIP | target)["action_types"]:
                action = target | {"action_type": action_type}
                preview = ask(connection, "preview", action)
                config = {key: (values or [1])[0] for key, values in preview["new_config"].items()}
                after = ask(connection, "step", action | {"new_config": config})["observation"]
                assert (after["last_action_error"], after["step_number"]) == (None, 1)
                assert after["info"]["blast_radius"] == preview["blast_radius"]
                ask(connection, "reset", reset)
        assert ask(connection, "preview", SKIP)["code"] == "VALIDATION_ERROR"
