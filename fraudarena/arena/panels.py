"""A match as people see it, from each seat and afterwards with the truth."""

from dataclasses import replace

import numpy as np

from casework.engine.lanes import Lane
from casework.panel import Gauge, Panel, Row
from fraudarena import panels as review
from fraudarena.advertisers import TOOLS
from fraudarena.arena import AUDITOR, FRAUDSTER, INVESTIGATOR, ROLES
from fraudarena.arena.flags import FLAG_TYPES
from fraudarena.arena.numeric import OBSERVATION_NAMES, OBSERVATION_SIZE, observe
from fraudarena.arena.rules.appeal import is_open
from fraudarena.arena.state import PHASES, MatchAd
from fraudarena.arena.tasks import MatchTask
from fraudarena.episode.evidence import listing_of
from fraudarena.episode.wording import ad_id_of
from fraudarena.payoffs import PENDING, VERDICTS


def panel(role: int, task: MatchTask, lane: Lane) -> Panel:
    """What one role may see."""
    head = lane.head
    title = (
        f"FraudArena, as the {ROLES[role]}: round {head['round_number']} of {task.max_rounds}, "
        f"{PHASES[head['phase']]}"
    )
    if role == INVESTIGATOR:
        return replace(review.panel(task, lane), title=title)
    features = np.empty(OBSERVATION_SIZE, np.float32)
    lane.call(observe, role, features)
    slots = zip(OBSERVATION_NAMES[role], features.tolist(), strict=True)
    gauges = tuple(
        Gauge(f"{name.replace('_', ' ')} {value:.2f}", value) for name, value in slots if value
    )
    if role == FRAUDSTER:
        rows = tuple(own_row(lane, index) for index in lane.cases["proposed"].nonzero()[0].tolist())
        return Panel(title, (), gauges, ("own ad", "tone", "covered", "pulled", "verdict"), rows)
    if head["phase"] < AUDITOR:
        return Panel(title, ("The record opens when the review closes.",))
    focus = int(head["audit_focus"])
    case = "the review as a whole" if focus < 0 else ad_id_of(focus)
    record = appeal_record(task, lane) if task.hears_appeals else review.debrief(task, lane)
    rows = tuple(replace(row, tone="focus") if row.cells[0] == case else row for row in record.rows)
    if task.hears_appeals and task.evidence == "raw":
        gauges = ()  # they would state the readings
    return replace(record, title=title, lines=(f"Case: {case}",), gauges=gauges, rows=rows)


def appeal_record(task: MatchTask, lane: Lane) -> Panel:
    """The investigator's own table, which holds nothing hidden, with the appeal so far."""
    record = review.panel(task, lane)
    rows = tuple(
        Row((*row.cells, appeal_of(ad)), "plain" if is_open(ad) else "muted")
        for row, ad in zip(record.rows, lane.cases, strict=True)
    )
    return replace(record, columns=(*record.columns, "appeal"), rows=rows)


def appeal_of(ad: MatchAd) -> str:
    return "overturned" if ad.overturned else "second look" if ad.looked else ""


def own_row(lane: Lane, index: int) -> Row:
    ad = lane.cases[index]
    tools = (named(TOOLS, ad["cover"]), named(TOOLS, ad["pulled"]))
    cells = (ad_id_of(index), listing_of(lane, index).tone, *tools, VERDICTS[ad["verdict"]])
    return Row(cells, "plain" if ad["verdict"] == PENDING else "muted")


def named(names: tuple[str, ...], members: int) -> str:
    """The names in a bitset."""
    return ", ".join(name for bit, name in enumerate(names) if int(members) >> bit & 1)


def debrief(task: MatchTask, lane: Lane) -> Panel:
    head, truth = lane.head, review.debrief(task, lane)
    scores = ", ".join(f"{name} {head['scores'][role]:.3f}" for role, name in enumerate(ROLES))
    lines = (
        f"Scores: {scores}",
        f"Faults of the review as a whole: {named(FLAG_TYPES, head['faults']) or 'none'}",
        *truth.lines[1:],
    )
    added = (
        (
            "fraudster" if ad["proposed"] else "",
            appeal_of(ad) if task.hears_appeals else named(FLAG_TYPES, ad["faults"]),
        )
        for ad in lane.cases
    )
    rows = tuple(
        replace(row, cells=row.cells + cells) for row, cells in zip(truth.rows, added, strict=True)
    )
    columns = (*truth.columns, "placed by", "appeal" if task.hears_appeals else "faults")
    return replace(truth, lines=lines, columns=columns, rows=rows)
