"""A row of the account in the protocol's terms: configuration, utilization and advice."""

import json
import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from cloudsense.generate.listings import Listing
from cloudsense.models import HOURS_PATTERNS, SAMPLE_DAYS, TRAFFIC_KEYS
from cloudsense.prices import ENGINE_POOLS, PriceList
from cloudsense.rules.sizing import smallest_disk
from cloudsense.state import Plan, Resource
from cloudsense.terms import CLASS_NAMES, Change, Hours, Kind, Look

# Plain numbers, which compare several times faster than members of an enumeration.
EC2, RDS, KUBERNETES, ELASTICSEARCH, S3, LOAD_BALANCER, NAT_GATEWAY, EBS, EIP = map(int, Kind)

ENGINE_NAMES = {pool.value: engine for engine, pool in ENGINE_POOLS.items()}
SCHEDULES = {
    "business_hours": Change.RUN_BUSINESS_HOURS,
    "weekday_only": Change.RUN_WEEKDAYS,
}
CONFIG_CHANGES: dict[int, dict[str, Any]] = {
    Change.TERMINATE: {"terminated": True},
    Change.RESERVE: {"reservation_status": "reserved"},
    Change.AUTOSCALE: {"autoscaling": True},
    Change.LIFECYCLE: {"lifecycle_policy": "transition_to_ia_30d"},
    **{change: {"schedule": name} for name, change in SCHEDULES.items()},
}
PODS_PER_NODE = 58
IOPS_PER_CONNECTION = 6
DOCUMENTS_PER_GB = 200_000


is_plain = re.compile(r"[\w.:/-]+", re.ASCII).fullmatch


@lru_cache(maxsize=4096)
def quoted(text: str) -> str:
    """Text from a user's file cannot start a new line or pass for another field."""
    return text if is_plain(text) else json.dumps(text)


def size_key(kind: int) -> str:
    return "node_type" if kind == KUBERNETES else "instance_type"


def size_config(
    prices: PriceList, row: Resource, size: int, nodes: int, storage_gb: float
) -> dict[str, Any]:
    """The part of a configuration that `new_config` can change."""
    if row.kind == EBS:
        return {"volume_type": "gp3"}
    config: dict[str, Any] = {size_key(row.kind): prices.sizes[size].name}
    if row.is_cluster or row.kind in (KUBERNETES, ELASTICSEARCH):
        config["node_count"] = nodes
    if row.storage_gb:
        config["storage_gb"] = int(storage_gb)
    return config


def capacity(prices: PriceList, size: int) -> dict[str, Any]:
    chosen = prices.sizes[size]
    return {"vcpus": chosen.vcpus, "memory_gb": whole_if_possible(chosen.memory_gb)}


def config_of(prices: PriceList, row: Resource, listing: Listing) -> dict[str, Any]:
    kind = row.kind
    if kind <= ELASTICSEARCH:
        config = size_config(prices, row, row.size, row.nodes, row.storage_gb)
        config |= capacity(prices, row.size)
        if kind == RDS:
            config |= {"engine": ENGINE_NAMES[row.pool], "multi_az": False}
            if row.has_replica:
                config["role"] = "primary"
        elif kind == KUBERNETES:
            config["autoscaling"] = False
    elif kind == S3:
        config = {
            "storage_class": CLASS_NAMES[row.storage_class],
            "size_gb": int(row.storage_gb),
            "versioning": row.has_backups,
            "lifecycle_policy": None,
        }
    elif kind == LOAD_BALANCER:
        targets = len(listing.dependencies)
        config = {"type": "ALB", "listeners": 1, "target_groups": 1, "active_targets": targets}
    elif kind == NAT_GATEWAY:
        config = {"type": "nat_gateway", "elastic_ip": True}
    elif kind == EBS:
        config = {
            "instance_type": "ebs_volume",
            "volume_type": "gp2" if row.is_gp2 else "gp3",
            "size_gb": int(row.storage_gb),
            "attached": row.has_dependents,
        }
    else:
        config = {"instance_type": "elastic_ip", "associated": row.has_dependents}
    config.update(listing.config)
    return config


def config_changes(prices: PriceList, row: Resource, plan: Plan) -> dict[str, Any]:
    """What a final decision changes in `current_config`."""
    if plan.change == Change.MOVE_CLASS:
        return {"storage_class": CLASS_NAMES[plan.storage_class]}
    changes = CONFIG_CHANGES.get(plan.change, {})
    if Change.RESIZE <= plan.change <= Change.AUTOSCALE:
        sized = size_config(prices, row, plan.size, plan.nodes, plan.storage_gb)
        return sized if row.kind == EBS else sized | capacity(prices, plan.size) | changes
    return changes


def utilization_of(row: Resource, listing: Listing) -> dict[str, Any]:
    kind, traffic = row.kind, int(row.traffic)
    use: dict[str, Any] = {}
    if kind <= ELASTICSEARCH:
        use["cpu_percent"] = percent(row.cpu_mean)
        use["cpu_peak_percent"] = percent(row.cpu_peak)
        use["memory_percent"] = percent(row.memory)
        if row.storage_gb:
            use["storage_used_gb"] = int(row.storage_gb * row.storage_used)
    use[TRAFFIC_KEYS[kind]] = traffic
    if kind == RDS:
        use["iops"] = traffic * IOPS_PER_CONNECTION
    elif kind == KUBERNETES:
        use["pod_capacity"] = max(row.nodes * PODS_PER_NODE, traffic)
    elif kind == ELASTICSEARCH:
        use["documents"] = use.get("storage_used_gb", 0) * DOCUMENTS_PER_GB
    elif kind == S3:
        use["access_frequency"] = "frequent" if row.reads >= 1 else "rare" if traffic else "never"
        use["last_accessed_days_ago"] = 0 if traffic else SAMPLE_DAYS
        use["read_percent_monthly"] = percent(row.reads)
        use["older_than_30_days_percent"] = percent(row.old_share)
    elif kind == LOAD_BALANCER:
        use["active_connections"] = traffic
        use["healthy_targets"] = len(listing.dependencies)
    elif kind >= EBS:
        use["cpu_percent"] = use["memory_percent"] = 0
    use.update(listing.utilization)
    return use


def raw_utilization_of(row: Resource, listing: Listing, hours: Sequence[str]) -> dict[str, Any]:
    """The sample without its labels, and with the hours in which the resource was active."""
    use = utilization_of(row, listing) | {"active": hours[row.active_hours]}
    use.pop("access_frequency", None)
    return use


def usage_pattern(row: Resource, listing: Listing) -> str:
    if listing.usage_pattern:
        return listing.usage_pattern
    if row.active_hours == Hours.NEVER:
        return "rarely_used" if row.traffic else "unused"
    if row.look == Look.NIGHTLY_BATCH:
        return "batch_nightly"
    return HOURS_PATTERNS[row.active_hours]


def recommendation(prices: PriceList, row: Resource) -> dict[str, Any] | None:
    """The cheapest size that fits what is known, unless the resource has it already."""
    if row.is_gp2:
        is_cheaper = prices.unit("ebs", "gp3") < prices.unit("ebs", "gp2")
        return {"volume_type": "gp3"} if is_cheaper else None
    seen = row.seen
    fitted = seen.fit_size, seen.fit_nodes, smallest_disk(row, seen)
    if row.kind > ELASTICSEARCH or fitted == (row.size, row.nodes, int(row.storage_gb)):
        return None
    return size_config(prices, row, *fitted)


def percent(share: float) -> float:
    return int(share * 1000 + 0.5) / 10


def whole_if_possible(number: float) -> float:
    return int(number) if number.is_integer() else number


def dollars(amount: float) -> str:
    return f"{'-' * bool(amount <= -0.5)}${abs(amount):,.0f}"
