import shutil

import numpy as np
import pytest
from playwright.sync_api import sync_playwright

from casework.bench.store import load_runs
from casework.cli import main
from casework.render.tables import Table, markdown_table, write_section

MARKUP = "<img src=x onerror=alert(1)>"


def report(folder, *words):
    assert main(["bench", "--report", "--out", str(folder), *map(str, words)]) == 0


def mean_score(folder, policy):
    """With two seeds, the interquartile mean is the mean."""
    runs = [run for run in load_runs(folder) if run.setup.policy == policy]
    return f"{np.mean([run.outcomes['day'].scores for run in runs]):z.2f}"


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium on the PATH")
def test_the_html_report_stands_alone_in_a_browser(folder):
    path = folder / "parcels/day/idle.json"
    path.write_text(path.read_text().replace('"machine":"', f'"machine":"{MARKUP}'))
    report(folder)
    address, requests = (folder / "report.html").as_uri(), []
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.on("request", lambda request: requests.append(request.url))
        page.goto(address)
        drawn = page.evaluate("[...document.images].map(image => image.naturalWidth > 0)")
        text = page.inner_text("body")
    assert requests == [address] and drawn == [True, True]
    assert f"dqn\t{mean_score(folder, 'dqn')} [" in text
    assert f"reference\t{mean_score(folder, 'reference')}\n" in text
    assert "wrongly seized" in text and MARKUP in text


def test_a_page_keeps_its_own_words_and_is_rebuilt_to_the_same_bytes(folder, tmp_path):
    page = tmp_path / "page.md"
    page.write_text("Before\n")
    report(folder, "--markdown", page)
    page.write_text(page.read_text() + "After\n")
    first = {path.name: path.read_text() for path in tmp_path.glob("page*")}
    report(folder, "--markdown", page)
    assert {path.name: path.read_text() for path in tmp_path.glob("page*")} == first
    assert first.keys() == {"page.md", "page-scores.svg", "page-curves.svg"}
    assert first["page.md"].startswith("Before\n") and first["page.md"].endswith("After\n")
    assert f"| reference | {mean_score(folder, 'reference')} |" in first["page.md"]


@pytest.mark.parametrize(
    ("missing", "words"),
    [
        ("ppo-1", "1 to 2; the benchmark is unfinished"),
        ("*-[01]", "No training run has finished"),
        ("*[!0-9]", "8,192 steps"),
    ],
)
def test_an_unfinished_benchmark_is_reported_as_far_as_it_got(folder, missing, words):
    for path in folder.glob(f"parcels/day/{missing}.json"):
        path.unlink()
    report(folder)
    assert words in (folder / "report.html").read_text()


def test_other_package_versions_are_shown(folder):
    path = folder / "parcels/day/oracle.json"
    path.write_text(path.read_text().replace(f'"numpy":"{np.__version__}"', '"numpy":"0.1"'))
    report(folder)
    assert f"{np.__version__} and 0.1" in (folder / "report.html").read_text()


def test_a_page_without_the_end_of_its_section_is_left_alone(tmp_path):
    page, text = tmp_path / "page.md", "<!-- casework bench: results -->\nMy own words\n"
    page.write_text(text)
    with pytest.raises(ValueError, match="end of results"):
        write_section(page, "results", ["table"])
    assert page.read_text() == text


def test_a_cell_stays_one_cell_of_text():
    table = markdown_table(Table("Title", ["a"], [["x | y\n<b>"]]))
    assert table.splitlines()[-1] == r"| x \| y \<b> |"
