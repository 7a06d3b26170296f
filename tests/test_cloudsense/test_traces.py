"""A CPU trace is the true demand."""

from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

import casework
from cloudsense import AccountError, load_account
from cloudsense.account.traces import load_trace
from cloudsense.terms import Hours
from tests.test_cloudsense.helpers import NUMERIC, action, finish, started

REAL_TRACE = Path(__file__).parents[3] / "shared" / "data" / "cloudwatch-cpu.csv"
MONDAY = datetime(2026, 2, 2)


def nightly(time):
    return 70.5 if time.hour == 2 else 2.125


def write_trace(folder, cpu=nightly, days=9, minutes=60, spell=str, separator=","):
    times = [MONDAY + timedelta(minutes=minutes * step) for step in range(days * 1440 // minutes)]
    mark = "," if separator == ";" else "."
    lines = [f"{spell(time)}{separator}{str(cpu(time)).replace('.', mark)}" for time in times]
    (folder / "cpu.csv").write_text("\n".join([f"Timestamp{separator}Value", *lines]))
    return folder / "cpu.csv"


def inventory(folder, trace="cpu.csv"):
    header = "resource_id,resource_type,instance_type,memory_percent,is_reserved,cpu_trace"
    (folder / "inventory.csv").write_text(f"{header}\na,ec2,m5.4xlarge,5,no,{trace}")
    return folder / "inventory.csv"


def score_of(account, size, seed):
    episode = started(account=account, seed=seed)
    finish(episode, action("rightsize_resource", "a", instance_type=size))
    return episode.score


SPELLINGS = {
    "iso with a zone": lambda time: f"{time:%Y-%m-%dT%H:%M:%S}Z",
    "month first": lambda time: f"{time:%m/%d/%Y %I:%M %p}",
    "day first": lambda time: f"{time:%d/%m/%Y %H:%M}",
    "dots": lambda time: f"{time:%d.%m.%y %H:%M}",
    "slashes": lambda time: f"{time:%Y/%m/%d %H:%M}",
    "month name": lambda time: f"{time:%d %b %Y %H:%M} UTC",
    "unix seconds": lambda time: int(time.replace(tzinfo=UTC).timestamp()),
    "unix milliseconds": lambda time: int(time.replace(tzinfo=UTC).timestamp() * 1000),
    "spreadsheet days": lambda time: round((time - datetime(1899, 12, 30)) / timedelta(1), 6),
}


def office(time):
    return 40.5 if time.weekday() < 5 and 8 <= time.hour < 18 else 1.125


@pytest.mark.parametrize("spell", SPELLINGS.values(), ids=SPELLINGS)
def test_every_spelling_of_time_gives_the_same_demand(tmp_path, spell):
    clean = load_trace(write_trace(tmp_path, office))
    assert load_trace(write_trace(tmp_path, office, spell=spell, separator=";")) == clean
    assert (clean.whole.peak, clean.whole.hours) == (0.405, Hours.BUSINESS_HOURS)


@pytest.mark.parametrize(
    ("cpu", "days", "hours"),
    [
        (nightly, 9, Hours.ALWAYS),
        (office, 3, Hours.ALWAYS),  # too short to have seen a weekend
        (lambda time: 30 * (time.weekday() < 5), 9, Hours.WEEKDAY_ONLY),
        (lambda time: 1, 9, Hours.NEVER),
    ],
)
def test_a_trace_shows_when_a_resource_is_needed(tmp_path, cpu, days, hours):
    assert load_trace(write_trace(tmp_path, cpu, days)).whole.hours == hours


def test_a_rare_job_counts_though_the_last_fortnight_misses_it_but_a_blip_does_not(tmp_path):
    def cpu(time):
        return 80 if time < MONDAY + timedelta(hours=1) else 99 if time == blip else 10

    blip = MONDAY + timedelta(days=25)
    trace = load_trace(write_trace(tmp_path, cpu, days=30, minutes=10))
    assert (trace.recent.peak, trace.whole.peak) == (0.1, 0.8)


@pytest.mark.parametrize("seed", range(10))
def test_a_size_that_would_have_throttled_the_trace_loses(tmp_path, seed):
    write_trace(tmp_path)
    account = load_account(inventory(tmp_path))
    assert score_of(account, "m5.2xlarge", seed) < 0
    assert score_of(account, "c5.4xlarge", seed) > 0


@pytest.mark.skipif(not REAL_TRACE.exists(), reason="the real CloudWatch trace is not shipped")
def test_sizing_a_real_trace_by_its_mean_loses(tmp_path):
    (tmp_path / "cpu.csv").write_bytes(REAL_TRACE.read_bytes())
    account = load_account(inventory(tmp_path))
    use = started(account=account).observation.resources[0].utilization
    assert (use["cpu_percent"], round(use["cpu_peak_percent"])) == (5.8, 68)
    assert all(score_of(account, "m5.large", seed) < 0 for seed in range(20))
    assert casework.evaluate(NUMERIC, "reference", 20, account=account).mean > 0.9


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("absent.csv", "", "No such file"),
        ("../cpu.csv", "", "must be in the inventory's folder"),
        ("cpu.csv", "timestamp,value\n", "holds no samples"),
        ("cpu.csv", "timestamp,value\nsoon,4\n", "row 2: timestamp is 'soon'"),
        ("CPU.CSV", "timestamp,value\n2026-01-01,400\n", "row 2: value is 400"),
    ],
)
def test_a_bad_trace_is_named_with_its_row(tmp_path, name, content, cause):
    (tmp_path / "cpu.csv").write_text(content)
    with pytest.raises(AccountError, match=rf"row 2 \('a'\): cpu_trace .*{cause}"):
        load_account(inventory(tmp_path, name))


@pytest.mark.parametrize("name", ["link.csv", "LINK.csv"])
def test_a_link_to_a_trace_outside_the_folder_is_refused(tmp_path, name):
    (folder := tmp_path / "account").mkdir()
    (folder / "link.csv").symlink_to(write_trace(tmp_path))
    with pytest.raises(AccountError, match="must be in the inventory's folder"):
        load_account(inventory(folder, name))
