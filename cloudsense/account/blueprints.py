"""An entry as a blueprint: what the file says is fixed, and the rest is left to the seed."""

from typing import Any

from casework.errors import echo
from cloudsense.account.errors import UnmodelledError
from cloudsense.account.schema import LARGEST_AMOUNT, Entry
from cloudsense.account.traces import IDLE_PEAK, Trace
from cloudsense.generate.blueprints import BLANK_BLUEPRINT
from cloudsense.generate.services import balancer_cost, unit_prices
from cloudsense.generate.traps import TRICKLE
from cloudsense.generate.wording import COMMITMENT_CUES, read_hint, read_usage_hint
from cloudsense.models import HOURS_PATTERNS, QUIET_PATTERNS, is_discounted, is_replica
from cloudsense.prices import STORAGE_CLASS_SKUS, PriceList, pool_of, size_name
from cloudsense.terms import Hours, Kind, Look, Pool, Stage, StorageClass

Facts = dict[str, Any]  # a blueprint's fields, and under "size" the index of its one size

IDLE_MEAN, IDLE_MEMORY = 0.02, 0.5  # at or above either, a host is doing something
IDLE_CHANCE_IF_QUIET = 0.7  # for a low mean with no peak to confirm it
IDLE_CHANCE_IF_UNMEASURED = 0.15
BUCKET_LOOKS = {"never": Look.IDLE, "rare": Look.OVERSIZED, "frequent": Look.BUSY}
ARCHIVES = (StorageClass.GLACIER, StorageClass.GLACIER_DEEP_ARCHIVE)


def facts_of(entry: Entry, trace: Trace | None, prices: PriceList) -> Facts:
    """Raises `ValueError` if the entry cannot be priced."""
    kind = Kind[entry.resource_type.upper()]
    stated = {
        "kind": kind,
        "stage": Stage[entry.environment.upper()],
        "cost": entry.monthly_cost,
        "is_critical": entry.is_critical,
        "has_backups": entry.has_backups,
        "is_reserved": entry.is_reserved,
        "is_replica": kind == Kind.RDS and is_replica(entry.current_config),
        "is_discounted": is_discounted(entry.current_config),
        **price_facts(entry, kind, prices),
        **usage_facts(entry, kind, trace),
        **hint_facts(entry),
    }
    return {
        **BLANK_BLUEPRINT,
        **{field: value for field, value in stated.items() if value is not None},
    }


def price_facts(entry: Entry, kind: Kind, prices: PriceList) -> Facts:
    facts: Facts = {"size": 0, **unit_prices(kind, prices)}
    storage_gb = 0.0
    if kind <= Kind.ELASTICSEARCH:
        facts["pool"], facts["size"] = find_size(entry, kind, prices)
        facts["fewest_nodes"] = facts["most_nodes"] = entry.node_count
        facts["is_cluster"] = entry.node_count > 1
        facts["price_factor"] = 2.0 if entry.multi_az else 1.0
        storage_gb = round(entry.size_gb or 0) * ("storage_price" in facts)
    elif kind in (Kind.S3, Kind.EBS):
        facts["storage_class"] = StorageClass[entry.storage_class]
        facts["storage_price"] = storage_price(entry, kind, prices)
        facts["is_gp2"] = kind == Kind.EBS and entry.volume_type.lower() == "gp2"
        if entry.size_gb is not None:
            storage_gb = entry.size_gb
        elif entry.monthly_cost is not None:
            storage_gb = entry.monthly_cost / facts["storage_price"]
        else:
            raise ValueError(f"{entry.resource_type} needs size_gb or monthly_cost")
    elif kind == Kind.LOAD_BALANCER and str(entry.current_config.get("type")).lower() == "nlb":
        facts["fixed_cost"] = balancer_cost("nlb", prices)
    elif kind == Kind.NAT_GATEWAY and entry.traffic is None:
        facts["traffic_price"] = 0.0  # the bill must not depend on the seed
    facts["least_storage_gb"] = facts["most_storage_gb"] = min(storage_gb, LARGEST_AMOUNT)
    return facts


def find_size(entry: Entry, kind: Kind, prices: PriceList) -> tuple[Pool, int]:
    if entry.instance_type is None:
        raise ValueError(f"{entry.resource_type} needs an instance_type")
    name = size_name(entry.instance_type)
    pool = pool_of(kind, name, entry.engine)
    if kind != Kind.RDS and kind != Kind.ELASTICSEARCH and (Pool.FIXED, name) in prices.size_index:
        pool = Pool.FIXED
    if (pool, name) not in prices.size_index:
        raise UnmodelledError(
            f"The price list has no {entry.resource_type} size {echo(entry.instance_type)}. "
            "Check its spelling, or add it with a price file"
        )
    return pool, prices.size_index[pool, name]


def storage_price(entry: Entry, kind: Kind, prices: PriceList) -> float:
    if kind == Kind.S3:
        return prices.unit("s3", STORAGE_CLASS_SKUS[StorageClass[entry.storage_class]])
    if ("ebs", entry.volume_type.lower()) not in prices.rows:
        known = ", ".join(sku for service, sku in prices.rows if service == "ebs")
        raise UnmodelledError(
            f"The price list has no volume type {echo(entry.volume_type)}, only {known}"
        )
    return prices.unit("ebs", entry.volume_type.lower())


def usage_facts(entry: Entry, kind: Kind, trace: Trace | None) -> Facts:
    mean, peak = share(entry.cpu_percent), share(entry.cpu_peak_percent)
    facts: Facts = {"traffic": entry.traffic, "memory": share(entry.memory_percent)}
    if trace:
        mean = min(trace.recent.mean, peak or 1.0) if mean is None else mean
        peak = max(trace.recent.peak, mean) if peak is None else peak
        facts["traced_mean"], facts["traced_peak"], facts["traced_hours"] = trace.whole
        facts["active_hours"] = trace.recent.hours or None
    if kind > Kind.ELASTICSEARCH:
        mean = peak = None
    facts |= {"cpu_mean": mean, "cpu_peak": peak, "idle_chance": idle_chance(entry, mean, peak)}
    if entry.size_gb and entry.storage_used_gb is not None:
        facts["storage_used"] = min(entry.storage_used_gb / entry.size_gb, 1.0)
    if entry.usage_pattern in HOURS_PATTERNS[Hours.BUSINESS_HOURS :]:
        facts["active_hours"] = HOURS_PATTERNS.index(entry.usage_pattern)
    elif entry.usage_pattern not in (None, *QUIET_PATTERNS):
        facts["active_hours"] = Hours.ALWAYS
    if entry.usage_pattern == "batch_nightly":
        facts["look"] = Look.NIGHTLY_BATCH
    return facts | (bucket_facts(entry) if kind == Kind.S3 else {})


def bucket_facts(entry: Entry) -> Facts:
    reads, look = share(entry.read_percent_monthly), BUCKET_LOOKS.get(entry.access_frequency or "")
    if reads is None and StorageClass[entry.storage_class] in ARCHIVES:
        reads = 0.0
    if look == Look.IDLE and entry.usage_pattern not in (None, *QUIET_PATTERNS):
        look, reads = None, reads or 0.0  # written to, though never read
    return {"reads": reads, "look": look, "old_share": share(entry.older_than_30_days_percent)}


def idle_chance(entry: Entry, mean: float | None, peak: float | None) -> float:
    """The chance that the resource looks idle, given all that is said of it."""
    if entry.usage_pattern:
        return entry.usage_pattern in QUIET_PATTERNS
    if entry.attached is not None:
        return not entry.attached
    if (entry.traffic or 0) > TRICKLE or (share(entry.memory_percent) or 0) >= IDLE_MEMORY:
        return 0.0
    if peak is not None:
        return peak < IDLE_PEAK
    if mean is not None:
        return IDLE_CHANCE_IF_QUIET * (mean < IDLE_MEAN)
    return IDLE_CHANCE_IF_UNMEASURED if entry.traffic is None else 1.0


def hint_facts(entry: Entry) -> Facts:
    """A file with tags has its hints in them. For a file without, they are drawn."""
    if entry.tags is None:
        return {}
    return {
        "usage_hint": read_usage_hint(entry.tags, entry.usage_pattern, entry.traffic),
        "commitment_hint": read_hint(entry.tags, COMMITMENT_CUES),
    }


def share(percent: float | None) -> float | None:
    return None if percent is None else percent / 100
