"""The report: advice from the files' facts, and beside it what happens in simulation."""

import csv
from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import gymnasium as gym
import numpy as np

from casework.engine.compiler import rule
from casework.engine.records import Records, Rows
from casework.evaluation import play_each
from casework.panel import Panel, Row
from casework.storage.files import whole_file
from cloudsense.episode.actions import decision_label
from cloudsense.episode.describe import dollars
from cloudsense.episode.visible_rows import visible_rows
from cloudsense.report.advice import Advice, advise
from cloudsense.rules.changes import make_plan, plan_as_is
from cloudsense.rules.outcomes import judge
from cloudsense.rules.results import verdicts
from cloudsense.state import CloudHead, Resource, Settings
from cloudsense.terms import Change

MOST_ROWS_SHOWN = 50
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
PRICED_REGION = "us-east-1"
CAVEAT = (
    "The advice rests on your files alone: ask the owner its question before you act. Figures "
    "marked simulated come from a simulation, which draws whatever the files leave unknown."
)


class ReportLine(NamedTuple):
    """One resource. Dollars are monthly, and rates lie in [0, 1]."""

    resource_id: str
    name: str
    resource_type: str
    state: str
    monthly_cost: float | None
    advice: str
    saving: float
    reason: str
    ask_first: str = ""
    simulated_risk_without_asking: float | None = None  # that the advice causes an incident
    # What the policy does, with a simulated owner to answer it. Means over all episodes.
    simulated_decision: str = ""  # the most frequent change, with its most frequent size
    simulated_decision_rate: float | None = None
    simulated_asked_rate: float | None = None
    simulated_saving: float | None = None
    simulated_damage: float | None = None
    simulated_incident_rate: float | None = None


@rule
def mark_incidents(
    task: Settings, head: CloudHead, resources: Rows[Resource], plans: Records, out: Records
) -> None:
    for index in range(len(resources)):
        change, size, nodes, storage_gb, storage_class = plans[index]
        plan = make_plan(change, size, nodes, storage_gb, storage_class)
        out[index] += judge(task, resources[index], resources[index].truth, plan).incident > 0


def report(env: gym.Env[Any, Any], policy: Any, seeds: range) -> list[ReportLine]:
    """List an account's resources, costliest first, and then those that were left alone."""
    env.reset(seed=seeds[0])
    task, lane = env.get_wrapper_attr("task"), env.get_wrapper_attr("lane")
    rows = visible_rows(lane)
    advice = advise(task.account, lane.task, rows)
    keeps = (plan_as_is(row, Change.KEEP) for row in rows)
    plans = np.array(
        [item.plan or keep for item, keep in zip(advice, keeps, strict=True)], np.int64
    )
    decisions: list[Counter[tuple[int, str]]] = [Counter() for _ in rows]
    totals = np.zeros((5, len(rows)))
    for _ in play_each(env, policy, seeds):
        lane.call(mark_incidents, plans, totals[0])
        results = verdicts(lane, by_truth=True)
        totals[1:] += (
            lane.cases["asked"],
            results["saving"],
            results["damage"],
            results["incident"] > 0,
        )
        for counter, row in zip(decisions, visible_rows(lane), strict=True):
            counter[row.change * row.decided, decision_label(task.price_list, row) or "keep"] += 1

    lines = []
    columns = task.account.resources, rows, advice, decisions, (totals / len(seeds)).T.tolist()
    for entry, row, item, counter, (risk, *means) in zip(*columns, strict=True):
        decision, times = usual_decision(counter)
        about = (
            entry.resource_id,
            entry.name or entry.resource_id,
            entry.resource_type.value,
            entry.state or "",
            row.cost,
        )
        advised = item.advice, float(item.saving), reason_for(entry, item), item.ask_first
        simulated = risk if item.plan else None, decision, times / len(seeds), *means
        lines.append(ReportLine._make([*about, *advised, *simulated]))
    lines.sort(key=lambda line: (-(line.monthly_cost or 0), line.resource_id))
    alone = sorted(task.account.left_alone)
    return lines + [
        ReportLine._make(
            [*item[:4], None, "left alone", 0.0, item.reason, *ReportLine._field_defaults.values()]
        )
        for item in alone
    ]


def reason_for(entry: Any, advice: Advice) -> str:
    if entry.region.lower() == PRICED_REGION or entry.monthly_cost is not None:
        return advice.reason
    return f"{advice.reason} It is in {entry.region}, but the prices are those of {PRICED_REGION}."


def usual_decision(counter: Counter[tuple[int, str]]) -> tuple[str, int]:
    """The most frequent measure with its most frequent size, and how often that measure came."""
    by_measure: Counter[int] = Counter()
    for (measure, _), times in counter.items():
        by_measure[measure] += times
    usual, times = by_measure.most_common(1)[0]
    return next(label for (measure, label), _ in counter.most_common() if measure == usual), times


def report_panel(lines: list[ReportLine]) -> Panel:
    """The advice that saves most, and a count of the rest."""

    def table_row(line: ReportLine) -> Row:
        risk = line.simulated_risk_without_asking
        cost = "" if line.monthly_cost is None else dollars(line.monthly_cost)
        words = line.advice, dollars(line.saving), f"{line.reason} {line.ask_first}".strip()
        cells = line.resource_id, line.name, cost, *words, "" if risk is None else f"{risk:.0%}"
        return Row(cells, "plain" if line.saving else "muted")

    shown = sorted(lines, key=lambda line: -line.saving)[:MOST_ROWS_SHOWN]
    counts = Counter(line.advice for line in lines)
    summary = (
        f"{dollars(sum(line.saving for line in lines))} a month could be saved. Of {len(lines):,} "
        f"resources, {counts['needs data']:,} need data and "
        f"{counts['left alone']:,} are left alone."
    )
    cut = f"These {len(shown)} save most. The CSV file has them all."
    return Panel(
        title="Advice, by resource",
        lines=(summary, *[cut] * (len(shown) < len(lines))),
        columns=(
            "id",
            "name",
            "cost",
            "advice",
            "saving",
            "why, and what to ask",
            "simulated risk",
        ),
        rows=tuple(map(table_row, shown)),
    )


def write_report(path: Path, reports: Mapping[str, Iterable[ReportLine]], episodes: int) -> None:
    """Write a new file. An existing one is never overwritten."""
    # The byte-order mark makes Excel read names as UTF-8.
    with whole_file(path) as draft, draft.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["policy", *ReportLine._fields, "source"])
        for policy, lines in reports.items():
            for line in lines:
                cells = policy, *line, f"simulation of {episodes} episodes"
                writer.writerow(map(as_cell, cells))


def as_cell(value: Any) -> Any:
    if isinstance(value, str):
        # A spreadsheet would run a name that starts like a formula.
        return f"'{value}" if value.startswith(FORMULA_STARTS) else value
    return "" if value is None else round(value, 4)
