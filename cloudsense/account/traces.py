"""A recorded CPU trace, reduced to the demand that it shows."""

import math
from contextlib import suppress
from datetime import datetime, timedelta
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from dateutil import parser
from numpy.typing import NDArray

from casework.errors import echo
from cloudsense.account.csv_files import Columns, Sheet, read_text, readings
from cloudsense.account.errors import AccountError
from cloudsense.models import SAMPLE_DAYS
from cloudsense.terms import Hours

COLUMNS = Columns(
    required=("timestamp", "value"),
    words=("timestamp",),
    percentages=("value",),
    aliases={
        **dict.fromkeys(("time", "datetime", "date"), "timestamp"),
        **dict.fromkeys(("cpu", "cpu_percent", "cpu_utilization", "average"), "value"),
    },
)
MOST_SAMPLES = 600_000  # 13 months, a minute apart
PEAK_PERCENTILE = 99.5
SUSTAINED = np.timedelta64(30, "m")  # a level held this long counts, however rare it is
IDLE_PEAK = 0.05
OFFICE_HOURS = (8, 18)
WEEK = np.timedelta64(7, "D")

UNIX_EPOCH, SPREADSHEET_EPOCH = datetime(1970, 1, 1), datetime(1899, 12, 30)
# A plain number is a count from an epoch, and its size tells which: bounds, epoch, seconds each.
NUMERIC_TIMES = (
    (1e4, 1e5, SPREADSHEET_EPOCH, 86_400),
    (1e8, 1e10, UNIX_EPOCH, 1),
    (1e11, 1e13, UNIX_EPOCH, 0.001),
)

Times = NDArray[np.datetime64]
Shares = NDArray[np.float64]


class Demand(NamedTuple):
    mean: float  # shares of the present size
    peak: float
    hours: Hours


class Trace(NamedTuple):
    recent: Demand  # the last 14 days, which the agent sees
    whole: Demand  # the truth
    days: float  # how long it runs
    has_mean: bool = True  # false if it holds only maxima, whose mean is an upper bound


def load_trace(path: Path) -> Trace:
    sheet = Sheet(path, read_text(path), COLUMNS, MOST_SAMPLES)
    stamps, percents, problems = [], [], []
    for line in sheet.lines:
        values, wrong = sheet.values(line)
        if "value" in values:  # a blank is a gap in the monitoring
            stamps.append(values.get("timestamp", ""))
            percents.append(values["value"])
            if not 0 <= percents[-1] <= 100:
                wrong.append(f"value is {percents[-1]:g}, which is not a percentage from 0 to 100")
            if moment(stamps[-1], day_first=False) is None:
                wrong.append(f"timestamp is {echo(stamps[-1])}, which is not a date and time")
        problems += [f"{line.place}: {cause}" for cause in wrong]
    if problems or not stamps:
        raise AccountError(path, problems or ["it holds no samples"])

    times = read_times(stamps)
    order = np.argsort(times, kind="stable")
    return trace_of(times[order], np.array(percents)[order] / 100)


def trace_of(times: Times, shares: Shares) -> Trace:
    """The times must be in order."""
    recent = times > times[-1] - np.timedelta64(SAMPLE_DAYS, "D")
    whole = demand(times, shares)
    return Trace(
        demand(times[recent], shares[recent]),
        whole._replace(peak=max(whole.peak, highest_sustained(times, shares))),
        math.ceil((times[-1] - times[0]) / np.timedelta64(1, "D")),
    )


def read_times(stamps: list[str]) -> Times:
    """A trace has no long gaps, so of 02/03 and 03/02 the order with the shorter span is meant."""
    candidates = [
        np.array([moment(stamp, day_first) for stamp in stamps], "datetime64[s]")
        for day_first in (False, True)
    ]
    return min(candidates, key=lambda times: times.max() - times.min())


@lru_cache(maxsize=1 << 16)  # an account's traces mostly share their timestamps
def moment(stamp: str, day_first: bool) -> datetime | None:
    """The time on the clock as written, whatever its zone. None if it is no time."""
    for count in readings(stamp, is_percentage=False).values():
        for lowest, highest, epoch, seconds in NUMERIC_TIMES:
            if lowest <= count < highest:
                return epoch + timedelta(seconds=round(count * seconds))
    with suppress(ValueError):
        return datetime.fromisoformat(stamp).replace(tzinfo=None)
    try:
        # Without a default, a missing part would be taken from today's date.
        return parser.parse(stamp, default=UNIX_EPOCH, dayfirst=day_first, ignoretz=True)
    except (ValueError, OverflowError):
        return None


def demand(times: Times, shares: Shares) -> Demand:
    peak = float(np.percentile(shares, PEAK_PERCENTILE))
    return Demand(float(shares.mean()), peak, hours_in_use(times, shares))


def highest_sustained(times: Times, shares: Shares) -> float:
    if len(times) < 2:
        return 0.0
    spacing = max(np.median(np.diff(times)), np.timedelta64(1, "m"))
    window = min(max(round(SUSTAINED / spacing), 1), len(shares))
    return float(np.lib.stride_tricks.sliding_window_view(shares, window).min(axis=1).max())


def hours_in_use(times: Times, shares: Shares) -> Hours:
    busy = times[shares >= IDLE_PEAK]
    if not len(busy):
        return Hours.NEVER
    days = busy.astype("datetime64[D]")
    # Less than a week cannot show that nights or weekends are quiet.
    if times[-1] - times[0] < WEEK - SUSTAINED or not np.is_busday(days).all():
        return Hours.ALWAYS
    hour = (busy - days) / np.timedelta64(1, "h")
    opens, closes = OFFICE_HOURS
    in_office = ((hour >= opens) & (hour <= closes)).all()
    return Hours.BUSINESS_HOURS if in_office else Hours.WEEKDAY_ONLY
