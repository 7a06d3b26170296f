"""What to do about each resource, from the facts in the user's files and from nothing drawn."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from cloudsense.account.account import Account
from cloudsense.account.blueprints import IDLE_MEMORY, hint_facts
from cloudsense.account.cloudwatch import FEWEST_DAYS
from cloudsense.account.schema import Entry
from cloudsense.account.traces import IDLE_PEAK, Trace
from cloudsense.generate.graph import reachable
from cloudsense.generate.traps import HEADROOM
from cloudsense.models import HOURS_PATTERNS, QUIET_PATTERNS
from cloudsense.prices import Size, family_of
from cloudsense.rules import outcomes
from cloudsense.rules.changes import can_stop, plan_as_is, plan_to_move
from cloudsense.state import Plan, Resource
from cloudsense.terms import Change, Hours, Kind, Pool, Stage, StorageClass, Trap

HINTED = {
    Trap.NIGHTLY_JOB: "a nightly job",
    Trap.MONTH_END_JOB: "a month-end job",
    Trap.SEASONAL_PEAK: "a busy season",
    Trap.FAILOVER: "a failover duty",
    Trap.RETENTION: "a retention rule",
    Trap.UNDECLARED_DEPENDENT: "a caller that nobody declared",
}
TRAFFIC_METRICS = {
    Kind.RDS: "DatabaseConnections",
    Kind.LOAD_BALANCER: "RequestCount or ActiveFlowCount",
    Kind.NAT_GATEWAY: "ActiveConnectionCount",
}
IS_IT_USED = "Does a month-end job, a failover plan or any other system rely on it?"
HAS_IT_PEAKS = "Does it have month-end or seasonal peaks, a failover duty or a reservation?"
COLD_READS = 0.25  # of a bucket in a month; at twice this, fees would eat most of the saving


class Advice(NamedTuple):
    advice: str
    reason: str
    ask_first: str = ""
    saving: float = 0.0  # dollars a month
    plan: Plan | None = None


def needs_data(metric: str) -> Advice:
    return Advice("needs data", f"The files do not give {metric}.")


class Usage(NamedTuple):
    """What was measured, in shares of capacity. None where nothing was."""

    peak: float | None
    mean: float | None
    memory: float | None
    hours: Hours


def usage_of(entry: Entry, trace: Trace | None) -> Usage:
    stated = entry.cpu_peak_percent, entry.cpu_percent, entry.memory_percent
    peak, mean, memory = (None if percent is None else percent / 100 for percent in stated)
    hours = Hours.ALWAYS
    if entry.usage_pattern in HOURS_PATTERNS[Hours.BUSINESS_HOURS :]:
        hours = Hours(HOURS_PATTERNS.index(entry.usage_pattern))
    if trace and (trace.days >= FEWEST_DAYS or peak is not None):
        peak, mean = max(trace.whole.peak, peak or 0), max(trace.whole.mean, mean or 0)
        hours = trace.whole.hours or hours
    return Usage(peak, mean, memory, hours)


def looks_unused(entry: Entry, row: Resource, usage: Usage) -> bool:
    """Whether the files positively show no use, and no sign that it is kept on purpose."""
    is_active = entry.traffic or entry.usage_pattern not in (None, *QUIET_PATTERNS)
    if entry.is_critical or is_active or hint_facts(entry).get("usage_hint"):
        return False
    if row.kind in (Kind.EBS, Kind.EIP):
        return entry.attached is False
    if row.kind == Kind.S3 or (row.kind in TRAFFIC_METRICS and entry.traffic is None):
        return False
    if row.kind > Kind.ELASTICSEARCH:
        return True
    is_quiet = usage.peak is not None and usage.peak < IDLE_PEAK
    return is_quiet and (usage.memory or 0) < IDLE_MEMORY and not entry.current_config.get("role")


def advise(account: Account, settings: Any, rows: Sequence[Resource]) -> list[Advice]:
    """One piece of advice for each of the account's rows. Only their inventory fields are read."""
    usages = [usage_of(part.entry, part.trace) for part in account.parts]
    unused = list(map(looks_unused, account.resources, rows, usages))
    outside = {name for item in account.left_alone for name in item.needs}
    in_use = [
        index
        for index, entry in enumerate(account.resources)
        if not unused[index] or entry.resource_id.casefold() in outside
    ]
    needed = reachable(in_use, [listing.dependencies for listing in account.listings])
    found = []
    for index, (entry, row, usage) in enumerate(zip(account.resources, rows, usages, strict=True)):
        if account.prices.sizes[row.size].has_accelerator and row.kind <= Kind.ELASTICSEARCH:
            found.append(needs_data("its accelerator's use, which CPU does not show"))
        elif index not in needed and not entry.is_reserved:
            found.append(removal(row, usage))
        elif row.kind <= Kind.ELASTICSEARCH:
            found.append(for_compute(account, entry, row, usage))
        elif row.kind == Kind.S3:
            found.append(for_bucket(settings, entry, row))
        else:
            found.append(for_the_rest(settings, entry, row))
    return found


def removal(row: Resource, usage: Usage) -> Advice:
    if row.kind == Kind.EBS:
        words = "snapshot and delete", "It is attached to nothing.", "Must its data be kept?"
    elif row.kind == Kind.EIP:
        words = "release", "It is associated with nothing.", "Is it in DNS or on an allow list?"
    elif usage.peak is None or row.kind > Kind.ELASTICSEARCH:
        words = "delete", "It had no traffic.", IS_IT_USED
    else:
        reason = f"Its CPU peaked at {usage.peak:.1%}, and nothing in use is listed as needing it."
        words = "terminate", reason, IS_IT_USED
    return Advice(*words, row.cost, plan_as_is(row, Change.TERMINATE))


def for_the_rest(settings: Any, entry: Entry, row: Resource) -> Advice:
    if row.is_gp2 and (saving := outcomes.gp3_saving(settings, row)) > 0:
        question = "Does it need more than gp3's 125 MiB/s, which costs extra?"
        reason = "gp3 gives the same IOPS for less, and the move needs no downtime."
        return Advice("move to gp3", reason, question, saving, plan_as_is(row, Change.RESIZE))
    if row.kind in TRAFFIC_METRICS and entry.traffic is None and not entry.usage_pattern:
        return needs_data(f"its traffic ({TRAFFIC_METRICS[Kind(row.kind)]})")
    if row.kind in (Kind.EBS, Kind.EIP) and entry.attached is None and not row.has_dependents:
        return needs_data("its state (attached or not)")
    return held_by_a_tag(entry) or Advice(
        "keep", "It is in use, or is needed by something that is."
    )


def held_by_a_tag(entry: Entry) -> Advice | None:
    hint = HINTED.get(hint_facts(entry).get("usage_hint", Trap.NONE))
    return Advice("keep", f"Its tags point to {hint}.", "Is that still so?") if hint else None


def for_bucket(settings: Any, entry: Entry, row: Resource) -> Advice:
    if row.storage_class != StorageClass.STANDARD:
        return Advice("keep", "It is in a cheaper storage class already.")
    if entry.read_percent_monthly is None:
        return needs_data("how much of it is read (read_percent_monthly)")
    reads, target = entry.read_percent_monthly / 100, StorageClass.GLACIER_INSTANT
    cut = (
        settings.class_price[0]
        - settings.class_price[target]
        - reads * settings.retrieval_price[target]
    )
    reason = f"{reads:.0%} of it is read in a month."
    if reads > COLD_READS or cut <= 0:
        return Advice("keep", reason)
    question = "Does it have a busy season, or objects that are small or live under 90 days?"
    saving = float(cut * row.storage_gb * row.price_factor)
    return Advice(f"move to {target.name}", reason, question, saving, plan_to_move(target))


def for_compute(account: Account, entry: Entry, row: Resource, usage: Usage) -> Advice:
    if entry.is_reserved:
        return Advice("keep", "It is reserved, so a change would save nothing until that ends.")
    if usage.peak is None:
        return needs_data(f"its peak CPU over {FEWEST_DAYS} days or more (CPUUtilization, Maximum)")
    if held := held_by_a_tag(entry):
        return held
    sizes = account.prices.sizes
    present, best = sizes[row.size], smaller_size(account, row, usage)
    compute = present.monthly_price * row.nodes * row.price_factor
    measured = f"Its CPU peaked at {usage.peak:.0%}"
    measured += "" if usage.memory is None else f" and its memory at {usage.memory:.0%}"
    if best != row.size:
        saving = compute * (1 - sizes[best].monthly_price / present.monthly_price)
        kept = " No memory was measured, so the new size has as much." * (usage.memory is None)
        question = HAS_IT_PEAKS + " Can its local disk be smaller, and be wiped?" * (
            row.pool == Pool.FIXED
        )
        plan = plan_as_is(row, Change.RESIZE)._replace(size=best)
        return Advice(f"resize to {sizes[best].name}", f"{measured}.{kept}", question, saving, plan)
    stops = can_stop(row) and row.pool != Pool.FIXED and not entry.current_config.get("role")
    if (
        stops
        and usage.hours == Hours.BUSINESS_HOURS
        and not (row.is_critical or row.has_dependents)
    ):
        saving, plan = (
            compute * (1 - outcomes.BUSINESS_HOURS_SHARE),
            plan_as_is(row, Change.RUN_BUSINESS_HOURS),
        )
        question = "Does anything run on it at night or at weekends?"
        return Advice("run in business hours", "It is busy only then.", question, saving, plan)
    if usage.memory is None and smaller_size(account, row, usage._replace(memory=0.0)) != row.size:
        return needs_data("its memory use (mem_used_percent), which decides whether it can shrink")
    saving = float(compute * (1 - outcomes.RESERVED_SHARE[row.kind]))
    if entry.is_reserved is False and not hint_facts(entry).get("commitment_hint"):
        reason, plan = f"{measured}, so its size fits.", plan_as_is(row, Change.RESERVE)
        return Advice("reserve", reason, "Will it run for another year?", saving, plan)
    question = f"Is it unreserved, and staying a year? Then a reservation saves ${saving:,.0f}."
    return Advice("keep", f"{measured}, so its size fits.", question)


def smaller_size(account: Account, row: Resource, usage: Usage) -> int:
    """The cheapest size with headroom, in its own family or among the price list's usual ones."""
    sizes = account.prices.sizes
    present = sizes[row.size]
    peak = min((usage.peak or 0) * HEADROOM, 1) * present.vcpus
    mean = peak if usage.mean is None else min(usage.mean * HEADROOM, 1) * present.vcpus
    memory = present.memory_gb * (1 if usage.memory is None else min(usage.memory * HEADROOM, 1))

    def suits(size: Size) -> bool:
        is_usual = (size.pool, size.name) in account.given_prices.size_index
        is_alike = size.pool == present.pool and (
            is_usual or family_of(size.name) == family_of(present.name)
        )
        is_enough = size.vcpus >= peak and size.baseline_vcpus >= mean and size.memory_gb >= memory
        return is_alike and is_enough and not (size.is_for_testing and row.stage == Stage.PROD)

    cheaper = [
        (size.monthly_price, size.name, index)
        for index, size in enumerate(sizes)
        if size.monthly_price < present.monthly_price and suits(size)
    ]
    return min(cheaper)[-1] if cheaper else row.size
