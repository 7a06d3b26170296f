"""`casework serve` as a user runs it."""

import pytest

from casework.cli import build_parser, main
from tests.test_wrappers.running import ROOT, command, curl
from wrappers.shared.server import listen


def test_it_serves_from_a_folder_that_has_its_own_wrappers_module(tmp_path):
    (tmp_path / "wrappers.py").write_text("raise RuntimeError('the wrong wrappers')")
    flags = ("--task", "mid-size-audit")
    with command("cloudsense", *flags, cwd=tmp_path, CASEWORK_TOKEN="sesame") as (_, url):
        assert url.startswith("http://127.0.0.1:")
        assert curl("POST", f"{url}/reset").status_code == 401
        reply = curl("POST", f"{url}/reset", headers={"Authorization": "Bearer sesame"})
    assert reply.json()["task_id"] == "mid-size-audit"


def test_it_takes_an_environments_own_flags():
    account = ROOT / "examples" / "account" / "inventory.csv"
    with command("cloudsense", "--account", str(account)) as (_, url):
        resources = curl("POST", f"{url}/reset").json()["resources"]
    assert all(resource["resource_id"] in account.read_text() for resource in resources)


def test_the_port_flag_outranks_the_variable(monkeypatch):
    monkeypatch.setenv("PORT", "9001")
    parse = build_parser([]).parse_args
    assert parse(["serve", "esc"]).port == 9001
    assert parse(["serve", "esc", "--port", "9002"]).port == 9002


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["nothing"], "Unknown environment"),
        (["esc", "--task", "nothing"], "Unknown task"),
        (["esc", "--set", "nothing=1"], "Unknown setting"),
    ],
)
def test_a_mistake_is_named(words, cause, capsys):
    assert main(["serve", *words, "--port", "0"]) == 1
    assert cause in capsys.readouterr().err


@pytest.mark.parametrize("flags", [["--token", ""], ["--port", "70000"], ["--allow-origin", "*"]])
def test_a_bad_flag_is_refused(flags, capsys):
    with pytest.raises(SystemExit):
        build_parser([]).parse_args(["serve", "esc", *flags])
    assert f"argument {flags[0]}" in capsys.readouterr().err


def test_a_port_in_use_is_named(capsys):
    with listen("127.0.0.1", 0) as taken:
        assert main(["serve", "cloudsense", "--port", str(taken.getsockname()[1])]) == 1
    assert "--port" in capsys.readouterr().err
