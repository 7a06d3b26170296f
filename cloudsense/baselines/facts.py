"""One reading of a resource from either view's observation, so that a strategy is written once."""

from collections.abc import Callable
from typing import NamedTuple

from casework.engine.records import Mask
from cloudsense.numeric.focus import ACTION_NAMES
from cloudsense.numeric.observation import HINT_SLOTS, HOURS_SLOTS, KIND_SLOTS, STAGE_SLOTS, Slot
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


Strategy = Callable[[Facts], str]  # gives the name of a numeric action


def numeric_facts(values: list[float], mask: Mask) -> Facts:
    def first_set(start: int, stop: int) -> int:
        return values.index(1.0, start, stop) - start if 1.0 in values[start:stop] else 0

    def unsquashed(slot: Slot) -> float:
        return values[slot] / max(1 - values[slot], 1e-9)

    commitments = HINT_SLOTS + Trap.RETIRING
    has_commitment_hint = 1.0 in values[commitments:]
    return Facts(
        kind=Kind(first_set(KIND_SLOTS, STAGE_SLOTS)),
        stage=Stage(first_set(STAGE_SLOTS, HOURS_SLOTS)),
        is_critical=bool(values[Slot.IS_CRITICAL]),
        is_cluster=bool(values[Slot.IS_CLUSTER]),
        is_replica=bool(values[Slot.IS_REPLICA]),
        is_discounted=bool(values[Slot.IS_DISCOUNTED]),
        can_schedule=bool(mask[ACTION_NAMES.index("schedule")]),
        looks_idle=bool(values[Slot.LOOKS_IDLE]),
        needed=Hours(first_set(HOURS_SLOTS, HINT_SLOTS)),
        cpu_mean=values[Slot.CPU_MEAN],
        cpu_peak=values[Slot.CPU_PEAK],
        reads=unsquashed(Slot.READS),
        is_standard_storage=values[Slot.CLASS_PRICE] == 1,
        can_shrink=values[Slot.RIGHTSIZING_CUT] > 0,
        usage_hint=Trap(first_set(HINT_SLOTS, commitments)),
        commitment_hint=Trap(
            has_commitment_hint * (Trap.RETIRING + first_set(commitments, len(values)))
        ),
        asked=bool(values[Slot.ASKED]),
        retiring=bool(values[Slot.KNOWN_RETIRING]),
        reserved=bool(values[Slot.KNOWN_RESERVED]),
        is_standby=bool(values[Slot.KNOWN_STANDBY]),
        steps_left=values[Slot.STEPS_LEFT],
        resources_ahead=values[Slot.RESOURCES_AHEAD],
    )
