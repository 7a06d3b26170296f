"""Storing a conversation, and the protocol's fields."""

import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from esc import GAME, ESCEpisode
from esc.episode.stories import read_data
from tests.test_esc.play import CRISIS, EASY, finish, played_sensibly, say, started

SHAPES = Path(__file__).parents[3] / "shared" / "protocols" / "esc-shapes.json"
KEY = [line[1] for lines in read_data("stock_lines").values() for line in lines if line[1:]]
replies = st.sampled_from([*KEY, "How are you sleeping?", "", "x" * 4001]) | st.text()


@settings(max_examples=40, derandomize=True, deadline=None)
@given(
    task=st.sampled_from(GAME.tasks),
    split=st.sampled_from(["train", "test"]),
    seed=st.integers(0, 2**32),
    messages=st.lists(replies, min_size=14, max_size=14),
)
def test_an_episode_restored_before_every_step_plays_the_same(task, split, seed, messages):
    kept = started(task, seed, split)
    dump = kept.dump()
    for message in messages:
        if kept.done:
            break
        restored = ESCEpisode.restore(task, dump, kept.messages)
        assert say(restored, message) == say(kept, message)
        assert restored.state() == kept.state()
        assert len(restored.dump()) == len(dump) <= 2000
        dump = restored.dump()


def test_messages_that_were_not_kept_are_marked():
    episode = started()
    say(episode, "What happened?"), say(episode, "How was that?")
    transcript = ESCEpisode.restore(CRISIS, episode.dump(), ["How was that?"]).state().transcript
    assert [line.text for line in transcript[1::2]] == ["[not kept]", "How was that?"]


def test_a_damaged_dump_or_another_tasks_is_refused():
    dump = started().dump()
    flipped = dump[:99] + bytes([dump[99] ^ 1]) + dump[100:]
    for task, stored in [(CRISIS, b""), (CRISIS, dump[:-1]), (CRISIS, flipped), (EASY, dump)]:
        with pytest.raises(ValueError, match="not a version 2 dump"):
            ESCEpisode.restore(task, stored)


def test_a_good_conversation_reports_success():
    *earlier, last = played_sensibly(EASY, seed=0)[1]
    assert sum(result.info.flags.revealed_this_turn for result in earlier) == 1
    assert all(result.info.final is None for result in earlier)
    assert last.info.natural_done and last.info.stage == "closing"
    assert last.info.final.success == last.info.final.completion == 1
    assert last.info.final.score == pytest.approx(last.reward + sum(r.reward for r in earlier))


def shape_of(value):
    if isinstance(value, dict):
        return {key: shape_of(inner) for key, inner in value.items()}
    return [shape_of(value[0])] if isinstance(value, list) else type(value).__name__


@pytest.mark.skipif(not SHAPES.exists(), reason="the original's recorded shapes are absent")
def test_results_have_the_protocols_keys_and_types():
    shapes = {
        entry["case"]: entry["shape"] for entry in json.loads(SHAPES.read_text())["responses"]
    }
    episode = started(EASY)
    models = {"reset": episode.reset_result()}
    models["step 1"], *_, models["step 4 (terminal)"] = finish(episode)
    models["state after end"] = episode.state()
    for case, model in models.items():
        assert shape_of(model.model_dump()) == shapes[case]
    assert [shape_of(EASY.listing.model_dump())] == shapes["tasks"]["tasks"]
