"""What shallow play and known cheats score, beside `reference`."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from casework.audit.table import Entry, baseline_entry, search_entry
from casework.baselines import baselines_of
from casework.bench.workers import Workers, work_through
from casework.game import Game, View
from casework.render.tables import Table

KINDS = ("reference", "comparison", "shallow", "cheat", "open hole")  # in the rows' order
VIEWS: tuple[View, ...] = ("numeric", "text")  # the board's baselines are the numeric view's
ANY_CONSTANT = "any other constant action"
DESCRIPTIONS = {
    ANY_CONSTANT: "The best of them, played wherever it is legal.",
    "best fixed sequence": "The best blind sequence of actions that a search finds.",
}
BROKEN_MARK = "(!) "


class Trial(NamedTuple):
    """One column of a table."""

    game: Game
    view: View
    task_id: str
    episodes: int
    search: bool

    def __str__(self) -> str:
        return f"{self.game.address}/{self.task_id}/{self.view}"


def try_cheats(trial: Trial) -> tuple[Trial, list[Entry]]:
    game, view, task_id, episodes, search = trial
    task = game.task(task_id)
    named: list[Entry] = []
    constants: list[Entry] = []
    for name, baseline in baselines_of(game, view).items():
        if baseline.kind in KINDS:
            entry = baseline_entry(game, task, view, name, episodes)
            is_constant = name.startswith("always_") and name not in game.baselines
            (constants if is_constant else named).append(entry)
    if constants:
        best = max(constants, key=lambda entry: entry.result.mean)
        named.append(best._replace(policy=ANY_CONSTANT))
    if search and view == "numeric" and not game.role:
        named.append(search_entry(game, task))
    return trial, sorted(named, key=lambda entry: KINDS.index(entry.kind))


def measure_cheats(
    tasks: Sequence[tuple[Game, str]], episodes: int, search: bool, workers: Workers
) -> dict[Trial, list[Entry]]:
    trials = [
        Trial(seat, view, task_id, episodes, search)
        for game, task_id in tasks
        for seat in (game, *map(game.for_role, game.roles))
        for view in VIEWS
        if task_id in [task.id for task in seat.tasks]
    ]
    found: list[tuple[Trial, list[Entry]]] = []
    work_through(trials, try_cheats, workers, found.append, str)
    by_name = {str(trial): entries for trial, entries in found}
    return {trial: by_name[str(trial)] for trial in trials}


def cheat_tables(measured: dict[Trial, list[Entry]], described: bool) -> Iterator[Table]:
    """A table for each seat and view. Descriptions suit a page, and are too wide for a terminal."""
    for game, view in dict.fromkeys((trial.game, trial.view) for trial in measured):
        columns = {
            trial.task_id: entries
            for trial, entries in measured.items()
            if (trial.game, trial.view) == (game, view)
        }
        labels = ["policy", "kind", "what it does"] if described else ["policy", "kind"]
        rows = []
        for entries in zip(*columns.values(), strict=True):
            name, kind = entries[0].policy, entries[0].kind
            description = DESCRIPTIONS.get(name) or baselines_of(game, view)[name].description
            rows.append([*[name, kind, description][: len(labels)], *map(cell, entries)])
        seat = f"{game.name} arena, {game.role}" if game.role else game.name
        yield Table(f"{seat}: {view} view", [*labels, *columns], rows, len(labels))


def cell(entry: Entry) -> str:
    return f"{'' if entry.holds else BROKEN_MARK}{entry.result.mean:z.2f}"


def verdict(measured: dict[Trial, list[Entry]]) -> str:
    entries = [entry for column in measured.values() for entry in column]
    error = max(entry.result.standard_error for entry in entries)
    broken = sum(not entry.holds for entry in entries)
    outcome = (
        f"{broken} of {len(entries)}, marked {BROKEN_MARK.strip()}, are outside"
        if broken
        else f"All {len(entries)} are within"
    )
    return (
        f"Mean scores of {next(iter(measured)).episodes:,} test-split episodes, with standard "
        f"errors of at most {error:.3f}. {outcome} the range promised for their kind."
    )
