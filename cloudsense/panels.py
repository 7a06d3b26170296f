"""An audit as people see it: while it runs, and afterwards with the hidden truth."""

from collections.abc import Sequence

from casework.engine.lanes import Lane
from casework.panel import Gauge, Panel, Row, Tone
from cloudsense.episode.actions import decision_label
from cloudsense.episode.blast_radius import dependents_of
from cloudsense.episode.describe import dollars
from cloudsense.episode.estimates import saving_by_the_sample
from cloudsense.episode.findings import findings_of, report_of
from cloudsense.episode.records import records_of
from cloudsense.episode.records.writer import Dates
from cloudsense.episode.visible_rows import visible_rows
from cloudsense.generate.listings import Listing
from cloudsense.generate.teams import Habits, habits_of
from cloudsense.rules.results import best_total, chosen_plan, verdicts
from cloudsense.state import NOBODY, Resource
from cloudsense.tasks import AuditTask
from cloudsense.terms import HOURS_NAMES, KIND_NAMES, Incident, Trap
from cloudsense.text.resource_lines import findings_line, record_lines, resource_parts

MOST_ROWS = 40  # a larger account shows the stretch around the resource in focus


def panel(task: AuditTask, lane: Lane) -> Panel:
    rows = visible_rows(lane)
    listings = task.listings(lane, rows)
    expected = verdicts(lane, by_truth=False)
    savings = expected["saving"] + expected["waste"] * task.is_raw  # then at list prices
    for index, row in enumerate(rows):
        if task.is_raw and row.asked and row.decided:
            savings[index] = saving_by_the_sample(lane, row, chosen_plan(row))
    head = lane.head
    focus = None if head["done"] or rows[head["focus"]].decided else int(head["focus"])
    order = costliest_first(rows)
    first = max(min(order.index(int(head["focus"])) - MOST_ROWS // 2, len(rows) - MOST_ROWS), 0)

    def table_row(index: int) -> Row:
        row, listing = rows[index], listings[index]
        decision = decision_label(task.price_list, row) or "asked" * row.asked
        if row.reported_incident:
            decision += f" ({spelled(Incident(row.reported_incident).name)})"
        saving = dollars(savings[index]) * row.decided
        cells = listing.resource_id, listing.name, KIND_NAMES[row.kind], dollars(row.cost)
        tone: Tone = "focus" if index == focus else "muted" if row.decided else "plain"
        return Row((*cells, decision, saving), tone)

    lines = () if focus is None else evidence(task, lane, focus, rows, listings)
    if (reported := int(head["reported"])) != NOBODY:
        lines += (report_of(rows[reported], listings[reported]),)
    bill, saved, steps_left = float(head["bill"]), float(savings.sum()), int(head["steps_left"])
    return Panel(
        title=f"CloudSense: {task.id}, {dollars(bill)} a month",
        lines=lines,
        gauges=(
            Gauge(f"{steps_left} of {task.max_steps} steps left", steps_left / task.max_steps),
            Gauge(f"{dollars(saved)} expected saving", min(max(saved / (bill or 1), 0), 1)),
        ),
        columns=("id", "name", "type", "cost", "decision", "saving"),
        rows=tuple(map(table_row, order[first : first + MOST_ROWS])),
    )


def evidence(
    task: AuditTask, lane: Lane, index: int, rows: Sequence[Resource], listings: Sequence[Listing]
) -> tuple[str, ...]:
    prices, row, dates = task.price_list, rows[index], Dates(lane) if task.is_raw else None
    title, kind, *details = resource_parts(prices, row, listings[index], listings, dates)
    lines = [f"In focus: {title}, {kind}", *details]
    if dates:
        dependents = dependents_of(listings)[index]
        records = records_of(task, lane, index, rows, listings, dependents) if row.asked else {}
        return (f"Today is {dates.day()}.", *lines, *record_lines(records))
    if row.asked:
        found = findings_of(prices, lane, index, row, listings)
        return (*lines, findings_line(prices, row, found))
    warning = "; a dependent carries a hint" * row.has_hinted_dependent
    return (*lines, f"seems needed: {HOURS_NAMES[row.seen.hours]}{warning}")


def debrief(task: AuditTask, lane: Lane) -> Panel:
    rows = visible_rows(lane)
    listings = task.listings(lane, rows)
    results = verdicts(lane, by_truth=True)

    def table_row(index: int) -> Row:
        result = results[index]
        incident, gain = Incident(int(result["incident"])), result["saving"] - result["damage"]
        cells = (
            listings[index].resource_id,
            decision_label(task.price_list, rows[index]),
            hidden_facts(lane.cases[index]),
            spelled(incident.name) * bool(incident),
            dollars(gain),
            dollars(result["best"]),
        )
        return Row(cells, "bad" if gain < 0 else "good" if gain > 0 else "muted")

    head = lane.head
    return Panel(
        title=f"Score {head['score']:.3f}",
        lines=(
            f"Saved {dollars(head['saved'])} of {dollars(head['bill'])} a month. "
            f"The best was {dollars(best_total(results, task.max_steps))}.",
            f"Incidents: {head['incidents']}, costing {dollars(head['damage'])}.",
            *(
                f"Team {name}: {habits_in_words(habits_of(head['world'], team))}."
                for team, name in enumerate(task.team_names(lane))
            ),
        ),
        columns=("id", "decision", "what the sample missed", "incident", "gain", "best"),
        rows=tuple(map(table_row, costliest_first(rows))),
    )


def habits_in_words(habits: Habits) -> str:
    def trap(habit: int, otherwise: str) -> str:
        return spelled(Trap(habit).name) if habit else otherwise

    return (
        f"tags {'kept' if habits.keeps_tags else 'stale'}; "
        f"owners {'informed' if habits.knows_estate else 'out of touch'}; "
        f"in use: {trap(habits.calendar, 'steady')}; idle: {trap(habits.leftovers, 'junk')}; "
        f"compute: {trap(habits.commitment, 'free to change')}"
    )


def hidden_facts(resource: Resource) -> str:
    facts = [Trap(resource.usage_trap)] * bool(resource.usage_trap)
    facts += [Trap.RETIRING] * bool(resource.truth.retires_in)
    facts += [Trap.RESERVED] * bool(resource.truth.reserved)
    return ", ".join(spelled(fact.name) for fact in facts)


def costliest_first(rows: Sequence[Resource]) -> list[int]:
    return sorted(range(len(rows)), key=lambda index: -rows[index].cost)


def spelled(name: str) -> str:
    return name.lower().replace("_", " ")
