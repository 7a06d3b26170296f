"""What tags, answers and reports say about each team's habits, by Bayes' rule."""

from collections import Counter
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cloudsense.baselines.facts import Facts
from cloudsense.generate import teams
from cloudsense.generate.traps import SUSPECTS, situation_of
from cloudsense.rules.moves import only_the_owner_knows
from cloudsense.tasks import AuditTask
from cloudsense.terms import Hours, Kind, Trap

Chances = NDArray[np.float64]

_DRAWS = Counter(teams.habits_for(draw) for draw in range(teams.HABIT_DRAWS))
ALL_HABITS = list(_DRAWS)
PRIOR = np.array(list(_DRAWS.values())) / teams.HABIT_DRAWS
_OUT_OF_TOUCH = teams.OUT_OF_TOUCH_CHANCE[[habits.knows_estate for habits in ALL_HABITS]]
OWNERS = np.stack([1 - _OUT_OF_TOUCH, _OUT_OF_TOUCH], axis=1)  # by habits: informed, or not
UNRECORDED = np.array([only_the_owner_knows(trap) for trap in Trap])
ONLY = np.eye(len(Trap))  # `ONLY[trap]` rules out every other
SURPRISE = 1e-4  # keeps a belief alive where the observation hides a resource's true situation


class Clues(NamedTuple):
    """The chance of all that has been seen of one resource, under each possibility."""

    usage: Chances  # [habits, trap]: of the trap together with the hint that was seen
    commitment: Chances
    usage_news: Chances = np.ones((2, len(Trap)))  # [owner, trap]: of its answer and reports
    commitment_news: Chances = np.ones((2, len(Trap)))
    owner_news: Chances = np.ones(2)

    def likelihood(self) -> Chances:
        """By habits."""
        by_owner = (self.usage @ self.usage_news.T) * (self.commitment @ self.commitment_news.T)
        return np.asarray((by_owner * OWNERS) @ self.owner_news)

    def trap_chances(self, belief: Chances) -> tuple[Chances, Chances]:
        """Of each usage trap and each commitment, given a belief from other resources alone."""
        weights = belief[:, None] * OWNERS * self.owner_news
        with_commitment = weights * (self.commitment @ self.commitment_news.T)
        with_usage = weights * (self.usage @ self.usage_news.T)
        usage = (with_commitment.T @ self.usage * self.usage_news).sum(axis=0)
        commitment = (with_usage.T @ self.commitment * self.commitment_news).sum(axis=0)
        return usage / usage.sum(), commitment / commitment.sum()

    def with_answer(self, found: Trap, facts: Facts, is_contradicted: bool) -> "Clues":
        commitment = Trap.RESERVED if facts.reserved else Trap.RETIRING * facts.retiring
        chance = teams.CONTRADICTION_CHANCE
        return self._replace(
            usage_news=answer_chances(found),
            commitment_news=answer_chances(commitment),
            owner_news=np.array([0, chance] if is_contradicted else [1, 1 - chance]),
        )


def answer_chances(found: int) -> Chances:
    """An owner who is out of touch finds nothing where no record shows the trap."""
    out_of_touch = ONLY[found] + UNRECORDED if found == Trap.NONE else ONLY[found] * ~UNRECORDED
    return np.asarray(np.stack([ONLY[found], out_of_touch]) + SURPRISE)


def first_clues(task: AuditTask, facts: Facts) -> Clues:
    """What a resource's hints say, before any question."""
    hours = Hours.NEVER if facts.looks_idle else facts.needed
    situation = situation_of(facts.kind, hours, facts.stage, facts.is_replica)
    odds = task.habit_strength, task.hint_accuracy
    usage = usage_table(situation, task.usage_trap_rate, *odds)
    has_size = facts.kind <= Kind.ELASTICSEARCH
    commitment = commitment_table(has_size, facts.looks_idle, task.commitment_trap_rate, *odds)
    return Clues(usage[facts.usage_hint], commitment[facts.commitment_hint])


@cache
def usage_table(situation: int, *odds: float) -> Chances:
    habitual = [teams.habitual_usage_trap(habits, situation) for habits in ALL_HABITS]
    return joint_chances(habitual, SUSPECTS[situation].tolist(), *odds)


@cache
def commitment_table(has_size: bool, looks_idle: bool, *odds: float) -> Chances:
    habitual = [teams.habitual_commitment(habits, looks_idle) * has_size for habits in ALL_HABITS]
    suspects = [Trap.RESERVED] if looks_idle else [Trap.RESERVED, Trap.RETIRING]
    return joint_chances(habitual, [suspect * has_size for suspect in suspects], *odds)


def joint_chances(
    habitual: list[int], suspects: list[int], rate: float, strength: float, accuracy: float
) -> Chances:
    """[hint, habits, trap]: the chances with which `draw_team_trap` gives each pair."""
    table = np.zeros((len(Trap), len(ALL_HABITS), len(Trap)))
    for row, (habits, usual) in enumerate(zip(ALL_HABITS, habitual, strict=True)):
        by_habit = strength * bool(usual)
        for suspect in suspects:
            traps = [(usual, by_habit), (suspect, (1 - by_habit) * rate)]
            for trap, chance in [*traps, (Trap.NONE, (1 - by_habit) * (1 - rate))]:
                likely, other, share = suspect, 0, teams.STALE_HINT_CHANCE
                if habits.keeps_tags:
                    likely, other, share = trap, suspect * (not trap), accuracy
                table[likely, row, trap] += chance * share / len(suspects)
                table[other, row, trap] += chance * (1 - share) / len(suspects)
    return table + SURPRISE * table.any(axis=(0, 1))
