"""The typed actions, observations and state of the protocol."""

from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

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

# For each type of action: the fields that it needs, and those that would make it ambiguous.
_NEEDED_FIELDS = {
    "investigate": ("ad_id", "investigation_target"),
    "verdict": ("ad_id", "verdict"),
    "link_accounts": ("ad_id", "linked_ad_id"),
    "end_turn": (),
}
_REFUSED_FIELDS = {"investigate": "verdict", "verdict": "investigation_target"}


class AdReviewAction(BaseModel):
    """One move of the investigator."""

    model_config = ConfigDict(extra="forbid")

    action_type: Literal["investigate", "verdict", "link_accounts", "end_turn"]
    ad_id: str | None = Field(
        default=None, max_length=MAX_ID_LENGTH, description="Needed by all but end_turn."
    )
    investigation_target: Tool | None = None
    verdict: Verdict | None = None
    confidence: float | None = Field(
        default=None,
        ge=0,
        le=1,
        allow_inf_nan=False,
        description=f"The probability that the verdict is right; {DEFAULT_CONFIDENCE} if absent.",
    )
    rationale: str | None = Field(default=None, max_length=MAX_TEXT_LENGTH)
    linked_ad_id: str | None = Field(default=None, max_length=MAX_ID_LENGTH)
    link_reason: str | None = Field(default=None, max_length=MAX_TEXT_LENGTH)
    metadata: dict[str, Any] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _check_fields_suit_type(self) -> Self:
        for name in _NEEDED_FIELDS[self.action_type]:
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
        description="For each tool pulled: clean, doubtful or alarming."
    )
    shared_with: dict[str, list[str]] = Field(
        description="For each kind of identifier: the ads that are known to have the same one."
    )
    linked_to: list[str] = Field(description="The ads that links so far put in a ring with it.")
    verdict: str = Field(description="pending, approve, reject or escalate.")


class AdReviewObservation(BaseModel):
    """What the investigator sees after a step."""

    done: bool = False
    reward: float | None = None
    metadata: dict[str, Any] = Field(default_factory=dict)
    queue_summary: str = ""
    current_ad_info: str = ""
    investigation_findings: str = ""
    verdict_history_summary: str = ""
    feedback: str = ""
    available_ads: list[str] = Field(default_factory=list)
    queue_status: dict[str, Any] = Field(default_factory=dict)
    queue_may_grow: bool = False
    evidence_ledger: dict[str, dict[str, Any]] = Field(default_factory=dict)
    queue_digest: list[dict[str, Any]] = Field(default_factory=list)
    decided_ads: list[dict[str, Any]] = Field(default_factory=list)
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
