"""The compile cache, exercised on a copy of the example environment in new interpreters."""

import shutil
import subprocess
import sys

import pytest

from tests.conftest import EXAMPLES

NOTICE = "casework: compiling parcels"
SCAN_TWICE = """
import gymnasium as gym
env = gym.make("parcels:Parcels-v0")
env.reset(seed=0)
env.step(1)
print(env.step(1)[1])
"""


@pytest.fixture
def start(tmp_path, monkeypatch):
    shutil.copytree(EXAMPLES / "parcels", tmp_path / "parcels")
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "cache"))
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return lambda: subprocess.Popen([sys.executable, "-B", "-c", SCAN_TWICE], cwd=tmp_path, **pipes)


def test_the_cache_is_reused_until_a_rule_changes(start, tmp_path):
    reward, notice = start().communicate()
    assert float(reward) == -0.01 and notice.count(NOTICE) == 1
    assert start().communicate() == (reward, "")

    rules = tmp_path / "parcels" / "rules.py"
    rules.write_text(rules.read_text().replace("INVALID_REWARD = -0.01", "INVALID_REWARD = -0.02"))
    reward, notice = start().communicate()
    assert float(reward) == -0.02 and NOTICE in notice


def test_it_runs_with_nowhere_to_keep_a_cache(start, tmp_path, monkeypatch):
    in_the_way = tmp_path / "parcels" / "rules.py"  # a file, so no folder can be made under it
    monkeypatch.setenv("NUMBA_CACHE_LOCATOR_CLASSES", "UserProvidedCacheLocator")
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(in_the_way / "cache"))
    for _ in range(2):
        reward, notice = start().communicate()
        assert float(reward) == -0.01 and NOTICE in notice


@pytest.mark.slow
def test_eight_processes_can_start_cold_at_once(start):
    processes = [start() for _ in range(8)]
    assert [process.communicate()[0] for process in processes] == ["-0.01\n"] * 8
    assert start().communicate() == ("-0.01\n", "")
