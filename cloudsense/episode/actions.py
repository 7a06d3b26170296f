"""Turning a typed action into a plan that the rules can judge, and back."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from casework.engine.lanes import Lane
from casework.errors import InvalidActionError, echo
from cloudsense.episode.describe import SCHEDULES, size_config, size_key
from cloudsense.episode.visible_rows import visible_rows
from cloudsense.models import ActionType, CloudAction
from cloudsense.numeric.focus import ASK, NEXT, plan_for
from cloudsense.prices import PriceList, size_name
from cloudsense.rules.changes import allows
from cloudsense.rules.sizing import most_nodes
from cloudsense.state import Plan, Resource
from cloudsense.tasks import AuditTask
from cloudsense.terms import CLASS_NAMES, KIND_NAMES, Change, Kind, Pool, StorageClass

CHANGES = {
    ActionType.skip_resource: Change.KEEP,
    ActionType.terminate_resource: Change.TERMINATE,
    ActionType.rightsize_resource: Change.RESIZE,
    ActionType.purchase_reservation: Change.RESERVE,
    ActionType.schedule_uptime: Change.RUN_WEEKDAYS,  # the milder schedule is the default
    ActionType.enable_autoscaling: Change.AUTOSCALE,
    ActionType.add_lifecycle_policy: Change.LIFECYCLE,
    ActionType.change_storage_class: Change.MOVE_CLASS,
}
ACTION_TYPES = {change: action_type for action_type, change in CHANGES.items()} | {
    Change.RUN_BUSINESS_HOURS: ActionType.schedule_uptime
}
RESIZING = frozenset(range(Change.RESIZE, Change.AUTOSCALE + 1))
SCHEDULE_NAMES = {change: name for name, change in SCHEDULES.items()}
TARGET_CLASSES = CLASS_NAMES[: StorageClass.GLACIER_DEEP_ARCHIVE + 1]
IMPLIED_KEYS = ("vcpus", "memory_gb")  # they follow from the instance type
MOST_STORAGE_GB = 65_536


def plan_of(prices: PriceList, row: Resource, action: CloudAction) -> Plan:
    """The plan that a final decision asks for, or `InvalidActionError`."""
    change, config = CHANGES[action.action_type], action.new_config or {}
    if not allows(row, change):
        raise InvalidActionError(unsuitable(row, action.action_type))
    size, nodes, storage_gb = row.size, row.nodes, int(row.storage_gb)
    storage_class = row.storage_class
    if change in RESIZING and row.kind == Kind.EBS:
        check_keys(row, action.action_type, config)
        choice(config, "volume_type", ("gp3",))
    elif change in RESIZING:
        check_keys(row, action.action_type, config)
        if action.action_type is ActionType.schedule_uptime and "schedule" in config:
            change = SCHEDULES[choice(config, "schedule", tuple(SCHEDULES))]
        for key in ("instance_type", "node_type"):
            if key in config:
                size = find_size(prices, row, config[key])
        if "node_count" in config:
            nodes = count(config, "node_count", most_nodes(row))
        if "storage_gb" in config:
            storage_gb = new_disk(row, config)
    elif change is Change.MOVE_CLASS:
        check_keys(row, action.action_type, config)
        name = choice(config, "storage_class", TARGET_CLASSES) if config else TARGET_CLASSES[-1]
        storage_class = TARGET_CLASSES.index(name)
    return Plan(int(change), size, nodes, storage_gb, storage_class)


def action_of(prices: PriceList, row: Resource, resource_id: str, plan: Plan) -> CloudAction:
    return CloudAction(
        action_type=ACTION_TYPES[Change(plan.change)],
        resource_id=resource_id,
        new_config=new_config_of(prices, row, plan),
    )


def new_config_of(prices: PriceList, row: Resource, plan: Plan) -> dict[str, Any] | None:
    if plan.change == Change.MOVE_CLASS:
        return {"storage_class": CLASS_NAMES[plan.storage_class]}
    if plan.change not in RESIZING:
        return None
    config = size_config(prices, row, plan.size, plan.nodes, plan.storage_gb)
    if plan.change in SCHEDULE_NAMES:
        config["schedule"] = SCHEDULE_NAMES[Change(plan.change)]
    return config


def decision_label(prices: PriceList, row: Resource) -> str:
    """A resource's final decision in a few words, or nothing while it has none."""
    if not row.decided:
        return ""
    if row.change == Change.MOVE_CLASS:
        return f"move to {CLASS_NAMES[row.new_class]}"
    if row.change == Change.RESIZE and row.kind == Kind.EBS:
        return "move to gp3"
    words = [Change(row.change).name.lower().replace("_", " ")]
    if row.change in RESIZING:
        if (row.new_size, row.new_nodes) != (row.size, row.nodes):
            words.append(f"{row.new_nodes} × " * row.is_cluster + prices.sizes[row.new_size].name)
        if row.new_storage_gb != int(row.storage_gb):
            words.append(f"{row.new_storage_gb} GB")
    return ", ".join(words)


def suitable_actions(row: Resource) -> list[ActionType]:
    decisions = [name for name, change in CHANGES.items() if allows(row, change)]
    return decisions if row.asked else [*decisions, ActionType.request_more_info]


def unsuitable(row: Resource, action_type: ActionType) -> str:
    reason = ", which has a discount already" if row.is_discounted else ""
    if action_type is ActionType.schedule_uptime and (row.is_replica or row.has_replica):
        reason = ": AWS cannot stop a database that is, or has, a read replica"
    return (
        f"{action_type} does not apply to this {KIND_NAMES[row.kind]} resource{reason}. "
        f"Choose from: {', '.join(suitable_actions(row))}."
    )


def check_keys(row: Resource, action_type: ActionType, config: Mapping[str, Any]) -> None:
    """A decision is final, so a key that would be ignored is refused instead."""
    if action_type is ActionType.change_storage_class:
        valid = ["storage_class"]
    elif row.kind == Kind.EBS:
        valid = ["volume_type"]
    else:
        valid = [size_key(row.kind), "node_count"]
        valid += ["storage_gb"] * (row.storage_gb > 0)
        valid += ["schedule"] * (action_type is ActionType.schedule_uptime)
    for key in config:
        is_size = key in ("instance_type", "node_type", *IMPLIED_KEYS) and "node_count" in valid
        if key not in valid and not is_size:
            raise InvalidActionError(
                f"{action_type} takes no {echo(key)} in new_config here. "
                f"Choose from: {', '.join(valid)}."
            )
    if action_type is ActionType.rightsize_resource and not config.keys() - IMPLIED_KEYS:
        raise InvalidActionError(f"{action_type} needs a new_config with: {', '.join(valid)}.")


def find_size(prices: PriceList, row: Resource, name: object) -> int:
    spelled = size_name(name) if isinstance(name, str) else ""
    size = prices.size_index.get((Pool(row.pool), spelled))
    if row.pool == Pool.FIXED and size != row.size:
        raise InvalidActionError("It has an accelerator or a local disk, so it must keep its size.")
    if size is not None:
        return size
    exists = any(other.name == spelled for other in prices.sizes)
    cause = "is a size for another service or processor" if exists else "is an unknown size"
    raise InvalidActionError(
        f"{echo(name)} {cause}. For this {KIND_NAMES[row.kind]} resource, "
        f"choose from: {', '.join(prices.names(Pool(row.pool)))}."
    )


def new_disk(row: Resource, config: Mapping[str, Any]) -> int:
    present = int(row.storage_gb)
    wanted = count(config, "storage_gb", max(MOST_STORAGE_GB, present))
    if row.kind != Kind.RDS or wanted == present:
        return wanted
    if wanted < present:
        raise InvalidActionError(
            f"AWS cannot shrink a database's disk. Leave storage_gb out, or keep it at {present}."
        )
    return max(wanted, present + math.ceil(present / 10))  # AWS grows it by a tenth at least


def count(config: Mapping[str, Any], key: str, most: int) -> int:
    value = config[key]
    if type(value) not in (int, float) or not 1 <= value <= most or value != int(value):
        choices = f"a whole number from 1 to {most}" if most > 1 else "1 for a single instance"
        raise InvalidActionError(f"{key} must be {choices}, not {echo(value)}.")
    return int(value)


def choice(config: Mapping[str, Any], key: str, names: tuple[str, ...]) -> str:
    value = config[key]
    for name in names:
        if isinstance(value, str) and value.strip().lower() == name.lower():
            return name
    raise InvalidActionError(f"{echo(value)} is an unknown {key}. Choose from: {', '.join(names)}.")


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
    elif CHANGES.get(action_type) in RESIZING:
        is_fixed = row.pool == Pool.FIXED
        choices[size_key(row.kind)] = (
            [prices.sizes[row.size].name] if is_fixed else prices.names(Pool(row.pool))
        )
        if row.is_cluster:
            choices["node_count"] = None
        if row.storage_gb and row.kind != Kind.RDS:  # which could only grow
            choices["storage_gb"] = None
    if action_type is ActionType.schedule_uptime:
        choices["schedule"] = tuple(SCHEDULES)
    return choices


def typed_action(task: AuditTask, lane: Lane, action: int) -> CloudAction | None:
    """The typed action that a numeric one equals for the resource in focus. None for `next`."""
    if action == NEXT:
        return None
    rows, focus = visible_rows(lane), int(lane.head["focus"])
    resource_id = task.listings(lane, rows)[focus].resource_id
    return typed_form(task.price_list, rows[focus], resource_id, action)


def typed_form(prices: PriceList, row: Resource, resource_id: str, action: int) -> CloudAction:
    if action == ASK:
        return CloudAction(action_type=ActionType.request_more_info, resource_id=resource_id)
    return action_of(prices, row, resource_id, Plan(*map(int, plan_for(row, action))))
