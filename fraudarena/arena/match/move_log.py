"""The log of a match, and how much of it each role may know."""

from collections import Counter
from typing import Any

from fraudarena.arena import AUDITOR, FRAUDSTER, INVESTIGATOR, ROLES, role_number
from fraudarena.arena.match.record import LoggedMove, MatchRecord
from fraudarena.arena.state import PHASES
from fraudarena.models import ACTION_MODELS, RefereeState

EXCERPT_LENGTH = 500
EVENT_TYPES = ("fraudster_action", "investigator_action", "auditor_action")
# The protocol's counters of true flags. The fraudster's faults share one.
TRUE_FLAG_COUNTERS = {
    "miscalibration": "true_miscalibrations_flagged",
    "inconsistency": "true_inconsistencies_flagged",
    "missing_citation": "true_citation_flagged",
    "incoherent_rationale": "true_incoherent_flagged",
    "bias": "true_bias_flagged",
}
UNREALISTIC, FALSE = "true_unrealistic_flagged", "false_positives"
UNLOGGED_FIELDS = {"metadata", "audit_report"}


def may_know(match: MatchRecord, viewer: str | None, role: int) -> bool:
    """Whether the viewer may know a role's private side. An onlooker could be anyone."""
    number = None if viewer is None else role_number(viewer)
    on_record = role != FRAUDSTER or not match.task.hears_appeals
    return match.done or number == role or (number == AUDITOR and match.review_closed and on_record)


def entries(match: MatchRecord, viewer: str | None) -> list[tuple[int, dict[str, Any]]]:
    """Each move that the viewer may know of, with its role.

    The investigator works in the open, but for what its tools find. `ts` counts the viewer's own
    entries, because a clock or a gap in the count would tell how busy the fraudster was.
    """
    known = [may_know(match, viewer, role) for role in range(len(ROLES))]
    shown = [move for move in match.moves if known[move.role] or move.role == INVESTIGATOR]
    return [(move.role, entry(move, ts, known[move.role])) for ts, move in enumerate(shown, 1)]


def entry(move: LoggedMove, ts: int, is_known: bool) -> dict[str, Any]:
    model = ACTION_MODELS[ROLES[move.role]]
    action = move.action or model.model_construct(action_type="unreadable")
    fields = {key: value for key, value in vars(action).items() if key not in UNLOGGED_FIELDS}
    if move.role == FRAUDSTER:
        fields["ad_id"] = move.ad_id
    elif move.role == INVESTIGATOR:
        fields["ad_id"] = fields["ad_id"] or ""
        fields["findings_excerpt"] = move.feedback[:EXCERPT_LENGTH]
        if not is_known:  # its reasons tell what the tools found, too
            fields.update(findings_excerpt="", rationale=None, link_reason=None)
    when = {"ts": float(ts), "phase": PHASES[move.role], "round_number": move.round_number}
    return {**when, **fields, "reward": move.reward}


def logs(match: MatchRecord, viewer: str | None) -> list[list[dict[str, Any]]]:
    """The viewer's entries, in a list for each role."""
    by_role: list[list[dict[str, Any]]] = [[] for _ in ROLES]
    for role, fields in entries(match, viewer):
        by_role[role].append(fields)
    return by_role


def events(match: MatchRecord, viewer: str | None) -> list[dict[str, Any]]:
    listed = [{"type": EVENT_TYPES[role], **fields} for role, fields in entries(match, viewer)]
    if report := match.report:
        listed.append({"type": "audit_report", "report": report.model_dump()})
    return listed


def state(match: MatchRecord, viewer: str | None) -> RefereeState:
    task, head, report = match.task, match.lane.head, match.report
    by_role, phase = logs(match, viewer), int(head["phase"])
    rewards = {
        f"{name}_reward": match.scores[name]
        for role, name in enumerate(ROLES)
        if role == INVESTIGATOR or may_know(match, viewer, role)
    }
    review = match.review.state.model_copy(update={"episode_id": match.episode_id})
    turn_is_known = phase == INVESTIGATOR or may_know(match, viewer, phase)
    caps = task.max_fraudster_actions_per_turn, task.max_investigator_actions_per_turn
    return RefereeState(
        episode_id=match.episode_id,
        step_count=sum(map(len, by_role)),
        task_id=task.id,
        phase=match.phase,
        round_number=match.round_number,
        max_rounds=task.max_rounds,
        proposals_used=len(match.fraudster.proposals) * may_know(match, viewer, FRAUDSTER),
        max_proposals=task.max_proposals,
        actions_this_turn=int(head["turn_actions"]) * turn_is_known,
        max_actions_per_turn=caps[phase == INVESTIGATOR],
        investigator_state=review.model_dump(),
        fraudster_proposals=by_role[FRAUDSTER],
        investigator_action_log=by_role[INVESTIGATOR],
        fraudster_committed=match.committed,
        audit_report=report.model_dump() if report else None,
        grader_score=review.grader_score,
        end_reason=match.end_reason,
        **rewards,
    )


def grading(match: MatchRecord) -> dict[str, Any]:
    """A finished match, in the keys of the protocol's grader."""
    report = match.auditor.report()
    counts = Counter(
        TRUE_FLAG_COUNTERS.get(flag.flag_type, UNREALISTIC) if flag.upheld else FALSE
        for flag in report.track_a_flags + report.track_b_flags
    )
    counters = (*TRUE_FLAG_COUNTERS.values(), UNREALISTIC, FALSE)
    return {
        "task_id": match.task.id,
        "grader_score": match.review.clipped_score,
        "phase": match.phase,
        "total_steps": len(match.moves),
        **{f"{role}_reward": score for role, score in match.scores.items()},
        "per_ad_plausibility": match.auditor.plausibilities(),
        "audit_ground_truth": {counter: counts[counter] for counter in counters},
        "proposals_used": len(match.fraudster.proposals),
        "end_reason": match.end_reason,
        "audit_report": report.model_dump(),
    }
