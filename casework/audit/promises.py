"""The range of mean scores that each kind of policy is promised to stay in."""

from math import inf, nextafter
from typing import NamedTuple

from casework.game import Game
from casework.policy import is_expert
from casework.task import Task

LOWEST_ORACLE = 0.90
LOWEST_REFERENCE = {"easiest": 0.60, "evaluation only": 0.30, "other": 0.40}
HIGHEST_REFERENCE_ON_HARDEST = 0.85  # leaves room to learn
PPO_SHARE_OF_REFERENCE = {"trained": 0.90, "evaluation only": 0.75}
UNINFORMED_GAP = 0.10
SHALLOW_SHARE, SHALLOW_GAP = 0.60, 0.15
HIGHEST_CHEAT = 0.10

LOWEST_EXPERT_ORACLE = 0.85
EXPERT_REFERENCE = (0.45, 0.85)
INFORMED_GAP, FORGETFUL_GAP = 0.10, 0.15
LOWEST_MEMORYLESS, MEMORYLESS_GAP = 0.10, 0.15


class Promise(NamedTuple):
    lowest: float = -inf
    highest: float = inf

    def holds(self, score: float) -> bool:
        return self.lowest <= score <= self.highest

    def __str__(self) -> str:
        bounds = [f"≥ {self.lowest:.2f}"] * (self.lowest > -inf)
        return ", ".join(bounds + [f"≤ {self.highest:.2f}"] * (self.highest < inf))


def promise(game: Game, task: Task, kind: str, reference: float) -> Promise:
    """The promised range, given `reference`'s score.

    `kind` is a baseline's kind or a learner's: "ppo" and "uninformed ppo" on the first tasks, and
    "memoryless" on an expert task.
    """
    if game.role:
        # A seat's scores depend on its opponents, so only their order is promised.
        is_shortcut = kind in ("shallow", "cheat", "open hole")
        return Promise(highest=nextafter(reference, -inf) if is_shortcut else inf)
    rows = expert_rows(reference) if is_expert(task) else first_rows(game, task, reference)
    return {
        **rows,
        "shallow": Promise(highest=min(SHALLOW_SHARE * reference, reference - SHALLOW_GAP)),
        "cheat": Promise(highest=HIGHEST_CHEAT),
        "open hole": Promise(highest=HIGHEST_CHEAT),
        "comparison": Promise(),
    }[kind]


def first_rows(game: Game, task: Task, reference: float) -> dict[str, Promise]:
    ppo_share = PPO_SHARE_OF_REFERENCE["evaluation only" if task.trained_on else "trained"]
    place = "easiest" if task.id == game.tasks[0].id else "other"
    lowest = LOWEST_REFERENCE["evaluation only" if task.trained_on else place]
    is_hardest = task.trained_on or task.id == hardest_task(game).id
    return {
        "oracle": Promise(lowest=LOWEST_ORACLE),
        "reference": Promise(lowest, HIGHEST_REFERENCE_ON_HARDEST if is_hardest else inf),
        "ppo": Promise(lowest=ppo_share * reference),
        "uninformed ppo": Promise(highest=reference - UNINFORMED_GAP),
    }


def expert_rows(reference: float) -> dict[str, Promise]:
    return {
        "oracle": Promise(lowest=LOWEST_EXPERT_ORACLE),
        "informed": Promise(lowest=reference + INFORMED_GAP),
        "reference": Promise(*EXPERT_REFERENCE),
        "forgetful": Promise(highest=reference - FORGETFUL_GAP),
        "memoryless": Promise(LOWEST_MEMORYLESS, reference - MEMORYLESS_GAP),
    }


def hardest_task(game: Game) -> Task:
    """The last task that is meant for training, expert tasks aside."""
    return [task for task in game.tasks if not (task.trained_on or is_expert(task))][-1]
