"""A careful reader of raw evidence, which knows only the prompt's rules and the English of it.

It imports nothing from the package, and is given nothing but text.
"""

import re
from datetime import date, datetime
from statistics import mean

MONTH = r"(?:\d{4}-\d\d|[A-Z][a-z]{2} \d{4})"
DAY = r"(?:\d{4}-\d\d-\d\d|\d+ [A-Z][a-z]{2} \d{4})"
PARTY = r"(this one|this resource|\w+)"
HOURS = ("never", "business_hours", "weekday_only", "always")
WINDOWS = {
    **dict.fromkeys(("Mon-Fri 08-18", "weekdays 8am-6pm"), 1),
    **dict.fromkeys(("Mon-Fri 00-24", "weekdays all hours"), 2),
    **dict.fromkeys(("Mon-Sun 00-24", "all week all hours"), 3),
}
TITLES = {
    "usage": ("Monitoring", "Usage"),
    "jobs": ("Crontab", "Scheduled jobs"),
    "callers": ("Top callers", "Access log"),
    "reservations": ("Reservations bought for it", "Its reserved instances"),
    "log": ("Change log", "History"),
    "owner": ("Owner", "Reply on the ticket"),
    "roadmap": ("Roadmap", "Planned dates"),
}
WATCHES = re.compile(r"check|scan|metrics|monitor|probe|recorder|crawler")
TIDIES = re.compile(r"rotate|tmp|certbot|apt-get|fstrim|updatedb")
ONCE = re.compile(r"one-off|one-time|since fixed|just once|single|blocked for good")
CLOSED = r"(\w+) shut down|(\w+) discontinued|closed (\w+) for good|end of life for (\w+)"
# In each, the group is whoever has the duty now.
JOB_GOES_TO = (
    rf"moved \S+ from .+ to {PARTY}|now runs on {PARTY} instead|{PARTY} took over"
    rf"|handed \S+ to {PARTY}"
)
FAILOVER_GOES_TO = (
    rf"now it goes to {PARTY}|We made {PARTY} the standby|lands on {PARTY}|since {PARTY} has that"
)
ENDS_WITH = (
    r"off this after the (.+?),|this until the (.+?)\.|goes away with the (.+?),"
    r"|this waits for the (.+?)\."
)


def found(pattern, text):
    """The group of whichever alternative matches, or None."""
    match = re.search(pattern, text)
    return match and match[match.lastindex or 0]


def day_in(text):
    day = found(DAY, text)
    return date.fromisoformat(day) if "-" in day else datetime.strptime(day, "%d %b %Y").date()


class Reader:
    """Reads the answer about one resource, given the first prompt and the resource's line in it."""

    def __init__(self, prompt, line, answer):
        self.today, self.line = day_in(prompt.partition("Today is ")[2]), line
        by_title = dict(record.split(": ", 1) for record in answer.splitlines()[1:-1])
        self.text = {
            key: "".join(by_title.pop(title, "") for title in titles)
            for key, titles in TITLES.items()
        }
        assert not by_title

    def items(self, key):
        return self.text[key].split("; ") if self.text[key] else []

    def months_ahead(self, text):
        month = found(MONTH, text)
        then = datetime.strptime(month, "%Y-%m" if "-" in month else "%b %Y")
        return (then.year - self.today.year) * 12 + then.month - self.today.month

    def is_standby(self):
        return (found(FAILOVER_GOES_TO, self.text["owner"]) or "").startswith("this")

    def is_retained(self):
        years = found(r"(\d+) years", self.text["owner"])
        newest = found(r"(?:up to|from|was in|ended in) (\d{4})[,.;]", self.text["owner"])
        return bool(years) and int(newest) + int(years) >= self.today.year

    def job_hours(self):
        for job in self.items("jobs"):
            if not job.startswith("#") and not TIDIES.search(job):
                _, hour, day, _, weekdays, _ = job.split(" ", 5)
                yield 1 if (day, weekdays) == ("*", "1-5") and 8 <= int(hour) < 18 else 3

    def caller_hours(self):
        closed = {found(CLOSED, entry) for entry in self.items("log")}
        for caller in self.items("callers"):
            name = found(r"latest from (.+?),|^(.+?) \(", caller)
            is_recent = (self.today - day_in(caller)).days <= 35
            if is_recent and name not in closed and not WATCHES.search(name):
                yield next(hours for window, hours in WINDOWS.items() if window in caller)

    def needed(self):
        if " critical " in self.line or self.is_standby() or self.is_retained():
            return "always"
        return HOURS[max([0, *self.job_hours(), *self.caller_hours()])]

    def is_reserved(self):
        size = self.line.split(" | ")[2].split(",")[0]
        return any(
            size in re.split(r"[ ,]", entry)
            and self.months_ahead(entry) + 12 * int(found(r"(\d)(?:-year| yr)", entry)) > 0
            for entry in self.items("reservations")
        )

    def retires_in(self):
        milestone = found(ENDS_WITH, self.text["owner"])
        dated = [self.months_ahead(item) for item in self.items("roadmap") if milestone in item]
        return dated[0] if dated and dated[0] < 12 else None

    def owner_is_contradicted(self):
        recalled = found(rf"(?:configuration|edit was) in ({MONTH})", self.text["owner"])
        logged = [entry for entry in self.items("log") if re.search("configuration|edit", entry)]
        return bool(recalled) and self.months_ahead(recalled) != self.months_ahead(logged[0])

    def counted_months(self):
        """Each month's figures, without the loads that will not come back."""
        heading, _, cells = self.items("usage")[0].partition(": ")
        first, last = map(self.months_ahead, re.findall(MONTH, heading))
        step = 1 if first < last else -1
        months = dict(zip(range(first, last + step, step), cells.split(", "), strict=True))
        for entry in self.items("log"):
            if ONCE.search(entry):
                months.pop(self.months_ahead(entry), None)
            elif found(JOB_GOES_TO, entry):
                months = {at: cell for at, cell in months.items() if at >= self.months_ahead(entry)}
        order = -1 if "RAM:CPU" in heading else 1
        return [list(map(int, re.findall(r"\d+", cell)))[::order] for cell in months.values()]

    def look_back(self):
        usage = self.text["usage"]
        if not usage:
            return {}
        if "CPU" not in usage:
            return {"read_percent_monthly": mean(month[0] for month in self.counted_months())}
        cpu, memory = map(max, zip(*self.counted_months(), strict=True))
        figures = {"cpu_peak_percent": cpu, "memory_percent": memory}
        figures["cpu_percent"] = int(found(r"mean CPU (\d+)|averaged (\d+)", usage))
        if disk := found(r"(\d+) GB", usage):
            figures["storage_used_gb"] = int(disk)
        return figures
