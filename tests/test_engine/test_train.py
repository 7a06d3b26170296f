import json
import zipfile
from pathlib import Path

import pytest

from casework.cli import main
from casework.registry import game_names
from casework.training.saved import load_model

ID = "parcels:Parcels-v0"
MODEL = Path("runs/parcels-day-ppo.zip")


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def score_of(policy, printed):
    return float(
        next(row for row in printed.splitlines() if policy in row).split("±")[0].split()[-1]
    )


def test_a_trained_model_has_learned_and_loads_to_the_same_score(capsys):
    assert main(["train", ID, "--steps", "150000", "--tensorboard", "logs"]) == 0
    printed = capsys.readouterr().out
    assert score_of("ppo (trained)", printed) > score_of("idle", printed) + 0.1
    assert list(Path("logs").rglob("events.*"))
    assert main(["eval", ID, "--policy", str(MODEL)]) == 0
    assert score_of(str(MODEL), capsys.readouterr().out) == score_of("ppo (trained)", printed)


def test_a_saved_model_is_never_overwritten(capsys):
    main(["train", ID, "--steps", "1"])
    first = MODEL.read_bytes()
    assert main(["train", ID, "--steps", "1", "--out", str(MODEL)]) == 1
    assert "exists already" in capsys.readouterr().err
    main(["train", ID, "--steps", "1", "--seed", "1"])
    assert MODEL.read_bytes() == first and MODEL.with_stem("parcels-day-ppo-2").exists()


@pytest.mark.parametrize(
    ("note", "cause"),
    [
        ({"format_version": 1, "env_id": "parcels:Parcels-v9"}, "trained on parcels:Parcels-v9"),
        ({"format_version": 2}, "newer Casework"),
    ],
)
def test_a_model_of_another_version_is_refused(note, cause):
    with zipfile.ZipFile("model.zip", "w") as archive:
        archive.writestr("casework.json", json.dumps(note))
    with pytest.raises(ValueError, match=cause):
        load_model("model.zip", ID)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["train", "nope"], "Unknown environment 'nope'"),
        (["train", ID, "--task", "night"], "Unknown task 'night'"),
        (["train", ID, "--algorithm", "sac"], "Unknown algorithm 'sac'"),
        (["train", ID, "--set", "scans=many"], "'scans': Input should be a valid integer"),
        (["train", "fraudarena", "--task", "task_3_unseen"], "for evaluation only"),
    ],
)
def test_a_mistake_gets_one_line(words, cause, capsys):
    assert main(words) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line


def test_list_shows_every_environment(capsys):
    assert main(["list"]) == 0
    printed = capsys.readouterr().out
    assert all(f"{name}:" in printed for name in game_names())
