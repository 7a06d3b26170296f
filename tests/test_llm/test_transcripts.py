import dataclasses

import gymnasium as gym
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from casework.storage.datasets import save_chats
from tests.test_llm.conftest import PARCELS

SEEDS = range(3)


def save(path, baseline="reference", seeds=SEEDS, **options):
    save_chats(gym.make(PARCELS, **{"parcels": 2, **options}), baseline, seeds, path)
    return path.read_bytes()


@given(st.data())
@settings(derandomize=True, deadline=None, max_examples=40)
def test_a_file_cut_anywhere_resumes_to_the_same_bytes(tmp_path_factory, data):
    path = tmp_path_factory.mktemp("cut") / "play.jsonl"
    whole = save(path)
    near_a_line_end = st.integers(-1, 25).map(lambda offset: whole.index(b"\n") + offset)
    path.write_bytes(whole[: data.draw(st.integers(0, len(whole)) | near_a_line_end)])
    assert save(path) == whole


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"baseline": "idle"}, "policy='reference', not 'idle'"),
        ({"split": "test"}, "split='train', not 'test'"),
        ({"scans": 1}, "scans=None, not 1"),
    ],
)
def test_runs_never_mix(folder, change, message):
    path = folder / "play.jsonl"
    before = save(path)
    with pytest.raises(ValueError, match=message):
        save(path, **change)
    assert path.read_bytes() == before


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda data: data.replace(b"Seize contraband", b"Old wording"), "environment has changed"),
        (lambda data: data.replace(b'"score": ', b'"score": 7, "was": '), "has changed"),
        (lambda data: data.replace(b'_version": 1', b'_version": 2'), "version 2"),
        (lambda data: b"my notes, with no line end", "not an episode"),
        (lambda data: b'{"format_version": 1, "another": "program"}', "not an episode"),
        (lambda data: data[:50] + b"\n" + data, "line 1: this is not an episode"),
    ],
)
def test_a_file_that_does_not_fit_is_left_alone(folder, edit, message):
    path = folder / "play.jsonl"
    path.write_bytes(before := edit(save(path)))
    with pytest.raises(ValueError, match=message):
        save(path, seeds=range(4))
    assert path.read_bytes() == before


def test_a_file_that_names_no_revision_is_revision_1(folder, caplog):
    path = folder / "play.jsonl"
    path.write_bytes(before := save(path).replace(b'"rules_revision": 1, ', b""))
    assert b"rules_revision" not in before
    env = gym.make(PARCELS, parcels=2)
    expected = save_chats(env, "reference", SEEDS, path)
    assert not caplog.text

    env.unwrapped.game = dataclasses.replace(env.unwrapped.game, rules_revision=2)
    assert save_chats(env, "reference", SEEDS, path).scores.tolist() == expected.scores.tolist()
    assert "under rules revision 1, and this is revision 2" in caplog.text
    with pytest.raises(ValueError, match="Choose another file"):
        save_chats(env, "reference", range(4), path)
    assert path.read_bytes() == before
