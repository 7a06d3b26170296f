"""The dates, words and random draws that one resource's records are written with."""

import json
import random
from datetime import date, timedelta
from functools import cache
from importlib.resources import files
from typing import NamedTuple

from casework.engine.lanes import Lane

MONTH_NAMES = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")


class Style(NamedTuple):
    """One split's phrasings and layouts."""

    month_format: str
    day_format: str
    newest_first: bool
    titles: dict[str, str]  # in the order in which the records are shown
    hours: list[str]  # by Hours
    systems: list[str]  # outside the account
    probes: list[str]  # callers that only watch a resource
    work_jobs: list[str]
    housekeeping_jobs: list[str]
    milestones: list[str]
    phrases: dict[str, list[str]]


@cache
def style_for(test_split: bool) -> Style:
    text = (files("cloudsense") / "data" / "records.json").read_text("utf-8")
    return Style(**json.loads(text)["test" if test_split else "train"])


class Dates:
    """Today in one world, and other dates in its split's format."""

    def __init__(self, lane: Lane) -> None:
        self.style = style_for(bool(lane.fields["test_split"]))
        draw = random.Random(f"today {lane.fields['world']}")
        # The 14-day sample ends today, and so misses the 28th and the 1st.
        self.today = date(draw.randint(2026, 2027), draw.randint(1, 12), draw.randint(17, 26))

    def day(self, days_ago: int = 0) -> str:
        return spelled(self.style.day_format, self.today - timedelta(days_ago))

    def month(self, ahead: int, form: str | None = None) -> str:
        """The month that is `ahead` of this one, or before it if that is negative."""
        year, month = divmod(self.today.year * 12 + self.today.month - 1 + ahead, 12)
        return spelled(form or self.style.month_format, date(year, month + 1, 1))


def spelled(form: str, day: date) -> str:
    return form.format(year=day.year, month=day.month, day=day.day, name=MONTH_NAMES[day.month - 1])


class Writer(Dates):
    """Writes about one resource. Its draws do not depend on the order of play."""

    def __init__(self, lane: Lane, index: int) -> None:
        super().__init__(lane)
        self.draw = random.Random(f"records {lane.fields['world']} {index}")
        self.log: list[tuple[int, str]] = []  # the change log: months ahead, and an entry
        # Each is handed out once, so that no two stories share a name.
        self.systems = self.shuffled(self.style.systems)
        self.work_jobs = self.shuffled(self.style.work_jobs)
        self.month_end_job = self.work_jobs.pop()

    def chance(self, share: float) -> bool:
        return self.draw.random() < share

    def shuffled(self, items: list[str]) -> list[str]:
        return self.draw.sample(items, len(items))

    def say(self, phrase: str, **slots: object) -> str:
        return self.draw.choice(self.style.phrases[phrase]).format(**slots)

    def handover(self, phrase: str, to_this: bool, **slots: object) -> str:
        """A duty passes between this resource and another, in the same words either way."""
        this, other = self.say("this"), self.systems.pop()
        old, new = (other, this) if to_this else (this, other)
        return self.say(phrase, old=old, new=new, **slots)

    def change_log(self) -> str:
        entries = sorted(self.log, reverse=self.style.newest_first)
        return "; ".join(
            self.say("entry", month=self.month(at), entry=text) for at, text in entries
        )
