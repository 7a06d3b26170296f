"""The types that an environment's baselines are written against."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Generic, Literal, TypeVar

import numpy as np

from casework.engine.lanes import Lane
from casework.engine.records import Floats

ObservationT = TypeVar("ObservationT")

Info = dict[str, Any]
Policy = Callable[[Any, Info], Any]
NumericPolicy = Callable[[Floats, Info], int]
TypedPolicy = Callable[[Any], Any]  # typed observation in; typed action or raw reply out

# The contract test holds each kind to its row of the score table. A "comparison" has no row,
# and an "open hole" is an attack that still pays, up to the ceilings that it states.
Kind = Literal[
    "oracle", "informed", "reference", "forgetful", "comparison", "shallow", "cheat", "open hole"
]
# These differ from `reference` only where an episode has habits to learn.
EXPERT_KINDS = ("informed", "forgetful")


@dataclass(frozen=True)
class Context:
    """What a baseline is given at the start of each episode."""

    task: Any
    rng: np.random.Generator
    lane: Lane | None = None

    @property
    def hidden(self) -> Lane:
        """The live state, hidden truth included. For the kinds "oracle" and "informed"."""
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
    # An open hole's measured mean score by task id, rounded up. On other tasks it is a cheat.
    ceilings: Mapping[str, float] = field(default_factory=dict)

    def is_scored_on(self, task: Any) -> bool:
        """Whether the score table has a row for this baseline on this task."""
        return self.kind not in EXPERT_KINDS or is_expert(task)


def is_expert(task: Any) -> bool:
    """Whether the task's rule must be worked out during each episode."""
    return bool(task.difficulty == "expert")


@dataclass
class Latest(Generic[ObservationT]):
    """Holds the newest observation, for a script to read between its actions."""

    observation: ObservationT


Script = Callable[[Context, Latest[Any]], Iterator[Any]]


def scripted(script: Script, then: Any = None) -> Callable[[Context], TypedPolicy]:
    """A typed policy that plays what `script` yields, and after that always `then`."""

    def make(context: Context) -> TypedPolicy:
        latest = Latest(None)
        actions = script(context, latest)

        def policy(observation: Any) -> Any:
            latest.observation = observation
            return next(actions, then)

        return policy

    return make
