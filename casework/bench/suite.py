"""A whole benchmark: play the runs that a folder lacks, and report on all that it holds."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from casework.bench import summary
from casework.bench.play import play
from casework.bench.records import Setup
from casework.bench.report import build_report, write_html, write_markdown
from casework.bench.results import Results
from casework.bench.store import claimed, load_runs, refuse_mixing, save_run
from casework.bench.workers import Workers, work_through
from casework.render.tables import print_table


def complete(folder: Path, planned: Sequence[Setup], workers: Workers) -> None:
    with claimed(folder):
        finished = {run.setup.name: run.setup for run in load_runs(folder)}
        refuse_mixing(folder, [*finished.values(), *planned])
        missing = [setup for setup in planned if setup.name not in finished]
        print(f"{len(planned) - len(missing)} of {len(planned)} runs are in {folder}", flush=True)
        if missing:
            work_through(missing, play, workers, partial(save_run, folder), lambda job: job.name)


def publish(folder: Path, policy_order: Sequence[str], page: Path | None) -> None:
    runs = load_runs(folder)
    if not runs:
        raise ValueError(f"{folder} holds no benchmark results.")
    results = Results(runs, policy_order)
    report, path = build_report(results), folder / "report.html"
    write_html(report, path)
    if page:
        write_markdown(report, page)
    for table in (*summary.task_scores(results), summary.overview(results)):
        print_table(table)
    print(f"{report.method}\n\nReport: {path}")
