"""The real OpenEnv client and validator, and Schemathesis, against each server."""

import subprocess
import sys
from pathlib import Path

import pytest
from openenv.cli._validation import validate_running_environment
from openenv.core.generic_client import GenericEnvClient

from tests.test_wrappers.running import ask, record, serving, socket

# CloudSense's protocol fixes the reply of /health as "ok".
EXPECTED_FAILURES = {"cloudsense": ["health_endpoint"], "esc": [], "fraudarena": []}


def test_the_generic_client_plays_as_in_process(name, url):
    played = record(name, seed=7)
    with GenericEnvClient(base_url=url).sync() as env:
        first = env.reset(**played.reset, episode_id="mine")
        results = [env.step(action) for action in played.actions]
        state = env.state()
    assert [result.observation for result in (first, *results)] == played.observations
    assert sum(result.reward for result in results) == pytest.approx(played.score)
    assert (results[-1].done, results[-1].metadata["seed"]) == (True, 7)
    assert (state["episode_id"], state["step_count"]) == ("mine", len(results))


def test_the_validator_passes(name, url):
    criteria = validate_running_environment(url, timeout_s=60)["criteria"]
    assert len(criteria) >= 6
    assert [one["id"] for one in criteria if not one["passed"]] == EXPECTED_FAILURES[name]


@pytest.mark.parametrize("name", ["cloudsense", "esc"])
def test_a_step_before_reset_or_after_the_end_is_an_error(name, url):
    played = record(name)
    with socket(url) as connection:
        assert ask(connection, "step", played.actions[0])["code"] == "EXECUTION_ERROR"
        ask(connection, "reset", played.reset)
        for action in played.actions:
            ask(connection, "step", action)
        assert ask(connection, "step", action)["code"] == "EXECUTION_ERROR"
        assert ask(connection, "debrief")["score"] == played.score


@pytest.mark.slow
def test_schemathesis_finds_no_server_error(name, tmp_path):
    program = Path(sys.executable).with_name("schemathesis")
    with serving(name) as url:
        flags = "--checks not_a_server_error --max-examples 50 --seed 1 --request-timeout 120"
        run = subprocess.run(
            [program, "run", f"{url}/openapi.json", *flags.split()],
            cwd=tmp_path,
            capture_output=True,
            text=True,
            timeout=900,
        )
    assert run.returncode == 0, run.stdout
