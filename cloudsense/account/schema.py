"""One resource as a user's file states it, in either format."""

from collections.abc import Mapping
from typing import Annotated, Any, Self

from pydantic import (
    AfterValidator,
    AliasChoices,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    model_validator,
)

from cloudsense.account.csv_files import squeezed
from cloudsense.models import TRAFFIC_KEYS, Environment, ResourceType
from cloudsense.terms import CLASS_NAMES, KIND_NAMES, STAGE_NAMES

LONGEST_TEXT = 2048  # the longest Amazon Resource Name
MOST_NODES = 1000
LARGEST_AMOUNT = 1e9

# Besides the protocol's own names, in any letter case.
TYPE_ALIASES = {
    "eks": "kubernetes",
    "opensearch": "elasticsearch",
    "elb": "load_balancer",
    "alb": "load_balancer",
    "nat": "nat_gateway",
    "ebs_volume": "ebs",
    "elastic_ip": "eip",
}
ENVIRONMENT_ALIASES = {
    **dict.fromkeys(("production", "prd"), "prod"),
    **dict.fromkeys(("stage", "stg", "preprod", "qa", "uat", "test"), "staging"),
    **dict.fromkeys(("development", "sandbox"), "dev"),
}
CLASS_ALIASES = {
    "standard_ia": "INFREQUENT_ACCESS",
    "glacier_ir": "GLACIER_INSTANT",
    "deep_archive": "GLACIER_DEEP_ARCHIVE",
}
ATTACHMENTS = {
    **dict.fromkeys(("inuse", "attached", "associated"), True),
    **dict.fromkeys(("available", "unattached", "detached", "unassociated"), False),
}
ENGINE_ALIASES = {"postgres": "postgresql", "mariadb": "mysql"}


def by_spelling(names: tuple[str, ...], aliases: Mapping[str, str]) -> dict[str, str]:
    spellings = {name: name for name in names} | dict(aliases)
    return {squeezed(spelling): name for spelling, name in spellings.items()}


def one_of(names: tuple[str, ...], aliases: Mapping[str, str]) -> BeforeValidator:
    known = by_spelling(names, aliases)

    def validate(value: object) -> str:
        if (name := known.get(squeezed(str(value)))) is None:
            raise ValueError(f"unknown. Choose from: {', '.join(names)}")
        return name

    return BeforeValidator(validate)


KNOWN_ENVIRONMENTS = by_spelling(STAGE_NAMES, ENVIRONMENT_ALIASES)
KNOWN_TYPES = by_spelling(KIND_NAMES, TYPE_ALIASES)

Text = Annotated[str, Field(min_length=1, max_length=LONGEST_TEXT)]
Pattern = Annotated[Text, AfterValidator(lambda text: text.lower().replace(" ", "_"))]
Amount = Annotated[float, Field(ge=0, le=LARGEST_AMOUNT)]
Percent = Annotated[float, Field(ge=0, le=100)]


class Entry(BaseModel):
    """A validated row of an inventory. None means that the file does not say."""

    model_config = ConfigDict(
        frozen=True, allow_inf_nan=False, str_strip_whitespace=True, coerce_numbers_to_str=True
    )

    resource_id: Text
    resource_type: Annotated[ResourceType, one_of(KIND_NAMES, TYPE_ALIASES)]
    name: str = Field("", max_length=LONGEST_TEXT)
    environment: Annotated[Environment, one_of(STAGE_NAMES, ENVIRONMENT_ALIASES)] = Environment.prod
    region: Text = "us-east-1"
    subnet: Text | None = None
    state: Text | None = None  # as AWS gives it, such as running or available
    monthly_cost: Amount | None = None
    is_critical: bool = False
    has_backups: bool | None = None
    is_reserved: bool | None = None
    dependencies: tuple[Text, ...] = ()
    tags: dict[str, str] | None = None
    usage_pattern: Pattern | None = None

    # What prices it.
    instance_type: Text | None = Field(
        None, validation_alias=AliasChoices("instance_type", "node_type")
    )
    node_count: int = Field(1, ge=1, le=MOST_NODES)
    engine: Annotated[str, one_of(("mysql", "postgresql"), ENGINE_ALIASES)] = "mysql"
    multi_az: bool = False
    size_gb: Amount | None = Field(None, validation_alias=AliasChoices("size_gb", "storage_gb"))
    storage_class: Annotated[str, one_of(CLASS_NAMES, CLASS_ALIASES)] = "STANDARD"
    volume_type: Text = "gp3"

    # How it is used.
    cpu_percent: Percent | None = None
    cpu_peak_percent: Percent | None = None
    memory_percent: Percent | None = None
    cpu_trace: Text | None = None
    storage_used_gb: Amount | None = None
    traffic: Amount | None = None  # under the name that its type has for it
    access_frequency: Annotated[str, one_of(("never", "rare", "frequent"), {})] | None = None
    read_percent_monthly: Amount | None = None
    older_than_30_days_percent: Percent | None = None
    attached: bool | None = Field(None, validation_alias=AliasChoices("attached", "associated"))

    # The protocol's two open objects, which are shown as they were written.
    current_config: dict[str, Any] = Field(default_factory=dict)
    utilization: dict[str, Any] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _check_peak(self) -> Self:
        mean, peak = self.cpu_percent, self.cpu_peak_percent
        if mean is not None and peak is not None and mean > peak:
            raise ValueError(f"cpu_percent ({mean:g}) is above cpu_peak_percent ({peak:g})")
        return self


TYPED_FIELDS = {  # a sheet has one column for all types, and a cell counts only where it applies
    "engine": ("rds",),
    "multi_az": ("rds",),
    "storage_class": ("s3",),
    "node_count": ("ec2", "kubernetes", "elasticsearch"),
}


def entry_of(stated: Mapping[str, Any]) -> Entry:
    """Validate a row of a sheet, or a resource in the protocol's shape."""
    nested = [stated.get(key) for key in ("utilization", "current_config")]
    parts = [part for part in (*nested, stated) if isinstance(part, Mapping)]
    fields = {key: value for part in parts for key, value in part.items() if value is not None}
    simulated = stated.get("simulated")
    for field in simulated if isinstance(simulated, list) else ():
        fields.pop(str(field), None)  # a saved observation's draws do not become facts
    # The protocol's first accounts listed volumes and addresses as ec2.
    if fields.get("instance_type") in ("ebs_volume", "elastic_ip"):
        fields["resource_type"] = fields["instance_type"]
    if fields.get("reservation_status") == "reserved" or fields.get("reservation"):
        fields["is_reserved"] = True
    kind = KNOWN_TYPES.get(squeezed(str(fields.get("resource_type"))))
    if kind in ("ebs", "eip") and (state := squeezed(str(fields.get("state")))) in ATTACHMENTS:
        fields["attached"] = ATTACHMENTS[state]
    for field, kinds in TYPED_FIELDS.items():
        if kind not in kinds:
            fields.pop(field, None)
    if kind:
        fields["traffic"] = fields.get(TRAFFIC_KEYS[KIND_NAMES.index(kind)])
    return Entry.model_validate(fields)
