"""A resource and its findings in few words, for prompts and panels."""

from collections.abc import Mapping, Sequence
from typing import Any

from cloudsense.episode import describe
from cloudsense.episode.describe import quoted
from cloudsense.episode.records.writer import Dates
from cloudsense.generate.listings import Listing
from cloudsense.models import TRAFFIC_KEYS, Findings
from cloudsense.prices import PriceList
from cloudsense.state import Resource
from cloudsense.terms import KIND_NAMES, STAGE_NAMES

# The entries that are worth a model's tokens. One whose value is None or False is left out.
PHRASES = {
    "instance_type": "{}",
    "node_type": "{}",
    "node_count": "{} nodes",
    "storage_gb": "{} GB disk",
    "vcpus": "{} vCPU",
    "memory_gb": "{} GB RAM",
    "engine": "{}",
    "multi_az": "multi-AZ",
    "role": "{}",
    "autoscaling": "autoscaled",
    "schedule": "runs {}",
    "reservation_status": "{}",
    "storage_class": "{}",
    "volume_type": "{}",
    "size_gb": "{} GB",
    "lifecycle_policy": "has a lifecycle policy",
    "cpu_percent": "CPU {}%",
    "cpu_peak_percent": "peak {}%",
    "memory_percent": "RAM {}%",
    "storage_used_gb": "{} GB used",
    "read_percent_monthly": "{}% read a month",
    "older_than_30_days_percent": "{}% old",
}
TRAFFIC_PHRASES = (  # by Kind
    "{} Mbps",
    "{} connections",
    "{} pods",
    "{} queries/s",
    "{} GETs/day",
    "{} requests/s",
    "{} GB/month",
    "{} IOPS",
    "{} connections",
)


def phrases(entries: Mapping[str, Any]) -> str:
    return ", ".join(
        [
            PHRASES[key].format(quoted(value) if type(value) is str else value)
            for key, value in entries.items()
            if key in PHRASES and value is not None and value is not False
        ]
    )


def resource_parts(
    prices: PriceList,
    row: Resource,
    listing: Listing,
    listings: Sequence[Listing],
    dates: Dates | None,
) -> list[str]:
    """`dates` is given for raw evidence, which has no label of its use and no advice."""
    labels = " critical" * row.is_critical + " backed-up" * row.has_backups
    utilization = describe.utilization_of(row, listing)
    use = [
        f"active {dates.style.hours[row.active_hours]}"
        if dates
        else quoted(describe.usage_pattern(row, listing)),
        TRAFFIC_PHRASES[row.kind].format(utilization[TRAFFIC_KEYS[row.kind]]),
    ]
    if row.kind <= describe.S3:
        use.append(phrases(utilization))
    parts = [
        f"{quoted(listing.resource_id)} {quoted(listing.name)}",
        f"{STAGE_NAMES[row.stage]} {KIND_NAMES[row.kind]}{labels} ${row.cost:.0f}",
        phrases(describe.config_of(prices, row, listing)),
        ", ".join(use),
    ]
    if listing.dependencies:
        needed = [quoted(listings[other].resource_id) for other in listing.dependencies]
        parts.append(f"needs {' '.join(needed)}")
    if listing.tags:
        parts.append(
            " ".join([f"{quoted(key)}={quoted(tag)}" for key, tag in listing.tags.items()])
        )
    if not dates and (advice := describe.recommendation(prices, row)):
        parts.append(f"fit: {phrases(advice)}")
    if listing.simulated:
        parts.append(f"simulated: {' '.join(listing.simulated)}")
    return [part for part in parts if part]


def record_lines(records: Mapping[str, str]) -> list[str]:
    return [f"{title}: {text}" for title, text in records.items()]


def findings_line(prices: PriceList, row: Resource, found: Findings) -> str:
    parts = [f'Owner: "{found.owner_note}"', f"Needed: {found.needed}."]
    if found.owner_is_contradicted:
        parts.append("The change log contradicts this owner.")
    if found.look_back:
        parts.append(f"Highest in 13 months: {phrases(found.look_back)}.")
    if found.undeclared_dependents:
        parts.append(f"Called by {', '.join(found.undeclared_dependents)}.")
    if found.retires_in_months:
        parts.append(f"Months until it retires: {found.retires_in_months}.")
    if row.kind <= describe.ELASTICSEARCH:
        advice = describe.recommendation(prices, row)
        parts.append(f"Fit: {phrases(advice) if advice else 'its present size'}.")
    return " ".join(parts)
