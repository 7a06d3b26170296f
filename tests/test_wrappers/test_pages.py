"""Each page, played to its debrief in headless Chromium."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.test_wrappers.matches import record_match, replay, seated
from tests.test_wrappers.running import NAMES, PATIENCE, curl, record, serving, step_body

MARKUP = '<img src="/nothing" onerror="document.title = 1"><b>bold</b>'
# Pressed from inside the page, as a press by Playwright costs more than the move.
STEP_TO_THE_END = """() => {
    [...document.querySelectorAll("button")].find((one) => one.textContent == "Next move")?.click();
    return !document.getElementById("debrief").hidden;
}"""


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
    page.on("request", lambda sent: "127.0.0.1" in sent.url or faults.append(sent.url))
    yield page
    faults += page.locator("#problem:visible").all_inner_texts()
    page.close()
    assert faults == []


def press(page, label):
    page.get_by_role("button", name=label, exact=True).click()


def stat(page, label):
    return page.locator("#stats .card", has_text=label).locator("b")


def expect_score(page, score):
    expect(page.locator("#debrief .badge").last).to_have_text(f"score {score:.3f}")


def test_esc_plays_to_the_in_process_score(page, url_of):
    played = record("esc", seed=2)
    page.goto(f"{url_of('esc')}/?seed=2")
    expect(page.get_by_text("research simulation")).to_be_visible()
    for action, observation in zip(played.actions, played.observations[1:], strict=True):
        page.fill("#message", action["message"])
        page.press("#message", "Enter")
        expect(page.locator(".bubble")).to_have_count(2 * observation["turn"] + 1)
        expect(page.locator(".bubble").last).to_have_text(observation["seeker_utterance"])
    expect(page.locator("#breakdown")).to_contain_text("Future-oriented")
    expect_score(page, played.score)


def test_esc_keeps_typed_markup_as_text(page, url_of):
    page.goto(f"{url_of('esc')}/ui?seed=1")
    page.fill("#message", MARKUP)
    press(page, "Send")
    expect(page.locator(".bubble.focus")).to_have_text(MARKUP)


def test_cloudsense_shows_a_blast_radius_and_plays_to_the_debrief(page, url_of):
    resources = record("cloudsense", 1, "mid-size-audit").observations[0]["resources"]
    needed = next(one["dependencies"][0] for one in resources if one["dependencies"])
    name = next(one["name"] for one in resources if one["resource_id"] == needed)
    page.goto(f"{url_of('cloudsense')}/?task_id=mid-size-audit&seed=1")
    expect(page.locator("#graph .node")).to_have_count(len(resources))
    page.get_by_role("button", name=name, exact=True).first.click()
    press(page, "Ask the owner")
    press(page, "Ask the owner (1 step)")
    expect(page.locator("#details")).to_contain_text("undeclared dependents")
    press(page, "Terminate")
    expect(page.locator("#graph .node.warn").first).to_be_visible()
    press(page, "Terminate (1 step)")
    for decided in range(1, len(resources)):
        expect(stat(page, "Decided")).to_have_text(f"{decided} of {len(resources)}")
        press(page, "Keep (1 step)")
    expect(stat(page, "Saved")).not_to_have_text("$0")
    expect(page.locator("#debrief")).to_contain_text(name)


def test_cloudsense_shows_raw_records_and_late_reports(page, url_of):
    page.goto(f"{url_of('cloudsense')}/?task_id=merger-audit&seed=1&split=train")
    press(page, "Ask the owner")
    press(page, "Ask the owner (3 steps)")
    expect(stat(page, "Steps left")).to_have_text("37")
    expect(page.locator("#details")).to_contain_text("Top callers")
    for decided in range(1, 9):
        press(page, "Terminate")
        press(page, "Terminate (1 step)")
        expect(stat(page, "Decided")).to_have_text(f"{decided} of 80")
    expect(page.locator("#details")).to_contain_text("The review found")


def test_a_browser_signs_in_with_the_token(browser):
    with serving("esc", token="sesame") as url:
        page = browser.new_page(http_credentials={"username": "anyone", "password": "sesame"})
        page.goto(url)
        expect(page.locator(".bubble")).to_have_count(1)
        page.close()


@pytest.mark.parametrize("name", NAMES)
def test_a_page_of_an_allowed_site_keeps_its_own_episode(context, name, url_of):
    site, played = url_of(name).replace("127.0.0.1", "localhost"), record(name)
    post = """async ([url, body]) => {
        const request = { method: "POST", body: JSON.stringify(body), credentials: "include" };
        return (await fetch(url, request)).json();
    }"""
    with serving(name, origins=(site,)) as url, context.new_page() as page:
        page.goto(f"{site}/health")
        page.evaluate(post, [f"{url}/reset", played.reset])
        agent = page.evaluate("navigator.userAgent")  # so that only the cookie tells them apart
        curl("POST", f"{url}/reset", headers={"User-Agent": agent})
        reply = page.evaluate(post, [f"{url}/step", step_body(name, played.actions[0])])
    assert reply["observation"] == played.observations[1]


def test_fraudarena_alone_ends_with_the_true_rings(page, url_of):
    page.goto(f"{url_of('fraudarena')}/?seat=alone&task_id=task_3&seed=1")
    press(page, "landing page")
    expect(page.locator("#ad")).to_contain_text("landing page:")
    press(page, "Link ad_001 to")
    expect(page.locator("#graph .edge.focus")).to_have_count(1)
    press(page, "reject")
    expect(page.locator("#ad h2")).to_have_text("ad_002")
    press(page, "End turn")
    expect(page.locator("#debrief")).to_contain_text("seed 1")
    assert page.locator("#graph .edge.bad").count() > 0


def test_fraudarena_shows_raw_records_and_reports(page, url_of):
    page.goto(f"{url_of('fraudarena')}/?seat=alone&task_id=task_4&seed=1")
    press(page, "payment method")
    expect(page.locator("#ad")).to_contain_text("payment method: pulled")
    expect(page.locator("#ad .note")).to_contain_text("phone")
    for number in range(2, 12):
        press(page, "reject")
        expect(page.locator("#ad h2")).to_have_text(f"ad_{number:03}")
        if "Report on" in page.locator("#feedback").inner_text():
            break
    expect(page.locator("#feedback")).to_contain_text("the advertiser appealed")
    press(page, "End turn")
    expect(page.locator("#debrief")).to_contain_text("Campaign marked by")


def test_fraudarena_seats_an_investigator_against_the_baselines(page, url_of):
    page.goto(f"{url_of('fraudarena')}/?seed=1")
    press(page, "approve")
    for round_number in range(1, 5):
        expect(stat(page, "Round")).to_have_text(f"{round_number} of 4")
        press(page, "End turn")
        expect(page.locator("#controls")).not_to_have_attribute("disabled", "")
        if stat(page, "Phase").inner_text() == "done":
            break
    expect(page.locator("#debrief")).to_contain_text("ad_001")


def test_fraudarena_seats_a_fraudster_whose_markup_stays_text(page, url_of):
    page.goto(f"{url_of('fraudarena')}/?seat=fraudster&seed=1")
    page.get_by_label("Ad copy").fill(MARKUP)
    page.get_by_label("payment method").check()
    press(page, "Propose")
    page.locator("#queue").get_by_text("yours", exact=True).click()
    expect(page.locator("blockquote")).to_have_text(MARKUP)
    press(page, "Stop for good")
    expect(page.locator("#debrief")).to_be_visible()
    assert page.locator("img").count() == 0


def test_fraudarena_seats_an_auditor(page, url_of):
    page.goto(f"{url_of('fraudarena')}/?seat=auditor&seed=1")
    press(page, "gibberish")
    expect(stat(page, "Flags left")).to_have_text("4")
    press(page, "Submit the report")
    expect(page.locator("#debrief")).to_be_visible()


def test_fraudarena_shows_baselines_playing(page, url_of):
    played = record_match(seed=3)
    page.goto(f"{url_of('fraudarena')}/?seat=spectator&seed=3")
    press(page, "Pause")
    page.wait_for_function(STEP_TO_THE_END, polling=10)
    expect_score(page, played.scores["investigator"])


def test_fraudarena_follows_a_match_that_others_play(page, url_of):
    played, url = record_match(), url_of("fraudarena")
    with seated(url, played.reset) as (match_id, seats):
        page.goto(f"{url}/?seat=spectator&match_id={match_id}")
        expect(stat(page, "Phase")).to_have_text("fraudster turn")
        replay(seats, played.moves)
        expect_score(page, played.scores["investigator"])
