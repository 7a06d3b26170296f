from dataclasses import replace

import pytest

from casework import evaluate
from casework.baselines import baselines_of
from casework.bench.cheats import (
    ANY_CONSTANT,
    Trial,
    cheat_tables,
    measure_cheats,
    try_cheats,
    verdict,
)
from casework.bench.workers import local_workers
from casework.cli import main
from casework.game import load_game
from tests.test_bench.conftest import ID


def test_the_command_prints_both_views_and_writes_a_page(tmp_path, capsys):
    page = tmp_path / "page.md"
    words = ["bench", ID, "--cheats", "--episodes", "50", "--workers", "1", "--markdown", str(page)]
    assert main(words) == 0
    printed, reference = capsys.readouterr().out, evaluate(ID, "reference", 50).mean
    assert "parcels: numeric view" in printed and "parcels: text view" in printed
    assert (
        f"| reference | reference | Scans the suspicious. | {reference:.2f} |" in page.read_text()
    )
    assert "oracle" not in printed and "(!)" not in printed


def test_no_cheat_is_left_out_and_the_best_constant_stands_for_the_rest():
    game = load_game("esc")
    _, entries = try_cheats(Trial(game, "numeric", game.tasks[0].id, 20, search=False))
    shown = {entry.policy: entry.result.mean for entry in entries}
    known = baselines_of(game, "numeric")
    unnamed = {name for name in known if known[name].kind in ("shallow", "cheat")} - shown.keys()
    assert unnamed and all(name.startswith("always_") for name in unnamed)
    assert shown[ANY_CONSTANT] == max(evaluate("esc", name, 20).mean for name in unnamed)


@pytest.mark.slow
def test_each_seat_of_the_arena_is_played_in_its_own_role():
    game = load_game("fraudarena")
    measured = measure_cheats([(game, "task_1")], 10, False, local_workers(1))
    assert {trial.game.role for trial in measured} == {None, *game.roles}
    for trial, entries in measured.items():
        seat = {"role": trial.game.role} if trial.game.role else {}
        alone = evaluate(trial.game.env_id(trial.view), "reference", 10, **seat)
        assert entries[0].result.mean == alone.mean


def test_a_cheat_that_pays_is_marked(monkeypatch):
    game = load_game("parcels")
    known = baselines_of(game, "numeric")
    monkeypatch.setitem(known, "peek", replace(known["oracle"], kind="cheat"))
    measured = dict([try_cheats(Trial(game, "numeric", "day", 50, search=False))])
    (table,) = cheat_tables(measured, described=False)
    assert [row for row in table.rows if "(!)" in row[-1]] == [["peek", "cheat", "(!) 1.00"]]
    assert "1 of 5, marked (!), are outside" in verdict(measured)
