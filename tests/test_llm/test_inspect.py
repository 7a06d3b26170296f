"""The real `inspect eval`, against a model on loopback. `make interop-inspect` runs this."""

import json

import pytest

import cloudsense
from tests.test_llm.conftest import completion, run_program
from tests.test_llm.scripted import SHORT_ROLLOUT, every_run, scores, script, scripted_model

logs = pytest.importorskip("inspect_ai.log", reason="run by `make interop-inspect`")

SEAT = cloudsense.GAME


def evaluate(server, folder, seat, *flags, **task_args):
    model = ["--model", "openai-api/local/scripted", "--model-base-url", server.url]
    arguments = {"role": seat.role, **task_args}
    given = [f"-T{key}={json.dumps(value)}" for key, value in arguments.items() if value]
    run_program(
        "inspect", "eval", f"casework/{seat.name}", *model, *given, "--display=none", *flags
    )
    (path,) = folder.glob("logs/*.eval")
    return logs.read_eval_log(path)


def sample_scores(log):
    return [sample.scores["episode_score"].value["score"] for sample in log.samples]


@every_run
@pytest.mark.parametrize("tools", [False, True], ids=["chat", "tools"])
def test_the_scripted_model_gets_its_score(seat, seeds, tools, server, folder):
    server.answer = scripted_model(seat, seeds)
    log = evaluate(server, folder, seat, episodes=len(seeds), tools=tools)
    expected = scores(seat, seeds)
    assert sample_scores(log) == expected
    means = {score.name: score.metrics["mean"].value for score in log.results.scores}
    assert means["score"] == pytest.approx(sum(expected) / len(seeds))
    assert means.keys() >= set(seat.rules.measure_names)
    # The viewer shows these messages: the prompt, then each move and its answer.
    assert len(log.samples[0].messages) == 1 + 2 * len(script(seat, 0).calls)


def test_a_sample_that_reaches_a_limit_is_finished_by_idle(server, folder):
    server.answer = scripted_model(SEAT, [0])
    log = evaluate(server, folder, SEAT, f"--message-limit={1 + 2 * SHORT_ROLLOUT}", episodes=1)
    assert len(server.requests) == SHORT_ROLLOUT
    assert sample_scores(log) == [script(SEAT, 0).score_if_cut_short]


@pytest.mark.parametrize(("opening", "finish_reason"), [("<think>", "stop"), ("", "length")])
def test_an_unfinished_thought_is_not_played(opening, finish_reason, server, folder):
    action = '{"action_type": "terminate_resource", "resource_id": "res-easy-001"}'
    server.answer = lambda request: completion(opening + action, finish_reason)
    (sample,) = evaluate(server, folder, SEAT, episodes=1).samples
    metrics = sample.scores["episode_score"].value
    assert metrics["invalid_actions"] == metrics["replies"] == len(server.requests)


def test_a_failed_request_has_no_score(server, folder):
    server.answer = lambda request: (400, {"error": {"message": "No."}})
    (sample,) = evaluate(server, folder, SEAT, "--no-fail-on-error", episodes=1).samples
    assert sample.error
    assert not sample.scores
