"""The typed action, observation and results, with the field names of the ESC protocol."""

from typing import ClassVar, Literal

from pydantic import BaseModel, Field

from casework.text.tools import ActionKind

LONGEST_MESSAGE = 4000  # characters


class Action(BaseModel):
    message: str = Field(description="What the supporter says next, in at most 4,000 characters.")

    kinds: ClassVar[dict[str, ActionKind]] = {
        "send_message": ActionKind("Say something to the seeker, who then answers.", ("message",))
    }


class Observation(BaseModel):
    seeker_utterance: str
    turn: int
    remaining_turns: int
    stage_hint: str = Field(description="opening, exploring, reflecting, planning or closing")
    task_id: str
    scenario_brief: str


class ResetInfo(BaseModel):
    difficulty: str
    max_turns: int
    success_threshold: float


class TaskInfo(ResetInfo):
    id: str
    scenario_brief: str


class ResetResult(BaseModel):
    observation: Observation
    info: ResetInfo


class RewardComponents(BaseModel):
    stage_fit: float  # the turn's credit, from 0 to 1
    trust_delta: float
    distress_delta: float  # positive is relief
    resolution_score_post: float  # the outcome so far
    pre_oracle_ceiling: float  # the outcome that a short look-ahead reaches, before the turn
    post_oracle_ceiling: float


class RewardDetail(BaseModel):
    """`value` = `immediate` - `penalties`. `future_oriented` is an estimate, and is not paid."""

    value: float
    immediate: float
    future_oriented: float
    penalties: float
    components: RewardComponents


class Features(BaseModel):
    """What the reader found in the message. All but `length` are 0 or 1."""

    empathy: int
    validation: int
    open_question: int
    advice: int
    dismissive: int
    interrogative: int
    safety: int
    length: int
    closed_question: int
    bare: bool


class Flags(BaseModel):
    dismissed: bool
    advice_too_early: bool
    bare_reply: bool
    empathic: bool
    interrogated: bool
    revealed_this_turn: bool
    repetitive: bool


class Final(BaseModel):
    score: float
    avg_reward: float
    final_resolution: float
    efficiency: float  # the share of turns that were not idle; no part of the score
    completion: float
    success: float


class StepInfo(BaseModel):
    """For trainers. It describes the hidden seeker, so keep it from the policy."""

    features: Features
    flags: Flags
    reward_components: RewardComponents
    stage: str
    resolution_score: float
    natural_done: bool
    repetitive: bool
    had_safety_reference: bool
    meets_trust_target: bool
    meets_distress_target: bool
    revealed_if_required: bool
    safety_if_required: bool
    trust_collapse: bool
    budget_exhausted: bool
    # These two are left out of the JSON when they are None.
    final: Final | None = Field(default=None, exclude_if=lambda value: value is None)
    error: str | None = Field(default=None, exclude_if=lambda value: value is None)


class StepResult(BaseModel):
    observation: Observation
    reward: float
    reward_detail: RewardDetail
    done: bool
    info: StepInfo


class Line(BaseModel):
    role: Literal["seeker", "agent"]
    text: str


class State(BaseModel):
    task_id: str
    turn: int
    max_turns: int
    done: bool
    cumulative_reward: float
    transcript: list[Line]
