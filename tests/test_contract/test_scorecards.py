"""The debrief's account of a score, for every environment and seat."""

import pytest

import casework
from casework.scorecard import explain, scorecard_panel
from tests.seats import every_seat, make, role_of
from tests.test_contract.play import finish, named


@every_seat
@pytest.mark.parametrize("name", ["random", "reference", "idle"])
def test_the_moves_add_up_to_the_score_and_each_loss_has_a_reason(seat, name):
    for seed, task in enumerate((seat.tasks[0], seat.tasks[-1])):
        env = make(seat, "text", task_id=task.id)
        env.reset(seed=seed)
        prompt, *_, info = env.step({"unknown": 1})
        finish(env, named(env, name), prompt, info)
        episode = env.unwrapped.episode
        card = seat.scorecard(episode)
        assert sum(entry.gain for entry in card.entries) == pytest.approx(episode.score, abs=1e-6)
        assert scorecard_panel(card, episode.score, None).rows[-2].cells[0] != "Other"
        assert card.ending and all(entry.why for entry in card.entries)


@every_seat
def test_the_reference_is_scored_on_the_same_world(seat):
    env = make(seat, "text", split="test")
    prompt, info = env.reset(seed=5)
    finish(env, named(env, "idle"), prompt, info)
    panel = explain(seat, env.unwrapped.episode, env.unwrapped.task, "test", 5)
    expected = casework.evaluate(seat.env_id("text"), "reference", 1, seed=5, **role_of(seat)).mean
    assert f"scores {expected:.3f} here" in panel.lines[1]
    assert panel.rows[-1].cells[:2] == ("Total", "+0.000")
