import shutil
import sys

import pytest

from casework.cli import main

ID = "parcels:Parcels-v0"
SMALL = ["bench", ID, "--steps", "8192", "--seeds", "2", "--episodes", "40", "--workers", "1"]
COMMAND = [sys.executable, "-m", "casework"]


def files_in(folder):
    """Each result's bytes and time of writing."""
    paths = folder.rglob("*.json")
    return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in paths}


@pytest.fixture(scope="session")
def finished(tmp_path_factory):
    """A small benchmark of every algorithm, run without interruption."""
    folder = tmp_path_factory.mktemp("finished")
    assert main([*SMALL, "--out", str(folder)]) == 0
    return folder


@pytest.fixture
def folder(finished, tmp_path):
    """A copy of it to change."""
    return shutil.copytree(finished, tmp_path / "results")
