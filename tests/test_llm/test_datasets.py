import gymnasium as gym
import minari
import numpy as np
import pytest

from casework.cli import main
from casework.storage.datasets import save_minari
from tests.test_llm.conftest import saved

PARCELS = "parcels:Parcels-v0"
DATASET = "casework/reference-v0"


def save(where, *flags, name=PARCELS):
    return main(["eval", name, "--episodes", "3", "--seed", "7", "--save-dataset", where, *flags])


def test_minari_loads_the_dataset_and_its_environment_replays_it():
    assert save(DATASET, "--set", "parcels=5") == 0
    dataset = minari.load_dataset(DATASET)
    env = dataset.recover_environment()
    assert env.spec.kwargs["split"] == "train"
    assert dataset.total_episodes == 3
    assert dataset.storage.metadata["casework_rules_revision"] == 1
    for seed, episode in enumerate(dataset, start=7):
        observation, info = env.reset(seed=seed)
        for step, action in enumerate(episode.actions):
            assert np.array_equal(observation, episode.observations[step])
            assert np.array_equal(info["action_mask"], episode.infos["action_mask"][step])
            observation, reward, done, _, info = env.step(action)
            assert (reward, done) == (episode.rewards[step], episode.terminations[step])
        assert done


def test_the_datasets_folder_may_be_relative(monkeypatch):
    monkeypatch.setenv("MINARI_DATASETS_PATH", "kept")
    assert save(DATASET) == 0
    assert minari.load_dataset(DATASET).total_episodes == 3


def test_a_minari_dataset_is_never_overwritten(capsys):
    save(DATASET)
    assert save(DATASET, "--policy", "idle") == 1
    assert "exists already" in capsys.readouterr().err
    assert minari.load_dataset(DATASET).storage.metadata["algorithm_name"] == "reference"


def test_an_interrupted_minari_dataset_leaves_nothing(folder):
    def interrupt(observation, info):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        save_minari(gym.make(PARCELS), interrupt, range(3), DATASET, "interrupt")
    assert not list(folder.glob("minari/casework/*"))
    assert save(DATASET) == 0


def test_a_jsonl_name_gives_chat_lines_from_the_train_split(folder):
    assert save("data/play.jsonl") == 0
    records = saved(folder)
    assert [record["seed"] for record in records] == [7, 8, 9]
    assert records[0]["run"]["split"] == "train"
    assert records[0]["messages"][-1]["role"] == "assistant"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("../elsewhere-v0",), "not a Minari id"),
        ((DATASET, "--policy", "idle", "--policy", "random"), "one --policy"),
    ],
)
def test_bad_requests_are_refused(capsys, arguments, message):
    assert save(*arguments) == 1
    assert message in capsys.readouterr().err
