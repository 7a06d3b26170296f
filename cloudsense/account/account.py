"""A validated account, and the tables and listings that it is played from."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from casework.engine.records import Records
from cloudsense.account.blueprints import Facts
from cloudsense.account.schema import Entry
from cloudsense.generate.blueprints import Blueprint, Choice, Link, Service, table
from cloudsense.generate.graph import dependents_first
from cloudsense.generate.listings import Listing
from cloudsense.models import TRAFFIC_KEYS
from cloudsense.prices import PriceList

INTERPRETED_KEYS = (
    *("instance_type", "node_type", "node_count", "engine", "storage_class"),
    *("cpu_percent", "cpu_peak_percent", "read_percent_monthly", *TRAFFIC_KEYS),
)


@dataclass(frozen=True, eq=False, repr=False)
class Account:
    """A user's inventory, from `load_account`. Pass it, or its file's path, as `account=`."""

    path: Path
    resources: tuple[Entry, ...]
    prices: PriceList
    listings: tuple[Listing, ...]
    tables: tuple[Records, ...]

    def __len__(self) -> int:
        return len(self.resources)

    def __repr__(self) -> str:
        return f"Account({str(self.path)!r}, {len(self):,} resources)"

    def __deepcopy__(self, memo: dict[int, Any]) -> "Account":
        return self  # Gymnasium copies its keywords, and an account never changes


def assemble(
    path: Path,
    entries: Sequence[Entry],
    facts: Sequence[Facts],
    needs: Sequence[tuple[int, ...]],
    prices: PriceList,
) -> Account:
    links = [
        {"dependent": dependent, "dependency": dependency}
        for dependent in dependents_first(needs)
        for dependency in needs[dependent]
    ]
    tables = (
        table(Blueprint, [{**row, "first_choice": index} for index, row in enumerate(facts)]),
        table(Choice, facts),
        table(Link, links),
        table(Service, []),
    )
    listings = tuple(map(listing_of, entries, needs))
    return Account(path, tuple(entries), prices, listings, tables)


def listing_of(entry: Entry, needs: tuple[int, ...]) -> Listing:
    def stated(*fields: str) -> dict[str, Any]:
        given = entry.model_fields_set.intersection(fields)
        return {field: getattr(entry, field) for field in fields if field in given}

    config = stated("multi_az") | (stated("volume_type") if entry.resource_type == "ebs" else {})
    if entry.is_reserved and "reservation" not in entry.current_config:
        config["reservation_status"] = "reserved"
    utilization = stated("cpu_percent", "cpu_peak_percent", "memory_percent")
    return Listing(
        resource_id=entry.resource_id,
        name=entry.name or entry.resource_id,
        dependencies=needs,
        tags=entry.tags or {},
        subnet=entry.subnet,
        region=entry.region,
        config=config | said(entry.current_config),
        utilization=said(entry.utilization) | utilization,
        usage_pattern=entry.usage_pattern,
    )


def said(entries: dict[str, Any]) -> dict[str, Any]:
    """What is shown as written. A key that code reads is shown as understood instead."""
    return {
        key: value
        for key, value in entries.items()
        if value is not None
        and (key not in INTERPRETED_KEYS or type(value) in (int, float) or value == "postgres")
    }
