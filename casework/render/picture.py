"""Panels as RGB frames of one fixed size, which video encoders need."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from casework.panel import Gauge, Panel, Row
from casework.render.lettering import font, width_of, wrapped

# Drawn at twice the frame's size and then reduced, which smooths curves and evens letter spacing.
OVERSAMPLING = 2
WIDTH, HEIGHT = 2560, 1440
BANNER_HEIGHT, SIDEBAR_WIDTH, MARGIN = 128, 680, 48
TITLE_SIZE, TEXT_SIZE, LINE_HEIGHT = 50, 31, 40
PADDING, COLUMN_GAP, MOST_LINES_A_CELL = 8, 36, 3
GAUGE_HEIGHT, PARAGRAPH_GAP, MOST_LINES_A_PARAGRAPH = 52, 18, 20
SIDEBAR_TEXT_WIDTH = SIDEBAR_WIDTH - 2 * MARGIN
TABLE_LEFT, TABLE_TOP = SIDEBAR_WIDTH + MARGIN, BANNER_HEIGHT + MARGIN // 2
TABLE_WIDTH, BOTTOM = WIDTH - MARGIN - TABLE_LEFT, HEIGHT - MARGIN - PADDING
ROW_LEFT, ROW_RIGHT = TABLE_LEFT - MARGIN // 2, WIDTH - MARGIN // 2

PAPER, BANNER, SIDEBAR, RULE = "#ffffff", "#14233c", "#f2f5f9", "#dde3eb"
GAUGE_FILL = "#9cc3ff"
INKS = {
    "plain": "#1c2430",
    "focus": "#0b4fc0",
    "good": "#136c33",
    "bad": "#b3261e",
    "muted": "#66707d",
}
TINTS = {"focus": "#e1edff", "good": "#eef8f0", "bad": "#fdeeed"}

Canvas = ImageDraw.ImageDraw


def as_picture(panel: Panel) -> NDArray[np.uint8]:
    """The title in a banner, the gauges and lines in a sidebar, and the table beside them."""
    image = Image.new("RGB", (WIDTH, HEIGHT), PAPER)
    canvas = ImageDraw.Draw(image)
    canvas.rectangle((0, 0, SIDEBAR_WIDTH, HEIGHT), SIDEBAR)
    canvas.rectangle((0, 0, WIDTH, BANNER_HEIGHT), BANNER)
    (title,) = wrapped(panel.title, WIDTH - 2 * MARGIN, TITLE_SIZE, most_lines=1)
    canvas.text((MARGIN, BANNER_HEIGHT / 2), title, PAPER, font(TITLE_SIZE), anchor="lm")
    draw_sidebar(canvas, panel)
    if panel.rows:
        draw_table(canvas, panel)
    return np.array(image.reduce(OVERSAMPLING))


def write(canvas: Canvas, lines: list[str], x: float, top: int, tone: str, anchor: str) -> int:
    """Write lines below one another, and give the top of the next."""
    for line in lines:
        canvas.text((x, top), line, INKS[tone], font(TEXT_SIZE), anchor)
        top += LINE_HEIGHT
    return top


def draw_sidebar(canvas: Canvas, panel: Panel) -> None:
    """Gauges may take half the height, and more where the lines leave it."""
    top, pitch = BANNER_HEIGHT + MARGIN, GAUGE_HEIGHT + PADDING
    paragraphs = [
        wrapped(line, SIDEBAR_TEXT_WIDTH, TEXT_SIZE, MOST_LINES_A_PARAGRAPH) for line in panel.lines
    ]
    needed = sum(len(lines) * LINE_HEIGHT + PARAGRAPH_GAP for lines in paragraphs)
    for gauge in panel.gauges[: max(BOTTOM - top - needed, (BOTTOM - top) // 2) // pitch]:
        draw_gauge(canvas, gauge, top)
        top += pitch
    top += PARAGRAPH_GAP * bool(panel.gauges)
    for lines in paragraphs:
        top = write(canvas, lines, MARGIN, top, "plain", "la") + PARAGRAPH_GAP


def draw_gauge(canvas: Canvas, gauge: Gauge, top: int) -> None:
    for share, colour in ((1, RULE), (min(gauge.share, 1), GAUGE_FILL)):
        if share > 0:
            bar = (MARGIN, top, MARGIN + share * SIDEBAR_TEXT_WIDTH, top + GAUGE_HEIGHT)
            canvas.rounded_rectangle(bar, PADDING, colour)
    label = wrapped(gauge.label, SIDEBAR_TEXT_WIDTH - 4 * PADDING, TEXT_SIZE, most_lines=1)
    write(canvas, label, MARGIN + 2 * PADDING, top + GAUGE_HEIGHT // 2, "plain", "lm")


def draw_table(canvas: Canvas, panel: Panel) -> None:
    heading = Row(tuple(map(str.upper, panel.columns)), "muted")
    room = (BOTTOM - TABLE_TOP) // (LINE_HEIGHT + 2 * PADDING)
    widths = column_widths([heading, *panel.cropped(room).rows])
    while True:
        rows = [heading, *panel.cropped(room).rows]
        cells = [wrapped_cells(row, widths) for row in rows]
        if sum(map(row_height, cells)) <= BOTTOM - TABLE_TOP:
            break
        room -= 1
    top, figures = TABLE_TOP, panel.figure_columns()
    for row, texts in zip(rows, cells, strict=True):
        bottom = top + row_height(texts)
        canvas.rectangle(
            (ROW_LEFT, top + OVERSAMPLING, ROW_RIGHT, bottom), TINTS.get(row.tone, PAPER)
        )
        canvas.line((ROW_LEFT, bottom, ROW_RIGHT, bottom), RULE, OVERSAMPLING)
        left = float(TABLE_LEFT)
        for lines, width, is_figure in zip(texts, widths, figures, strict=True):
            x, anchor = (left + width, "ra") if is_figure else (left, "la")
            write(canvas, lines, x, top + PADDING, row.tone, anchor)
            left += width + (TABLE_WIDTH - sum(widths)) / max(len(widths) - 1, 1)
        top = bottom
    if left_out := len(panel.rows) - (len(rows) - 1):
        write(canvas, [f"and {left_out} more"], TABLE_LEFT, top + PADDING, "muted", "la")


def wrapped_cells(row: Row, widths: list[float]) -> list[list[str]]:
    pairs = zip(row.cells, widths, strict=True)
    return [wrapped(cell, width, TEXT_SIZE, MOST_LINES_A_CELL) for cell, width in pairs]


def row_height(cells: list[list[str]]) -> int:
    return max(map(len, cells)) * LINE_HEIGHT + 2 * PADDING


def column_widths(rows: list[Row]) -> list[float]:
    """Each column as wide as its text, with the widest ones narrowed until all fit."""
    columns = zip(*(row.cells for row in rows), strict=True)
    widths = [max(width_of(cell, TEXT_SIZE) for cell in column) for column in columns]
    while sum(widths) + COLUMN_GAP * (len(widths) - 1) > TABLE_WIDTH:
        widths[widths.index(max(widths))] *= 0.97
    return widths
