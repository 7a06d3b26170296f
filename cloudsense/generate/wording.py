"""The words of generated accounts, which differ by split, and the hints that tags hold."""

import json
import re
from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from typing import NamedTuple

from cloudsense.terms import Trap

USAGE_CUES = {
    Trap.MONTH_END_JOB: r"month[- ]?end|monthly|^cron \d+ \d+ \d+ ",
    Trap.NIGHTLY_JOB: r"night|^cron ",
    Trap.SEASONAL_PEAK: r"season|black friday|holiday|annual|yearly",
    Trap.FAILOVER: r"fail-?over|disaster|standby",
    Trap.RETENTION: r"retention|audit|compliance|legal hold",
}
COMMITMENT_CUES = {
    Trap.RETIRING: r"deprecat|migrat|sunset|end of life|decommission|retire",
    Trap.RESERVED: r"ri_expiry|reserv",
}
NAMING_TAGS = ("team", "project", "name", "owner")  # a team called "audit" is no hint


class Wording(NamedTuple):
    projects: list[str]
    teams: list[str]
    hints: dict[int, list[list[str]]]  # by Trap: tags, as key and value
    remarks: list[list[str]]  # tags that say nothing about a resource's use
    owner_notes: dict[str, list[str]]


@cache
def wording_for(test_split: bool) -> Wording:
    text = (files("cloudsense") / "data" / "wording.json").read_text("utf-8")
    words = json.loads(text)["test" if test_split else "train"]
    hints = {Trap[name].value: tags for name, tags in words.pop("hints").items()}
    return Wording(hints=hints, **words)


def read_hint(tags: Mapping[str, str], cues: Mapping[Trap, str]) -> Trap:
    """The first of these traps that some tag points to."""
    lines = [f"{key} {value}" for key, value in tags.items() if key.lower() not in NAMING_TAGS]
    text = "\n".join(lines).lower()
    found = (trap for trap, cue in cues.items() if re.search(cue, text, re.MULTILINE))
    return next(found, Trap.NONE)


def read_usage_hint(tags: Mapping[str, str], pattern: str | None, traffic: float | None) -> Trap:
    if pattern == "seasonal_spikes":
        return Trap.SEASONAL_PEAK
    trickles = pattern == "rarely_used" and bool(traffic)
    return read_hint(tags, USAGE_CUES) or (Trap.UNDECLARED_DEPENDENT if trickles else Trap.NONE)
