"""What may be chosen for a resource, for a form to offer."""

from collections.abc import Sequence

from cloudsense.describe import SCHEDULES, size_key
from cloudsense.models import ActionType
from cloudsense.plans import MEASURES, RESIZING, TARGET_CLASSES, suitable_actions
from cloudsense.prices import PriceList
from cloudsense.state import Resource
from cloudsense.vocabulary import Kind, Pool


def config_choices(
    prices: PriceList, row: Resource, action_type: ActionType
) -> dict[str, Sequence[str] | None]:
    """The keys that `new_config` takes, each with its values, or with None for a number."""
    choices: dict[str, Sequence[str] | None] = {}
    if action_type not in suitable_actions(row):
        return choices
    if action_type is ActionType.change_storage_class:
        choices["storage_class"] = TARGET_CLASSES
    if action_type is ActionType.rightsize_resource and row.is_gp2:
        choices["volume_type"] = ("gp3",)
    elif MEASURES.get(action_type) in RESIZING:
        choices[size_key(row.kind)] = prices.names(Pool(row.pool))
        if row.is_cluster:
            choices["node_count"] = None
        if row.storage_gb and row.kind != Kind.RDS:  # which could only grow
            choices["storage_gb"] = None
    if action_type is ActionType.schedule_uptime:
        choices["schedule"] = tuple(SCHEDULES)
    return choices
