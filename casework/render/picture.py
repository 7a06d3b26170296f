"""Panels as RGB frames of one fixed size, which video encoders need."""

import textwrap
from functools import cache

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

from casework.panel import Gauge, Panel, Row

WIDTH, HEIGHT = 1120, 720
MARGIN, LINE_HEIGHT, COLUMN_GAP = 24, 22, 18
TITLE_SIZE, TEXT_SIZE = 22, 14
GAUGE_WIDTH = 240
CHARACTERS_A_LINE = 150
BACKGROUND, TRACK, HIGHLIGHT = "#ffffff", "#e3e7ec", "#e4efff"
COLOURS = {
    "plain": "#1c2430",
    "focus": "#0b57d0",
    "good": "#137333",
    "bad": "#c5221f",
    "muted": "#79828d",
}


def as_picture(panel: Panel) -> NDArray[np.uint8]:
    image = Image.new("RGB", (WIDTH, HEIGHT), BACKGROUND)
    canvas = ImageDraw.Draw(image)
    canvas.text((MARGIN, MARGIN), panel.title, COLOURS["plain"], font(TITLE_SIZE))
    top = MARGIN + 2 * LINE_HEIGHT
    for line in panel.lines:
        for part in textwrap.wrap(line, CHARACTERS_A_LINE):
            canvas.text((MARGIN, top), part, COLOURS["plain"], font(TEXT_SIZE))
            top += LINE_HEIGHT
    for gauge in panel.gauges:
        draw_gauge(canvas, gauge, top)
        top += LINE_HEIGHT
    if panel.rows:
        draw_table(canvas, panel, top + LINE_HEIGHT // 2)
    return np.array(image)


@cache
def font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(size)


def draw_gauge(canvas: ImageDraw.ImageDraw, gauge: Gauge, top: int) -> None:
    for share, colour in ((1, TRACK), (min(max(gauge.share, 0), 1), COLOURS["focus"])):
        canvas.rectangle((MARGIN, top + 4, MARGIN + share * GAUGE_WIDTH, top + 14), colour)
    left = MARGIN + GAUGE_WIDTH + COLUMN_GAP
    canvas.text((left, top), gauge.label, COLOURS["plain"], font(TEXT_SIZE))


def draw_table(canvas: ImageDraw.ImageDraw, panel: Panel, top: int) -> None:
    room = (HEIGHT - MARGIN - top) // LINE_HEIGHT - 1
    rows = [Row(panel.columns, "muted"), *rows_around_focus(panel.rows, room)]
    widths = column_widths(rows)
    for row in rows:
        if row.tone == "focus":
            canvas.rectangle((MARGIN - 8, top - 2, WIDTH - MARGIN + 8, top + 19), HIGHLIGHT)
        left = float(MARGIN)
        for cell, width in zip(row.cells, widths, strict=True):
            canvas.text((left, top), clipped(cell, width), COLOURS[row.tone], font(TEXT_SIZE))
            left += width + COLUMN_GAP
        top += LINE_HEIGHT


def rows_around_focus(rows: tuple[Row, ...], room: int) -> tuple[Row, ...]:
    focus = next((index for index, row in enumerate(rows) if row.tone == "focus"), 0)
    first = max(0, min(focus - room // 2, len(rows) - room))
    return rows[first : first + room]


def column_widths(rows: list[Row]) -> list[float]:
    """Each column as wide as its text, with the widest ones narrowed until all fit."""
    columns = zip(*(row.cells for row in rows), strict=True)
    widths = [max(map(font(TEXT_SIZE).getlength, column)) for column in columns]
    while sum(widths) + COLUMN_GAP * (len(widths) - 1) > WIDTH - 2 * MARGIN:
        widths[widths.index(max(widths))] *= 0.95
    return widths


def clipped(text: str, width: float) -> str:
    text = " ".join(text.split())
    length = font(TEXT_SIZE).getlength(text)
    return text if length <= width else text[: max(int(len(text) * width / length) - 2, 0)] + "..."
