"""Strategies that see only observations. Each names a numeric action, and plays either view."""

from cloudsense.sights import Sight
from cloudsense.vocabulary import Hours, Kind, Stage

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


def reference(sight: Sight) -> str:
    """Asks before a saving that could break something or be wasted, then takes the best one."""
    choice = best_if_all_is_known(sight)
    if sight.asked or choice == "next":
        return choice
    if sight.kind == Kind.S3 and sight.usage_hint and not sight.looks_idle:
        return "next"  # a bucket that may have a busy season has too little left to gain
    if choice not in HARMLESS_CHOICES and (sight.kind, choice) != (Kind.EBS, "rightsize"):
        return ASK
    if not sight.commitment_hint:
        return choice
    # A reservation alone saves too little to pay for a question, unless steps are to spare.
    return ASK if sight.steps_left > sight.resources_ahead else "next"


def best_if_all_is_known(sight: Sight) -> str:
    if sight.needed == Hours.NEVER:
        return "terminate"
    if sight.kind == Kind.S3:
        return best_for_bucket(sight)
    if sight.kind == Kind.EBS and sight.can_shrink:
        return "rightsize"  # from gp2 to gp3
    if sight.kind > Kind.ELASTICSEARCH or sight.reserved:
        return "next"
    discount = best_discount(sight)
    if sight.is_standby or not sight.can_shrink:
        return discount or "next"
    return WITH_NEW_SIZE[discount]


def best_for_bucket(sight: Sight) -> str:
    if sight.reads == 0:
        return "move_to_deep_archive"
    if not sight.is_standard_storage:
        return "next"
    if sight.reads < GLACIER_READS:
        return "move_to_glacier_instant"
    worthwhile = sight.reads < LIFECYCLE_READS and not sight.is_discounted
    return "add_lifecycle_policy" if worthwhile else "next"


def best_discount(sight: Sight) -> str | None:
    if sight.is_discounted:
        return None
    if sight.needed == Hours.BUSINESS_HOURS and sight.can_schedule:
        return "schedule"
    can_autoscale = sight.is_cluster and sight.kind in (Kind.EC2, Kind.KUBERNETES)
    is_spiky = sight.cpu_mean < SPIKY * sight.cpu_peak
    if can_autoscale and not sight.is_standby and (is_spiky or sight.retiring):
        return "autoscale"
    return None if sight.retiring else "reserve"


def compute_optimizer(sight: Sight) -> str:
    """AWS Compute Optimizer's published rules: remove the idle, size the rest by 14 days' peak."""
    if sight.looks_idle and sight.cpu_peak < IDLE_PEAK and sight.kind != Kind.S3:
        is_attached = sight.kind in (Kind.EBS, Kind.EIP) and sight.needed != Hours.NEVER
        if not is_attached and not sight.is_replica:
            return "terminate"
    return "rightsize" if sight.can_shrink else "next"


def surface_facts(sight: Sight) -> str:
    """Believes the 14-day sample: never asks, and reads no tag."""
    return best_if_all_is_known(sight)


def no_metrics(sight: Sight) -> str:
    """Reads no metric: skips the critical, and picks an action by type and environment."""
    if sight.is_critical or sight.kind > Kind.S3:
        return "next"
    if sight.kind == Kind.S3:
        return "add_lifecycle_policy"
    stays_on = sight.stage == Stage.PROD or sight.kind == Kind.ELASTICSEARCH
    return "reserve" if stays_on else "schedule"


def terminate_everything(sight: Sight) -> str:
    """Terminates every resource."""
    return "terminate"
