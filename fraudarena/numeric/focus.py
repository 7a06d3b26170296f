"""The numeric view: one ad in focus, with a summary of the rest.

An appeal or a complaint interrupts the pass. Its ad is shown again until `next` dismisses it.
"""

import numpy as np

from casework.engine.compiler import inlined_rule
from casework.engine.records import Floats
from casework.engine.rules import Rules
from fraudarena.advertisers import (
    CHANNEL_COUNT,
    CHANNELS,
    CLEAN,
    READINGS,
    SURFACE_LEVELS,
    TOOL_COUNT,
    TOOLS,
    TRAIT_LEVELS,
    TRAITS,
)
from fraudarena.generate import draw_queue
from fraudarena.numeric.order import STRONGEST_MATCH, begin_turn, look_ahead, move_on, update_ties
from fraudarena.payoffs import APPROVE, ESCALATE, REJECT, VERDICTS
from fraudarena.rules import MEASURE_NAMES, decide, end_turn, investigate, link, measure, waste_step
from fraudarena.state import FOUND_FRAUD, NO_AD, Ad, Ads, ReviewHead, Settings

CONFIDENCES = {"likely": 0.7, "sure": 0.95}
RULINGS = [(verdict, level) for verdict in (APPROVE, REJECT, ESCALATE) for level in CONFIDENCES]
RULING_VERDICT = np.array([verdict for verdict, _ in RULINGS])
RULING_CONFIDENCE = np.array([CONFIDENCES[level] for _, level in RULINGS])

# A tool's action has the tool's own number.
ACTION_NAMES = (
    *(f"investigate_{tool}" for tool in TOOLS),
    *(f"{VERDICTS[verdict]}_{level}" for verdict, level in RULINGS),
    "link",
    "next",
    "end_turn",
)
FIRST_RULING = TOOL_COUNT
LINK, NEXT, END_TURN = map(ACTION_NAMES.index, ("link", "next", "end_turn"))
ALL_BUT_LINK = (1 << len(ACTION_NAMES)) - 1 - (1 << LINK)
AFTER_A_REPORT = 1 << NEXT | 1 << END_TURN

OBSERVATION_NAMES = (
    *TRAITS,
    *(f"{tool}_{fact}" for fact in ("pulled", "doubtful", "alarming") for tool in TOOLS),
    *(f"{count}_{reading}" for reading in READINGS[CLEAN:] for count in ("any", "two")),
    *(f"sharers_of_{channel}" for channel in CHANNELS),
    "sharers_rejected",
    "sharers_alarming",
    "sharers_cleared",
    "can_link",
    "match_strength",
    "steps_left",
    "ads_left",
    "steps_per_ad_left",
)
READING_SLOTS, TOTAL_SLOTS, SHARER_SLOTS, TIE_SLOTS, PROGRESS_SLOTS = map(
    OBSERVATION_NAMES.index,
    (
        f"{TOOLS[0]}_pulled",
        "any_clean",
        "sharers_of_registrar",
        "sharers_rejected",
        "steps_left",
    ),
)

# A report is shown in these two with no sharer counted, which no other observation does.
FRAUD_REPORT_SLOT, OTHER_REPORT_SLOT = map(
    OBSERVATION_NAMES.index, ("sharers_rejected", "sharers_cleared")
)

# The values at which slots reach 1.
MANY_SHARERS = 2
MANY_STEPS_PER_AD = 5

TRAIT_VALUES = (SURFACE_LEVELS / (TRAIT_LEVELS - 1)).astype(np.float32)
# Zeros pad each row to a whole vector, since part of one is many times slower to copy.
FLAG_COLUMNS = np.arange(8)
TOOL_FLAGS = (np.arange(1 << TOOL_COUNT)[:, None] >> FLAG_COLUMNS & 1).astype(np.float32)
# Whether a set holds any tool, and two. Learners pick flags up sooner than fractions.
TOOL_TOTAL = (TOOL_FLAGS.sum(axis=1, keepdims=True) >= (1, 2)).astype(np.float32)


@inlined_rule
def start(task: Settings, head: ReviewHead, ads: Ads, tables: tuple[()]) -> None:
    draw_queue(task, head, ads)
    begin_turn(head, ads)


@inlined_rule
def legal(task: Settings, head: ReviewHead, ads: Ads) -> int:
    if head.reported != NO_AD:
        return AFTER_A_REPORT
    return ALL_BUT_LINK - ads[head.focus].pulled + ((head.ties.match != NO_AD) << LINK)


@inlined_rule
def play(task: Settings, head: ReviewHead, ads: Ads, action: int) -> float:
    """Play a legal action within a turn. A verdict moves on, so links come before it."""
    reward = 0.0
    if action < FIRST_RULING:
        reward = investigate(task, head, ads, head.focus, action)
    elif action < LINK:
        ruling = action - FIRST_RULING
        verdict, confidence = RULING_VERDICT[ruling], RULING_CONFIDENCE[ruling]
        reward = decide(task, head, ads, head.focus, verdict, confidence)
        move_on(head, ads)
    elif action == NEXT and head.reported != NO_AD:
        head.reported = NO_AD
    elif action == NEXT:
        move_on(head, ads)
    elif action == LINK:
        reward = link(task, head, ads, head.focus, head.ties.match)
    else:
        reward = end_turn(task, head, ads)
    update_ties(head, ads)
    return reward


@inlined_rule
def act(task: Settings, head: ReviewHead, ads: Ads, action: int) -> float:
    reward = play(task, head, ads, action)
    head.done = head.turn_over
    return reward


@inlined_rule
def refuse(task: Settings, head: ReviewHead, ads: Ads) -> float:
    reward = waste_step(task, head, ads)
    head.done = head.turn_over
    return reward


@inlined_rule
def observe(task: Settings, head: ReviewHead, ads: Ads, out: Floats) -> None:
    # Reading the fields before any write lets the compiler copy each row as a vector.
    # Rows go from left to right, so that each overwrites the padding of the last.
    ad, ties = ads[head.focus if head.reported == NO_AD else head.reported], head.ties
    surface, pulled, doubtful, alarming = ad.surface, ad.pulled, ad.doubtful, ad.alarming
    copy_row(TRAIT_VALUES, surface, out, 0)
    copy_row(TOOL_FLAGS, pulled, out, READING_SLOTS)
    copy_row(TOOL_FLAGS, doubtful, out, READING_SLOTS + TOOL_COUNT)
    copy_row(TOOL_FLAGS, alarming, out, READING_SLOTS + 2 * TOOL_COUNT)
    copy_row(TOOL_TOTAL, pulled ^ doubtful ^ alarming, out, TOTAL_SLOTS)
    copy_row(TOOL_TOTAL, doubtful, out, TOTAL_SLOTS + 2)
    copy_row(TOOL_TOTAL, alarming, out, TOTAL_SLOTS + 4)
    if head.reported != NO_AD:
        out[FRAUD_REPORT_SLOT if ad.report == FOUND_FRAUD else OTHER_REPORT_SLOT] = 1.0
    elif ties.known:
        for channel in range(CHANNEL_COUNT):
            out[SHARER_SLOTS + channel] = min(ties.shared[channel], MANY_SHARERS) / MANY_SHARERS
        out[TIE_SLOTS] = min(ties.rejected, MANY_SHARERS) / MANY_SHARERS
        out[TIE_SLOTS + 1] = min(ties.alarming, MANY_SHARERS) / MANY_SHARERS
        out[TIE_SLOTS + 2] = min(ties.cleared, MANY_SHARERS) / MANY_SHARERS
        out[TIE_SLOTS + 3] = ties.match != NO_AD
        out[TIE_SLOTS + 4] = ties.match_strength / STRONGEST_MATCH
    ads_left = head.line_length - head.position
    out[PROGRESS_SLOTS] = share(head.steps_left, head.budget)
    out[PROGRESS_SLOTS + 1] = share(ads_left, head.ad_count)
    many_steps = max(ads_left, 1) * MANY_STEPS_PER_AD
    out[PROGRESS_SLOTS + 2] = share(min(head.steps_left, many_steps), many_steps)


@inlined_rule
def share(part: int, whole: int) -> np.float32:
    return np.float32(part) / np.float32(whole)


@inlined_rule
def copy_row(table: Floats, row: int, out: Floats, first_slot: int) -> None:
    for column in range(table.shape[1]):
        out[first_slot + column] = table[row, column]


RULES = Rules(
    ReviewHead,
    Ad,
    start,
    legal,
    act,
    refuse,
    observe,
    measure,
    OBSERVATION_NAMES,
    ACTION_NAMES,
    MEASURE_NAMES,
    look_ahead=look_ahead,
    cost_field="others_rejected",
    observation_range=(0.0, 1.0),
)
