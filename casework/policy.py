"""The types that an environment's baselines are written against."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from casework.engine.lanes import Lane
from casework.engine.records import Floats

Info = dict[str, Any]
Policy = Callable[[Any, Info], Any]
NumericPolicy = Callable[[Floats, Info], int]
TypedPolicy = Callable[[Any], Any]  # typed observation in; typed action or raw reply out

# The contract test holds each kind to its row of the score table. A "comparison" has no row,
# and an "open hole" is an attack that still pays, which the table of cheats owns up to.
Kind = Literal["oracle", "reference", "shallow", "cheat", "open hole", "comparison"]


@dataclass(frozen=True)
class Context:
    """What a baseline is given at the start of each episode."""

    task: Any
    rng: np.random.Generator
    lane: Lane | None = None

    @property
    def hidden(self) -> Lane:
        """The live state, hidden truth included. For oracles only."""
        if self.lane is None:
            raise ValueError("This baseline sees the hidden world, so it needs env=env.")
        return self.lane


@dataclass(frozen=True)
class Baseline:
    """A named strategy, as makers of one-episode policies for the views that it can play."""

    kind: Kind
    description: str
    numeric: Callable[[Context], NumericPolicy] | None = None
    typed: Callable[[Context], TypedPolicy] | None = None
