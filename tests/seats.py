"""Every seat that a player can take: each environment, and each role of a game of several."""

import gymnasium as gym
import pytest

from casework.game import load_game
from casework.registry import game_names

GAMES = [load_game(name) for name in game_names()]
SEATS = GAMES + [game.for_role(role) for game in GAMES for role in game.roles]

every_seat = pytest.mark.parametrize("seat", SEATS, ids=lambda seat: seat.address)


def role_of(seat):
    return {"role": seat.role} if seat.role else {}


def words_for(seat):
    """The seat as the command line names it."""
    return [seat.name, "--role", seat.role] if seat.role else [seat.name]


def make(seat, view, **kwargs):
    return gym.make(seat.env_id(view), **role_of(seat), **kwargs)
