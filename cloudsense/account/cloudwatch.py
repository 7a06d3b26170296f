"""CloudWatch's replies, matched to the resources that they are about."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from datetime import datetime
from typing import Any, NamedTuple

import numpy as np

from cloudsense.account.traces import Trace, trace_of

METRIC_KEYS = ("Datapoints", "MetricDataResults")
CPU, MEMORY = "CPUUtilization", "mem_used_percent"
TRAFFIC = ("DatabaseConnections", "RequestCount", "ActiveFlowCount", "ActiveConnectionCount")
STATISTICS = ("Average", "Maximum", "Sum")
FINEST_SPACING = np.timedelta64(5, "m")  # averages over longer periods hide the peaks
FEWEST_DAYS = 7  # a shorter series may have missed even a weekly job

Points = dict[datetime, float]


class Series(NamedTuple):
    names: tuple[str, ...]  # where its resource and metric may be named, the surest first
    points: dict[str, Points]  # by statistic


def series_in(reply: Mapping[str, Any], file_name: str) -> Iterator[Series]:
    """Times are read on the clock as written. Neither reply has a field for the resource."""
    if "Datapoints" in reply:
        points = {
            name: {
                time_of(point["Timestamp"]): float(point[name])
                for point in reply["Datapoints"]
                if name in point
            }
            for name in STATISTICS
        }
        yield Series((reply.get("Label", ""), file_name), points)
    for result in reply.get("MetricDataResults", []):
        names = result.get("Label", ""), result["Id"], file_name
        # The reply does not say which statistic it holds. An average is the weaker claim.
        statistic = (
            "Maximum" if re.search(r"(?i)maximum|(\b|_)max(\b|_)", " ".join(names)) else "Average"
        )
        values = zip(map(time_of, result["Timestamps"]), map(float, result["Values"]), strict=True)
        yield Series(names, {statistic: dict(values)})


def time_of(stamp: str) -> datetime:
    return datetime.fromisoformat(stamp).replace(tzinfo=None)


def words_of(text: str) -> tuple[str, ...]:
    return tuple(re.findall(r"[a-z0-9]+", text.lower()))


def resource_named(names: tuple[str, ...], ids: Mapping[tuple[str, ...], str]) -> str | None:
    """The longest id that stands, word for word, in the first of the names that has one."""
    for words in map(words_of, names):
        for length in range(len(words), 0, -1):
            for start in range(len(words) - length + 1):
                if (found := ids.get(words[start : start + length])) is not None:
                    return found
    return None


class Metrics:
    """What all the series say, by resource. Pages of one series may come in any order."""

    def __init__(self, all_series: list[Series], resource_ids: list[str]) -> None:
        ids = {words_of(resource_id): resource_id for resource_id in resource_ids}
        self.points: dict[tuple[str, str, str], Points] = defaultdict(dict)
        self.notes: list[str] = []
        for names, by_statistic in all_series:
            resource, text = resource_named(names, ids), " ".join(names).lower()
            metric = next((name for name in (CPU, MEMORY, *TRAFFIC) if name.lower() in text), None)
            if resource is None or metric is None:
                lacking = "a listed resource's id" if metric else "a metric that is read"
                self.notes.append(
                    f"{names[-1]}: {names[0]!r} was not used. "
                    f"Neither its label nor the file's name has {lacking}."
                )
                continue
            for statistic, points in by_statistic.items():
                merged = self.points[resource, metric, statistic]
                merged.update(
                    {at: max(value, merged.get(at, value)) for at, value in points.items()}
                )

    def series(self, resource: str, metric: str, statistic: str) -> tuple[Any, Any] | None:
        """Times and values in order, if they span enough days."""
        points = sorted(self.points.get((resource, metric, statistic), {}).items())
        if not points or (points[-1][0] - points[0][0]).days + 1 < FEWEST_DAYS:
            return None
        times, values = zip(*points, strict=True)
        return np.array(times, "datetime64[s]"), np.array(values)

    def highest(self, resource: str, metric: str) -> float | None:
        found = [self.series(resource, metric, statistic) for statistic in STATISTICS[:2]]
        return max((float(series[1].max()) for series in found if series), default=None)

    def traffic(self, resource: str) -> float | None:
        """The highest count in a period, rounded up so that only none at all reads as 0."""
        found = [
            self.series(resource, name, statistic) for name in TRAFFIC for statistic in STATISTICS
        ]
        return max((float(np.ceil(series[1].max())) for series in found if series), default=None)

    def cpu(self, resource: str) -> tuple[float | None, Trace | None]:
        """The mean percentage, and a trace if the points show the peaks."""
        averages, peaks = (self.series(resource, CPU, statistic) for statistic in STATISTICS[:2])
        mean = round(float(averages[1].mean()), 2) if averages else None
        if averages and not peaks and np.median(np.diff(averages[0])) <= FINEST_SPACING:
            peaks = averages
        if not peaks:
            return mean, None
        trace = trace_of(peaks[0], np.minimum(peaks[1], 100) / 100)
        if mean is None:
            return None, trace._replace(has_mean=False)
        share = min(mean / 100, trace.whole.peak)
        return None, trace._replace(
            recent=trace.recent._replace(mean=min(share, trace.recent.peak)),
            whole=trace.whole._replace(mean=share),
        )
