"""Customs: seize parcels that hold contraband, with too few X-ray scans to check them all."""

from casework.engine.compiler import rule
from casework.engine.draws import key_for, uniform
from casework.engine.records import Bool, Float32, Floats, Head, Int32, Rows
from casework.engine.rules import Rules

NEXT, SCAN, SEIZE = range(3)
SNIFF, CONTENTS = range(2)  # the purposes of the draws
INVALID_REWARD = -0.01


class Settings:
    scans: Int32


class Desk(Head):
    focus: Int32
    scans_left: Int32
    contraband_count: Int32
    wrongly_seized: Int32


class Parcel:
    suspicion: Float32  # visible
    contraband: Bool  # hidden until scanned
    scanned: Bool


@rule
def start(task: Settings, head: Desk, parcels: Rows[Parcel], tables: tuple[()]) -> None:
    head.focus = head.contraband_count = head.wrongly_seized = 0
    head.scans_left = task.scans
    for index in range(len(parcels)):
        parcel = parcels[index]
        parcel.suspicion = uniform(key_for(head.world, index, SNIFF))
        parcel.contraband = uniform(key_for(head.world, index, CONTENTS)) < parcel.suspicion / 2
        parcel.scanned = False
        head.contraband_count += parcel.contraband


@rule
def legal(task: Settings, head: Desk, parcels: Rows[Parcel]) -> int:
    can_scan = head.scans_left > 0 and not parcels[head.focus].scanned
    return 1 << NEXT | can_scan << SCAN | 1 << SEIZE


@rule
def act(task: Settings, head: Desk, parcels: Rows[Parcel], action: int) -> float:
    parcel = parcels[head.focus]
    if action == SCAN:
        parcel.scanned = True
        head.scans_left -= 1
        return 0.0
    head.done = head.focus == len(parcels) - 1
    head.focus += not head.done
    if action == NEXT:
        return 0.0
    head.wrongly_seized += not parcel.contraband
    return (1 if parcel.contraband else -1) / max(head.contraband_count, 1)


@rule
def refuse(task: Settings, head: Desk, parcels: Rows[Parcel]) -> float:
    return act(task, head, parcels, NEXT) + INVALID_REWARD


@rule
def observe(task: Settings, head: Desk, parcels: Rows[Parcel], out: Floats) -> None:
    parcel = parcels[head.focus]
    out[0] = parcel.suspicion
    out[1] = parcel.scanned and parcel.contraband
    out[2] = head.scans_left / task.scans
    out[3] = head.focus / len(parcels)


@rule
def measure(task: Settings, head: Desk, parcels: Rows[Parcel], out: Floats) -> None:
    out[0] = head.wrongly_seized


RULES = Rules(
    Desk,
    Parcel,
    start,
    legal,
    act,
    refuse,
    observe,
    measure,
    observation_names=("suspicion", "scan_found_contraband", "scans_left", "progress"),
    action_names=("next", "investigate_scan", "seize"),
    measure_names=("wrongly_seized",),
    cost_field="wrongly_seized",
)
