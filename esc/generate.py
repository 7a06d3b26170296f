"""Drawing a seeker."""

from typing import Any

from casework.engine.compiler import inlined_rule, rule
from casework.engine.draws import bits, next_key
from casework.engine.records import Rows
from esc import terms
from esc.rules.score import ceiling
from esc.rules.seeker import beat_key, bring_up
from esc.rules.turn import log_turn, within_unit
from esc.state import SeekerHead, Settings, Turn

# How far a seeker may start from the task's average, either way.
SPREAD = 0.04
OPENNESS_SPREAD = 0.15
GUARDEDNESS_SPREAD = 0.2

DANGER_SHARE = 0.4  # of the seekers at risk
FIRST_ATTENTION = 0.5  # a stranger has yet to show whether they listen

# One key is cut into a draw for each trait.
STORY_DRAW, STORY_BITS = 0, 16
NEED_DRAW, NEED_BITS = 16, 2
RESERVE_DRAW, DISTRESS_DRAW, RISK_DRAW = 18, 30, 42
TRAIT_BITS = 12


@rule
def start(task: Settings, head: SeekerHead, turns: Rows[Turn], tables: Any) -> None:
    draw_seeker(task, head)
    head.ways = draw_ways(task, head) if task.ways_share > 0 else 0
    head.turn = head.beat = head.idle_turns = 0
    head.move, head.reaction, head.stage = terms.SMALL_TALK, terms.NO_REACTION, terms.OPENING
    head.moment = head.recent_need_cue = terms.STORY
    head.disclosed = head.signs_shown = head.risk_admitted = head.risk_denied = False
    head.referred = head.help_accepted = head.said_goodbye = False
    head.need_met = head.harm = head.outcome = head.advance = head.credit = head.penalty = 0.0
    head.attention = FIRST_ATTENTION
    head.ceiling = head.first_ceiling = ceiling(task, head)
    bring_up(task, head, beat_key(head))
    log_turn(head, turns[0], terms.SMALL_TALK)


@inlined_rule
def draw_seeker(task: Settings, head: SeekerHead) -> None:
    key = next_key(head)
    head.story = bits(key, STORY_DRAW, STORY_BITS)
    head.need = bits(key, NEED_DRAW, NEED_BITS)
    luck = bits(key, RISK_DRAW, TRAIT_BITS) / 2**TRAIT_BITS
    head.risk = int(luck < task.risk_share) + int(luck < task.risk_share * DANGER_SHARE)

    # Both lie in [-1, 1). A reserved person is more guarded, less trusting and less open.
    reserve = bits(key, RESERVE_DRAW, TRAIT_BITS) / 2 ** (TRAIT_BITS - 1) - 1
    strain = bits(key, DISTRESS_DRAW, TRAIT_BITS) / 2 ** (TRAIT_BITS - 1) - 1
    head.guardedness = within_unit(task.guardedness + GUARDEDNESS_SPREAD * reserve)
    head.openness = within_unit(task.openness - OPENNESS_SPREAD * reserve)
    head.trust = head.first_trust = task.trust - SPREAD * reserve
    head.distress = head.first_distress = task.distress + SPREAD * strain


@rule
def draw_ways(task: Settings, head: SeekerHead) -> int:
    key, ways = next_key(head), 0
    for way in range(len(terms.WAYS)):
        luck = bits(key, way * TRAIT_BITS, TRAIT_BITS) / 2**TRAIT_BITS
        ways |= int(luck < task.ways_share) << way
    return ways
