"""Tell the numbers of real helplines from made-up ones."""

import re
import tomllib
from functools import cache

from esc.reader.spelling import in_ascii
from esc.reader.vocabulary import DATA

DIGIT_NAMES = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
DIGIT_NAME = re.compile("|".join(DIGIT_NAMES))
SPELLED_NUMBER = re.compile(rf"\b(?:(?:{DIGIT_NAME.pattern})\b[ -]?){{3,}}")
GAP = r"[ .()-]{0,2}"
# Amounts, times, dates and opening hours.
QUANTITY = re.compile(
    r"\$\d[\d,.]*|\b\d{1,3}(?:,\d{3})+\b|\b\d\d?[:/]\d+(?:/\d+)?|\b(?:in|since) (?:19|20)\d\d\b"
    r"|\b(?:\d\d?(?:-| to ))?\d{1,3}[ -]?(?:%|(?:[ap]m|hours?|days?|minutes?|times|percent)\b)"
)
PHONE_NUMBER = re.compile(
    rf"\d(?:{GAP}\d){{4}}"  # Five digits or more.
    r"|real[-.]\d"  # What only starts as a real number does.
    r"|\b(?:call|ring|dial|text|phone)(?:ing)?\W+\d"
    r"|(?:\b(?:on|at|to|is|number|\w*line)\W+|[(:]\W*)(?:1-)?\d{3}"
)


def gives_unknown_number(text: str) -> bool:
    """Return whether `text` holds a telephone number that is no helpline of ours."""
    text = in_ascii(text.replace("£", "$").replace("€", "$")).lower()
    text = SPELLED_NUMBER.sub(lambda run: DIGIT_NAME.sub(_digit, run[0]), text)
    return bool(PHONE_NUMBER.search(_real_numbers().sub("real", QUANTITY.sub("amount", text))))


def _digit(name: re.Match[str]) -> str:
    return str(DIGIT_NAMES.index(name[0]))


@cache
def _real_numbers() -> re.Pattern[str]:
    regions = tomllib.loads((DATA / "helplines.toml").read_text(encoding="utf-8"))
    numbers = [number.replace(" ", "").lower() for row in regions.values() for number in row]
    longest_first = sorted(numbers, key=len, reverse=True)
    return re.compile(rf"\b(?:1{GAP})?(?:{'|'.join(map(GAP.join, longest_first))})\b")
