"""A task with a learner in one seat, and who plays the other two."""

from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from pydantic import Field, model_validator

from casework.engine.rules import Layout
from fraudarena.arena import AUDITOR, ROLES, role_number
from fraudarena.arena.baselines.compiled import STRATEGY_COUNT, STRATEGY_NAMES, playbook_of
from fraudarena.arena.seats.network import Network, network_of
from fraudarena.arena.seats.rules import LARGEST_POOL, SeatSettings
from fraudarena.arena.tasks import MatchTask

Opponent = str | Network  # a baseline's name, or a trained model

# For each role: its honest player, and flawed ones that give the auditor something to find.
POOL = "pool"
POOLS = (
    ("reference", "cloning"),
    ("reference", "overconfident", "biased", "citing_nothing"),
    ("reference",),
)


class SeatTask(MatchTask):
    role: str
    opponents: Any = Field(
        default=None,
        description="A baseline's name, a model, a model's file, 'pool', or a list to draw from "
        "for each match; or a dict of those by role. By default they are 'reference', but an "
        "auditor that raises flags meets 'pool'.",
    )

    @model_validator(mode="after")
    def _check_opponents(self) -> Self:
        self.pools  # noqa: B018
        return self

    @cached_property
    def pools(self) -> dict[int, list[Opponent]]:
        """For each other role, the players that it is drawn from."""
        own = role_number(self.role)
        default = POOL if own == AUDITOR and not self.hears_appeals else "reference"
        others = [role for role in range(len(ROLES)) if role != own]
        if not isinstance(self.opponents, Mapping):
            players = default if self.opponents is None else self.opponents
            return {role: pool_of(players, role) for role in others}
        chosen = {role_number(role): players for role, players in self.opponents.items()}
        if own in chosen:
            raise ValueError(f"the {self.role} is the learner, so it is no opponent")
        return {role: pool_of(chosen.get(role, default), role) for role in others}

    def as_match(self) -> MatchTask:
        return MatchTask(**{name: getattr(self, name) for name in MatchTask.model_fields})

    def lay_out(self) -> Layout:
        settings = self.settings_record(SeatSettings)
        record, networks = settings[0], 0
        record["role"], record["playbook"] = role_number(self.role), playbook_of(self)[0]
        for role, pool in self.pools.items():
            record["pool_sizes"][role] = len(pool)
            for place, player in enumerate(pool):
                if isinstance(player, str):
                    record["pools"][role, place] = strategy_number(player, role)
                else:
                    record["pools"][role, place] = STRATEGY_COUNT + networks
                    record["networks"][networks], record["rectified"][networks] = player
                    networks += 1
        return Layout(settings, self.total_ads)


def pool_of(players: Any, role: int) -> list[Opponent]:
    pool: list[Opponent] = []
    for player in players if type(players) in (list, tuple) else [players]:
        if isinstance(player, Path) or (isinstance(player, str) and player.endswith(".zip")):
            pool.append(network_of(Path(player), role))
        elif isinstance(player, str):
            pool += POOLS[role] if player == POOL else [player]
        elif hasattr(player, "policy"):
            pool.append(network_of(player, role))
        else:
            raise ValueError(
                "an opponent is a baseline's name, a Stable-Baselines3 model or its .zip file, "
                f"not {type(player).__name__}; play any other through fraudarena.env()"
            )
    if not 1 <= len(pool) <= LARGEST_POOL:
        raise ValueError(f"the {ROLES[role]} needs from 1 to {LARGEST_POOL} players")
    return pool


def strategy_number(name: str, role: int) -> int:
    if name not in STRATEGY_NAMES[role]:
        raise ValueError(
            f"Unknown numeric {ROLES[role]} {name!r}. Choose a model's .zip file, {POOL!r}, "
            f"or one of: {', '.join(STRATEGY_NAMES[role])}."
        )
    return STRATEGY_NAMES[role].index(name)
