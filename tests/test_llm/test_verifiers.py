"""The real `vf-eval`, against a model on loopback. `make interop-verifiers` runs this."""

import json

import pytest

import cloudsense
from tests.test_llm.conftest import completion, run_program
from tests.test_llm.scripted import SHORT_ROLLOUT, every_run, scores, script, scripted_model

pytest.importorskip("verifiers", reason="run by `make interop-verifiers`")

SEAT = cloudsense.GAME


def evaluate(server, folder, seat, episodes, *flags):
    """The rollouts' traces, in the order of their seeds."""
    world = {"environment": seat.name, "role": seat.role, "split": "test"}
    given = [word for key in world if world[key] for word in (f"--env.taskset.{key}", world[key])]
    model = ["-m", "scripted", "--client.base-url", server.url]
    local = ["--client.api-key-var", "LOCAL_API_KEY", "--no-push", "--no-rich"]
    run_program(
        "vf-eval", "casework-verifiers", *given, *model, *local, "-n", str(episodes), *flags
    )
    (path,) = folder.rglob("traces.jsonl")
    traces = [json.loads(line)["traces"][0] for line in path.read_text().splitlines()]
    return sorted(traces, key=lambda trace: trace["task"]["data"]["seed"])


def rewards(traces):
    return [trace["rewards"]["score"]["score"] for trace in traces]


@every_run
def test_the_scripted_model_gets_its_score(seat, seeds, server, folder):
    server.answer = scripted_model(seat, seeds)
    traces = evaluate(server, folder, seat, len(seeds))
    assert rewards(traces) == scores(seat, seeds)
    assert traces[0]["metrics"].keys() >= set(seat.rules.measure_names)


def test_a_group_shares_a_world_and_a_limit_is_finished_by_idle(server, folder):
    server.answer = scripted_model(SEAT, [0])
    limit = ["--env.player.max-turns", str(SHORT_ROLLOUT)]
    traces = evaluate(server, folder, SEAT, 1, "-r", "3", *limit)
    assert rewards(traces) == [script(SEAT, 0).score_if_cut_short] * 3


@pytest.mark.parametrize("finish_reason", ["stop", "length"])
def test_an_empty_or_cut_off_reply_costs_a_step(finish_reason, server, folder):
    action = '{"action_type": "terminate_resource", "resource_id": "res-easy-001"}'
    server.answer = lambda request: completion(action * (finish_reason == "length"), finish_reason)
    (trace,) = evaluate(server, folder, SEAT, 1)
    assert trace["metrics"]["invalid_actions"] == trace["metrics"]["replies"] > 1


def test_a_failed_request_has_no_score(server, folder):
    server.answer = lambda request: (400, {"error": {"message": "No."}})
    (trace,) = evaluate(server, folder, SEAT, 1)
    assert trace["errors"]
    assert not trace.get("rewards")
