"""The published results name their rules, and the results page shows them."""

import shutil
from pathlib import Path

import pytest

from casework import evaluate
from casework.bench.store import load_runs
from casework.cli import main

ROOT = Path(__file__).parents[2]
FOLDER, PAGE = ROOT / "benchmarks/results", ROOT / "docs/results.md"
RUNS = load_runs(FOLDER)
EPISODES = 100

pytestmark = pytest.mark.skipif(not RUNS, reason="benchmarks/results is empty")


def has_moved(run):
    # Revision 2 changed CloudSense's numeric scores. In the others, only text and the arena moved.
    return (run.setup.environment, run.setup.rules_revision) == ("cloudsense", 1)


@pytest.mark.parametrize(
    "run",
    [run for run in RUNS if run.setup.seed is None and not has_moved(run)],
    ids=lambda run: run.setup.name,
)
def test_a_baseline_still_earns_its_published_scores(run):
    """A change of rules must not move a published score unnoticed."""
    for task_id, outcome in run.outcomes.items():
        today = evaluate(run.setup.env_id, run.setup.policy, EPISODES, task_id=task_id)
        assert today.scores == pytest.approx(outcome.scores[:EPISODES], abs=1e-3)


def test_the_page_shows_the_published_results(tmp_path):
    copy = shutil.copytree(FOLDER, tmp_path / "results")
    page = Path(shutil.copy(PAGE, tmp_path))
    assert main(["bench", "--report", "--out", str(copy), "--markdown", str(page)]) == 0
    assert page.read_bytes() == PAGE.read_bytes()
