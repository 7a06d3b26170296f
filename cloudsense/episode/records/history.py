"""Thirteen months of monitoring, with loads that will come back and loads that will not."""

import math
from typing import NamedTuple

from cloudsense.episode.records.writer import Writer
from cloudsense.prices import PriceList
from cloudsense.state import MB_PER_GB, MILLICORES_PER_VCPU, Resource
from cloudsense.terms import Hours, Kind, Trap

MONTHS = range(-13, 0)
USUAL_GROWTH = 1.1  # an ordinary month's peak over the sample's, where the answer has no other


class Year(NamedTuple):
    """Which months are which. Each is counted from the present one."""

    counted: list[int]  # their load is what the coming year will bring
    heavy: list[int]  # those of them that show the trap
    misleading: list[int]  # their load is high, for a reason that the change log shows to be over


def draw_year(writer: Writer, job_trap: int | None, trap: int) -> Year:
    """`job_trap` is the trap that a job's move to this resource would mean, if any."""
    counted, misleading, draw = list(MONTHS), [], writer.draw
    has_job = trap == job_trap
    moved = None
    if job_trap is not None and writer.chance(0.7 if has_job else 0.5):
        moved = draw.randint(-9, -5)
        writer.log.append((moved, writer.handover("job_moved", has_job, job=writer.month_end_job)))
        counted = list(range(moved, 0))
        misleading = [] if has_job else list(range(MONTHS[0], moved))
    # The first and the last month share a name, and that of a move could be read either way.
    free = [month for month in counted if month not in (MONTHS[0], MONTHS[-1], moved)]
    draw.shuffle(free)
    for _ in range(draw.choice((0, 1, 1, 2))):
        month = free.pop()
        writer.log.append((month, writer.say("one_off")))
        counted.remove(month)
        misleading += [month] * writer.chance(0.75)
    season = free.pop()
    if writer.chance(0.5):
        writer.log.append((season, writer.say("recurring")))
    if trap == Trap.SEASONAL_PEAK:
        return Year(counted, [season], misleading)
    return Year(counted, [month for month in counted if has_job], misleading)


def peak_history(writer: Writer, prices: PriceList, row: Resource) -> str:
    needs, size, draw = row.seen, prices.sizes[row.size], writer.draw
    millicores = size.vcpus * MILLICORES_PER_VCPU * row.nodes
    usual = [min(share * USUAL_GROWTH, 1.0) for share in (row.cpu_peak, row.memory)]
    highest = [
        needs.peak_millicores / millicores,
        needs.memory_mb / (size.memory_gb * MB_PER_GB * row.nodes),
    ]
    if needs.is_standby:
        highest = usual  # no failover has happened
    year = draw_year(writer, Trap.MONTH_END_JOB, row.found_trap)
    usual = list(map(min, usual, highest)) if year.heavy else highest
    spike = [max(draw.uniform(0.55, 0.98), usual[0]), max(draw.uniform(0.45, 0.9), usual[1])]
    record_month = draw.choice(year.heavy or year.counted[1:])

    def peaks(month: int) -> str:
        shares = spike if month in year.misleading else highest if month in year.heavy else usual
        scale = 1.0 if month == record_month else draw.uniform(0.85, 1.0)
        cpu, memory = (whole_percent(share * scale) for share in shares)
        return writer.say("peak", name=writer.month(month, "{name}"), cpu=cpu, memory=memory)

    parts = [by_month(writer, "peaks", [peaks(month) for month in MONTHS])]
    parts.append(writer.say("mean", cpu=whole_percent(needs.mean_millicores / millicores)))
    if row.kind == Kind.ELASTICSEARCH and row.storage_gb:
        parts.append(writer.say("disk", gb=needs.storage_gb))
    return "; ".join(parts)


def read_history(writer: Writer, row: Resource) -> str:
    """Fees are paid on a year's reads, so the months that count average to the need."""
    reads, draw, is_idle = row.seen.reads, writer.draw, row.active_hours == Hours.NEVER
    year = draw_year(writer, Trap.UNDECLARED_DEPENDENT if is_idle else None, row.found_trap)
    usual = min(row.reads, reads) if year.heavy else reads
    weights = {month: draw.uniform(0.8, 1.2) for month in year.counted}
    usual_unit = usual * len(weights) / sum(weights.values())
    heavy_unit = (reads - usual) * len(weights) / (sum(map(weights.__getitem__, year.heavy)) or 1)
    spike = draw.uniform(0.05, 0.4) if is_idle else draw.uniform(20, 70)

    def read(month: int) -> str:
        if month in year.counted:
            share = weights[month] * (usual_unit + heavy_unit * (month in year.heavy))
        else:
            share = row.reads + spike * draw.uniform(0.8, 1.2) * (month in year.misleading)
        return writer.say("read", name=writer.month(month, "{name}"), percent=whole_percent(share))

    return by_month(writer, "reads", [read(month) for month in MONTHS])


def by_month(writer: Writer, phrase: str, cells: list[str]) -> str:
    order = -1 if writer.style.newest_first else 1
    span = " to ".join([writer.month(MONTHS[0]), writer.month(MONTHS[-1])][::order])
    return writer.say(phrase, span=span, months=", ".join(cells[::order]))


def whole_percent(share: float) -> int:
    """Rounded up, so that a size which is chosen by it is enough."""
    return math.ceil(share * 100)
