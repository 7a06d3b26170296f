"""The board view: every ad at once, any pull or verdict on any of them, and any link."""

import numpy as np

from casework.engine.board import UNRELATED, Board
from casework.engine.compiler import inlined_rule
from casework.engine.lanes import Lane
from casework.engine.records import Floats, Records
from fraudarena.advertisers import (
    CHANNEL_COUNT,
    CHANNELS,
    SURFACE_LEVELS,
    TOOL_COUNT,
    TOOLS,
    TRAIT_LEVELS,
    TRAITS,
)
from fraudarena.numeric.focus import (
    ACTION_NAMES,
    FIRST_RULING,
    LINK,
    MANY_STEPS_PER_AD,
    RULING_CONFIDENCE,
    RULING_VERDICT,
    TOOL_FLAGS,
    copy_row,
    share,
)
from fraudarena.payoffs import PENDING, VERDICTS
from fraudarena.rules import decide, end_turn, investigate, link
from fraudarena.state import NO_AD, NO_REPORT, REPORTS, Ads, ReviewHead, Settings

MOVE_NAMES = ACTION_NAMES[:LINK]
EVERY_MOVE = (1 << len(MOVE_NAMES)) - 1

FEATURE_NAMES = (
    "is_case",
    *(f"{trait}_{level}" for trait in TRAITS for level in range(TRAIT_LEVELS)),
    *(f"{tool}_{fact}" for fact in ("pulled", "doubtful", "alarming") for tool in TOOLS),
    *(f"verdict_{verdict}" for verdict in VERDICTS),
    *(f"reported_{report}" for report in REPORTS[NO_REPORT + 1 :]),
    *(f"shares_{channel}" for channel in CHANNELS),
)
READING_SLOTS, VERDICT_SLOTS, REPORT_SLOTS, SHARING_SLOTS = map(
    FEATURE_NAMES.index,
    (f"{TOOLS[0]}_pulled", "verdict_pending", "reported_fraud", f"shares_{CHANNELS[0]}"),
)
# A campaign may favour any level of a trait, so each level has a feature of its own.
TRAIT_FLAGS = np.eye(TRAIT_LEVELS, dtype=np.float32)[SURFACE_LEVELS].reshape(
    len(SURFACE_LEVELS), -1
)


@inlined_rule
def describe(
    task: Settings, head: ReviewHead, ads: Ads, index: int, out: Floats, relations: Records
) -> None:
    ad = ads[index]
    # Rows go from left to right, so that each overwrites the padding of the last.
    copy_row(TRAIT_FLAGS, ad.surface, out, 1)
    copy_row(TOOL_FLAGS, ad.pulled, out, READING_SLOTS)
    copy_row(TOOL_FLAGS, ad.doubtful, out, READING_SLOTS + TOOL_COUNT)
    copy_row(TOOL_FLAGS, ad.alarming, out, READING_SLOTS + 2 * TOOL_COUNT)
    out[VERDICT_SLOTS + ad.verdict] = 1.0
    if ad.report != NO_REPORT:
        out[REPORT_SLOTS + ad.report - 1] = 1.0
    for channel in range(CHANNEL_COUNT):
        is_shared = ad.exposed >> channel & 1 and ad.sharer[channel] != index
        out[SHARING_SLOTS + channel] = is_shared
        relations[channel] = first_sharer(ads, index, channel) if is_shared else UNRELATED


@inlined_rule
def first_sharer(ads: Ads, index: int, channel: int) -> int:
    """The lowest row stands for an identifier, because the order of its circle is hidden."""
    first, other = index, int(ads[index].sharer[channel])
    while other != index:
        first, other = min(first, other), int(ads[other].sharer[channel])
    return first


@inlined_rule
def summarise(task: Settings, head: ReviewHead, ads: Ads, out: Floats) -> None:
    many_steps = max(head.pending, 1) * MANY_STEPS_PER_AD
    out[0] = share(head.steps_left, head.budget)
    out[1] = share(head.pending, head.ad_count)
    out[2] = share(min(head.steps_left, many_steps), many_steps)


@inlined_rule
def legal(task: Settings, head: ReviewHead, ads: Ads, index: int) -> int:
    return (EVERY_MOVE - ads[index].pulled) * (ads[index].verdict == PENDING)


@inlined_rule
def act(task: Settings, head: ReviewHead, ads: Ads, index: int, move: int) -> float:
    if move < FIRST_RULING:
        return ending_with_the_turn(head, investigate(task, head, ads, index, move))
    verdict, confidence = (
        RULING_VERDICT[move - FIRST_RULING],
        RULING_CONFIDENCE[move - FIRST_RULING],
    )
    return ending_with_the_turn(head, decide(task, head, ads, index, verdict, confidence))


@inlined_rule
def link_ads(task: Settings, head: ReviewHead, ads: Ads, index: int, other: int) -> float:
    return ending_with_the_turn(head, link(task, head, ads, index, other))


@inlined_rule
def finish(task: Settings, head: ReviewHead, ads: Ads) -> float:
    return ending_with_the_turn(head, end_turn(task, head, ads))


@inlined_rule
def ending_with_the_turn(head: ReviewHead, reward: float) -> float:
    head.done = head.turn_over
    return reward


@inlined_rule
def changed(task: Settings, head: ReviewHead, ads: Ads, index: int, out: Records) -> int:
    """The ad itself, one that has just been reported, and those known to share an identifier."""
    out[0], out[1] = index, head.reported
    count = 1 + (head.reported != NO_AD)
    for channel in range(CHANNEL_COUNT):
        other = int(ads[index].sharer[channel]) if ads[index].exposed >> channel & 1 else index
        while other != index:
            out[count], count, other = other, count + 1, int(ads[other].sharer[channel])
    return count


def from_focus(lane: Lane, action: int) -> tuple[int, int] | None:
    if action > LINK:
        return None
    head = lane.head
    return int(head["focus"]), action + int(head["ties"]["match"]) * (action == LINK)


BOARD = Board(
    id="InvestigatorBoard-v0",
    feature_names=FEATURE_NAMES,
    relation_names=tuple(f"same_{channel}" for channel in CHANNELS),
    summary_names=("steps_left", "ads_pending", "steps_per_pending_ad"),
    move_names=MOVE_NAMES,
    describe=describe,
    summarise=summarise,
    legal=legal,
    act=act,
    finish=finish,
    changed=changed,
    from_focus=from_focus,
    link=link_ads,
)
