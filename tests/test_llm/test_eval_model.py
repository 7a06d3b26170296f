"""`casework eval --model`, through the official client and real sockets."""

import os
import subprocess
import sys
import threading
import time

import pytest

import casework
from casework.cli import main
from tests.test_llm.conftest import PARCELS, SEIZE, completion, saved

KEY = "made-up-key-0123456789"
ONE_AT_A_TIME = ("--concurrency", "1")


def refusal(status, message="No."):
    return lambda request: (status, {"error": {"message": message}})


def too_slow(request):
    time.sleep(3)
    return completion(SEIZE)


def test_the_score_is_that_of_the_replies(server, folder, capsys):
    assert server.evaluate(episodes=5) == 0
    expected = casework.evaluate(PARCELS, lambda prompt, info: SEIZE, 5, parcels=3)
    records = sorted(saved(folder), key=lambda record: record["seed"])
    assert [record["score"] for record in records] == expected.scores.tolist()
    assert [message["role"] for message in records[0]["messages"]] == ["user", "assistant"] * 3
    output = capsys.readouterr().out
    assert f"{expected.mean:.3f}" in output
    assert "Of 15 replies, 0.0% were invalid" in output
    assert "30 in, 9 out" in output


def calling(*functions):
    def answer(request):
        status, body = completion(None, "tool_calls")
        body["choices"][0]["message"]["tool_calls"] = [{"function": each} for each in functions]
        return status, body

    return answer


@pytest.mark.parametrize("flags", [(), ("--tools",)])
def test_a_reply_made_of_tool_calls_is_played(server, folder, flags):
    server.answer = calling(*[{"name": "act", "arguments": {"do": "seize"}}] * 3)
    assert server.evaluate(*flags, episodes=1) == 0
    (record,) = saved(folder)
    assert (record["steps"], record["valid_actions"], record["empty_replies"]) == (1, 3, 0)
    assert ("tools" in server.requests[0]) == bool(flags)


def test_each_call_gets_a_result_and_a_broken_one_does_not_spoil_the_history(server, folder):
    seize = {"name": "act", "arguments": '{"do": "seize"}'}
    server.script = [calling(seize, {"name": "act", "arguments": '{"do": '}, seize)]
    for _ in ("played", "resumed"):
        assert server.evaluate("--tools", episodes=1) == 0
    _, second = server.requests
    _, reply, *results = second["messages"]
    calls = reply["tool_calls"]
    assert [call["function"]["arguments"] for call in calls[:2]] == [seize["arguments"], "{}"]
    assert [result["tool_call_id"] for result in results] == [call["id"] for call in calls]
    assert len({call["id"] for call in calls}) == 3
    assert "are not a JSON object" in results[1]["content"]
    assert results[2]["content"] == "Not played, because action 2 was invalid: action 3."
    assert server.evaluate("--tools", episodes=2) == 0  # the file replays, so it can grow


def test_episodes_run_at_once(server):
    together = threading.Barrier(4, timeout=20)
    server.answer = lambda request: (together.wait(), completion(SEIZE))[1]
    assert server.evaluate("--concurrency", "4", "--retries", "0", episodes=4) == 0


@pytest.mark.parametrize(("flags", "lengths"), [((), [2, 4, 6]), (("--full-prompt",), [2, 2, 2])])
def test_requests_carry_the_history_and_the_settings(server, flags, lengths):
    settings = ("--system", "Be brief.", "--temperature", "0", "--request", '{"top_k": 5}')
    server.evaluate(*flags, *settings, episodes=1)
    assert [len(request["messages"]) for request in server.requests] == lengths
    for request in server.requests:
        assert (request["model"], request["temperature"], request["top_k"]) == ("org/tiny", 0, 5)
        assert request["messages"][0] == {"role": "system", "content": "Be brief."}
        assert "Seize contraband" in request["messages"][1]["content"]


FAULTS = {
    "rate limit": refusal(429),
    "server error": refusal(503),
    "time-out": too_slow,
    "no choices": lambda request: (200, {"choices": []}),
    "not JSON": lambda request: (200, b"<html>Bad gateway</html>"),
    "dropped reply": lambda request: completion(None, finish_reason=None),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_passing_fault_is_retried_and_costs_nothing(server, folder, fault):
    server.script = [FAULTS[fault]]
    assert server.evaluate("--timeout", "2", episodes=1) == 0
    assert server.requests[0] == server.requests[1]
    assert [(record["steps"], record["invalid_actions"]) for record in saved(folder)] == [(3, 0)]


@pytest.mark.parametrize("fault", FAULTS)
def test_a_lasting_fault_is_never_scored_and_a_rerun_repairs_it(server, folder, capsys, fault):
    server.script = [server.answer, FAULTS[fault]]
    timeout = "2" if fault == "time-out" else "20"
    assert server.evaluate(*ONE_AT_A_TIME, "--retries", "0", "--timeout", timeout) == 1
    failed, finished = saved(folder)
    assert (failed["score"], len(failed["messages"])) == (None, 3)
    output = capsys.readouterr()
    assert "Only 1 of 2 episodes are scored; 1 failed" in output.err
    assert f"{finished['score']:.3f}" in output.out

    server.requests.clear()
    assert server.evaluate() == 0
    assert len(server.requests) == 3


def test_an_empty_reply_is_the_models_move(server, folder, capsys):
    # Leaving such episodes out would let a model drop the worlds that it finds hard.
    server.answer = lambda request: completion(None, "length", usage=None)
    assert server.evaluate(episodes=1) == 1
    assert saved(folder)[0]["score"] == pytest.approx(-0.03)
    assert all(message["content"] for message in server.requests[-1]["messages"])
    output = capsys.readouterr().out
    assert "100.0% were invalid, 3 empty and 3 cut off" in output
    assert "did not count tokens" in output


@pytest.mark.parametrize(
    ("content", "finish_reason", "cause"),
    [
        ("", "stop", "The replies were empty"),
        ("I would wait.", "stop", 'no JSON object with "do"'),
        (f"<think>{SEIZE}", "stop", "ends inside its reasoning"),
        (f"<think>{SEIZE}", "length", "Raise --max-tokens"),
        (SEIZE, "length", "Raise --max-tokens"),  # a thought whose tag the chat template wrote
    ],
)
def test_a_run_with_no_usable_reply_fails_and_says_why(
    server, capsys, content, finish_reason, cause
):
    server.answer = lambda request: completion(content, finish_reason)
    for _ in ("played", "resumed"):
        assert server.evaluate() == 1
        error = capsys.readouterr().err
        assert "No reply was usable" in error
        assert cause in error
    assert len(server.requests) == 6


def test_an_answer_that_is_cut_off_after_its_reasoning_is_played(server, folder):
    server.answer = lambda request: completion(f"Hm.</think>{SEIZE} And the", "length")
    assert server.evaluate(episodes=1) == 0
    assert saved(folder)[0]["invalid_actions"] == 0


def test_a_model_that_rejects_max_tokens_gets_the_newer_name(server):
    advice = "'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead."
    reject, accept = refusal(400, advice), server.answer
    server.answer = lambda request: (reject if "max_tokens" in request else accept)(request)
    assert server.evaluate(*ONE_AT_A_TIME, "--max-tokens", "99", "--retries", "0") == 0
    assert [request.get("max_completion_tokens") for request in server.requests] == [None] + [
        99
    ] * 6


@pytest.mark.parametrize(
    ("usage", "expected"),
    [
        ({"prompt_tokens": "10", "completion_tokens": "3.0"}, (30, 9)),
        ({"prompt_tokens": "many", "completion_tokens": [3]}, (None, None)),
        ("unknown", (None, None)),
    ],
)
def test_token_counts_are_numbers_or_missing(server, folder, usage, expected):
    server.answer = lambda request: completion(SEIZE, usage=usage)
    assert server.evaluate(episodes=1) == 0
    (record,) = saved(folder)
    assert (record["prompt_tokens"], record["completion_tokens"]) == expected


@pytest.mark.parametrize(
    ("edit", "change"),
    [
        (('"rules_revision": 1', '"rules_revision": 7'), "rules revision 7"),
        (("Seize contraband", "Old wording"), "the environment has changed"),
    ],
)
def test_an_outdated_run_reports_alone_and_never_grows(server, folder, capsys, edit, change):
    path = folder / "old.jsonl"
    server.evaluate("--transcripts", str(path))
    (row,) = (line for line in capsys.readouterr().out.splitlines() if "org/tiny" in line)
    path.write_text(before := path.read_text().replace(*edit))
    server.requests.clear()

    assert server.evaluate("--transcripts", str(path)) == 0
    output = capsys.readouterr().out
    assert row.split()[:3] in [line.split()[:3] for line in output.splitlines()]
    assert "reference" not in output

    assert server.evaluate("--transcripts", str(path), episodes=3) == 1
    assert change in capsys.readouterr().err
    assert (path.read_text(), server.requests) == (before, [])


@pytest.mark.parametrize(
    "content",
    [f"\ud83d {SEIZE}", [{"type": "thinking", "thinking": "Hm."}, {"type": "text", "text": SEIZE}]],
    ids=["half an emoji", "parts"],
)
def test_unusual_content_is_read(server, folder, content):
    server.answer = lambda request: completion(content)
    assert server.evaluate(episodes=1) == 0
    assert saved(folder)[0]["invalid_actions"] == 0


def test_a_refused_key_stops_the_run_and_reaches_no_file(server, folder, capsys, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", f"{KEY}\n")
    server.answer = refusal(401, f"Incorrect key {KEY}")
    assert server.evaluate(*ONE_AT_A_TIME, episodes=100) == 1
    assert server.authorizations == {f"Bearer {KEY}"}
    assert len(server.requests) == 5
    output = capsys.readouterr()
    assert "Incorrect key [key]" in output.err
    assert KEY not in f"{output} {saved(folder)}"


def test_a_killed_run_resumes(server, folder):
    stuck, killed = threading.Event(), threading.Event()

    def hang(request):
        stuck.set()
        killed.wait(60)

    server.script = [server.answer] * 7 + [hang]
    command = server.command(*ONE_AT_A_TIME, episodes=4)
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)}
    with subprocess.Popen([sys.executable, "-m", "casework", *command], env=environment) as process:
        try:
            assert stuck.wait(120)
            assert main(command) == 1  # the file is in use
        finally:
            process.kill()
    killed.set()
    server.requests.clear()
    assert main(command) == 0
    assert [record["seed"] for record in saved(folder)] == [0, 1, 2, 3]
    assert len(server.requests) == 6


def test_other_settings_get_their_own_file(server, folder):
    for flags in ((), ("--task", "day", "--retries", "1"), ("--temperature", "1")):
        server.evaluate(*flags)
    assert len(list(folder.glob("runs/day-tiny-*.jsonl"))) == 2


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (("--base-url", "127.0.0.1:1"), "must look like"),
        (("--base-url", f"http://me:{KEY}@127.0.0.1:1/v1"), "Put the key in OPENAI_API_KEY"),
        (("--base-url", f"http://127.0.0.1:1/v1?key={KEY}"), "Put the key in OPENAI_API_KEY"),
        (("--api-key-env", KEY), "is not set"),
        (("--view", "numeric"), "text view"),
        (("--request", '{"stream": true}'), "cannot be changed"),
        (("--policy", "nobody"), "neither a saved model nor a baseline"),
        (("--model", ""), "needs --model"),
        (("--seed", "-1"), "from 0 up"),
    ],
)
def test_bad_flags_are_one_line_and_send_nothing(server, capsys, flags, message):
    assert server.evaluate(*flags) == 1
    error = capsys.readouterr().err
    assert message in error
    assert error.count("\n") == 1
    assert KEY not in error
    assert not server.requests


def test_there_is_no_default_host(server, capsys, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    assert main(["eval", PARCELS, "--model", "tiny"]) == 1
    assert "needs --base-url" in capsys.readouterr().err
    assert not server.requests
