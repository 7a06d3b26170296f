"""Raw evidence: the records that a question turns up, with no conclusion in them.

They hold what the summary's findings do. Beside each record that settles a fact stands one in the
same words that does not, so that only reading tells them apart.
"""

from collections.abc import Sequence

from casework.engine.lanes import Lane
from cloudsense.episode.describe import quoted
from cloudsense.episode.records.activity import JOB_TRAPS, Neighbours, callers, crontab
from cloudsense.episode.records.history import peak_history, read_history
from cloudsense.episode.records.paperwork import owner_message, reservations
from cloudsense.episode.records.writer import Writer
from cloudsense.generate.accounts import is_host
from cloudsense.generate.listings import Listing
from cloudsense.state import NOBODY, Resource
from cloudsense.tasks import AuditTask
from cloudsense.terms import Hours, Kind, Trap

NEARBY_ROWS = 12  # former callers are looked for this far away, so that the cost stays level


def records_of(
    task: AuditTask,
    lane: Lane,
    index: int,
    rows: Sequence[Resource],
    listings: Sequence[Listing],
    dependents: Sequence[int],
) -> dict[str, str]:
    """Texts by title, for a resource that has been asked about: this reads its hidden fields."""
    row, writer = rows[index], Writer(lane, index)
    assert row.asked
    has_size = row.kind <= Kind.ELASTICSEARCH
    records = owner_message(writer, row, may_be_wrong=task.teams > 0)
    records["callers"] = callers(writer, row, neighbours(lane, index, rows, listings, dependents))
    if has_size or row.found_trap in JOB_TRAPS:
        records["jobs"] = crontab(writer, row)
    if has_size:
        records["history"] = peak_history(writer, task.price_list, row)
        records["reservations"] = reservations(writer, task.price_list, row)
    elif row.kind == Kind.S3:
        records["history"] = read_history(writer, row)
    records["log"] = writer.change_log()
    return {title: records[key] for key, title in writer.style.titles.items() if records.get(key)}


def neighbours(
    lane: Lane,
    index: int,
    rows: Sequence[Resource],
    listings: Sequence[Listing],
    dependents: Sequence[int],
) -> Neighbours:
    def id_of(other: int) -> str:
        return quoted(listings[other].resource_id)

    is_called = rows[index].found_trap == Trap.UNDECLARED_DEPENDENT
    caller = lane.cases["caller"].item(index) if is_called else NOBODY
    bystanders = [
        id_of(other)
        for other in range(max(index - NEARBY_ROWS, 0), index)
        if is_host(rows[other]) and rows[other].active_hours != Hours.NEVER
        if other != caller and other not in dependents
    ]
    return Neighbours(
        dependents=list(map(id_of, dependents)),
        called_hours=lane.cases["called_hours"].item(index),
        undeclared=None if caller == NOBODY else id_of(caller),
        bystanders=bystanders,
    )
