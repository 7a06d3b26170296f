"""The report's two figures, as SVG."""

from io import StringIO
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, MaxNLocator

from casework.bench.results import Results, TaskName
from casework.bench.statistics import Estimate, estimate

# Okabe and Ito's colours, which stay apart under colour blindness.
ALGORITHM_COLOURS = ("#0072b2", "#009e73", "#e69f00", "#cc79a7", "#d55e00", "#56b4e9")
BASELINE_COLOUR = "#555555"
BASELINE_LINES = {"reference": "--", "oracle": ":"}
PANEL_INCHES = (2.7, 2.3)
# Careless play can score far below 0, which would squeeze the rest into a corner.
LOWEST_SHOWN, HIGHEST_SHOWN = -0.5, 1.05
CURVE_RESAMPLES = 2000
STYLE: dict[Any, Any] = {
    "font.size": 9,
    "axes.titlesize": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "grid.color": "#e8e8e8",
    "svg.fonttype": "none",  # text stays text, which keeps the files small
    "svg.hashsalt": "casework",  # the same results give the same bytes
}


@mpl.rc_context(STYLE)
def score_plot(results: Results) -> str:
    figure, panels = grid(1, len(results.groups))
    for panel, (name, tasks) in zip(panels[0], results.groups.items(), strict=True):
        for row, policy in enumerate(results.policies):
            if score := results.score(policy, tasks):
                draw_score(panel, row, score, colour_of(results, policy))
        panel.set(title=name, xlabel="interquartile mean score", xlim=(LOWEST_SHOWN, HIGHEST_SHOWN))
        panel.set_yticks(range(len(results.policies)), results.policies)
        panel.set_ylim(len(results.policies) - 0.5, -0.5)
    return svg(figure)


@mpl.rc_context(STYLE)
def curve_plot(results: Results) -> str:
    environments = results.environments
    figure, panels = grid(len(environments), max(map(len, environments.values())))
    lines: dict[str, Any] = {}
    for row, tasks in zip(panels, environments.values(), strict=True):
        for panel, task in zip(row, tasks, strict=False):
            draw_curves(panel, results, task)
            lines |= {line.get_label(): line for line in panel.lines}
        for unused in row[len(tasks) :]:
            unused.remove()
        row[0].set_ylabel(f"{tasks[0].environment} score")
    columns = min(len(lines), 2 * panels.shape[1])
    figure.legend(lines.values(), lines, loc="outside upper center", ncols=columns, frameon=False)
    return svg(figure)


def draw_score(panel: Any, row: int, score: Estimate, colour: str) -> None:
    if score.value < LOWEST_SHOWN:
        panel.text(LOWEST_SHOWN, row, f" ← {score.value:.2f}", color=colour, va="center")
        return
    panel.plot(score.value, row, "o", color=colour, markersize=4, clip_on=False)
    if score.interval:
        panel.hlines(row, *score.interval, color=colour, linewidth=8, alpha=0.35)


def draw_curves(panel: Any, results: Results, task: TaskName) -> None:
    played = results.outcomes[task]
    for algorithm in filter(played.get, results.algorithms):
        curves, colour = (
            [outcome.curve for outcome in played[algorithm]],
            colour_of(results, algorithm),
        )
        steps = list(curves[0])
        points = [
            estimate([np.array([c[step] for c in curves])], CURVE_RESAMPLES) for step in steps
        ]
        panel.plot(steps, [point.value for point in points], color=colour, label=algorithm)
        if intervals := [point.interval for point in points if point.interval]:
            panel.fill_between(steps, *np.transpose(intervals), color=colour, alpha=0.18, lw=0)
    for baseline, dashes in BASELINE_LINES.items():
        if score := results.score(baseline, [task]):
            panel.axhline(score.value, color=BASELINE_COLOUR, ls=dashes, lw=1, label=baseline)
    panel.set(title=task.id, xlabel="training steps", ylim=(LOWEST_SHOWN, HIGHEST_SHOWN))
    panel.tick_params(labelbottom=True)
    panel.xaxis.set(major_formatter=EngFormatter(sep=""), major_locator=MaxNLocator(4))


def colour_of(results: Results, policy: str) -> str:
    if policy not in results.algorithms:
        return BASELINE_COLOUR
    return ALGORITHM_COLOURS[results.algorithms.index(policy) % len(ALGORITHM_COLOURS)]


def grid(rows: int, columns: int) -> tuple[Figure, Any]:
    width, height = PANEL_INCHES
    figure = Figure((width * columns + 1, height * rows + 0.4), layout="constrained")
    return figure, figure.subplots(rows, columns, sharex=True, sharey=True, squeeze=False)


def svg(figure: Figure) -> str:
    text = StringIO()
    figure.savefig(text, format="svg", metadata={"Date": None})
    return text.getvalue()
