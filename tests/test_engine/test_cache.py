"""The compile cache, exercised on a copy of the example environment in new interpreters."""

import shutil
import subprocess
import sys

import numpy as np
import pytest

from casework.engine.compiler import inlined_rule, rule
from casework.engine.fingerprint import fingerprint
from tests.conftest import EXAMPLES

NOTICE = "casework: compiling parcels"
SCAN_TWICE = """
import gymnasium as gym
env = gym.make("parcels:Parcels-v0")
env.reset(seed=0)
env.step(1)
print(env.step(1)[1])
"""
FINES = """
from casework.engine.compiler import rule
@rule
def fine():
    return -0.01
"""
NO_ROOM = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))"


@pytest.fixture
def start(tmp_path, monkeypatch):
    """Starts a process that prints an invalid move's reward, a rule from outside the package."""
    shutil.copytree(EXAMPLES / "parcels", tmp_path / "parcels")
    (tmp_path / "fines.py").write_text(FINES)
    edit(tmp_path / "parcels" / "rules.py", "+ INVALID_REWARD", "+ fine()\nfrom fines import fine")
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "cache"))
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return lambda first="": subprocess.Popen(
        [sys.executable, "-B", "-c", first + SCAN_TWICE], cwd=tmp_path, **pipes
    )


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def test_the_cache_is_reused_until_a_rule_changes(start, tmp_path):
    reward, notice = start().communicate()
    assert float(reward) == -0.01 and notice.count(NOTICE) == 1
    edit(tmp_path / "fines.py", "@rule", "# A comment changes no code.\n@rule")
    assert start().communicate() == (reward, "")

    edit(tmp_path / "fines.py", "-0.01", "-0.02")
    reward, notice = start().communicate()
    assert float(reward) == -0.02 and NOTICE in notice


def test_damaged_cache_files_are_replaced(start, tmp_path):
    start().communicate()
    emptied, cut_off = (path for path in (tmp_path / "cache").rglob("*") if path.is_file())
    emptied.write_bytes(b"")
    cut_off.write_bytes(cut_off.read_bytes()[:-100])
    reward, notice = start().communicate()
    assert float(reward) == -0.01 and NOTICE in notice
    assert start().communicate() == (reward, "")


def test_it_runs_on_a_full_disk(start, tmp_path):
    reward, notice = start(NO_ROOM).communicate()
    assert float(reward) == -0.01 and "cannot cache in" in notice
    assert not any(path.is_file() for path in (tmp_path / "cache").rglob("*"))


def test_it_runs_with_nowhere_to_keep_a_cache(start):
    no_folder = "import numba.core.caching as c; c.CacheImpl._locator_classes = []"
    reward, notice = start(no_folder).communicate()
    assert float(reward) == -0.01 and NOTICE in notice


def test_disabling_the_jit_applies_to_other_code_only(start, monkeypatch):
    monkeypatch.setenv("NUMBA_DISABLE_JIT", "1")
    check = "import atexit, numba; atexit.register(lambda: print(numba.njit(own) is own))"
    printed, notice = start(f"{check}\ndef own(): pass").communicate()
    assert printed.split() == ["-0.01", "True"] and NOTICE in notice


@pytest.mark.slow
def test_eight_processes_can_start_cold_at_once(start):
    processes = [start() for _ in range(8)]
    assert [process.communicate()[0] for process in processes] == ["-0.01\n"] * 8
    assert start().communicate() == ("-0.01\n", "")


def driver_from(source):
    module = type(sys)("prices")
    namespace = {"np": np, "rule": rule, "inlined_rule": inlined_rule, "prices": module}
    exec(source, namespace)
    return namespace["driver"]


DRIVER = """
TABLE, PAIR = np.array([1, 2], np.int8), (3, 4.0)
prices.TAX = 5
def scaled(factor):
    return rule(lambda x, offset=6: x * factor + offset + np.sqrt(prices.TAX))
inner = scaled(7)
@rule
def outer(x):
    return inner(x) + TABLE[0] + PAIR[1] + 8
def driver(x):
    return outer(x)
"""


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("[1, 2]", "[1, 3]"),
        ("int8", "uint8"),
        ("4.0", "4"),
        ("TAX = 5", "TAX = 0"),
        ("offset=6", "offset=0"),
        ("scaled(7)", "scaled(0)"),
        ("+ 8", "- 8"),
        ("+ 8", "+ 9"),
        ("sqrt", "log"),
        ("@rule", "__name__ = 'moved'\n@rule"),
        ("@rule", "@inlined_rule"),
    ],
)
def test_a_fingerprint_covers_all_that_is_compiled_in(old, new):
    original = fingerprint(driver_from(DRIVER))
    assert fingerprint(driver_from(DRIVER + "UNUSED = 1")) == original
    assert fingerprint(driver_from(DRIVER.replace(old, new))) != original
