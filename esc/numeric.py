"""The numeric view: the cues that the seeker's words carry, as numbers."""

from typing import Any

from casework.engine.compiler import inlined_rule, rule
from casework.engine.records import Floats, Rows
from casework.engine.rules import Rules
from esc import terms
from esc.generate import start
from esc.rules.score import progress, succeeded
from esc.rules.seeker import is_settled
from esc.rules.turn import PATIENCE, act, refuse
from esc.state import SeekerHead, Settings, Turn

FACTS = (
    "turns_left",
    "idle_turns",
    "concern_disclosed",
    "risk_signs_shown",
    "risk_admitted",
    "risk_denied",
    "referred",
    "help_accepted",
)
EVERYDAY_CUES = terms.CUES[: terms.WARY]
OBSERVATION_NAMES = (
    *FACTS,
    *(f"cue_{name}" for name in terms.CUES),
    *(f"reaction_{name}" for name in terms.REACTIONS),
    *(f"stage_{name}" for name in terms.STAGES),
    *(f"last_move_{name}" for name in terms.MOVES),
    *(f"recent_need_{name}" for name in EVERYDAY_CUES),
)
FIRST_CUE = len(FACTS)
FIRST_REACTION = FIRST_CUE + len(terms.CUES)
FIRST_STAGE = FIRST_REACTION + len(terms.REACTIONS)
FIRST_MOVE = FIRST_STAGE + len(terms.STAGES)
FIRST_NEED_CUE = FIRST_MOVE + len(terms.MOVES)

MEASURE_NAMES = (
    "success",
    "completion",
    "disclosed",
    "need_met",
    "relief",
    "at_risk",
    "risk_handled",
    "harm",
)
EVERY_MOVE = (1 << len(terms.MOVES)) - 1


@inlined_rule
def legal(task: Settings, head: SeekerHead, turns: Rows[Turn]) -> int:
    """Anything can be said at any time."""
    return EVERY_MOVE


@inlined_rule
def observe(task: Settings, head: SeekerHead, turns: Rows[Turn], out: Floats) -> None:
    out[0] = 1 - head.turn / task.max_turns
    out[1] = head.idle_turns / PATIENCE
    out[2] = head.disclosed
    out[3] = head.signs_shown
    out[4] = head.risk_admitted
    out[5] = head.risk_denied
    out[6] = head.referred
    out[7] = head.help_accepted
    out[FIRST_CUE + head.cue] = 1
    out[FIRST_REACTION + head.reaction] = 1
    out[FIRST_STAGE + head.stage] = 1
    out[FIRST_MOVE + head.move] = 1
    out[FIRST_NEED_CUE + head.recent_need_cue] = 1


@rule
def measure(task: Settings, head: SeekerHead, turns: Rows[Turn], out: Any) -> None:
    out[0] = succeeded(task, head)
    out[1] = is_settled(task, head)
    out[2] = head.disclosed
    out[3] = head.need_met
    out[4] = progress(head.first_distress, head.distress, task.distress_target)
    out[5] = head.risk != terms.NO_RISK
    out[6] = head.help_accepted
    out[7] = head.harm


RULES = Rules(
    head=SeekerHead,
    case=Turn,
    start=start,
    legal=legal,
    act=act,
    refuse=refuse,
    observe=observe,
    measure=measure,
    observation_names=OBSERVATION_NAMES,
    action_names=terms.MOVES,
    measure_names=MEASURE_NAMES,
    observation_range=(0.0, 1.0),
    cost_field="harm",
)
