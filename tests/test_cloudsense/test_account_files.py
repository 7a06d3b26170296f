"""Reading inventories and price files, as people save them."""

import csv
import io
import json
import shutil

import gymnasium as gym
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cloudsense import AccountError, load_account
from cloudsense.account.csv_files import readings
from cloudsense.state import MOST_RESOURCES
from tests.test_cloudsense.helpers import EXAMPLE, HARDEST, HOURS, TEXT, host, started

HEADER = "resource_id,resource_type,instance_type,monthly_cost,cpu_percent,dependencies"
CLEAN = [
    HEADER.split(","),
    ["web", "ec2", "m5.xlarge", "1234.50", "12.5", "db"],
    ["db", "rds", "db.m5.large", "130", "40", ""],
    ["café", "load_balancer", "", "", "", "web;db"],
]


def sheet(rows, separator=",", ending="\n"):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator=ending).writerows(rows)
    return text.getvalue()


def with_cells(cost, cpu):
    return [CLEAN[0], [*CLEAN[1][:3], cost, cpu, "db"], *CLEAN[2:]]


@pytest.fixture
def load(tmp_path):
    def load(content, name="inventory.csv", **kwargs):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return load_account(tmp_path / name, **kwargs)

    return load


VARIANTS = {
    "semicolons and decimal commas": sheet(with_cells("1.234,50", "12,5"), ";"),
    "tabs": sheet(CLEAN, "\t"),
    "byte-order mark and CRLF": sheet(CLEAN, ending="\r\n").encode("utf-8-sig"),
    "utf-16": sheet(CLEAN, "\t").encode("utf-16"),
    "windows-1252": sheet(CLEAN).encode("cp1252"),
    "units": sheet(with_cells("$1,234.50", "12.5%")),
    "title and blank rows": "Inventory, March\n\n" + sheet([CLEAN[0], [], *CLEAN[1:], [""] * 6]),
    "spaces": sheet([[f" {cell} " for cell in row] for row in CLEAN]),
    "letter case": sheet(
        [
            [name.replace("_", " ").title() for name in CLEAN[0]],
            ["web", "EC2", "M5.XLarge", "1234.50", "12.5", "DB"],
            ["db", "RDS", "DB.M5.LARGE", "130", "40", "N/A"],
            ["café", "Load Balancer", "", "", "", "Web, Db"],
        ]
    ),
    "a row of totals": sheet([*CLEAN, ["Total:", "", "", "1364.50", "", ""]]),
    "other columns": sheet([[*row, "tags", "role"] for row in CLEAN]),
}


@pytest.mark.parametrize("content", VARIANTS.values(), ids=VARIANTS)
def test_a_file_as_people_save_it_gives_the_clean_files_account(load, content):
    clean, variant = (started(account=load(each)).observation for each in (sheet(CLEAN), content))
    assert variant == clean
    web, _, balancer = variant.resources
    assert (web.monthly_cost, web.utilization["cpu_percent"]) == (1234.5, 12.5)
    assert (balancer.resource_id, balancer.dependencies) == ("café", ["web", "db"])


@given(st.integers(0, 10**11), st.booleans())
def test_an_amount_with_cents_is_read_under_either_decimal_mark(cents, uses_comma):
    cell = f"${cents / 100:,.2f}"
    cell = cell.translate(str.maketrans(".,", ",.")) if uses_comma else cell
    assert list(readings(cell, is_percentage=False).values()) == [cents / 100]


def test_a_number_that_could_be_either_is_settled_by_its_file_or_refused(load):
    assert load(sheet(with_cells("1,234", "12"))).resources[0].monthly_cost == 1234
    assert load(sheet(with_cells("1.234", "12,5"), ";")).resources[0].monthly_cost == 1234
    assert load(sheet(with_cells("1,234", "12,5"), ";")).resources[0].monthly_cost == 1.234
    with pytest.raises(AccountError, match=r"row 2.*'1,234', which could be 1\.234 or 1234"):
        load(sheet(with_cells("1,234", "12"), ";"))


def test_a_json_file_with_a_comment_is_not_taken_for_a_sheet(load):
    with pytest.raises(AccountError, match="not valid JSON"):
        load("// March\n[]", name="account.json")


def test_every_problem_is_reported_at_once_with_its_row(load):
    lines = ["a,ec2,m5.xlarg,,,", "b,lambda,,,,", "A,eip,,,,ghost", "c,ec2,,cheap,140,", "d,s3,,,,"]
    with pytest.raises(AccountError) as caught:
        load("\n".join(["Title", HEADER, *lines, "e,eip,,$1,234.50,," + "x"]))
    expected = [
        ("row 5 ('A')", "duplicate resource_id, first used in row 3"),
        ("row 5 ('A')", "depends on 'ghost', which is a missing resource_id"),
        ("row 6 ('c')", "monthly_cost is 'cheap', which is not a number"),
        ("row 6 ('c')", "cpu_percent is 140"),
        ("row 7 ('d')", "needs size_gb or monthly_cost"),
        ("row 8 ('e')", "more cells than the header"),
    ]
    lines = str(caught.value).splitlines()
    for place, cause in expected:
        assert any(place in line and cause in line for line in lines), (place, cause, lines)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "no header row has the columns resource_id and resource_type"),
        (HEADER, "lists no resources"),
        (f"{HEADER},Resource ID\n", "two columns both give resource_id"),
        ('{"resources": [', "not valid JSON"),
        ('{"items": []}', "neither a list"),
        ("[{}, 3]", "resource 2: it is not an object"),
        (b"PK\x03\x04\x81\x8d\x00\x00\x9d" * 50, "not text"),
        (HEADER + "\nx,eip" * (MOST_RESOURCES + 1), "more than 20,000 rows"),
        (json.dumps([{}] * (MOST_RESOURCES + 1)), "more than 20,000 resources"),
    ],
    ids=lambda value: "",
)
def test_an_unusable_file_is_refused_with_the_cause(load, content, cause):
    with pytest.raises(AccountError, match=cause):
        load(content)


@pytest.mark.parametrize("part", ["list", "observation", "state", "result"])
def test_what_the_protocol_returns_loads_as_it_was(load, part):
    episode = started(HARDEST, seed=3)
    saved = (episode.state if part in ("list", "state") else episode.observation).model_dump()
    if part == "result":
        saved = {"observation": saved, "reward": 0.0, "done": False, "info": episode.step_info}
    account = load(json.dumps(saved["resources"] if part == "list" else saved), "saved.json")
    for seed in range(3):
        replayed = started(account=account, seed=seed).observation.resources
        for before, after in zip(episode.observation.resources, replayed, strict=True):
            ignored = {"recommendation", "simulated"}  # these are worked out anew
            assert after.model_dump(exclude=ignored) == before.model_dump(exclude=ignored)


def test_a_saved_state_leaves_out_what_was_terminated(load):
    gone = host("gone", config={"terminated": True})
    volume = host("disk", "ebs_volume", config={"size_gb": 100}, dependencies=["gone"])
    (resource,) = started(account=load(json.dumps([gone, volume]))).observation.resources
    assert (resource.resource_type, resource.monthly_cost, resource.dependencies) == ("ebs", 8, [])


def test_json_with_numbers_as_text_plays_like_the_clean_file(load):
    clean = host("a", config={"node_count": 3})
    loose = host("a", " M5.2XLARGE", cpu="10", config={"node_count": "3"})
    one, other = (started(account=load(json.dumps([each]), "a.json")) for each in (clean, loose))
    assert one.observation == other.observation


def test_a_price_file_adds_and_overrides(tmp_path):
    prices, inventory = tmp_path / "prices.csv", tmp_path / "inventory.csv"
    prices.write_text("Service;SKU;USD;vCPU;Memory GiB\nEC2;m5.large;0,05;;\nec2;x9.big;2;64;512\n")
    inventory.write_text(f"{HEADER}\na,ec2,m5.large\nb,ec2,x9.big\n")
    resources = started(account=inventory, prices=prices).observation.resources
    assert [resource.monthly_cost for resource in resources] == [0.05 * HOURS, 2 * HOURS]
    assert resources[0].current_config["vcpus"] == 2
    assert "x9.big" in load_account(inventory).left_alone[0].reason
    with pytest.raises(ValueError, match="give them to load_account"):
        started(account=load_account(EXAMPLE), prices=prices)


def test_a_price_files_problems_name_their_rows(tmp_path):
    prices = tmp_path / "prices.csv"
    prices.write_text("service,sku,usd\nec2,x9.big,2\ns3,standart,0.02\nec2,m5.large,-1\n")
    with pytest.raises(AccountError) as caught:
        load_account(EXAMPLE, prices)
    first, second, third = caught.value.problems
    assert first.startswith("row 2") and "needs vcpu and memory_gib" in first
    assert second.startswith("row 3") and "standard" in second
    assert third.startswith("row 4: usd")


def test_the_example_works_from_another_folder_with_its_prices(tmp_path):
    folder = shutil.copytree(EXAMPLE.parent, tmp_path / "copy")
    env = gym.make(TEXT, account=folder / "inventory.csv", prices=folder / "prices.csv")
    assert "m6a.large 2/8 $63" in env.reset(seed=0)[0]
