"""Savings as the 14-day sample predicts them, for raw evidence."""

from types import SimpleNamespace
from typing import Any

from casework.engine.lanes import Lane
from cloudsense.generate.traps import HEADROOM
from cloudsense.rules.changes import has_size
from cloudsense.rules.outcomes import judge
from cloudsense.rules.sizing import set_demand
from cloudsense.state import Plan, Resource


def saving_by_the_sample(lane: Lane, row: Resource, plan: Plan) -> float:
    """What a plan saves before waste and damage, as if the resource had not been asked about.

    Autoscaling and CPU credits are billed by the load, so an estimate from the answer would say
    which months of the records count.
    """
    needs: Any = SimpleNamespace(**row.seen._asdict())  # type: ignore[attr-defined]
    needs.hours = row.active_hours
    if has_size(row):
        shares = (share * HEADROOM for share in (row.cpu_mean, row.cpu_peak, row.memory))
        set_demand(lane.task, row, needs, *shares)
    return float(judge(lane.task, row, needs, plan).saving)
