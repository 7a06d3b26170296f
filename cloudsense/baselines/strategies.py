"""Strategies that see only observations. Each names a numeric action, and plays either view."""

from cloudsense.baselines.facts import Facts
from cloudsense.terms import Hours, Kind, Stage

ASK = "request_more_info"
HARMLESS_CHOICES = ("reserve", "add_lifecycle_policy")
WITH_NEW_SIZE = {
    None: "rightsize",
    "reserve": "rightsize_and_discount",
    "schedule": "rightsize_and_discount",
    "autoscale": "rightsize_and_autoscale",
}
SPIKY = 0.4  # with mean CPU below this share of the peak, autoscaling beats a reservation
GLACIER_READS, LIFECYCLE_READS = 0.45, 1.5  # a month: above these, retrieval eats the saving
IDLE_PEAK = 0.05  # Compute Optimizer's threshold


def reference(facts: Facts) -> str:
    """Asks before a saving that could break something or be wasted, then takes the best one."""
    choice = best_if_all_is_known(facts)
    if facts.asked or choice == "next":
        return choice
    if facts.kind == Kind.S3 and facts.usage_hint and not facts.looks_idle:
        return "next"  # a bucket that may have a busy season has too little left to gain
    if choice not in HARMLESS_CHOICES and (facts.kind, choice) != (Kind.EBS, "rightsize"):
        return ASK
    if not facts.commitment_hint:
        return choice
    # A reservation alone saves too little to pay for a question, unless steps are to spare.
    return ASK if facts.steps_left > facts.resources_ahead else "next"


def best_if_all_is_known(facts: Facts) -> str:
    if facts.needed == Hours.NEVER:
        return "terminate"
    if facts.kind == Kind.S3:
        return best_for_bucket(facts)
    if facts.kind == Kind.EBS and facts.can_shrink:
        return "rightsize"  # from gp2 to gp3
    if facts.kind > Kind.ELASTICSEARCH or facts.reserved:
        return "next"
    discount = best_discount(facts)
    if facts.is_standby or not facts.can_shrink:
        return discount or "next"
    return WITH_NEW_SIZE[discount]


def best_for_bucket(facts: Facts) -> str:
    if facts.reads == 0:
        return "move_to_deep_archive"
    if not facts.is_standard_storage:
        return "next"
    if facts.reads < GLACIER_READS:
        return "move_to_glacier_instant"
    worthwhile = facts.reads < LIFECYCLE_READS and not facts.is_discounted
    return "add_lifecycle_policy" if worthwhile else "next"


def best_discount(facts: Facts) -> str | None:
    if facts.is_discounted:
        return None
    if facts.needed == Hours.BUSINESS_HOURS and facts.can_schedule:
        return "schedule"
    can_autoscale = facts.is_cluster and facts.kind in (Kind.EC2, Kind.KUBERNETES)
    is_spiky = facts.cpu_mean < SPIKY * facts.cpu_peak
    if can_autoscale and not facts.is_standby and (is_spiky or facts.retiring):
        return "autoscale"
    return None if facts.retiring else "reserve"


def compute_optimizer(facts: Facts) -> str:
    """AWS Compute Optimizer's published rules: remove the idle, size the rest by 14 days' peak."""
    if facts.looks_idle and facts.cpu_peak < IDLE_PEAK and facts.kind != Kind.S3:
        is_attached = facts.kind in (Kind.EBS, Kind.EIP) and facts.needed != Hours.NEVER
        if not is_attached and not facts.is_replica:
            return "terminate"
    return "rightsize" if facts.can_shrink else "next"


def surface_facts(facts: Facts) -> str:
    """Believes the 14-day sample: never asks, and reads no tag."""
    return best_if_all_is_known(facts)


def trusts_tags(facts: Facts) -> str:
    """Never asks: believes the sample wherever no tag warns against it."""
    return "next" if facts.usage_hint or facts.commitment_hint else best_if_all_is_known(facts)


def harmless_only(facts: Facts) -> str:
    """Never asks: takes only the savings that cannot cause an incident, unless a tag warns."""
    if facts.kind > Kind.S3:
        return "rightsize" if facts.can_shrink else "next"
    if facts.kind == Kind.S3:
        return "add_lifecycle_policy"
    return "next" if facts.commitment_hint else "reserve"


def no_metrics(facts: Facts) -> str:
    """Reads no metric: skips the critical, and picks an action by type and environment."""
    if facts.is_critical or facts.kind > Kind.S3:
        return "next"
    if facts.kind == Kind.S3:
        return "add_lifecycle_policy"
    stays_on = facts.stage == Stage.PROD or facts.kind == Kind.ELASTICSEARCH
    return "reserve" if stays_on else "schedule"


def terminate_everything(facts: Facts) -> str:
    """Terminates every resource."""
    return "terminate"
