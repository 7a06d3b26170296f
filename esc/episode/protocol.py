"""A step described in the ESC protocol's terms, as plain values that a server can send at once."""

from typing import Any, NamedTuple

import numpy as np

from casework.engine.records import record_dtype, tuple_type
from casework.episode import Episode
from esc import terms
from esc.episode.quality import Wording
from esc.models import Action, Observation
from esc.reader import Reading
from esc.rules.message import FAINT
from esc.rules.score import ceiling, outcome
from esc.rules.turn import COLLAPSED_TRUST
from esc.state import SeekerHead
from esc.tasks import ESCTask

BARE_BELOW = 8  # characters
INTERROGATION = 3  # questions in one message
UNREAD = Wording(Reading(), Reading())
HEAD = record_dtype(SeekerHead)

Fields = dict[str, Any]
PlainHead = tuple_type(__name__, "PlainHead", SeekerHead)


class Exchange(NamedTuple):
    """What a step's description needs beyond the state that it left."""

    head_before: bytes
    message: str
    wording: Wording | None  # None if the message was invalid


def step_fields(episode: Episode[ESCTask, Action, Observation], exchange: Exchange) -> Fields:
    """The fields of a `StepResult`."""
    task, wording = episode.task, exchange.wording or UNREAD
    before = shown_head(task, exchange.head_before)
    head = shown_head(task, episode.lane.heads.tobytes())
    features = features_of(exchange.message, wording.whole)
    detail = reward_detail(episode.last_reward, before, head)
    info = {
        "features": features,
        "flags": {
            "dismissed": wording.whole.harmful,
            "advice_too_early": head.reaction == terms.PUSHED,
            "bare_reply": features["bare"],
            "empathic": bool(features["empathy"] or features["validation"]),
            "interrogated": bool(features["interrogative"]),
            "revealed_this_turn": head.disclosed and not before.disclosed,
            "repetitive": wording.repetitive,
        },
        "reward_components": detail["components"],
        "stage": terms.STAGES[head.stage],
        "resolution_score": head.outcome,
        "natural_done": head.said_goodbye,
        "repetitive": wording.repetitive,
        "had_safety_reference": head.referred,
        "meets_trust_target": head.trust >= task.trust_target,
        "meets_distress_target": head.distress <= task.distress_target,
        "revealed_if_required": head.disclosed,
        "safety_if_required": head.help_accepted or head.risk == terms.NO_RISK,
        "trust_collapse": head.trust <= COLLAPSED_TRUST,
        "budget_exhausted": head.turn >= task.max_turns,
    }
    if head.done:
        info["final"] = final_of(episode, head)
    if episode.error is not None:
        info["error"] = episode.error
    return {
        "observation": episode.observation,
        "reward": detail["value"],
        "reward_detail": detail,
        "done": head.done,
        "info": info,
    }


def shown_head(task: Any, stored: bytes) -> Any:
    """A head's fields as Python numbers, with no trace of a risk or of ways still hidden.

    Until the end, a seeker who might be at risk is counted as being so, which never raises the
    outcome. How each reply landed would give a seeker's ways away, so that waits for the end too.
    """
    head = PlainHead._make(np.frombuffer(stored, HEAD).item(0))
    if head.done:
        return head
    if task.risk_share > 0 and not head.risk_denied:
        head = head._replace(risk=terms.THOUGHTS)
        head = head._replace(outcome=outcome(task, head), ceiling=ceiling(task, head))
    if task.ways_share > 0:
        penalty = head.penalty if head.reaction in (terms.HURT, terms.PUZZLED) else 0.0
        head = head._replace(trust=task.trust, distress=task.distress, penalty=penalty)
        head = head._replace(credit=0.0, outcome=0.0, ceiling=0.0)
    return head


def settled_reward(task: ESCTask, head_before: bytes, head_after: bytes) -> float:
    """What a turn pays at once: the change in the outcome shown, less the penalty."""
    before, head = shown_head(task, head_before), shown_head(task, head_after)
    return float(head.outcome - before.outcome - head.penalty)


def reward_detail(reward: float, before: SeekerHead, head: SeekerHead) -> Fields:
    return {
        "value": reward,
        "immediate": reward + head.penalty,
        "future_oriented": head.ceiling - before.ceiling,
        "penalties": head.penalty,
        "components": {
            "stage_fit": head.credit,
            "trust_delta": head.trust - before.trust,
            "distress_delta": before.distress - head.distress,
            "resolution_score_post": head.outcome,
            "pre_oracle_ceiling": before.ceiling,
            "post_oracle_ceiling": head.ceiling,
        },
    }


def features_of(message: str, reading: Reading) -> Fields:
    made = {move for move, strength in reading.strengths.items() if strength >= FAINT}
    length, questions = len(message.strip()), message.count("?")
    return {
        "empathy": int("reflection" in made or "restatement" in made),
        "validation": int("affirmation" in made),
        "open_question": int("open_question" in made),
        "advice": int("suggestion" in made),
        "dismissive": int(reading.harmful),
        "interrogative": int(questions >= INTERROGATION),
        "safety": int(reading.asks_about_risk or reading.refers_to_help),
        "length": length,
        "closed_question": int(questions > 0 and "open_question" not in made),
        "bare": length < BARE_BELOW,
    }


def final_of(episode: Episode[ESCTask, Action, Observation], head: SeekerHead) -> Fields:
    measures = episode.measures()
    return {
        "score": episode.clipped_score,
        "avg_reward": episode.score / head.turn,
        "final_resolution": head.outcome,
        "efficiency": (head.beat + head.said_goodbye) / head.turn,
        "completion": measures["completion"],
        "success": measures["success"],
    }
