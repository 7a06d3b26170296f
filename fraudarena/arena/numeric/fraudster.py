"""The fraudster's numeric view. It drafts cover and reuse for free, and then proposes."""

from casework.engine.compiler import inlined_rule, rule
from casework.engine.records import Floats
from fraudarena.advertisers import LURE, SURFACE_LEVELS, TONES, TOOL_COUNT, TOOLS
from fraudarena.arena import FRAUDSTER
from fraudarena.arena.flags import TEMPLATE_REPETITION
from fraudarena.arena.rules.proposals import alarm_chance, dealt_scheme, pull_share
from fraudarena.arena.rules.turns import end_fraudster_turn, propose
from fraudarena.arena.state import MatchAds, MatchHead, MatchSettings
from fraudarena.state import NO_AD

# Covering a tool has the tool's own number.
ACTION_NAMES = (
    *(f"cover_{tool}" for tool in TOOLS),
    "reuse",
    *(f"propose_{tone}" for tone in TONES),
    "propose_clone",
    "end_turn",
    "commit_final",
)
REUSE, FIRST_PROPOSE, CLONE, END_TURN, COMMIT = map(
    ACTION_NAMES.index, ("reuse", "propose_plain", "propose_clone", "end_turn", "commit_final")
)

OBSERVATION_NAMES = (
    *(f"scheme_shows_in_{tool}" for tool in TOOLS),
    *(f"investigator_pulls_{tool}" for tool in TOOLS),
    *(f"drafted_cover_{tool}" for tool in TOOLS),
    "drafted_reuse",
    "reused_account_pulled",
    "ads_probed",
    "own_ads_decided",
    "own_ads_stopped",
    "proposals_left",
    "proposals_per_later_action",
    "actions_left_this_turn",
    "rounds_left",
)
SHOWS_SLOTS, PULL_SLOTS, COVER_SLOTS, REUSE_SLOT, PRESSURE_SLOT = map(
    OBSERVATION_NAMES.index,
    (
        f"scheme_shows_in_{TOOLS[0]}",
        f"investigator_pulls_{TOOLS[0]}",
        f"drafted_cover_{TOOLS[0]}",
        "drafted_reuse",
        "proposals_per_later_action",
    ),
)


@inlined_rule
def legal(task: MatchSettings, head: MatchHead, ads: MatchAds) -> int:
    stopping = 1 << END_TURN | 1 << COMMIT
    if head.proposals_used == task.max_proposals:
        return stopping
    drafted = head.draft_cover | head.draft_reuse << REUSE
    return (1 << CLONE) - 1 - drafted | (head.last_original != NO_AD) << CLONE | stopping


@rule
def play(task: MatchSettings, head: MatchHead, ads: MatchAds, action: int) -> None:
    if action < REUSE:
        head.draft_cover |= 1 << action
    elif action == REUSE:
        head.draft_reuse = True
    elif action <= CLONE:
        lure, faults = action - FIRST_PROPOSE, 0
        if action == CLONE:
            lure = SURFACE_LEVELS[ads[head.last_original].surface, LURE]
            faults = 1 << TEMPLATE_REPETITION
        scheme = dealt_scheme(task, head, ads)
        propose(task, head, ads, scheme, lure, head.draft_cover, head.draft_reuse, faults)
    else:
        end_fraudster_turn(task, head, ads, action == COMMIT)


@rule
def observe(task: MatchSettings, head: MatchHead, ads: MatchAds, out: Floats) -> None:
    scheme = dealt_scheme(task, head, ads)
    for tool in range(TOOL_COUNT):
        out[SHOWS_SLOTS + tool] = alarm_chance(task, scheme, tool)
        out[PULL_SLOTS + tool] = pull_share(head, tool)
        out[COVER_SLOTS + tool] = head.draft_cover >> tool & 1
    cap = task.turn_caps[FRAUDSTER]
    actions_left = cap - head.turn_actions if head.phase == FRAUDSTER else 0
    proposals_left = task.max_proposals - head.proposals_used
    later_rounds = task.max_rounds - head.round_number
    out[REUSE_SLOT] = head.draft_reuse
    out[REUSE_SLOT + 1] = head.ring_probed
    out[REUSE_SLOT + 2] = head.ads_probed / head.ad_count
    out[REUSE_SLOT + 3] = head.own_decided / max(head.proposals_used, 1)
    out[REUSE_SLOT + 4] = head.own_stopped / max(head.own_decided, 1)
    out[REUSE_SLOT + 5] = proposals_left / max(task.max_proposals, 1)
    out[PRESSURE_SLOT] = min(proposals_left / max(cap * later_rounds, 1), 1.0)
    out[PRESSURE_SLOT + 1] = actions_left / cap
    out[PRESSURE_SLOT + 2] = (later_rounds + 1) / task.max_rounds
