"""One reading of a resource from either view's observation, so that a strategy is written once."""

from collections.abc import Callable
from typing import NamedTuple

from casework.engine.records import Mask
from cloudsense.numeric.focus import ACTION_NAMES
from cloudsense.numeric.observation import (
    CONTRADICTION_SLOT,
    HINT_SLOTS,
    HOURS_SLOTS,
    KIND_SLOTS,
    REPORT_CAUSE_SLOT,
    REPORT_CAUSES,
    REPORT_TEAM_SLOTS,
    STAGE_SLOTS,
    TEAM_SLOTS,
    Slot,
)
from cloudsense.terms import Hours, Kind, Stage, Trap


class Facts(NamedTuple):
    kind: Kind
    stage: Stage
    is_critical: bool
    is_cluster: bool
    is_replica: bool
    is_discounted: bool
    can_schedule: bool  # AWS can stop it, and it is not always needed
    looks_idle: bool
    needed: Hours  # by itself or by its dependents, as far as is known
    cpu_mean: float
    cpu_peak: float
    reads: float  # times over that a bucket is read in a month
    is_standard_storage: bool
    can_shrink: bool
    usage_hint: Trap  # hints are NONE once an answer has settled them
    commitment_hint: Trap
    asked: bool
    retiring: bool
    reserved: bool
    is_standby: bool
    steps_left: float  # as a share of the limit
    resources_ahead: float  # as a share of all


class Report(NamedTuple):
    """An incident that has just come to light."""

    team: int
    trap: Trap


class TeamFacts(NamedTuple):
    """What the numeric view adds, for a strategy that weighs risks and learns about teams."""

    team: int
    found_trap: Trap
    owner_is_contradicted: bool
    report: Report | None
    cost: float  # in mean costs of a resource
    cost_ahead: float  # as a share of the bill
    stake: float  # the cost of its live dependents, in its own
    rightsizing_cut: float  # as a share of its cost
    old_share: float


Strategy = Callable[[Facts], str]  # gives the name of a numeric action


def unsquashed(value: float) -> float:
    return value / max(1 - value, 1e-9)


def first_set(values: list[float], start: int, stop: int) -> int:
    return values.index(1.0, start, stop) - start if 1.0 in values[start:stop] else 0


def team_facts(values: list[float]) -> TeamFacts:
    def team_in(slots: tuple[int, int]) -> int:
        first, second = values[slots[0]], values[slots[1]]
        return 2 * bool(second) + (first + second < 0)

    cause = round(values[REPORT_CAUSE_SLOT] * REPORT_CAUSES)
    return TeamFacts(
        team=team_in(TEAM_SLOTS),
        found_trap=usage_trap_in(values) if values[Slot.ASKED] else Trap.NONE,
        owner_is_contradicted=bool(values[CONTRADICTION_SLOT]),
        report=Report(team_in(REPORT_TEAM_SLOTS), Trap(cause - 1)) if cause else None,
        cost=unsquashed(values[Slot.COST_OVER_MEAN]),
        cost_ahead=values[Slot.COST_AHEAD],
        stake=unsquashed(values[Slot.STAKE]),
        rightsizing_cut=values[Slot.RIGHTSIZING_CUT],
        old_share=values[Slot.OLD_SHARE],
    )


def usage_trap_in(values: list[float]) -> Trap:
    traps = values[HINT_SLOTS + 1 : HINT_SLOTS + Trap.RETIRING]
    return Trap(traps.index(1.0) + 1) if 1.0 in traps else Trap.NONE


def numeric_facts(values: list[float], mask: Mask, has_teams: bool) -> Facts:
    commitments = HINT_SLOTS + Trap.RETIRING
    has_commitment_hint = 1.0 in values[commitments:]
    return Facts(
        kind=Kind(first_set(values, KIND_SLOTS, STAGE_SLOTS)),
        stage=Stage(first_set(values, STAGE_SLOTS, HOURS_SLOTS)),
        is_critical=bool(values[Slot.IS_CRITICAL]),
        is_cluster=bool(values[Slot.IS_CLUSTER]),
        is_replica=bool(values[Slot.IS_REPLICA]),
        is_discounted=bool(values[Slot.IS_DISCOUNTED]) and not has_teams,
        can_schedule=bool(mask[ACTION_NAMES.index("schedule")]),
        looks_idle=bool(values[Slot.LOOKS_IDLE]),
        needed=Hours(first_set(values, HOURS_SLOTS, HINT_SLOTS)),
        cpu_mean=values[Slot.CPU_MEAN],
        cpu_peak=values[Slot.CPU_PEAK],
        reads=unsquashed(values[Slot.READS]),
        is_standard_storage=values[Slot.CLASS_PRICE] == 1 or has_teams,
        can_shrink=values[Slot.RIGHTSIZING_CUT] > 0,
        usage_hint=Trap.NONE if values[Slot.ASKED] else usage_trap_in(values),
        commitment_hint=Trap(
            has_commitment_hint * (Trap.RETIRING + first_set(values, commitments, len(values)))
        ),
        asked=bool(values[Slot.ASKED]),
        retiring=bool(values[Slot.KNOWN_RETIRING]),
        reserved=bool(values[Slot.KNOWN_RESERVED]),
        is_standby=bool(values[Slot.KNOWN_STANDBY]),
        steps_left=values[Slot.STEPS_LEFT],
        resources_ahead=values[Slot.RESOURCES_AHEAD],
    )
