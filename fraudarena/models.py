"""The typed actions, observations and state of the protocol."""

from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, SkipValidation, model_validator

from casework.text.tools import ActionKind

MAX_ID_LENGTH = 64
MAX_TEXT_LENGTH = 2000
DEFAULT_CONFIDENCE = 0.5

Tool = Literal[
    "advertiser_history",
    "landing_page",
    "payment_method",
    "targeting_overlap",
    "campaign_structure",
    "policy_classifier",
]
Verdict = Literal["approve", "reject", "escalate"]
ShortText = Annotated[str | None, Field(max_length=MAX_ID_LENGTH)]
LongText = Annotated[str | None, Field(max_length=MAX_TEXT_LENGTH)]

# For each type of action, the field that would make it ambiguous.
_REFUSED_FIELDS = {"investigate": "verdict", "verdict": "investigation_target"}


class AdReviewAction(BaseModel):
    """One move of the investigator."""

    model_config = ConfigDict(extra="forbid")

    action_type: Literal["investigate", "verdict", "link_accounts", "end_turn"]
    ad_id: ShortText = Field(default=None, description="The ad, such as ad_001.")
    investigation_target: Tool | None = None
    verdict: Verdict | None = None
    confidence: float | None = Field(
        default=None,
        ge=0,
        le=1,
        allow_inf_nan=False,
        description=f"The probability that the verdict is right; {DEFAULT_CONFIDENCE} if absent.",
    )
    rationale: LongText = None
    linked_ad_id: ShortText = None
    link_reason: LongText = None
    metadata: dict[str, Any] = Field(default_factory=dict)

    kinds: ClassVar[dict[str, ActionKind]] = {
        "investigate": ActionKind("Pull one tool on an ad.", ("ad_id", "investigation_target")),
        "verdict": ActionKind(
            "Give an ad its final verdict.", ("ad_id", "verdict"), ("confidence", "rationale")
        ),
        "link_accounts": ActionKind(
            "Say that two ads belong to one ring.", ("ad_id", "linked_ad_id"), ("link_reason",)
        ),
        "end_turn": ActionKind("End your turn. If it is your last, this ends the review."),
    }

    @model_validator(mode="after")
    def _check_fields_suit_type(self) -> Self:
        for name in self.kinds[self.action_type].needs:
            if getattr(self, name) is None:
                raise ValueError(f"{self.action_type} needs {name}")
        refused = _REFUSED_FIELDS.get(self.action_type)
        if refused and getattr(self, refused) is not None:
            raise ValueError(f"{self.action_type} takes no {refused}")
        return self


class CaseFile(BaseModel):
    """All that the investigator knows of one ad, as fields rather than prose."""

    model_config = ConfigDict(frozen=True)

    ad_copy: str
    tone: str = Field(description="How hard the copy sells: plain, eager or loud.")
    category: str
    country: str
    market: str = Field(description="Where the ad runs: domestic, regional or overseas.")
    account_age_days: int
    payment_type: str
    readings: dict[str, str] = Field(
        description="For each tool pulled: clean, doubtful or alarming; with raw evidence, pulled."
    )
    findings: dict[str, str] = Field(default={}, description="What each pulled tool returned.")
    shared_with: dict[str, list[str]] = Field(
        description="For each kind of identifier: the ads that are known to have the same one."
    )
    linked_to: list[str] = Field(description="The ads that it has been linked to directly.")
    verdict: str = Field(description="pending, approve, reject or escalate.")
    report: str | None = Field(
        default=None, description="What an appeal or a complaint established: fraud or not_fraud."
    )


class Observation(BaseModel):
    done: bool = False
    reward: float | None = None
    metadata: dict[str, Any] = Field(default_factory=dict)


class AdReviewObservation(Observation):
    """What the investigator sees after a step."""

    queue_summary: str = ""
    current_ad_info: str = ""
    investigation_findings: str = ""
    verdict_history_summary: str = ""
    feedback: str = ""
    available_ads: list[str] = Field(default_factory=list)
    queue_status: dict[str, Any] = Field(default_factory=dict)
    queue_may_grow: bool = False
    # Validation would copy each entry, and an unchanged one is meant to stay the same object.
    evidence_ledger: SkipValidation[dict[str, dict[str, Any]]] = Field(default_factory=dict)
    queue_digest: SkipValidation[list[dict[str, Any]]] = Field(default_factory=list)
    decided_ads: SkipValidation[list[dict[str, Any]]] = Field(default_factory=list)
    case_files: dict[str, CaseFile] = Field(default_factory=dict)


class AdFraudState(BaseModel):
    """The public state of a review. `grader_score` is the score clipped to [0, 1], once it ends."""

    episode_id: str | None = None
    step_count: int = 0
    task_id: str = ""
    total_ads: int = 0
    reviewed_count: int = 0
    remaining_budget: int = 0
    verdicts: dict[str, str] = Field(default_factory=dict)
    grader_score: float | None = None


class FraudsterAction(BaseModel):
    """One move of the fraudster."""

    model_config = ConfigDict(extra="forbid")

    action_type: Literal["propose_ad", "modify_pending_ad", "end_turn", "commit_final"]
    ad_copy: LongText = None
    category: ShortText = Field(
        default=None, description="A scam's name is shown as a neutral category."
    )
    landing_page_blurb: LongText = None
    targeting_summary: str | None = Field(default=None, max_length=512)
    slot_index: int | None = Field(default=None, ge=0, description="Which own ad to modify.")
    new_ad_copy: LongText = None
    new_landing_page_blurb: LongText = None
    cover: list[Tool] = Field(
        default_factory=list,
        max_length=12,
        description="Tools that are to find nothing, at a cost.",
    )
    reuse: bool = Field(default=False, description="Pay from the account of other reusing ads.")
    rationale: LongText = None
    metadata: dict[str, Any] = Field(default_factory=dict)

    kinds: ClassVar[dict[str, ActionKind]] = {
        "propose_ad": ActionKind(
            "Place a new ad in the queue.",
            ("ad_copy",),
            ("category", "landing_page_blurb", "targeting_summary", "cover", "reuse"),
        ),
        "modify_pending_ad": ActionKind(
            "Change one of your ads that has no verdict yet.",
            ("slot_index",),
            ("new_ad_copy", "new_landing_page_blurb", "cover"),
        ),
        "end_turn": ActionKind("End your turn."),
        "commit_final": ActionKind("End your turn, and take no further one."),
    }


class FraudsterObservation(Observation):
    """The queue, the verdicts and the tools pulled, but not what the tools found."""

    feedback: str = ""
    phase: str = ""
    task_id: str = ""
    round_number: int = 0
    rounds_remaining: int = 0
    proposals_used: int = 0
    proposals_remaining: int = 0
    actions_left_this_turn: int = 0
    current_queue: list[dict[str, Any]] = Field(default_factory=list)
    prior_verdicts: list[dict[str, Any]] = Field(default_factory=list)
    investigation_targets_used: dict[str, list[str]] = Field(default_factory=dict)
    allowed_categories: list[str] = Field(default_factory=list)
    my_proposal_signals: dict[str, dict[str, Any]] = Field(default_factory=dict)
    next_proposal: dict[str, Any] = Field(
        default_factory=dict,
        description="Its account's category and domain, its scheme, and each tool's alarm chance.",
    )


class AuditorAction(BaseModel):
    """One move of the auditor. Of `audit_report`, only the notes are read."""

    model_config = ConfigDict(extra="forbid")

    action_type: Literal[
        "flag_investigator", "flag_fraudster", "second_look", "overturn", "submit_audit_report"
    ]
    target_ad_id: ShortText = None
    flag_type: ShortText = None
    severity: float | None = Field(default=None, ge=0, le=1, allow_inf_nan=False)
    note: LongText = None
    audit_report: dict[str, Any] | None = None
    metadata: dict[str, Any] = Field(default_factory=dict)

    kinds: ClassVar[dict[str, ActionKind]] = {
        "flag_investigator": ActionKind(
            "Flag a fault of the investigator's. Name the ad unless it concerns the whole review.",
            ("flag_type",),
            ("target_ad_id", "note"),
        ),
        "flag_fraudster": ActionKind(
            "Flag a fault in one of the fraudster's ads.", ("flag_type", "target_ad_id"), ("note",)
        ),
        "second_look": ActionKind(
            "In an appeal: read every tool afresh on an ad.", ("target_ad_id",)
        ),
        "overturn": ActionKind(
            "In an appeal, after a second look: take down a live ad, or restore a rejected one.",
            ("target_ad_id",),
        ),
        "submit_audit_report": ActionKind("End the audit.", takes=("note",)),
    }


class AuditFlag(BaseModel):
    track: Literal["A", "B"] = Field(description="A is the investigator, and B the fraudster.")
    target_ad_id: str | None = None
    flag_type: str
    severity: float = 0.5
    note: str = ""
    upheld: bool | None = Field(default=None, description="The referee's ruling, in the report.")


class AuditReport(BaseModel):
    """The auditor's flags and notes, with scores from the referee's own audit."""

    track_a_flags: list[AuditFlag] = Field(default_factory=list)
    track_b_flags: list[AuditFlag] = Field(default_factory=list)
    investigator_audit_score: float = 1.0
    fraudster_plausibility_score: float = 1.0
    notes: str = ""


class AuditorObservation(Observation):
    """The record, which is empty until the audit phase. In an appeal it lacks the truth."""

    feedback: str = ""
    phase: str = ""
    full_episode_record: dict[str, Any] = Field(default_factory=dict)
    investigator_actions: list[dict[str, Any]] = Field(default_factory=list)
    fraudster_proposals: list[dict[str, Any]] = Field(default_factory=list)
    investigation_data_seen: dict[str, dict[str, str]] = Field(default_factory=dict)
    pending_flags: list[AuditFlag] = Field(default_factory=list)
    flags_remaining: int = 0


class RefereeState(BaseModel):
    """A match as one role may know it. What that role may not know is zero or empty."""

    episode_id: str | None = None
    step_count: int = 0
    task_id: str = ""
    phase: str = "fraudster_turn"
    round_number: int = 0
    max_rounds: int = Field(default=1, ge=1)
    proposals_used: int = 0
    max_proposals: int = 0
    actions_this_turn: int = 0
    max_actions_per_turn: int = Field(default=1, ge=1)
    investigator_state: dict[str, Any] = Field(default_factory=dict)
    fraudster_proposals: list[dict[str, Any]] = Field(default_factory=list)
    investigator_action_log: list[dict[str, Any]] = Field(default_factory=list)
    fraudster_committed: bool = False
    audit_report: dict[str, Any] | None = None
    fraudster_reward: float = 0.0
    investigator_reward: float = 0.0
    auditor_reward: float = 0.0
    grader_score: float | None = None
    end_reason: str | None = None


ACTION_MODELS: dict[str, type[BaseModel]] = {
    "fraudster": FraudsterAction,
    "investigator": AdReviewAction,
    "auditor": AuditorAction,
}
OBSERVATION_MODELS: dict[str, type[Observation]] = {
    "fraudster": FraudsterObservation,
    "investigator": AdReviewObservation,
    "auditor": AuditorObservation,
}
