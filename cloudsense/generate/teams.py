"""Teams and their hidden habits, which decide the traps, tags and owners of what they run."""

from typing import NamedTuple

import numpy as np

from casework.engine.compiler import inlined_rule
from casework.engine.draws import below, key_for
from cloudsense.generate.metrics import part
from cloudsense.state import TeamOdds
from cloudsense.terms import Owner, Situation, Trap

HABITS_DRAW = 2  # the purpose of the keyed draw
HABIT_DRAWS = 256  # eight bits choose a team's habits

# A habit is named by the trap that it leads to. Each entry is as likely as any other.
CALENDARS = np.array([Trap.NONE, Trap.NIGHTLY_JOB, Trap.MONTH_END_JOB, Trap.SEASONAL_PEAK])
LEFTOVERS = np.array([Trap.NONE, Trap.NONE, Trap.FAILOVER, Trap.UNDECLARED_DEPENDENT])
COMMITMENTS = np.array([Trap.NONE, Trap.NONE, Trap.RETIRING, Trap.RESERVED])

_SUITED = {
    Trap.NIGHTLY_JOB: [Situation.OFFICE_HOST],
    Trap.MONTH_END_JOB: [Situation.OFFICE_HOST, Situation.LIVE_HOST, Situation.PROD_HOST],
    Trap.SEASONAL_PEAK: [Situation.LIVE_HOST, Situation.PROD_HOST, Situation.LIVE_BUCKET],
    Trap.FAILOVER: [Situation.IDLE_HOST, Situation.REPLICA, Situation.IDLE_NETWORK],
    Trap.UNDECLARED_DEPENDENT: [Situation.IDLE_HOST, Situation.IDLE_STORE, Situation.IDLE_NETWORK],
}
# By habit, then by Situation.
HABITUAL_TRAPS = np.array(
    [[habit * (where in _SUITED.get(habit, ())) for where in Situation] for habit in Trap]
)
HABITUAL_TRAPS[Trap.FAILOVER, Situation.IDLE_STORE] = Trap.RETENTION  # kept on purpose too

STALE_HINT_CHANCE = 0.35
OUT_OF_TOUCH_CHANCE = np.array([0.8, 0.02])  # by whether the team's owners know their estate
CONTRADICTION_CHANCE = 0.6  # for an owner who is out of touch


class Habits(NamedTuple):
    """How one team works. Each is drawn apart from the others."""

    keeps_tags: int  # otherwise its tags say nothing about its traps
    knows_estate: int  # otherwise most of its owners are out of touch
    calendar: int  # the trap of what is in use
    leftovers: int  # the trap of what looks idle
    commitment: int


@inlined_rule
def habits_for(draw: int) -> Habits:
    return Habits(
        draw & 1,
        draw >> 1 & 1,
        CALENDARS[draw >> 2 & 3],
        LEFTOVERS[draw >> 4 & 3],
        COMMITMENTS[draw >> 6 & 3],
    )


@inlined_rule
def habits_of(world: np.uint64, team: int) -> Habits:
    """Hidden. They follow from the world's key, so no record holds them."""
    return habits_for(below(key_for(world, team, HABITS_DRAW), HABIT_DRAWS))


@inlined_rule
def habitual_usage_trap(habits: Habits, situation: int) -> int:
    # No situation suits both a calendar and leftovers.
    return int(
        HABITUAL_TRAPS[habits.calendar, situation] + HABITUAL_TRAPS[habits.leftovers, situation]
    )


@inlined_rule
def habitual_commitment(habits: Habits, looks_idle: bool) -> int:
    return habits.commitment * (not (looks_idle and habits.commitment == Trap.RETIRING))


@inlined_rule
def draw_team_trap(
    key: np.uint64, odds: TeamOdds, habits: Habits, habitual: int, suspect: int, rate: float
) -> tuple[int, int]:
    """A hint and a trap. Apart from the habit, the suspect is the trap at the given rate."""
    trap = suspect * (part(key, 0) < rate)
    if habitual != Trap.NONE and part(key, 1) < odds.habit_strength:
        trap = habitual
    if not habits.keeps_tags:
        return suspect * (part(key, 2) < STALE_HINT_CHANCE), trap
    if part(key, 2) < odds.hint_accuracy:
        return trap, trap
    return suspect * (trap == Trap.NONE), trap


@inlined_rule
def draw_owner(key: np.uint64, habits: Habits) -> int:
    if part(key, 0) >= OUT_OF_TOUCH_CHANCE[habits.knows_estate]:
        return Owner.INFORMED.value
    is_contradicted = part(key, 1) < CONTRADICTION_CHANCE
    return Owner.CONTRADICTED.value if is_contradicted else Owner.OUT_OF_TOUCH.value
