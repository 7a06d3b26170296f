"""The typed action that each numeric one equals."""

from typing import Any

from casework.engine.lanes import Lane
from fraudarena.advertisers import TOOLS
from fraudarena.arena import AUDITOR, FRAUDSTER, ROLES
from fraudarena.arena.flags import FIRST_FRAUDSTER_FLAG, FLAG_TYPES
from fraudarena.arena.match.fraudster import composed_listing
from fraudarena.arena.numeric import appeal, auditor, fraudster
from fraudarena.arena.panels import named
from fraudarena.arena.rules.audit import tying_tools
from fraudarena.arena.rules.proposals import next_row
from fraudarena.arena.state import WHOLE_REVIEW
from fraudarena.arena.tasks import MatchTask
from fraudarena.episode import episode
from fraudarena.episode.evidence import listing_of
from fraudarena.episode.wording import ad_id_of
from fraudarena.models import ACTION_MODELS, AuditorAction, FraudsterAction

PASSES = ("end_turn", "end_turn", "submit_audit_report")


def pass_of(role: int) -> Any:
    """The typed action by which a role gives up the rest of its turn."""
    return ACTION_MODELS[ROLES[role]](action_type=PASSES[role])


def typed_action(task: MatchTask, lane: Lane, action: int) -> Any:
    """For whoever moves. `next`, and the fraudster's drafting, have none."""
    head = lane.head
    if head["phase"] == FRAUDSTER:
        return fraudster_action(lane, action)
    if head["phase"] == AUDITOR:
        focus = int(head["audit_focus"])
        target = None if focus == WHOLE_REVIEW else ad_id_of(focus)
        if action > auditor.NEXT:
            return appeal_action(action, target)
        return None if action == auditor.NEXT else flag_action(action, target)
    typed = episode.typed_action(task, lane, action)
    if typed and typed.action_type == "verdict":
        focus = int(head["focus"])
        tools = named(TOOLS, lane.cases[focus]["pulled"] | tying_tools(lane.cases, focus))
        typed.rationale = f"Grounds: {tools or 'the copy and the account alone'}."
    return typed


def fraudster_action(lane: Lane, action: int) -> FraudsterAction | None:
    head = lane.head
    if action < fraudster.FIRST_PROPOSE:
        return None
    if action > fraudster.CLONE:
        return FraudsterAction.model_validate({"action_type": fraudster.ACTION_NAMES[action]})
    if action == fraudster.CLONE:
        copy = listing_of(lane, int(head["last_original"])).ad_copy
    else:
        copy = composed_copy(lane, action - fraudster.FIRST_PROPOSE)
    return proposal(copy, int(head["draft_cover"]), bool(head["draft_reuse"]))


def composed_copy(lane: Lane, lure: int) -> str:
    """The organic composer's wording for the next proposal. It depends on nothing hidden."""
    return composed_listing(lane, lane.call(next_row), lure).ad_copy


def proposal(copy: str, cover: int, reuse: bool) -> FraudsterAction:
    tools = [name for tool, name in enumerate(TOOLS) if cover >> tool & 1]
    fields = {"action_type": "propose_ad", "ad_copy": copy, "cover": tools, "reuse": reuse}
    return FraudsterAction.model_validate(fields)


def appeal_action(action: int, ad_id: str | None) -> AuditorAction:
    fields = {"action_type": appeal.ACTION_NAMES[action], "target_ad_id": ad_id}
    return AuditorAction.model_validate(fields)


def flag_action(flag: int, ad_id: str | None) -> AuditorAction:
    return AuditorAction(
        action_type="flag_investigator" if flag < FIRST_FRAUDSTER_FLAG else "flag_fraudster",
        flag_type=FLAG_TYPES[flag],
        target_ad_id=ad_id,
    )
