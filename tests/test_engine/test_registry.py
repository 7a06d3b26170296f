from dataclasses import replace

import parcels
import pytest

from casework.cli import main
from casework.registry import register


def test_a_game_named_after_another_package_is_refused():
    with pytest.raises(ValueError, match="package that exports it as GAME, not 'esc'"):
        register(replace(parcels.GAME, name="esc"))


def test_an_entry_point_of_any_name_lists_its_package(tmp_path, monkeypatch, capsys):
    metadata = tmp_path / "customs-1.dist-info"
    metadata.mkdir()
    (metadata / "METADATA").write_text("Name: customs\nVersion: 1\n")
    (metadata / "entry_points.txt").write_text("[casework.environments]\ndesk = parcels:GAME\n")
    monkeypatch.syspath_prepend(tmp_path)
    assert main(["list"]) == 0
    assert "parcels:Parcels-v0" in capsys.readouterr().out
