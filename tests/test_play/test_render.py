import gymnasium as gym
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from casework.evaluation import play_each
from casework.panel import Gauge, Panel, Row
from casework.render.lettering import width_of, wrapped
from casework.render.picture import as_picture
from casework.render.terminal import as_text
from tests.seats import GAMES, make

FRAME = (720, 1280, 3)
texts = st.text() | st.just("unbroken" * 300) | st.just("many short words " * 200)


@st.composite
def panels(draw):
    columns = tuple(draw(st.lists(texts, min_size=1, max_size=8)))
    row = Row(tuple(draw(texts) for _ in columns), draw(st.sampled_from(["plain", "focus"])))
    gauges = (Gauge(draw(texts), draw(st.floats(-1, 2))),)
    lines = tuple(draw(st.lists(texts, max_size=4)))
    return Panel(draw(texts), lines, gauges, columns, (row,) * draw(st.integers(0, 40)))


@given(panels())
@settings(max_examples=8)
def test_any_panel_is_one_size_as_a_picture_and_harmless_as_text(panel):
    assert as_picture(panel).shape == FRAME
    assert as_text(panel).replace("\n", "").isprintable()


@given(st.text("il W-", max_size=60), st.integers(60, 400))
def test_wrapping_keeps_every_letter_inside_the_width(text, width):
    lines = wrapped(text, width, 30, most_lines=100)
    assert all(width_of(line, 30) <= width for line in lines)
    assert "".join(lines).replace(" ", "") == text.replace(" ", "")


def test_markup_stays_text():
    assert as_text(Panel("[red]a", columns=("[/b]",), rows=(Row(("[i]c",)),))).count("[") == 3


@pytest.mark.parametrize("focus", [0, 50, 99])
def test_the_row_in_focus_is_drawn_however_long_the_table(focus):
    def picture(cell):
        rows = [Row(("word " * 60,))] * 100
        rows[focus] = Row((cell,), "focus")
        return as_picture(Panel("", columns=("",), rows=tuple(rows)))

    assert not np.array_equal(picture("this"), picture("that"))


@pytest.mark.parametrize("game", GAMES, ids=lambda game: game.name)
def test_record_video_writes_a_frame_for_each_step(game, tmp_path):
    moviepy = pytest.importorskip("moviepy", reason="needs the extra `video`")
    env = make(game, "numeric", render_mode="rgb_array")
    with gym.wrappers.RecordVideo(env, tmp_path / "videos") as recorder:
        (outcome,) = play_each(recorder, "reference", [0])
    with moviepy.VideoFileClip(next(tmp_path.rglob("*.mp4"))) as clip:
        frames = list(clip.iter_frames())
    assert len(frames) == outcome.steps + 1
    last, first = (np.abs(frames[at].astype(int) - env.render()).mean() for at in (-1, 0))
    assert last < first
