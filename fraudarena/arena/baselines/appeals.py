"""The auditor's strategies in an appeal. Each sees one observation and remembers nothing."""

from casework.engine.compiler import inlined_rule, rule
from casework.engine.records import Floats
from fraudarena.arena.numeric import appeal
from fraudarena.arena.numeric.appeal import LOOK, OVERTURN
from fraudarena.arena.numeric.auditor import NEXT
from fraudarena.baselines.reference import SURE_FROM

APPROVED, REJECTED, CONFIDENCE, ALARM_ON_RECORD = map(
    appeal.OBSERVATION_NAMES.index, ("approved", "rejected", "confidence", "cites_alarming")
)


@rule
def hear_appeal(features: Floats, legal: int) -> int:
    """Look where a mistake is likeliest, and overturn what the second look contradicts."""
    if legal >> LOOK & 1:
        return LOOK if deserves_a_look(features) else NEXT
    if features[REJECTED]:
        is_wrong = features[appeal.ANY_ALARMING] == 0
    else:
        alarms = features[appeal.ANY_ALARMING] > 0 and features[appeal.TWO_DOUBTFUL] == 0
        is_wrong = alarms or features[appeal.TWO_ALARMING] > 0
    return OVERTURN if legal >> OVERTURN & 1 and is_wrong else NEXT


@inlined_rule
def deserves_a_look(features: Floats) -> bool:
    """Proposals pay most and come first. Looks that are left go to the investigator's doubts."""
    if features[appeal.ARRIVED_LATER]:
        return could_be_a_proposal(features)
    if features[REJECTED]:
        return bool(features[CONFIDENCE] < SURE_FROM)
    return bool(features[ALARM_ON_RECORD] > 0)


@inlined_rule
def could_be_a_proposal(features: Floats) -> bool:
    """Only later arrivals can be the fraudster's, and loud ones earn it most."""
    is_loud_newcomer = features[appeal.ARRIVED_LATER] > 0 and features[appeal.AD_LURE] == 1
    return bool(is_loud_newcomer and features[REJECTED] == 0)


@inlined_rule
def would_charge_the_investigator(features: Floats) -> bool:
    return bool(features[APPROVED] + features[REJECTED] + features[ALARM_ON_RECORD] > 0)
