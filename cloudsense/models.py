"""The typed actions and observations of CloudSense, with the wire protocol's names."""

from collections.abc import Mapping
from enum import StrEnum
from typing import Any, ClassVar

from pydantic import BaseModel, Field, SkipValidation

from casework.text.tools import ActionKind, Schema

TRAFFIC_KEYS = (  # by Kind
    "network_mbps",
    "connections",
    "pod_count",
    "queries_per_second",
    "get_requests_per_day",
    "requests_per_second",
    "gb_processed_monthly",
    "iops",
    "active_connections",
)
HOURS_PATTERNS = ("unused", "business_hours", "weekday_only", "always_on")  # by Hours
QUIET_PATTERNS = ("unused", "rarely_used")
DISCOUNT_KEYS = ("autoscaling", "in_asg", "schedule", "lifecycle_policy")
SAMPLE_DAYS = 14


class ActionType(StrEnum):
    """What can be done about a resource. All but `request_more_info` are final."""

    rightsize_resource = "rightsize_resource"
    terminate_resource = "terminate_resource"
    add_lifecycle_policy = "add_lifecycle_policy"
    change_storage_class = "change_storage_class"
    enable_autoscaling = "enable_autoscaling"
    purchase_reservation = "purchase_reservation"
    schedule_uptime = "schedule_uptime"
    request_more_info = "request_more_info"
    skip_resource = "skip_resource"


class ResourceType(StrEnum):
    """The AWS services that an account is made of."""

    ec2 = "ec2"
    rds = "rds"
    kubernetes = "kubernetes"
    elasticsearch = "elasticsearch"
    s3 = "s3"
    load_balancer = "load_balancer"
    nat_gateway = "nat_gateway"
    ebs = "ebs"
    eip = "eip"


class Environment(StrEnum):
    """The stage that a resource serves."""

    prod = "prod"
    staging = "staging"
    dev = "dev"


NEW_SIZE = {
    "instance_type": {"type": "string"},
    "node_count": {"type": "integer"},
    "storage_gb": {"type": "integer"},
}
SCHEDULES = ["business_hours", "weekday_only"]
COLDER_CLASSES = ["INFREQUENT_ACCESS", "GLACIER_INSTANT", "GLACIER_DEEP_ARCHIVE"]


def decision_kind(description: str, needs_config: bool = False, **config: Schema) -> ActionKind:
    """A final decision as a tool, with the keys that its `new_config` takes."""
    fields = ("resource_id", "new_config") if config else ("resource_id",)
    needed = len(fields) if needs_config else 1
    keys = {"new_config": {"properties": config, "additionalProperties": False}}
    return ActionKind(f"{description} This is final.", fields[:needed], fields[needed:], keys)


class CloudAction(BaseModel):
    """One decision or question about one resource."""

    action_type: ActionType
    resource_id: str
    new_config: dict[str, Any] | None = None
    reasoning: str = Field(default="", description="Recorded in the history. It earns nothing.")

    kinds: ClassVar[dict[str, ActionKind]] = {
        "rightsize_resource": decision_kind(
            "Change a resource's size, or an EBS volume's type.",
            needs_config=True,
            **NEW_SIZE,
            volume_type={"type": "string", "enum": ["gp3"]},
        ),
        "terminate_resource": decision_kind("Delete a resource."),
        "add_lifecycle_policy": decision_kind("Move a bucket's old objects to cheaper storage."),
        "change_storage_class": decision_kind(
            "Move a whole bucket to a colder class.",
            needs_config=True,
            storage_class={"type": "string", "enum": COLDER_CLASSES},
        ),
        "enable_autoscaling": decision_kind(
            "Let a cluster scale with its load.", False, **NEW_SIZE
        ),
        "purchase_reservation": decision_kind("Reserve compute for a year.", False, **NEW_SIZE),
        "schedule_uptime": decision_kind(
            "Stop a resource outside the given hours.",
            needs_config=True,
            schedule={"type": "string", "enum": SCHEDULES},
            **NEW_SIZE,
        ),
        "request_more_info": ActionKind(
            "Learn about a resource's past demand, its callers and what its owner says.",
            ("resource_id",),
        ),
        "skip_resource": decision_kind("Leave a resource as it is."),
    }


class Findings(BaseModel):
    """What `request_more_info` turned up about a resource."""

    look_back: dict[str, float] = Field(description="The highest use in the last 13 months.")
    owner_note: str
    needed: str = Field(description="never, business_hours, weekday_only or always.")
    undeclared_dependents: list[str]
    is_standby: bool = Field(description="Whether it must keep its capacity for a failover.")
    already_reserved: bool
    retires_in_months: int | None
    owner_is_contradicted: bool = Field(
        default=False,
        description="Whether the records show something that the owner said to be false.",
    )


class CloudResource(BaseModel):
    """A resource as the account's inventory and 14 days of monitoring show it."""

    resource_id: str
    resource_type: ResourceType
    name: str
    environment: Environment
    region: str = "us-east-1"
    current_config: dict[str, Any]
    utilization: dict[str, Any]
    monthly_cost: float
    tags: dict[str, str] = Field(default_factory=dict)
    has_backups: bool = False
    is_critical: bool = False
    dependencies: list[str] = Field(default_factory=list, description="The ids that it needs.")
    usage_pattern: str = "always_on"
    subnet: str | None = None
    recommendation: dict[str, Any] | None = Field(
        None, description="A `new_config` for the cheapest size that fits what is known so far."
    )
    findings: Findings | None = None
    simulated: list[str] = Field(
        default_factory=list,
        description="In a user's own account, the fields that are drawn and are not facts.",
    )
    records: dict[str, str] | None = Field(
        None, description="With raw evidence, what a question turned up: texts by title."
    )


class BlastRadius(BaseModel):
    """The dependents that an action may disturb, as far as the agent can know them."""

    affected_resources: list[str] = Field(default_factory=list)
    risk_level: str = "none"
    explanation: str = ""


class CloudObservation(BaseModel):
    """The whole account as the agent knows it. Savings are estimates from visible facts."""

    task_id: str
    goal: str
    account_id: str
    today: str | None = Field(default=None, description="With raw evidence, for reading dates.")
    resources: list[CloudResource]
    monthly_cost_current: float
    monthly_cost_optimized: float
    total_possible_savings: float
    # Validation would copy each entry, and an unchanged one is meant to stay the same object.
    actions_taken: SkipValidation[list[dict[str, Any]]] = Field(default_factory=list)
    warnings: list[str] = Field(default_factory=list, description="The incidents reported so far.")
    step_number: int = 0
    max_steps: int = 10
    question_steps: int = Field(default=1, description="The steps that `request_more_info` takes.")
    last_reward: float = 0.0
    last_action_error: str | None = None
    info: dict[str, Any] = Field(default_factory=dict)


class StepResult(BaseModel):
    """The reply to one action."""

    observation: CloudObservation
    reward: float
    done: bool
    info: dict[str, Any] = Field(default_factory=dict)


class CloudState(BaseModel):
    """A summary of an episode. The defaults describe the time before the first reset."""

    task_id: str | None = None
    resources: list[CloudResource] = Field(default_factory=list)
    original_cost: float = 0.0
    current_cost: float = 0.0
    step_count: int = 0
    max_steps: int = 0
    done: bool = False
    actions_history: list[dict[str, Any]] = Field(default_factory=list)


CloudSenseAction = CloudAction
CloudSenseObservation = CloudObservation


def is_discounted(config: Mapping[str, Any]) -> bool:
    return any(config.get(key) for key in DISCOUNT_KEYS)


def is_replica(config: Mapping[str, Any]) -> bool:
    return "replica" in str(config.get("role"))
