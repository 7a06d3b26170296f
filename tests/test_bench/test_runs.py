import json
from dataclasses import replace

import numpy as np
import pytest

from casework import evaluate, make_sb3
from casework.bench.plan import Budget, plan, setup_for
from casework.bench.play import play
from casework.bench.store import claimed, load_runs, save_run
from casework.cli import main
from casework.cli.bench import FULL, QUICK
from casework.game import load_game
from casework.training.algorithms import ALGORITHMS, BENCHMARKED, new_model
from tests.test_bench.conftest import ID, SMALL, files_in

PARCELS = load_game("parcels")


def refusal(capsys, folder, *words):
    """The command's one-line error, having checked that it changed no result."""
    before = files_in(folder)
    capsys.readouterr()
    assert main([*words, "--out", str(folder)]) == 1
    assert files_in(folder) == before
    (line,) = capsys.readouterr().err.splitlines()
    return line


def test_a_baseline_is_stored_with_every_score_of_the_test_split(finished):
    stored = json.loads((finished / "parcels/day/reference.json").read_text())
    expected = evaluate(ID, "reference", 40, split="test")
    outcome = stored["outcomes"]["day"]
    assert outcome["scores"] == pytest.approx(expected.scores, abs=1e-4)
    assert outcome["measures"] == {"wrongly_seized": 0, "invalid_actions": 0}
    assert stored["setup"]["task_settings"]["day"]["scans"] == 12
    assert stored["versions"]["numpy"] == np.__version__


@pytest.mark.parametrize("algorithm", BENCHMARKED)
def test_a_run_equals_plain_training_and_its_curve_ends_at_its_score(finished, algorithm):
    runs = {run.setup.name: run.outcomes["day"] for run in load_runs(finished)}
    weights = []
    for seed in (0, 1):
        stored = runs[f"parcels/day/{algorithm}-{seed}"]
        model = new_model(algorithm, make_sb3(ID, ALGORITHMS[algorithm].n_envs), seed).learn(8192)
        assert stored.scores == pytest.approx(evaluate(ID, model, 40).scores, abs=1e-4)
        assert stored.curve[8192] == pytest.approx(np.mean(stored.scores), abs=1e-4)
        assert min(stored.curve) == 0
        weights.append(model.policy.parameters_to_vector())
    assert not np.array_equal(*weights)


@pytest.mark.parametrize("algorithm", BENCHMARKED)
def test_no_algorithm_overshoots_a_shipped_step_budget(algorithm):
    model = new_model(algorithm, make_sb3(ID, ALGORITHMS[algorithm].n_envs))
    rollout = model.train_freq.frequency if algorithm == "dqn" else model.n_steps
    assert [budget["steps"] % (rollout * model.n_envs) for budget in (FULL, QUICK)] == [0, 0]


def test_an_evaluation_only_task_is_scored_by_the_run_that_it_names():
    tasks = [(load_game("fraudarena"), task_id) for task_id in ("task_3_unseen", "task_3")]
    baseline, trained = plan(tasks, ["reference"], ["ppo"], Budget(4096, 1, 20))
    assert trained.name == "fraudarena/task_3/ppo-0"
    assert list(play(trained).outcomes) == ["task_3", "task_3_unseen"]
    expected = evaluate("fraudarena", "reference", 20, task_id="task_3_unseen").scores
    assert play(baseline).outcomes["task_3_unseen"].scores == pytest.approx(expected, abs=1e-4)


def test_the_set_policy_plays_the_board_where_there_is_one():
    tasks = [(load_game("cloudsense"), "startup-cleanup"), (PARCELS, "day")]
    (setup,) = plan(tasks, [], ["set_ppo"], Budget(2048, 1, 5))
    assert setup.env_id == "cloudsense:CloudSenseBoard-v0"
    assert len(play(setup).outcomes["startup-cleanup"].scores) == 5


def test_more_seeds_are_added_and_nothing_is_run_twice(folder):
    before = files_in(folder)
    assert main([*SMALL, "--seeds", "3", "--algorithm", "a2c", "--out", str(folder)]) == 0
    after = files_in(folder)
    assert before.items() <= after.items()
    assert after.keys() - before.keys() == {folder / "parcels/day/a2c-2.json"}


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ([*SMALL, "--steps", "4096"], "another step budget (8192)"),
        ([*SMALL, "--episodes", "41"], "another number of test episodes (40)"),
        (["bench", "esc", "--episodes", "40"], "another step budget (8192)"),
        ([*SMALL, "--task", "night"], "Unknown task 'night'"),
        ([*SMALL, "--algorithm", "sac"], "Unknown algorithm 'sac'"),
        (["bench", "parcels:ParcelsText-v0"], "one view or seat"),
        (["bench", ID, "--report"], "whole folder"),
        (["bench", ID, "--cheats"], "trains nothing"),
        (["bench", ID, "--search"], "goes with --cheats"),
    ],
)
def test_a_request_that_does_not_fit_is_refused(folder, capsys, words, cause):
    assert cause in refusal(capsys, folder, *words)


def test_results_of_older_rules_are_reported_but_not_resumed(folder, capsys, monkeypatch):
    monkeypatch.setattr("parcels.GAME", replace(PARCELS, rules_revision=2))
    assert "another revision of parcels's rules (1)" in refusal(capsys, folder, *SMALL)
    assert main(["bench", "--report", "--out", str(folder)]) == 0
    assert "rules revisions: parcels 1" in capsys.readouterr().out


def test_results_of_an_edited_task_are_not_resumed(folder, capsys, monkeypatch):
    def edit(**settings):
        tasks = tuple(task.model_copy(update=settings) for task in PARCELS.tasks)
        monkeypatch.setattr("parcels.GAME", replace(PARCELS, tasks=tasks))

    edit(description="Reworded.")
    assert main([*SMALL, "--out", str(folder)]) == 0
    edit(scans=3)
    assert "another value of scans in parcels's day (12)" in refusal(capsys, folder, *SMALL)


def test_results_of_other_settings_are_not_resumed(folder, capsys, monkeypatch):
    monkeypatch.setitem(ALGORITHMS, "dqn", replace(ALGORITHMS["dqn"], n_envs=8))
    assert "another configuration of dqn" in refusal(capsys, folder, *SMALL)


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (lambda text: text[:100], "not a benchmark result"),
        (lambda text: "[]", "not a benchmark result"),
        (lambda text: text.replace('"format_version":2', '"format_version":3'), "newer Casework"),
        (lambda text: text.replace('"seed":1', '"seed":0'), "holds the run parcels/day/ppo-0"),
        (lambda text: text.replace('"steps":8192', '"steps":9999'), "another step budget"),
    ],
)
def test_a_file_that_does_not_belong_is_named_and_kept(folder, capsys, edit, cause):
    path = folder / "parcels/day/ppo-1.json"
    path.write_text(edit(path.read_text()))
    for words in (SMALL, ["bench", "--report"]):
        line = refusal(capsys, folder, *words)
        assert cause in line and "ppo-1" in line


def test_a_worker_with_other_rules_refuses_to_play():
    setup = setup_for(PARCELS, "day", "idle", None, Budget(1, 1, 1))
    with pytest.raises(ValueError, match="another revision of parcels"):
        play(setup.model_copy(update={"rules_revision": 2}))


def test_a_result_is_never_overwritten(folder):
    with pytest.raises(FileExistsError):
        save_run(folder, load_runs(folder)[0])


def test_two_benchmarks_do_not_share_a_folder(folder, capsys):
    with claimed(folder):
        assert "Another benchmark is running" in refusal(capsys, folder, *SMALL)


def test_an_empty_folder_has_no_report(tmp_path, capsys):
    assert "no benchmark results" in refusal(capsys, tmp_path, "bench", "--report")
