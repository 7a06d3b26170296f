"""A wheel must work away from the checkout."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PACKAGES = ("casework", "casework_verifiers", "cloudsense", "esc", "fraudarena", "wrappers")
FIRST_STEP = """
import sys, gymnasium as gym
env = gym.make("esc:ESCText-v0")
env.reset(seed=0)
print(sys.modules["esc"].__file__, env.step("That sounds exhausting.")[1])
"""

pytestmark = pytest.mark.slow


def files_of(folder):
    paths = (path for package in PACKAGES for path in (folder / package).rglob("*"))
    kept = (path for path in paths if path.is_file() and "__pycache__" not in path.parts)
    return {path.relative_to(folder) for path in kept}


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    # Built from a copy, since a build leaves files behind.
    source, target = tmp_path_factory.mktemp("source"), tmp_path_factory.mktemp("installed")
    for package in PACKAGES:
        shutil.copytree(ROOT / package, source / package)
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source)
    install = [sys.executable, "-m", "pip", "install", "--no-deps", "--target", target, source]
    subprocess.run(install, check=True, capture_output=True)
    return target


def test_the_wheel_holds_every_file_of_the_packages(installed):
    assert files_of(installed) == files_of(ROOT)


def test_processes_start_cold_together_beside_a_users_own_wrappers(installed, tmp_path):
    (tmp_path / "wrappers.py").write_text("raise SystemExit('the wrong wrappers')")
    variables = {**os.environ, "PYTHONPATH": str(installed)}
    processes = [
        subprocess.Popen(
            [sys.executable, "-c", FIRST_STEP], cwd=tmp_path, env=variables, stdout=subprocess.PIPE
        )
        for _ in range(3)
    ]
    (output,) = {process.communicate()[0].decode() for process in processes}
    assert output.startswith(str(installed))
