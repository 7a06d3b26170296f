"""What all pages promise: a game is never lost, a move is made once, and a score is explained."""

import json
import re

import gymnasium as gym
import pytest
from playwright.sync_api import expect

from casework.game import load_game
from casework.llm.conversation import Conversation
from casework.llm.transcripts import open_transcripts
from tests.test_wrappers.browser import expect_score, press, stat
from tests.test_wrappers.running import serving

KEEP_SOCKETS = """
    window.sockets = [];
    window.WebSocket = class extends WebSocket {
        constructor(url) { super(url); sockets.push(this); }
    };
"""
ALONE = {"fraudarena": "&seat=alone"}


def make_a_move(page, name):
    if name == "esc":
        page.fill("#message", "That sounds hard. What happened?")
        press(page, "Send")
    else:
        press(page, "Ask the owner (1 step)" if name == "cloudsense" else "landing page")


def progress(page, name):
    return stat(page, "Turn" if name == "esc" else "Steps left")


def played_once(page, url, name, query=""):
    """Open a game and move once. Gives what the page then says of its progress."""
    page.goto(f"{url}/?seed=1{query or ALONE.get(name, '')}")
    before = progress(page, name).inner_text()
    make_a_move(page, name)
    expect(progress(page, name)).not_to_have_text(before)
    return progress(page, name).inner_text()


def dismiss_problem(page, words):
    expect(page.locator("#problem")).to_contain_text(words)
    page.evaluate("document.getElementById('problem').hidden = true")


@pytest.mark.parametrize(
    ("name", "query"),
    [("cloudsense", ""), ("esc", ""), ("fraudarena", ""), ("fraudarena", "&seat=investigator")],
)
def test_a_game_survives_a_reload_a_dropped_socket_and_back(page, url, name, query):
    page.add_init_script(KEEP_SOCKETS)
    reached = played_once(page, url, name, query)
    page.reload()
    expect(progress(page, name)).to_have_text(reached)
    page.evaluate("sockets.forEach((socket) => socket.close())")
    page.wait_for_function("() => sockets.at(-1).readyState === WebSocket.OPEN")
    asked = []
    page.on("dialog", lambda dialog: asked.append(dialog.message))
    page.locator("#start button").click()
    expect(progress(page, name)).not_to_have_text(reached)
    assert len(asked) == 1
    page.go_back()
    expect(progress(page, name)).to_have_text(reached)


def test_an_open_page_outlasts_the_idle_timeout(page):
    with serving("cloudsense", idle_seconds=1) as url:
        reached = played_once(page, url, "cloudsense")
        page.wait_for_timeout(2500)
        page.reload()
        expect(progress(page, "cloudsense")).to_have_text(reached)
        page.goto("about:blank")


def test_a_refused_start_leaves_the_game_as_it_was(page, url, name):
    reached = played_once(page, url, name)
    page.get_by_label("Seed").fill("9" * 30)
    page.locator("#start button").click()
    dismiss_problem(page, "seed")
    if name == "fraudarena":
        page.get_by_label("Seat", exact=False).first.select_option("auditor")
        page.get_by_label("Match to join").fill("nothing")
        page.locator("#start button").click()
        dismiss_problem(page, "No match has the id")
        press(page, "payment method")
    elif name == "cloudsense":
        page.click("#apply")
    else:
        make_a_move(page, name)
    expect(progress(page, name)).not_to_have_text(reached)


@pytest.mark.parametrize("delay", [0, 120], ids=["before the reply", "after it"])
def test_a_double_click_is_one_move(page, url_of, delay):
    page.goto(f"{url_of('fraudarena')}/?seat=alone&seed=1")
    page.get_by_role("button", name="approve", exact=True).dblclick(delay=delay)
    press(page, "landing page")
    expect(page.locator("#ad")).to_contain_text("landing page:")
    expect(stat(page, "Decided")).to_have_text("1 of 5")


@pytest.mark.parametrize("seat", ["alone", "investigator"])
def test_a_finished_game_keeps_its_debrief(page, url_of, seat):
    page.goto(f"{url_of('fraudarena')}/?seat={seat}&seed=1")
    press(page, "reject")
    for _ in range(3 * (seat != "alone")):
        press(page, "End turn")
    press(page, "End the review")
    for _ in range(2):
        for words in ("ad_001: reject at 80%", "The reference strategy scores", "Total"):
            expect(page.locator("#debrief")).to_contain_text(words)
        page.reload()


def test_the_focus_stays_where_the_player_is(page, url_of):
    page.goto(f"{url_of('cloudsense')}/?seed=1")
    page.get_by_role("button", name="Keep", exact=True).focus()
    page.keyboard.press("Enter")
    expect(page.locator("#actions .chosen")).to_have_text("Keep")
    expect(page.locator("#actions .chosen")).to_be_focused()
    page.focus("#apply")
    page.keyboard.press("Enter")
    expect(stat(page, "Decided")).to_contain_text("1 of")
    expect(page.locator("#apply")).to_be_focused()
    expect(page.locator("#resources [data-key][tabindex='0']")).to_have_count(1)


def test_a_phone_shows_whole_pages_and_figures(page, url, name):
    page.set_viewport_size({"width": 375, "height": 700})
    played_once(page, url, name)
    if name == "cloudsense":
        assert page.locator("#graph text").first.bounding_box()["height"] >= 10
        press(page, "Finish the audit")
        expect(page.locator("#debrief")).to_be_visible()
        edges = page.eval_on_selector_all(
            "td.figure", "cells => cells.map((cell) => cell.getBoundingClientRect().right)"
        )
        assert edges and max(edges) <= 375
    assert page.evaluate("document.documentElement.scrollWidth") <= 375


def test_a_page_works_under_a_path_prefix_and_opens_the_served_task(page, name):
    task_id = load_game(name).tasks[1].id
    with serving(name, prefix="/some/where", task_id=task_id) as url:
        page.goto(f"{url}/some/where/")
        expect(progress(page, name)).to_be_visible()
        assert f"task_id={task_id}" in page.url and "/some/where/" in page.url
        page.goto("about:blank")


def transcript_of(name, path, **changes):
    env = gym.make(load_game(name).env_id("text"), split="test")
    record = Conversation(env, 3).finish_with("reference").record()
    with open_transcripts(path, env, {"model": "reference"}) as transcripts:
        transcripts.add(record | changes)
    return record


def test_a_transcript_replays_to_its_debrief(page, url, name, tmp_path):
    record = transcript_of(name, tmp_path / "run.jsonl")
    page.goto(url)
    expect(progress(page, name)).to_be_visible()
    page.set_input_files("#transcript", tmp_path / "run.jsonl")
    press(page, "Next reply")
    expect(page.locator("#replay pre")).to_have_text(record["messages"][1]["content"])
    press(page, "To the end")
    expect_score(page, record["score"])
    expect(page.locator("#replay .note")).to_have_count(0)


def test_a_replay_says_what_is_wrong_with_a_file(page, url_of, tmp_path):
    page.goto(url_of("cloudsense"))
    expect(progress(page, "cloudsense")).to_be_visible()
    transcript_of("fraudarena", tmp_path / "other.jsonl")
    (tmp_path / "words.txt").write_text("Hello")
    (tmp_path / "plain.json").write_text(json.dumps({"score": 1}))
    for file, words in (
        ("other.jsonl", "is of fraudarena"),
        ("words.txt", "Line 1 is not JSON"),
        ("plain.json", "no finished episode"),
    ):
        page.set_input_files("#transcript", tmp_path / file)
        dismiss_problem(page, words)
    transcript_of("cloudsense", tmp_path / "changed.jsonl", score=0.123)
    page.set_input_files("#transcript", tmp_path / "changed.jsonl")
    press(page, "To the end")
    expect(page.locator("#replay")).to_contain_text(
        re.compile("0.123, so it was played with other")
    )
