"""A validated account, and the tables and listings that it is played from."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from casework.engine.records import Records
from cloudsense.account.blueprints import Facts
from cloudsense.account.schema import Entry
from cloudsense.account.traces import Trace
from cloudsense.generate.blueprints import Blueprint, Choice, Link, Service, table
from cloudsense.generate.graph import dependents_first
from cloudsense.generate.listings import Listing
from cloudsense.models import TRAFFIC_KEYS
from cloudsense.prices import PriceList
from cloudsense.terms import Kind

INTERPRETED_KEYS = (
    *("instance_type", "node_type", "node_count", "engine", "storage_class"),
    *("cpu_percent", "cpu_peak_percent", "read_percent_monthly", *TRAFFIC_KEYS),
)


class LeftAlone(NamedTuple):
    """A resource that is stopped or cannot be modelled. It is reported, but not played."""

    resource_id: str
    name: str
    resource_type: str
    state: str
    reason: str
    needs: tuple[str, ...]  # the ids that it keeps in use, in lower case


class Part(NamedTuple):
    """One resource that takes part."""

    entry: Entry
    facts: Facts
    trace: Trace | None
    needs: tuple[int, ...]  # rows


@dataclass(frozen=True, eq=False, repr=False)
class Account:
    """A user's inventory, from `load_account`. Pass it, or its file's path, as `account=`."""

    path: Path  # the first, if there are several
    parts: tuple[Part, ...]
    left_alone: tuple[LeftAlone, ...]
    notes: tuple[str, ...]  # on columns, files and metrics that were not used
    given_prices: PriceList
    prices: PriceList  # those, and the other sizes of the EC2 families that it uses

    @cached_property
    def resources(self) -> tuple[Entry, ...]:
        return tuple(part.entry for part in self.parts)

    @cached_property
    def listings(self) -> tuple[Listing, ...]:
        return tuple(map(listing_of, self.parts))

    @cached_property
    def tables(self) -> tuple[Records, ...]:
        facts, needs = [part.facts for part in self.parts], [part.needs for part in self.parts]
        links = [
            {"dependent": dependent, "dependency": dependency}
            for dependent in dependents_first(needs)
            for dependency in needs[dependent]
        ]
        return (
            table(Blueprint, [{**row, "first_choice": index} for index, row in enumerate(facts)]),
            table(Choice, facts),
            table(Link, links),
            table(Service, []),
        )

    def in_id_order(self) -> "Account":
        """The same account, which then plays alike however its files were ordered."""
        order = sorted(range(len(self)), key=lambda index: self.resources[index].resource_id)
        new_row = {old: new for new, old in enumerate(order)}
        parts = (self.parts[old] for old in order)
        return replace(
            self,
            parts=tuple(
                part._replace(needs=tuple(sorted(map(new_row.__getitem__, part.needs))))
                for part in parts
            ),
        )

    def __len__(self) -> int:
        return len(self.parts)

    def __repr__(self) -> str:
        return f"Account({str(self.path)!r}, {len(self):,} resources)"

    def __deepcopy__(self, memo: dict[int, Any]) -> "Account":
        return self  # Gymnasium copies its keywords, and an account never changes


def listing_of(part: Part) -> Listing:
    entry = part.entry

    def stated(*fields: str) -> dict[str, Any]:
        given = entry.model_fields_set.intersection(fields)
        return {field: getattr(entry, field) for field in fields if field in given}

    config = stated("multi_az") | (stated("volume_type") if entry.resource_type == "ebs" else {})
    if entry.is_reserved and "reservation" not in entry.current_config:
        config["reservation_status"] = "reserved"
    config |= stated("attached") if entry.resource_type == "ebs" else {}
    utilization = stated("cpu_percent", "cpu_peak_percent", "memory_percent")
    return Listing(
        resource_id=entry.resource_id,
        name=entry.name or entry.resource_id,
        dependencies=part.needs,
        tags=entry.tags or {},
        subnet=entry.subnet,
        region=entry.region,
        config=config | said(entry.current_config),
        utilization=said(entry.utilization) | utilization,
        usage_pattern=entry.usage_pattern,
        simulated=simulated_fields(part),
    )


def simulated_fields(part: Part) -> tuple[str, ...]:
    """The fields of a resource's observation that the files leave to the seed."""
    entry, trace, kind = part.entry, part.trace, part.facts["kind"]
    known: dict[str, object] = {"tags": entry.tags, "usage_pattern": entry.usage_pattern or trace}
    known[TRAFFIC_KEYS[kind]] = entry.traffic
    if part.facts["most_storage_gb"]:
        known["has_backups"] = entry.has_backups
    if kind <= Kind.ELASTICSEARCH:
        known["cpu_percent"] = trace if trace and trace.has_mean else entry.cpu_percent
        known["cpu_peak_percent"] = trace or entry.cpu_peak_percent
        known["memory_percent"] = entry.memory_percent
        if part.facts["most_storage_gb"]:
            known["storage_used_gb"] = entry.storage_used_gb
    elif kind == Kind.S3:
        known["read_percent_monthly"] = entry.read_percent_monthly
        known["older_than_30_days_percent"] = entry.older_than_30_days_percent
    return (*(field for field, value in known.items() if value is None), "findings")


def said(entries: dict[str, Any]) -> dict[str, Any]:
    """What is shown as written. A key that code reads is shown as understood instead."""
    return {
        key: value
        for key, value in entries.items()
        if value is not None
        and (key not in INTERPRETED_KEYS or type(value) in (int, float) or value == "postgres")
    }
