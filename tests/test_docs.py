"""The manual's code runs, and its links lead somewhere."""

import re
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
CODE_BLOCK = re.compile(r"(<!-- not run: [^\n]*\n)?```python\n(.*?)```", re.DOTALL)
LOCAL_LINK = re.compile(r"\]\((?!https?:|#)([^)#]+)")


def runnable_code(page):
    return "\n".join(code for skip, code in CODE_BLOCK.findall(page.read_text()) if not skip)


@pytest.mark.parametrize("page", [*filter(runnable_code, PAGES)], ids=lambda page: page.name)
def test_the_code_of_a_page_runs(page, tmp_path):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    script = tmp_path / "page.py"
    script.write_text(runnable_code(page))
    result = subprocess.run([sys.executable, script], cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links_of_a_page_lead_somewhere(page):
    targets = LOCAL_LINK.findall(CODE_BLOCK.sub("", page.read_text()))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_api_page_shows_todays_docstrings():
    written = runpy.run_path(ROOT / "docs/write_api.py")["page"]()
    assert (ROOT / "docs/api.md").read_text() == written, "run python docs/write_api.py"
