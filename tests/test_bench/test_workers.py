import os
import signal
import socket
import subprocess
import sys
from subprocess import PIPE

import pytest

from casework.bench.store import load_runs
from casework.bench.workers import local_workers, work_through
from casework.cli import main
from tests.test_bench import ray_cluster
from tests.test_bench.conftest import COMMAND, SMALL, files_in

PATIENCE = 300  # seconds


def outcomes(folder):
    return {run.setup.name: run.outcomes for run in load_runs(folder)}


def test_a_failed_job_costs_no_other_result():
    kept = []
    with pytest.raises(ChildProcessError, match="1 of 3 jobs failed, first x: invalid literal"):
        work_through(["1", "x", "3"], int, local_workers(1), kept.append, str)
    assert sorted(kept) == [1, 3]


def test_a_worker_that_dies_is_reported_rather_than_awaited():
    with pytest.raises(ChildProcessError, match="terminated abruptly"):
        work_through([1], os._exit, local_workers(1), print, str)


@pytest.mark.parametrize(
    ("send", "number", "status"),
    [
        pytest.param(os.kill, signal.SIGKILL, -signal.SIGKILL, id="kill -9"),
        pytest.param(os.killpg, signal.SIGINT, 130, id="Ctrl-C", marks=pytest.mark.slow),
    ],
)
def test_a_stopped_benchmark_resumes_to_the_same_results(finished, tmp_path, send, number, status):
    words = [*SMALL, "--out", str(tmp_path)]
    # A test run in the background ignores Ctrl-C, and its children would too.
    options = {
        "process_group": 0,
        "preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    }
    with subprocess.Popen([*COMMAND, *words], stderr=PIPE, text=True, **options) as process:
        next(line for line in process.stderr if "ppo-0" in line)
        send(process.pid, number)
        # The workers hold the pipe too, so it closes only once none is left behind.
        _, errors = process.communicate(timeout=PATIENCE)
    assert process.returncode == status and "Traceback" not in errors
    saved = files_in(tmp_path)
    assert 5 <= len(saved) < len(files_in(finished))

    assert main(words) == 0
    assert saved.items() <= files_in(tmp_path).items()
    assert outcomes(tmp_path) == outcomes(finished)


def test_a_wrong_ray_address_is_refused_at_once(tmp_path, capsys):
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        host, port = unanswered.getsockname()
        for address, cause in [(f"{host}:{port}", "No Ray cluster answers"), (host, "HOST:PORT")]:
            assert main([*SMALL[:-2], "--ray", address, "--out", str(tmp_path)]) == 1
            assert cause in capsys.readouterr().err


@pytest.mark.slow
def test_a_ray_cluster_gives_the_same_results(finished, tmp_path):
    start = [sys.executable, ray_cluster.__file__]
    with subprocess.Popen(start, stdin=PIPE, stdout=PIPE, text=True) as cluster:
        address = cluster.stdout.readline().strip()
        assert address.startswith("127.0.0.1:")
        words = [*COMMAND, *SMALL[:-2], "--ray", address, "--out", tmp_path]
        subprocess.run(
            words, env=os.environ | ray_cluster.ENVIRONMENT, check=True, timeout=PATIENCE
        )
    assert outcomes(tmp_path) == outcomes(finished)
