"""What a policy does with each resource of an account, over many simulated episodes."""

import csv
from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import gymnasium as gym
import numpy as np

from casework.evaluation import Evaluation, play_each
from casework.panel import Panel, Row
from casework.storage.files import whole_file
from cloudsense.episode.actions import decision_label
from cloudsense.episode.describe import dollars
from cloudsense.episode.visible_rows import visible_rows
from cloudsense.rules.results import verdicts
from cloudsense.terms import KIND_NAMES

MOST_ROWS_SHOWN = 50
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
CAVEAT = (
    "These figures come from a simulation, which draws whatever your file leaves unknown. "
    "They are not measurements: check with a resource's owner before you act."
)


class ReportLine(NamedTuple):
    """One resource. Dollars are monthly means over all episodes, and rates lie in [0, 1]."""

    resource_id: str
    name: str
    resource_type: str
    monthly_cost: float
    decision: str  # the most frequent measure, with its most frequent size
    decision_rate: float
    asked_rate: float
    expected_saving: float
    expected_damage: float
    incident_rate: float


def report(
    env: gym.Env[Any, Any], policy: Any, seeds: range
) -> tuple[Evaluation, list[ReportLine]]:
    """Play an environment that has an account, and list its resources, costliest first."""
    task, lane = env.get_wrapper_attr("task"), env.get_wrapper_attr("lane")
    decisions: list[Counter[tuple[int, str]]] = [Counter() for _ in range(task.resources)]
    totals, outcomes = np.zeros((4, task.resources)), []
    for outcome in play_each(env, policy, seeds):
        outcomes.append(outcome)
        results = verdicts(lane, by_truth=True)
        totals += lane.cases["asked"], results["saving"], results["damage"], results["incident"] > 0
        for counter, row in zip(decisions, visible_rows(lane), strict=True):
            counter[row.change * row.decided, decision_label(task.price_list, row) or "keep"] += 1

    lines = []
    columns = task.account.listings, visible_rows(lane), decisions, (totals / len(seeds)).T.tolist()
    for listing, row, counter, means in zip(*columns, strict=True):
        decision, times = usual_decision(counter)
        about = listing.resource_id, listing.name, KIND_NAMES[row.kind], row.cost
        lines.append(ReportLine(*about, decision, times / len(seeds), *means))
    return Evaluation.of(outcomes), sorted(lines, key=lambda line: -line.monthly_cost)


def usual_decision(counter: Counter[tuple[int, str]]) -> tuple[str, int]:
    """The most frequent measure with its most frequent size, and how often that measure came."""
    by_measure: Counter[int] = Counter()
    for (measure, _), times in counter.items():
        by_measure[measure] += times
    usual, times = by_measure.most_common(1)[0]
    return next(label for (measure, label), _ in counter.most_common() if measure == usual), times


def report_panel(policy: str, lines: list[ReportLine], episodes: int) -> Panel:
    rows = tuple(
        Row(
            (
                line.resource_id,
                line.name,
                dollars(line.monthly_cost),
                f"{line.decision} ({line.decision_rate:.0%})",
                f"{line.asked_rate:.0%}",
                dollars(line.expected_saving),
                f"{line.incident_rate:.1%}",
            ),
            "bad" if line.expected_damage > line.expected_saving else "plain",
        )
        for line in lines[:MOST_ROWS_SHOWN]
    )
    shown = f"The {len(rows)} costliest of {len(lines):,} resources. The CSV file has them all."
    return Panel(
        title=f"{policy}, by resource, over {episodes:,} simulated episodes",
        lines=(shown,) * (len(rows) < len(lines)),
        columns=("id", "name", "cost", "usual decision", "asked", "expected saving", "incidents"),
        rows=rows,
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
    return round(value, 4)
