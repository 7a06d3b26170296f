import json
import os
import zipfile
from dataclasses import replace
from io import BytesIO
from pathlib import Path

import parcels
import pytest
import torch
from stable_baselines3 import PPO
from stable_baselines3.common.save_util import data_to_json

from casework import make_sb3
from casework.cli import main
from casework.registry import game_names
from casework.training.algorithms import ALGORITHMS, BENCHMARKED, new_model
from casework.training.saved import load_model, save_model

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


def test_scores_are_headed_by_the_settings_that_were_overridden(capsys):
    for command in (["train", ID, "--steps", "1"], ["eval", ID]):
        assert main([*command, "--set", "scans=3"]) == 0
        assert f"{ID}, day, scans=3, 1,000 test episodes" in capsys.readouterr().out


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


def test_a_model_takes_any_seat_that_has_its_observations_and_actions(capsys):
    def run(command, model, *role):
        size = ["--episodes", "2"] if command == "eval" else []
        return main([command, "fraudarena", "--policy", model, *size, *role])

    alone, seat = "fraudarena:Investigator-v0", "fraudarena:FraudArenaRole-v0"
    model = new_model("ppo", make_sb3(alone, 32))
    save_model(model, Path("alone.zip"), alone, "ppo")
    save_model(model, Path("seated.zip"), seat, "ppo", role="investigator")
    save_model(model, Path("auditor.zip"), seat, "ppo", role="auditor")
    for command in ("eval", "play"):
        assert run(command, "alone.zip", "--role", "investigator") == 0
        assert run(command, "seated.zip") == 0
    assert run("eval", "alone.zip", "--role", "fraudster") == run("eval", "auditor.zip") == 1
    errors = capsys.readouterr().err
    assert "trained alone, so it cannot play as the fraudster" in errors
    assert "trained as the auditor, so it cannot play alone" in errors


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["train", "nope"], "Unknown environment 'nope'"),
        (["train", ID, "--task", "night"], "Unknown task 'night'"),
        (["train", ID, "--algorithm", "sac"], "Unknown algorithm 'sac'"),
        (["train", ID, "--algorithm", "set_ppo"], "has no board view"),
        (["train", "cloudsense:CloudSenseBoard-v0"], "--algorithm set_ppo"),
        (["train", ID, "--clone", "5"], "ppo takes none"),
        (["train", ID, "--set", "scans=many"], "'scans': Input should be a valid integer"),
        (["train", "fraudarena", "--task", "task_3_unseen"], "for evaluation only"),
        (["train", "cloudsense:CloudSense-v0", "--account", "absent.csv"], "absent.csv"),
        (["eval", "cloudsense", "--account", "any.csv", "--system", "Hi"], "needs --model"),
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


def test_ctrl_c_saves_the_model_as_it_stands(monkeypatch, capsys):
    def interrupt(model):
        raise KeyboardInterrupt

    monkeypatch.setattr(PPO, "train", interrupt)
    assert main(["train", ID]) == 130
    assert f"Saved {MODEL}" in capsys.readouterr().out
    assert main(["eval", ID, "--policy", str(MODEL), "--episodes", "2"]) == 0


def test_a_full_disk_leaves_no_model(monkeypatch, capsys):
    def fill_up(model, file):
        file.write(b"PK")
        raise OSError("No space left on device")

    monkeypatch.setattr(PPO, "save", fill_up)
    assert main(["train", ID, "--steps", "1"]) == 1
    assert "No space left" in capsys.readouterr().err and not list(MODEL.parent.iterdir())


@pytest.mark.parametrize("algorithm", BENCHMARKED)
def test_a_loaded_model_has_the_saved_weights(algorithm):
    model = new_model(algorithm, make_sb3(ID, ALGORITHMS[algorithm].n_envs))
    save_model(model, MODEL, ID, algorithm)
    loaded = load_model(MODEL, ID)
    assert repr(loaded.policy) == repr(model.policy)
    assert (loaded.policy.parameters_to_vector() == model.policy.parameters_to_vector()).all()


class MakesAFolder:
    def __reduce__(self):
        return os.mkdir, ("unpickled",)


def test_loading_runs_no_pickled_code():
    def copy_with(member, content):
        with zipfile.ZipFile(MODEL) as source, zipfile.ZipFile("copy.zip", "w") as copy:
            for name in source.namelist():
                copy.writestr(name, content if name == member else source.read(name))
        return "copy.zip"

    save_model(new_model("ppo", make_sb3(ID, 32)), MODEL, ID, "ppo")
    load_model(copy_with("data", data_to_json({"policy_class": MakesAFolder()})), ID)
    torch.save(MakesAFolder(), weights := BytesIO())
    with pytest.raises(ValueError, match="not a model"):
        load_model(copy_with("policy.pth", weights.getvalue()), ID)
    assert not Path("unpickled").exists()


def test_a_model_of_older_rules_plays_with_one_line_saying_so(monkeypatch, capsys):
    command = ["eval", ID, "--policy", str(MODEL), "--episodes", "2"]
    save_model(new_model("ppo", make_sb3(ID, 32)), MODEL, ID, "ppo")
    assert main(command) == 0 and "revision" not in capsys.readouterr().err
    monkeypatch.setattr("parcels.GAME", replace(parcels.GAME, rules_revision=2))
    assert main(command) == 0
    (line,) = capsys.readouterr().err.splitlines()
    assert "trained under revision 1 of parcels's rules, and plays revision 2" in line


@pytest.mark.parametrize("algorithm", ["recurrent_ppo", "set_ppo"])
def test_a_cloned_model_is_saved_and_plays_another_task(algorithm, capsys, monkeypatch):
    monkeypatch.setattr("casework.cli.train.TEST_SEEDS", range(50))
    learner = ["--algorithm", algorithm, "--clone", "200", "--steps", "1", "--out", "model.zip"]
    assert main(["train", "cloudsense", *learner]) == 0
    trained = score_of("(trained)", capsys.readouterr().out)
    evaluation = ["eval", "cloudsense", "--policy", "model.zip", "--episodes", "50"]
    assert main(evaluation) == 0
    assert score_of("model.zip", capsys.readouterr().out) == trained
    assert main([*evaluation, "--task", "mid-size-audit"]) == 0
