"""What each decision of a finished audit gained or lost, and why."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

from casework.panel import Entry, Scorecard
from cloudsense.episode.actions import decision_label
from cloudsense.episode.blast_radius import dependents_of
from cloudsense.episode.describe import dollars
from cloudsense.episode.episode import CloudEpisode
from cloudsense.rules.best_plan import best_plan
from cloudsense.rules.moves import INVALID_REWARD
from cloudsense.rules.results import verdicts
from cloudsense.rules.sizing import fewest_nodes, is_unstable, smallest_disk
from cloudsense.state import NOBODY, Plan
from cloudsense.terms import Change, Hours, Incident, Trap

MOST_NAMED = 4  # of the dependents behind an outage
MISSED_ROWS = 10  # of the resources left undecided, those with most to gain
NEEDED = ("never", "in business hours", "on weekdays, day and night", "at all hours")
HOURS_LEFT = {
    Change.TERMINATE: Hours.NEVER,
    Change.RUN_BUSINESS_HOURS: Hours.BUSINESS_HOURS,
    Change.RUN_WEEKDAYS: Hours.WEEKDAY_ONLY,
}
TRAPS = {
    Trap.NIGHTLY_JOB: "it runs a nightly job",
    Trap.MONTH_END_JOB: "it runs a month-end job",
    Trap.SEASONAL_PEAK: "it has a seasonal peak",
    Trap.FAILOVER: "it is a standby for failover",
    Trap.RETENTION: "its data must be retained",
    Trap.UNDECLARED_DEPENDENT: "an undeclared system calls it",
}


def scorecard(episode: CloudEpisode) -> Scorecard:
    head = episode.lane.head
    if episode.abandoned:
        ending = "You ended the audit early, and the remaining resources were kept."
    else:
        ending = "The steps ran out." if head["undecided"] else "Every resource has its decision."
    entries = list(entries_of(episode))
    if invalid := int(head["moves"]) - len(episode.moves):
        entries.append(Entry(f"Invalid moves: {invalid}", invalid * INVALID_REWARD, "Each costs."))
    return Scorecard(ending, entries)


def entries_of(episode: CloudEpisode) -> Iterator[Entry]:
    lane, names = episode.lane, [listing.name for listing in episode.listings]
    results, scale = verdicts(lane, by_truth=True), float(lane.head["scale"])

    def best(index: int, gain: float) -> str:
        if results["best"][index] - gain < 0.5:
            return ""
        resource = lane.cases[index]
        plan = best_plan(lane.task, resource, resource.truth)
        return f"{label(episode, index, plan)}, for {dollars(results['best'][index])} a month"

    for move in episode.moves:
        if move.plan is None:
            yield Entry(f"{names[move.row]}: ask", 0.0, "A question costs only steps.")
            continue
        result = results[move.row]
        gain = float(result["saving"] - result["damage"])
        if move.plan.change != Change.KEEP or best(move.row, gain):
            decision = f"{names[move.row]}: {label(episode, move.row, move.plan)}"
            why = reasons(episode, move.row, move.plan, result)
            yield Entry(decision, gain / scale, why, best(move.row, gain))
    missed = sorted(episode.undecided, key=lambda index: -results["best"][index])
    for index in missed[:MISSED_ROWS]:
        if better := best(index, 0.0):
            yield Entry(f"{names[index]}: no decision", 0.0, "It stays as it was.", better)


def label(episode: CloudEpisode, index: int, plan: Plan) -> str:
    row: Any = episode.rows[index]
    decided = row._replace(
        decided=True,
        change=plan.change,
        new_size=plan.size,
        new_nodes=plan.nodes,
        new_storage_gb=plan.storage_gb,
        new_class=plan.storage_class,
    )
    return decision_label(episode.task.price_list, decided)


def reasons(episode: CloudEpisode, index: int, plan: Plan, result: Any) -> str:
    if plan.change == Change.KEEP:
        return "It stays as it was."
    truth, saving = episode.lane.cases[index].truth, result["saving"] + result["waste"]
    said = [f"{'Saves' if saving >= 0 else 'Adds'} {dollars(abs(saving))} a month."]
    if result["waste"] >= 0.5:
        if truth.reserved:
            cause = "a reservation that is paid for already"
        elif plan.change == Change.RESERVE:
            cause = f"a year's commitment, since it retires in {truth.retires_in} months"
        else:
            cause = "retrieval and early-deletion fees"
        said.append(f"{dollars(result['waste'])} is lost to {cause}.")
    if incident := Incident(int(result["incident"])):
        harm = incident.name.capitalize().replace("_", " ")
        said.append(f"{harm} costs {dollars(result['damage'])}: {cause_of(episode, index, plan)}.")
    return " ".join(said)


def cause_of(episode: CloudEpisode, index: int, plan: Plan) -> str:
    """Why a plan broke something, which may lie in a resource that depends on this one."""
    lane, listings = episode.lane, episode.listings
    resource = lane.cases[index]
    truth, size, hours_left = (
        resource.truth,
        lane.task.sizes[plan.size],
        HOURS_LEFT.get(Change(plan.change)),
    )
    traps = [TRAPS[Trap(resource.usage_trap)]] if resource.usage_trap else []
    if resource.usage_trap == Trap.UNDECLARED_DEPENDENT and resource.caller != NOBODY:
        traps = [f"{listings[resource.caller].name} calls it, undeclared"]
    if hours_left is not None and truth.hours > hours_left:
        fault = f"it is needed {NEEDED[truth.hours]}"
        traps += islice(dependents_needing(episode, index, hours_left), MOST_NAMED)
    elif plan.change == Change.MOVE_CLASS:
        fault = "it is still read, and Deep Archive takes hours to answer"
    elif int(size.memory_mb) * plan.nodes < truth.memory_mb:
        fault = f"it needs {truth.memory_mb / 1024:.1f} GB of memory"
    elif plan.storage_gb < smallest_disk(resource, truth):
        fault = f"it needs a disk of {smallest_disk(resource, truth)} GB"
    elif plan.nodes < fewest_nodes(resource):
        fault = f"it needs {fewest_nodes(resource)} nodes for redundancy"
    elif plan.change == Change.AUTOSCALE and resource.incident == Incident.OUTAGE:
        fault = "it cannot be scaled in"
    elif plan.size != resource.size and is_unstable(resource, size):
        fault = "that size is for testing, and unstable in production"
    else:
        peak, mean = truth.peak_millicores / 1000, truth.mean_millicores / 1000
        fault = f"it needs {peak:.1f} vCPUs at its peak and {mean:.1f} on average"
    return f"{fault}, because {' and '.join(traps)}" if traps else fault


def dependents_needing(episode: CloudEpisode, index: int, hours_left: int) -> Iterator[str]:
    """Those that need a resource beyond these hours, directly or not, each with its own cause."""
    listings, resources = episode.listings, episode.lane.cases
    dependents, chain = dependents_of(listings), [index]
    for needed in chain:
        for other in dependents[needed]:
            if other not in chain and resources[other].truth.hours > hours_left:
                chain.append(other)
                trap = resources[other].usage_trap
                target = "it" if needed == index else listings[needed].name
                why = f" ({TRAPS[Trap(trap)]})" if trap else ""
                yield f"{listings[other].name} depends on {target}{why}"
