"""Measuring and wrapping text in the font that Pillow carries, so frames match on any machine."""

import unicodedata
from bisect import bisect_right
from functools import cache, lru_cache

from PIL import ImageFont

ELLIPSIS = "..."
LONGEST_LINE = 400  # characters: more than a frame's width holds
# The font has little beyond ASCII. Accents are dropped, and these have a stand-in.
STAND_INS = str.maketrans({"–": "-", "\N{EM DASH}": "-", "×": "x", "→": "->"})


@cache
def font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(size)


@lru_cache(maxsize=4096)
def width_of(text: str, size: int) -> float:
    return font(size).getlength(drawable(text)[:LONGEST_LINE])


def drawable(text: str) -> str:
    letters = unicodedata.normalize("NFKD", " ".join(text.split())).translate(STAND_INS)
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def wrapped(text: str, width: float, size: int, most_lines: int) -> list[str]:
    """Lines no wider than `width` pixels, broken at spaces where there are any."""
    rest, lines = drawable(text), list[str]()
    while width_of(rest, size) > width:
        if len(lines) == most_lines - 1:
            room = width - width_of(ELLIPSIS, size)
            return [*lines, rest[: fitting_length(rest, room, size)] + ELLIPSIS]
        end = fitting_length(rest, width, size)
        space = rest.rfind(" ", 1, end + 1)
        end = end if space < 0 else space
        lines.append(rest[:end])
        rest = rest[end:].lstrip()
    return [*lines, rest]


def fitting_length(text: str, width: float, size: int) -> int:
    lengths = range(1, min(len(text), LONGEST_LINE) + 1)
    return max(bisect_right(lengths, width, key=lambda end: width_of(text[:end], size)), 1)
