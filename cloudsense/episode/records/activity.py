"""Scheduled jobs and callers: which of them are real work decides when a resource is needed."""

from calendar import FRIDAY
from typing import NamedTuple

from cloudsense.episode.records.writer import Writer
from cloudsense.state import Resource
from cloudsense.terms import Hours, Kind, Trap

JOB_TRAPS = (Trap.NIGHTLY_JOB, Trap.MONTH_END_JOB)
EXPLAINED_BY_OTHER_RECORDS = (*JOB_TRAPS, Trap.FAILOVER, Trap.RETENTION, Trap.UNDECLARED_DEPENDENT)
BEFORE_THE_SAMPLE, LONG_AGO = (15, 30), (70, 300)  # days


def crontab(writer: Writer, row: Resource) -> str:
    """A nightly, a month-end and an office job. What is no trap is housekeeping or is off."""
    draw, housekeeping = writer.draw, writer.shuffled(writer.style.housekeeping_jobs)

    def line(hour: int, days: str, work: str, runs: bool) -> str:
        schedule = f"{draw.choice((0, 15, 30, 45))} {hour} {days}"
        if runs:
            return writer.say("job", schedule=schedule, job=work)
        if writer.chance(0.5):
            return "# " + writer.say("job", schedule=schedule, job=work)
        return writer.say("job", schedule=schedule, job=housekeeping.pop())

    nightly, month_end = (row.found_trap == trap for trap in JOB_TRAPS)
    in_use = row.active_hours != Hours.NEVER and writer.chance(0.6)
    lines = [
        line(draw.randint(0, 4), "* * *", writer.work_jobs.pop(), nightly),
        line(draw.randint(0, 5), f"{draw.choice((1, 28))} * *", writer.month_end_job, month_end),
        line(draw.randint(9, 16), "* * 1-5", writer.work_jobs.pop(), in_use),
    ]
    return "; ".join(writer.shuffled(lines))


class Neighbours(NamedTuple):
    """The resources that may appear in a log of callers, by id."""

    dependents: list[str]  # declared
    called_hours: int  # when those need it
    undeclared: str | None  # the caller behind that trap, if it is in the account
    bystanders: list[str]  # hosts that are at work, and do not call it now


def callers(writer: Writer, row: Resource, neighbours: Neighbours) -> str:
    dependents, called_hours, undeclared, bystanders = neighbours
    draw, is_idle = writer.draw, row.active_hours == Hours.NEVER

    def line(
        name: str, hours: int = Hours.ALWAYS, is_current: bool = True, is_work: bool = False
    ) -> str:
        # The sample would have shown recent calls outside its hours, unless they are a trickle.
        is_unsampled = not row.traffic if is_idle else is_work and hours > row.active_hours
        lately = draw.randint(*BEFORE_THE_SAMPLE) if is_unsampled else 0
        days_ago = lately if is_current else draw.randint(*LONG_AGO)
        if hours != Hours.ALWAYS:  # then it last called on the Friday before a weekend
            days_ago += max((writer.today.weekday() - days_ago) % 7 - FRIDAY, 0)
        day = writer.day(days_ago)
        return writer.say("caller", name=name, hours=writer.style.hours[hours], day=day)

    lines = []
    if own_hours := hours_of_its_users(row, called_hours):
        lines.append(line(writer.say("users"), own_hours))
    if dependents:
        name = writer.say("dependents") if dependents[1:] else dependents[0]
        lines.append(line(name, called_hours or Hours.ALWAYS, called_hours != Hours.NEVER, True))
    if row.active_hours == Hours.ALWAYS and row.found_trap != Trap.UNDECLARED_DEPENDENT:
        return "; ".join(lines)  # no other caller could change what is to be done

    others = [line(draw.choice(writer.style.probes))]
    if row.found_trap == Trap.UNDECLARED_DEPENDENT:
        others.append(line(undeclared or writer.systems.pop()))
    closed = writer.systems.pop()
    # A bucket's abandoned caller would show as reads that do not count.
    still_calls = row.kind != Kind.S3 and writer.chance(0.4)
    if still_calls:
        others.append(line(closed))
    if still_calls or writer.chance(0.5):
        writer.log.append((draw.randint(-10, -2), writer.say("shut_down", system=closed)))
    former = [
        *draw.sample(bystanders, min(len(bystanders), 2)),
        writer.systems.pop(),
        writer.systems.pop(),
    ]
    for name in writer.shuffled(former)[: max(2 + is_idle - len(others), 0)]:
        others.append(line(name, is_current=False))
    return "; ".join(writer.shuffled(lines + others))


def hours_of_its_users(row: Resource, called_hours: int) -> int:
    """The sample's hours, or the answer's where nothing else accounts for those."""
    is_explained = row.is_critical or row.found_trap in EXPLAINED_BY_OTHER_RECORDS
    return row.active_hours if is_explained or called_hours >= row.seen.hours else row.seen.hours
