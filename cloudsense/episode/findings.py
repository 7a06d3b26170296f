"""What `request_more_info` turns up: the long look-back, the owner's note and the flow logs."""

import math
from collections.abc import Sequence

from casework.engine.lanes import Lane
from cloudsense.episode.describe import ELASTICSEARCH, S3, percent, quoted
from cloudsense.generate.listings import Listing
from cloudsense.generate.wording import wording_for
from cloudsense.models import Findings
from cloudsense.prices import PriceList
from cloudsense.state import MB_PER_GB, MILLICORES_PER_VCPU, NOBODY, Resource
from cloudsense.terms import HOURS_NAMES, Hours, Trap

ROUTINE_NOTES = ("UNUSED", "OFFICE_HOURS", "WEEKDAYS", "IN_USE")  # by Hours
OUTSIDE_CALLER = "a caller outside this account"

INCIDENT_NAMES = ("", "throttling", "an outage", "a loss of data")  # by Incident
CAUSES = (  # by Trap
    "no hidden use of its own",
    "a nightly job",
    "a month-end job",
    "a busy season",
    "a failover duty",
    "records under retention",
    "an undeclared caller",
)


def report_of(row: Resource, listing: Listing) -> str:
    """The report of the incident that a resource's decision caused."""
    team = f" (team {quoted(listing.tags['team'])})" if "team" in listing.tags else ""
    incident, cause = INCIDENT_NAMES[row.reported_incident], CAUSES[row.found_trap]
    changed = f"{quoted(listing.resource_id)}{team}"
    return f"The change to {changed} caused {incident}. The review found {cause}."


def findings_of(
    prices: PriceList, lane: Lane, index: int, row: Resource, listings: Sequence[Listing]
) -> Findings:
    """For a resource that has been asked about, and for no other: this reads hidden fields."""
    assert row.asked
    needs = row.seen
    trap, caller = row.found_trap, lane.cases["caller"].item(index)
    callers = []
    if trap == Trap.UNDECLARED_DEPENDENT:
        callers.append(OUTSIDE_CALLER if caller == NOBODY else listings[caller].resource_id)
    notes = wording_for(bool(lane.fields["test_split"])).owner_notes
    turn = int(lane.fields["world"]) // 2 + index
    return Findings(
        look_back=look_back(prices, row),
        owner_note=" ".join(notes[topic][turn % len(notes[topic])] for topic in topics(row, trap)),
        needed=HOURS_NAMES[needs.hours],
        undeclared_dependents=callers,
        is_standby=needs.is_standby,
        already_reserved=needs.reserved,
        retires_in_months=needs.retires_in or None,
        owner_is_contradicted=row.owner_is_contradicted,
    )


def topics(row: Resource, trap: int) -> list[str]:
    needs = row.seen
    if trap:
        usage = Trap(trap).name
    elif row.active_hours == Hours.NEVER and needs.hours != Hours.NEVER:
        usage = "NEEDED_BY_OTHERS"
    else:
        usage = ROUTINE_NOTES[needs.hours]
    return [usage, *["RETIRING"] * (needs.retires_in > 0), *["RESERVED"] * needs.reserved]


def look_back(prices: PriceList, row: Resource) -> dict[str, float]:
    needs = row.seen
    if row.kind == S3:
        return {"read_percent_monthly": percent(needs.reads)}
    if row.kind > ELASTICSEARCH:
        return {}
    if needs.is_standby:
        return {}  # no failover has happened, so 13 months show nothing that 14 days did not
    size = prices.sizes[row.size]
    millicores = size.vcpus * MILLICORES_PER_VCPU * row.nodes
    highest = {
        "cpu_percent": percent_rounded_up(needs.mean_millicores / millicores),
        "cpu_peak_percent": percent_rounded_up(needs.peak_millicores / millicores),
        "memory_percent": percent_rounded_up(
            needs.memory_mb / (size.memory_gb * MB_PER_GB * row.nodes)
        ),
    }
    return highest | ({"storage_used_gb": needs.storage_gb} if row.storage_gb else {})


def percent_rounded_up(share: float) -> float:
    """A size that is chosen from the rounded figure must still be enough."""
    return math.ceil(share * 1000) / 10
