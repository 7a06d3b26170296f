import numpy as np
import pytest
from parcels import reference

import casework
from casework.audit.search import evaluate_best_sequence
from casework.evaluation import LARGEST_BATCH
from casework.game import load_game

ID = "parcels:Parcels-v0"


class ReferenceModel:
    def predict(self, observations, deterministic, action_masks):
        pairs = zip(observations, action_masks, strict=True)
        return np.array([reference(row, {"action_mask": mask}) for row, mask in pairs]), None


def test_names_functions_and_models_meet_the_same_worlds():
    episodes = LARGEST_BATCH + 3
    by_name = casework.evaluate(ID, "reference", episodes, seed=5)
    for policy in (reference, ReferenceModel()):
        result = casework.evaluate(ID, policy, episodes, seed=5)
        assert np.array_equal(result.scores, by_name.scores)
        assert np.array_equal(result.steps, by_name.steps)


def test_settings_reach_the_environment():
    assert set(casework.evaluate(ID, "idle", 3, config={"parcels": 7}).steps) == {7}
    with pytest.raises(ValueError, match="'parcels': Input should be greater"):
        casework.evaluate(ID, "idle", 3, config={"parcels": 0})


@pytest.mark.parametrize(
    ("env_id", "name", "cause"),
    [
        (ID, "oracle", "needs env=env"),
        ("parcels:ParcelsText-v0", "reference", "needs env=env"),
        (ID, "nope", "Choose from: idle, random, reference"),
        ("CartPole-v1", "idle", "Unknown environment"),
    ],
)
def test_a_baseline_that_cannot_be_made_says_why(env_id, name, cause):
    with pytest.raises(ValueError, match=cause):
        casework.baseline(env_id, name)


def test_the_search_finds_that_blind_seizing_does_not_pay():
    result = evaluate_best_sequence(load_game("parcels"), "day", mutations=50)
    assert (
        casework.evaluate(ID, "always_seize").mean < -1 < result.mean == pytest.approx(0, abs=0.05)
    )
