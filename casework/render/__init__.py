"""Gymnasium's render modes, each drawn from an environment's `Panel`."""

from typing import Any

from casework.engine.lanes import Lane, Lanes
from casework.errors import NotRunningError
from casework.extras import require_extra
from casework.game import Game
from casework.panel import Panel

RENDER_MODES = ("ansi", "rgb_array")


def check_render_mode(mode: str | None) -> str | None:
    if mode is not None and mode not in RENDER_MODES:
        raise ValueError(f"Unknown render_mode {mode!r}. Choose from: {', '.join(RENDER_MODES)}.")
    return mode


def render_panel(panel: Panel, mode: str) -> Any:
    # Imported late, so that training never pays for a drawing library.
    if mode == "ansi":
        from casework.render.terminal import as_text

        return as_text(panel)
    require_extra("render")
    from casework.render.picture import as_picture

    return as_picture(panel)


def render_lanes(game: Game, task: Any, lanes: Lanes, mode: str) -> list[Any]:
    if not lanes.started:
        raise NotRunningError
    frames = []
    lane = Lane(game.rules, task.layout, "train")
    for head, cases in zip(lanes.heads, lanes.tables_of_cases, strict=True):
        lane.heads[0], lane.tables_of_cases[0] = head, cases
        frames.append(render_panel(game.panel(task, lane), mode))
    return frames
