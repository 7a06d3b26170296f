"""Each role's text view, for anything that holds the match as `match`."""

from collections.abc import Callable
from typing import Any

from casework.game import TextView
from fraudarena.arena import ROLES
from fraudarena.arena.match import Match
from fraudarena.arena.text.prompts import INSTRUCTIONS, SITUATIONS, UPDATES
from fraudarena.arena.text.shorthand import MOVES
from fraudarena.models import ACTION_MODELS


def of_match(prompt: Callable[[Match], str]) -> Callable[[Any], str]:
    return lambda seat: prompt(seat.match)


TEXT_VIEWS = tuple(
    TextView(
        of_match(INSTRUCTIONS[role]),
        of_match(SITUATIONS[role]),
        of_match(UPDATES[role]),
        ACTION_MODELS[name],
        moves=MOVES[role],
    )
    for role, name in enumerate(ROLES)
)
