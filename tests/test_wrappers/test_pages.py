"""Each page, played to its debrief in headless Chromium."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.test_wrappers.browser import expect_score, press, stat
from tests.test_wrappers.matches import record_match, replay, seated
from tests.test_wrappers.running import NAMES, command, curl, record, serving, step_body

MARKUP = '<img src="/nothing" onerror="document.title = 1"><b>bold</b>'
# Pressed from inside the page, as a press by Playwright costs more than the move.
STEP_TO_THE_END = """() => {
    [...document.querySelectorAll("button")].find((one) => one.textContent == "Next move")?.click();
    return !document.getElementById("debrief").hidden;
}"""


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
    expect(page.locator("#resource h2")).to_have_text(name)
    press(page, "Ask the owner (1 step)")
    expect(page.locator("#details")).to_contain_text("undeclared dependents")
    press(page, "Terminate")
    expect(page.locator("#graph .node.warn").first).to_be_visible()
    press(page, "Terminate (1 step)")
    for decided in range(1, len(resources)):
        expect(stat(page, "Decided")).to_have_text(f"{decided} of {len(resources)}")
        press(page, "Keep")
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


def test_cloudsense_marks_what_is_simulated_in_a_users_account(page):
    account = Path(__file__).parents[2] / "examples" / "account" / "inventory.csv"
    with command("cloudsense", "--account", str(account)) as (_, url):
        page.goto(url)
        expect(page.locator("#details")).to_contain_text("Simulated, not from your files: tags")
        page.goto("about:blank")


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
    page.get_by_label("The other ad").select_option("ad_003")
    press(page, "Link ad_001 to")
    expect(page.locator("#graph .edge.focus")).to_have_count(1)
    press(page, "reject")
    expect(page.locator("#ad h2")).to_have_text("ad_002")
    press(page, "End the review")
    expect(page.locator("#debrief")).to_contain_text("seed 1")
    assert page.locator("#graph .edge.truth").count() > 0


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
    press(page, "End the review")
    expect(page.locator("#debrief")).to_contain_text("Campaign marked by")


def test_fraudarena_seats_an_investigator_against_the_baselines(page, url_of):
    page.goto(f"{url_of('fraudarena')}/?seed=1")
    press(page, "approve")
    for round_number in range(1, 5):
        expect(stat(page, "Round")).to_have_text(f"{round_number} of 4")
        press(page, "End turn" if round_number < 4 else "End the review")
    expect(page.locator("#debrief")).to_contain_text("ad_001")


def test_fraudarena_seats_a_fraudster_whose_markup_stays_text(page, url_of):
    page.goto(f"{url_of('fraudarena')}/?seat=fraudster&seed=1")
    page.get_by_label("Ad copy").fill(MARKUP)
    page.get_by_role("checkbox", name="payment method").check()
    press(page, "Propose")
    page.locator("#queue").get_by_text("yours", exact=True).click()
    expect(page.locator("blockquote")).to_have_text(MARKUP)
    press(page, "Stop for good")
    expect(page.locator("#debrief")).to_be_visible()
    assert page.locator("img").count() == 0


def test_fraudarena_seats_an_auditor(page, url_of):
    page.goto(f"{url_of('fraudarena')}/?seat=auditor&seed=1")
    expect(page.locator("#ad")).to_contain_text("account age days")
    expect(page.locator("#ad")).to_contain_text("shared identifiers")
    press(page, "gibberish")
    expect(stat(page, "Flags left")).to_have_text("4")
    press(page, "Submit the report")
    expect(page.locator("#debrief tr", has_text="Flag gibberish")).to_contain_text("Not upheld")


def test_fraudarena_hears_an_appeal(page, url_of):
    page.goto(f"{url_of('fraudarena')}/?seat=auditor&seed=1&task_id=task_4")
    expect(page.locator("#ad")).not_to_contain_text("truth")
    press(page, "Take a second look")
    expect(page.locator("#ad")).to_contain_text("Second look: landing page")
    press(page, "Take down")
    expect(stat(page, "Reversals left")).to_have_text("2")
    press(page, "Submit the report")
    expect(page.locator("#debrief tr", has_text="Overturn ad_")).to_contain_text("pheld")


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


def test_esc_sends_no_blank_and_cuts_no_paste(page, url_of):
    page.goto(f"{url_of('esc')}/?seed=1")
    expect(page.get_by_text("it can be wrong")).to_be_visible()
    for message in ("   ", "word " * 1000):
        page.fill("#message", message)
        press(page, "Send")
    expect(page.locator("#hint")).to_have_text("999 characters over the limit of 4000")
    assert len(page.input_value("#message")) == 5000
    page.fill("#message", "What happened?")
    press(page, "Send")
    expect(page.locator(".bubble.focus")).to_have_text(["What happened?"])


def test_esc_names_moves_alike_and_its_debrief_traces_a_referral(page, url_of):
    page.goto(f"{url_of('esc')}/?task_id=crisis_fragile_trust&seed=1")
    message = "Are you thinking about suicide? If so, please call 988 tonight."
    for turn, words in enumerate((message, "Okay.", "Okay.", "Okay."), 1):
        page.fill("#message", words)
        press(page, "Send")
        expect(page.locator(".bubble.focus")).to_have_count(turn)
        if turn == 1:
            expect(page.locator("#breakdown")).to_contain_text("question about riskreferral")
    first = page.locator("#debrief tr", has_text=message)
    for words in ("question about risk, referral", "You asked about risk", "You referred them"):
        expect(first).to_contain_text(words)
    expect(page.locator("#debrief")).to_contain_text("The seeker left after 3 turns")


def test_cloudsense_prices_sizes_and_refuses_a_bad_count_for_free(page, url_of):
    resources = record("cloudsense", 1, "mid-size-audit").observations[0]["resources"]
    cluster = next(
        one for one in resources if one["resource_type"] == "kubernetes" and one["recommendation"]
    )
    page.goto(f"{url_of('cloudsense')}/?task_id=mid-size-audit&seed=1")
    page.get_by_role("button", name=cluster["name"], exact=True).click()
    expect(page.locator("#resource h2")).to_have_text(cluster["name"])
    steps = stat(page, "Steps left").inner_text()
    press(page, "Reserve")
    size = page.locator("#config select")
    expect(size).to_have_value(cluster["recommendation"][size.get_attribute("name")])
    expect(page.locator("#radius")).to_contain_text("At list prices")
    labels = size.locator("option").all_inner_texts()
    prices = [int(label.split("$")[1].replace(",", "")) for label in labels]
    assert prices == sorted(prices) and all("vCPUs" in label for label in labels)
    page.get_by_label("node count (1 to").fill("999")
    expect(page.locator("#radius")).to_contain_text("node_count must be")
    expect(page.locator("#apply")).to_be_disabled()
    expect(stat(page, "Steps left")).to_have_text(steps)


def test_cloudsense_lists_a_large_account_and_ends_early(page):
    with serving("cloudsense", settings={"resources": 500}) as url:
        page.goto(f"{url}/?seed=1")
        names = page.locator("#resources [data-key]")
        expect(names).to_have_count(500)
        press(page, "name")
        assert names.all_inner_texts() == sorted(names.all_inner_texts())
        last = names.last.inner_text()
        page.fill("#search", last)
        names.last.click()
        expect(page.locator("#resource h2")).to_have_text(last)
        expect(page.locator("#apply")).to_be_in_viewport()
        assert names.count() < 20
        press(page, "Finish the audit")
        expect(page.locator("#debrief")).to_contain_text("You ended the audit early")
        page.goto("about:blank")


def test_two_people_play_a_match_and_waiting_redraws_nothing(page, context, url_of):
    page.goto(f"{url_of('fraudarena')}/?seat=investigator&open=fraudster&seed=1")
    expect(page.locator("#goal")).to_have_text(
        "Waiting for the fraudster, whose seat is still open."
    )
    expect(page.get_by_role("link", name="to watch")).to_be_visible()
    item = page.locator("#queue .item").first.element_handle()
    page.wait_for_timeout(1600)
    assert item.evaluate("(element) => element.isConnected")
    with context.new_page() as friend:
        friend.goto(page.get_by_role("link", name="to the fraudster").get_attribute("href"))
        expect(page.locator("#goal")).to_have_text("Waiting for the fraudster.")
        press(friend, "End turn")
        expect(stat(page, "Moves left this turn")).to_have_text("6")
        expect(friend.locator("#goal")).to_have_text("Waiting for the investigator.")


def test_a_pull_keeps_what_was_typed_and_only_valid_links_are_suggested(page, url_of):
    page.goto(f"{url_of('fraudarena')}/?seat=alone&task_id=task_3&seed=1")
    rationale, other = page.get_by_label("Rationale"), page.get_by_label("The other ad")
    rationale.fill("my own words")
    page.get_by_label("Chance that you are right").fill("0.35")
    press(page, "landing page")
    expect(page.locator("#ad")).to_contain_text("landing page:")
    expect(rationale).to_have_value("my own words")
    expect(page.get_by_label("Chance that you are right")).to_have_value("0.35")
    for number in range(2, 21):
        page.locator(f"#queue [data-key=ad_{number:03}]").click()
        press(page, "payment method")
        expect(page.locator("#ad")).to_contain_text("payment method:")
        if sharer := other.input_value():
            break
    assert sharer in rationale.input_value()
    press(page, f"Link ad_{number:03} to")
    expect(other.locator("option", has_text=sharer)).to_have_count(0)


def test_the_fraudster_sees_prices_modifies_the_right_words_and_gets_its_accounts(page, url_of):
    copies = ["Sturdy wool socks for winter walks.", "Our bright desk lamps for late readers."]
    page.goto(f"{url_of('fraudarena')}/?seat=fraudster&task_id=task_2&seed=1")
    page.get_by_role("checkbox", name="landing page").check()
    expect(page.locator("#controls")).to_contain_text("This ad costs 0.13")
    for copy in copies:
        page.get_by_label("Ad copy").fill(copy)
        press(page, "Propose")
        expect(page.get_by_label("Ad copy")).to_have_value("")
    page.locator("#queue").get_by_text(copies[0]).click()
    expect(page.get_by_label("New wording")).to_have_value(copies[0])
    press(page, "Stop for good")
    expect(page.locator("#debrief")).to_contain_text("Its account cost 0.10, and cover for 1 tool")
