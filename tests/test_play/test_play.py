import io

import pytest

from casework import evaluate
from casework.cli import main
from tests.seats import every_seat, role_of, words_for


@pytest.fixture
def play(monkeypatch, capsys):
    """Type these lines and then end the input. Gives what the screen showed."""

    def run(arguments, *lines):
        monkeypatch.setenv("COLUMNS", "200")
        monkeypatch.setattr("sys.stdin", io.StringIO("".join(f"{line}\n" for line in lines)))
        assert main(["play", *arguments, "--seed", "3"]) == 0
        return capsys.readouterr().out

    return run


def last_line(screen):
    return screen.splitlines()[-1]


def score_line(env_id, policy, **kwargs):
    score = evaluate(env_id, policy, 1, seed=3, split="train", **kwargs).mean
    return f"Score {score:.3f}. For this world again, pass --seed 3."


@every_seat
@pytest.mark.parametrize("view", ["numeric", "text"])
def test_watching_ends_on_the_baselines_score(play, seat, view):
    screen = play([*words_for(seat), "--policy", "reference", "--view", view])
    assert last_line(screen) == score_line(seat.env_id(view), "reference", **role_of(seat))


@every_seat
def test_looking_around_and_quitting_scores_as_idle(play, seat):
    screen = play(words_for(seat), "", "/help", "/look", "/table", "/nothing", "/quit", "unread")
    assert "'/nothing' is none of" in screen
    assert last_line(screen) == score_line(seat.env_id("text"), "idle", **role_of(seat))


@pytest.mark.parametrize(
    ("name", "typed", "written"),
    [
        (
            "cloudsense",
            "term 1",
            '{"action_type":"terminate_resource","resource_id":"res-easy-001"}',
        ),
        (
            "fraudarena",
            "REJ 2 .9",
            '{"action_type":"verdict","ad_id":"ad_002","verdict":"reject","confidence":0.9}',
        ),
        ("esc", "help", '{"message":"help"}'),
    ],
)
def test_a_typed_move_equals_its_json(play, name, typed, written):
    assert play([name], typed) == play([name], written) != play([name])


def test_slips_and_illegal_moves_cost_nothing(play):
    slips = ["dance", "ask", "ask 99", "ask nobody", "rightsize 1 huge", "ask 1 2", "{", "s 1"]
    screen = play(["cloudsense"], *slips, "ask 1")
    assert "Steps left: 9." in screen
    assert "Steps left: 8." not in screen
    assert "Type: ask ID" in screen


def test_the_menu_takes_numbers_and_names(play):
    arguments = ["parcels:Parcels-v0", "--view", "numeric", "--set", "parcels=2"]
    screen = play(arguments, "7", "scan", "1", "2", "sei")
    assert "7 is not on the menu" in screen
    assert "1 is not on the menu" in screen  # the parcel is scanned already
    assert last_line(screen) == score_line("parcels:Parcels-v0", lambda *_: 2, parcels=2)


def test_a_saved_model_plays_and_is_scored(play, tmp_path, capsys):
    from casework import make_sb3
    from casework.training.algorithms import new_model
    from casework.training.saved import save_model

    env_id, path = "parcels:Parcels-v0", tmp_path / "model.zip"
    model = new_model("maskable_ppo", make_sb3(env_id, 2), seed=0)
    save_model(model, path, env_id, "maskable_ppo")
    assert last_line(play([env_id, "--policy", str(path)])) == score_line(env_id, model)
    assert main(["eval", env_id, "--policy", str(path), "--episodes", "9"]) == 0
    assert f"{evaluate(env_id, model, 9).mean:.3f}" in capsys.readouterr().out
    assert main(["play", "esc", "--policy", str(path)]) == 1
    assert "Train a new model" in capsys.readouterr().err
