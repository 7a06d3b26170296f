"""Every test here runs over the whole registry, so a new environment inherits them all."""

import pytest

from casework.game import load_game
from casework.registry import game_names

INSTALLED = [load_game(name) for name in game_names()]
GAMES = [*INSTALLED, load_game("parcels")]


def with_tasks(games):
    pairs = [(game, task) for game in games for task in game.tasks]
    return {"params": pairs, "ids": [f"{game.name}-{task.id}" for game, task in pairs]}


@pytest.fixture(scope="session", params=GAMES, ids=lambda game: game.name)
def game(request):
    return request.param


@pytest.fixture(scope="session", params=["numeric", "text"])
def view(request):
    return request.param


@pytest.fixture(scope="session", **with_tasks(GAMES))
def game_and_task(request):
    return request.param


@pytest.fixture(scope="session", **with_tasks(INSTALLED))
def scored_task(request):
    """The tasks that the score table is promised for."""
    return request.param
