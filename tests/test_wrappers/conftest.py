import shutil
from contextlib import ExitStack
from functools import cache

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.test_wrappers.running import NAMES, PATIENCE, http, serving


@pytest.fixture(scope="session")
def url_of():
    """The URL of a server with the default options, started when first asked for."""
    with ExitStack() as servers:
        yield cache(lambda name: servers.enter_context(serving(name)))


@pytest.fixture(params=NAMES)
def name(request):
    """Each server in turn. A module about one server overrides this."""
    return request.param


@pytest.fixture
def url(url_of, name):
    return url_of(name)


@pytest.fixture
def client(url):
    with http(url) as client:
        yield client


@pytest.fixture(scope="module")
def browser():
    if not (program := shutil.which("chromium")):
        pytest.skip("chromium is not on PATH.")
    expect.set_options(timeout=PATIENCE * 1000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=["--disable-gpu"])


@pytest.fixture(scope="module")
def context(browser):
    return browser.new_context(viewport={"width": 1360, "height": 900}, reduced_motion="reduce")


@pytest.fixture
def page(context):
    """A page that fails its test on a script error, or on a request to anywhere else."""
    page, faults = context.new_page(), []
    page.set_default_timeout(PATIENCE * 1000)
    page.on("pageerror", lambda error: faults.append(error.message))
    page.on("console", lambda line: line.type == "error" and faults.append(line.text))
    page.on("dialog", lambda dialog: dialog.accept())
    page.on("request", lambda sent: "127.0.0.1" in sent.url or faults.append(sent.url))
    yield page
    faults += page.locator("#problem:visible").all_inner_texts()
    page.close()
    assert faults == []
