"""What users saved with 0.1.0 still opens. That release wrote every file in `saved/`."""

import json
import shutil
import socket
from pathlib import Path

import minari
import pytest

from casework.cli import main

SAVED = Path(__file__).parent / "saved"


@pytest.fixture(autouse=True)
def in_a_copy(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(SAVED, tmp_path / "saved"))
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(Path("minari").resolve()))
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)


def score_of(policy, printed):
    row = next(row for row in printed.splitlines() if row.split()[:1] == [policy] and "±" in row)
    return float(row.split()[1])


def stored_mean(path):
    scores = [json.loads(line)["score"] for line in path.read_text().splitlines()]
    return pytest.approx(sum(scores) / len(scores), abs=1e-3)


@pytest.mark.parametrize("model", ["cloudsense-ppo", "fraudarena-maskable_ppo", "esc-dqn"])
def test_a_model_still_plays_better_than_doing_nothing(model, capsys):
    environment = model.partition("-")[0]
    assert main(["eval", environment, "--policy", f"{model}.zip", "--episodes", "200"]) == 0
    assert score_of(f"{model}.zip", capsys.readouterr().out) > 0.1


def test_benchmark_results_are_reported_as_they_were_measured(capsys):
    stored = json.loads(Path("results/cloudsense/startup-cleanup/reference.json").read_text())
    scores = stored["outcomes"]["startup-cleanup"]["scores"]
    assert main(["bench", "--report", "--out", "results"]) == 0
    rows = [row.split() for row in capsys.readouterr().out.splitlines()]
    shown = next(float(row[1]) for row in rows if row[:1] == ["reference"])
    assert shown == pytest.approx(sum(scores) / len(scores), abs=0.006)
    assert "ppo" in Path("results/report.html").read_text(encoding="utf-8")


def test_a_chat_dataset_is_reported_and_left_as_it_was(capsys):
    path = Path("cloudsense-reference.jsonl")
    assert main(["eval", "cloudsense", "--save-dataset", str(path), "--episodes", "2"]) == 0
    assert score_of("reference", capsys.readouterr().out) == stored_mean(path)
    assert path.read_bytes() == (SAVED / path).read_bytes()


def test_a_language_models_transcripts_are_reported_without_asking_it_again(capsys):
    path = Path("esc-model.jsonl")
    with socket.socket() as silent:  # a port of our own, at which nothing answers
        silent.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{silent.getsockname()[1]}/v1"
        text = path.read_text()
        text = text.replace(json.loads(text.splitlines()[0])["run"]["base_url"], url)
        path.write_text(text)
        model = ["--model", "tiny", "--base-url", url, "--transcripts", str(path)]
        assert main(["eval", "esc", *model, "--episodes", "2"]) == 0
    assert score_of("tiny", capsys.readouterr().out) == stored_mean(path)
    assert path.read_text() == text


def test_a_minari_dataset_loads_and_finds_its_environment():
    dataset = minari.load_dataset("casework/cloudsense-reference-v0")
    env = dataset.recover_environment()
    assert dataset.total_episodes == 2
    assert (env.observation_space, env.action_space) == (
        dataset.observation_space,
        dataset.action_space,
    )
    for episode in dataset:
        assert episode.rewards.sum() == pytest.approx(episode.infos["score"][-1])
    assert env.reset(seed=0)[0] in dataset.observation_space
