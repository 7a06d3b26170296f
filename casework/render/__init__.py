"""Gymnasium's render modes, each drawn from an environment's `Panel`."""

from typing import Any

from casework.extras import require_extra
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
