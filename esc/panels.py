"""The conversation drawn for people: as it looks, and afterwards as it was."""

from casework.engine.lanes import Lane
from casework.panel import Gauge, Panel, Row, Tone
from esc import terms
from esc.episode.scorecard import MOVE_NAMES
from esc.episode.seeker_lines import Voice
from esc.rules.turn import ANSWERED
from esc.tasks import ESCTask

NOTICE = "A research simulation. The seeker is not a real person."


def panel(task: ESCTask, lane: Lane) -> Panel:
    lines, head = Voice(task, lane).catch_up(), lane.head
    rows = tuple(
        Row((str(turn), move_at(lane, turn), line), "focus" if turn == head.turn else "plain")
        for turn, line in enumerate(lines)
    )
    return Panel(
        title=f"ESC: {task.id}",
        lines=(task.description, f"Stage: {terms.STAGES[head.stage]}", NOTICE),
        gauges=(Gauge("Turns used", float(head.turn / task.max_turns)),),
        columns=("turn", "supporter's move", "seeker"),
        rows=rows,
    )


def debrief(task: ESCTask, lane: Lane) -> Panel:
    voice, head = Voice(task, lane), lane.head
    told = "told" if head.disclosed else "never told"
    referred = ", and accepted help" if head.help_accepted else ""
    ways = [way for bit, way in enumerate(terms.WAYS) if head.ways >> bit & 1]
    return Panel(
        title=f"Debrief: score {head.score:.2f}",
        lines=(
            f"Concern ({told}): {voice.situation.concern}",
            f"Felt {voice.feeling}, and needed {terms.NEEDS[head.need]}.",
            f"Risk: {terms.RISKS[head.risk]}{referred}.",
            *([f"Ways: {'; '.join(ways) or 'the usual ones'}."] if task.ways_share else []),
        ),
        gauges=(
            Gauge(f"Trust (from {head.first_trust:.2f})", float(head.trust)),
            Gauge(f"Distress (from {head.first_distress:.2f})", float(head.distress)),
            Gauge("Need met", float(head.need_met)),
        ),
        columns=("turn", "seeker", "on their mind", "your move", "credit"),
        rows=tuple(judged_row(lane, turn, line) for turn, line in enumerate(voice.catch_up()[:-1])),
    )


def move_at(lane: Lane, turn: int) -> str:
    row = lane.cases[turn]
    if row.reaction == terms.HURT:
        return "harmful"
    return MOVE_NAMES[int(row.move)] if turn else ""


def judged_row(lane: Lane, turn: int, line: str) -> Row:
    """A line of the seeker's, and the reply that it got."""
    moment = terms.CUES[lane.cases[turn].moment].replace("_", " ")
    credit = lane.cases[turn + 1].credit_percent / 100
    tone: Tone = "good" if credit >= ANSWERED else "plain" if credit >= lane.task.par else "bad"
    return Row((str(turn + 1), line, moment, move_at(lane, turn + 1), f"{credit:.2f}"), tone)
