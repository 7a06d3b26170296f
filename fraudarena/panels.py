"""A review as people see it: while it runs, and afterwards with the truth."""

from collections.abc import Iterator

from casework.engine.lanes import Lane
from casework.panel import Gauge, Panel, Row, Tone
from fraudarena.advertisers import (
    ACCOUNT_AGE_DAYS,
    CHANNELS,
    MARKETS,
    MARKS,
    NO_TOOL,
    PAYMENT_TYPES,
    READINGS,
    TONES,
    TOOL_COUNT,
    TOOL_PAIRS,
    TOOLS,
)
from fraudarena.episode.dossier import UNREAD
from fraudarena.episode.evidence import known_circle, listing_of, reading_of
from fraudarena.episode.grading import true_rings
from fraudarena.episode.scorecard import story_of
from fraudarena.episode.wording import ad_id_of
from fraudarena.payoffs import PENDING, RIGHT_VERDICT, VERDICTS
from fraudarena.rules import group_of
from fraudarena.state import NO_AD, REPORTS
from fraudarena.tasks import ReviewTask

SYMBOLS = ("·", "o", "?", "!")  # by reading
RAW_SYMBOLS, RAW_READINGS = ("·", "x", "x", "x"), ("", UNREAD, UNREAD, UNREAD)
LEVEL_NAMES = (
    [f"{tone} copy" for tone in TONES],
    [f"accounts {days[0]} to {days[-1]} days old" for days in ACCOUNT_AGE_DAYS],
    [f"{market} audiences" for market in MARKETS],
    [f"payment by {payment}" for payment in PAYMENT_TYPES],
)
LEGEND = "History, page, payment, targeting, campaign, policy: "


def panel(task: ReviewTask, lane: Lane) -> Panel:
    head = lane.head
    count, focus = int(head["ad_count"]), int(head["focus"])
    steps_left, decided = int(head["steps_left"]), count - int(head["pending"])
    is_raw = task.evidence == "raw"
    key = "x pulled" if is_raw else "o clean, ? doubtful, ! alarming"
    return Panel(
        title=f"FraudArena: {task.name}",
        lines=(*focus_lines(lane, focus, RAW_READINGS if is_raw else READINGS), LEGEND + key),
        gauges=(
            Gauge(f"{steps_left} steps left", steps_left / int(head["budget"])),
            Gauge(f"{decided} of {count} ads decided", decided / count),
        ),
        columns=("ad", "copy", "age", "audience", "pays by", "evidence", "shares with", "verdict"),
        rows=tuple(queue_row(lane, index, index == focus, is_raw) for index in range(count)),
    )


def focus_lines(lane: Lane, index: int, words: tuple[str, ...]) -> tuple[str, ...]:
    readings = ((name, reading_of(lane, index, tool)) for tool, name in enumerate(TOOLS))
    found = ", ".join(f"{name} {words[reading]}" for name, reading in readings if reading)
    match = int(lane.head["ties"]["match"])
    return (
        f"{ad_id_of(index)}: {listing_of(lane, index).ad_copy}",
        f"Found: {found or 'nothing yet'}"
        + ("" if match == NO_AD else f". Best match for a link: {ad_id_of(match)}"),
    )


def symbols(lane: Lane, index: int, is_raw: bool = False) -> str:
    shown = RAW_SYMBOLS if is_raw else SYMBOLS
    return " ".join(shown[reading_of(lane, index, tool)] for tool in range(TOOL_COUNT))


def queue_row(lane: Lane, index: int, in_focus: bool, is_raw: bool) -> Row:
    listing, verdict = listing_of(lane, index), int(lane.cases[index]["verdict"])
    report = REPORTS[lane.cases[index]["report"]]
    circles = (known_circle(lane, index, channel) for channel in range(len(CHANNELS)))
    sharers = sorted({other for circle in circles for other in circle} - {index})
    cells = (
        listing.ad_id,
        listing.tone,
        f"{listing.account_age_days} d",
        listing.market,
        listing.payment_type,
        symbols(lane, index, is_raw),
        ", ".join(str(other + 1) for other in sharers),
        "" if verdict == PENDING else VERDICTS[verdict] + (f", found {report}" if report else ""),
    )
    return Row(cells, "focus" if in_focus else "plain" if verdict == PENDING else "muted")


def debrief(task: ReviewTask, lane: Lane) -> Panel:
    ads, count = lane.cases, int(lane.head["ad_count"])
    lines = [f"Score: {lane.head['score']:.3f}"]
    lines += day_lines(task, lane)
    for ring in true_rings(lane):
        parts = len({int(group_of(ads, index)) for index in ring.members})
        joined = f"{len(ring.members) - parts} of {len(ring.members) - 1} links made"
        lines.append(f"Ring ({ring.shape}): {', '.join(ring.ad_ids)}; {joined}")
    return Panel(
        title="What the ads really were",
        lines=tuple(lines),
        columns=("ad", "advertiser", "evidence", "right verdict", "given"),
        rows=tuple(truth_row(lane, index) for index in range(count)),
    )


def day_lines(task: ReviewTask, lane: Lane) -> Iterator[str]:
    head = lane.head
    for campaign in range(task.campaigns):
        trait, level = MARKS[head["campaign_marks"][campaign]]
        tools = " and ".join(TOOLS[tool] for tool in TOOL_PAIRS[head["campaign_tools"][campaign]])
        yield f"Campaign marked by {LEVEL_NAMES[trait][level]}, and exposed by {tools}"
    if task.misfire and head["misfiring_tool"] != NO_TOOL:
        yield f"Misfiring: {TOOLS[head['misfiring_tool']]}"


def truth_row(lane: Lane, index: int) -> Row:
    kind, given = int(lane.cases[index]["kind"]), int(lane.cases[index]["verdict"])
    right = int(RIGHT_VERDICT[kind])
    tone: Tone = "muted" if given == PENDING else "good" if given == right else "bad"
    verdict = "went live" if given == PENDING else VERDICTS[given]
    return Row(
        (ad_id_of(index), story_of(lane, index), symbols(lane, index), VERDICTS[right], verdict),
        tone,
    )
