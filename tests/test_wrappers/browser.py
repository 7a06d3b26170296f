"""The few things that every test of a page does."""

from playwright.sync_api import expect


def press(page, label):
    page.get_by_role("button", name=label, exact=True).click()


def stat(page, label):
    return page.locator("#stats .card", has_text=label).locator("b")


def expect_score(page, score):
    expect(page.locator("#debrief .badge").last).to_have_text(f"score {score:.3f}")
