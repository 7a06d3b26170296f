"""On every route and socket, a client that stops early is paid no more than idling would earn."""

from itertools import accumulate

import pytest

from casework.baselines import baselines_of
from casework.game import load_game
from fraudarena.arena import ROLES
from fraudarena.arena.match import Match
from fraudarena.arena.seats.players import player
from fraudarena.arena.tasks import match_task
from fraudarena.models import ACTION_MODELS
from tests.test_wrappers.matches import record_match, replay, scores_in, seated
from tests.test_wrappers.running import ask, finish, record, socket, step_body

ROUNDING = 1e-6


def after_idling(game, played, steps):
    episode = game.episode(game.task(played.reset["task_id"]))
    episode.reset(played.reset["seed"])
    for action in played.actions[:steps]:
        episode.step(game.text.action(**action))
    for _ in finish(game, episode, "idle"):
        pass
    return episode.score


def test_stopping_an_episode_early_never_pays(name, url, client):
    game = load_game(name)
    shallow = [key for key, entry in baselines_of(game, "text").items() if entry.kind == "shallow"]
    for seed, baseline in enumerate(["reference", *shallow]):
        played = record(name, seed, game.tasks[1].id, baseline=baseline)
        with socket(url) as connection:
            ask(connection, "reset", played.reset), client.post("/reset", json=played.reset)
            paid = [ask(connection, "step", action)["reward"] for action in played.actions]
        bodies = [step_body(name, action) for action in played.actions]
        assert [client.post("/step", json=body).json()["reward"] for body in bodies] == paid
        for steps, so_far in enumerate(accumulate(paid), 1):
            assert so_far <= ROUNDING or so_far <= after_idling(game, played, steps) + ROUNDING


def match_after_idling(played, steps, idler):
    match = Match(match_task(played.reset["task_id"]))
    match.reset(played.reset["seed"])
    for role, action, _ in played.moves[:steps]:
        match.step(role, ACTION_MODELS[role](**action))
    players = {r: player(match, r, "idle" if r == idler else "reference", 0) for r in ROLES}
    while role := match.turn:
        match.step(role, players[role]())
    return match.scores[idler]


@pytest.mark.parametrize("task_id", ["task_1", "task_3"])
def test_leaving_a_match_early_never_pays(url_of, task_id):
    played, paid = record_match(0, task_id), dict.fromkeys(ROLES, 0.0)
    with seated(url_of("fraudarena"), played.reset) as (_, seats):
        for steps, move in enumerate(played.moves[:-1], 1):
            (reply,) = replay(seats, [move])
            paid[move.role] += reply["reward"]
            so_far = max(paid[move.role], scores_in(ask(seats[move.role], "state"))[move.role])
            if so_far > ROUNDING:
                assert so_far <= match_after_idling(played, steps, move.role) + ROUNDING
