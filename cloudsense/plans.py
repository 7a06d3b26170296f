"""Turning a typed action into a plan that the rules can judge, and back."""

import math
from collections.abc import Mapping
from typing import Any

from casework.errors import InvalidActionError
from cloudsense.describe import SCHEDULES, size_config, size_key
from cloudsense.measures import allows
from cloudsense.models import ActionType, CloudAction
from cloudsense.prices import PriceList, size_name
from cloudsense.sizing import most_nodes
from cloudsense.state import Plan, Resource
from cloudsense.vocabulary import CLASS_NAMES, KIND_NAMES, Kind, Measure, Pool, StorageClass

MEASURES = {
    ActionType.skip_resource: Measure.KEEP,
    ActionType.terminate_resource: Measure.TERMINATE,
    ActionType.rightsize_resource: Measure.RESIZE,
    ActionType.purchase_reservation: Measure.RESERVE,
    ActionType.schedule_uptime: Measure.RUN_WEEKDAYS,  # the milder schedule is the default
    ActionType.enable_autoscaling: Measure.AUTOSCALE,
    ActionType.add_lifecycle_policy: Measure.LIFECYCLE,
    ActionType.change_storage_class: Measure.MOVE_CLASS,
}
ACTION_TYPES = {measure: action_type for action_type, measure in MEASURES.items()} | {
    Measure.RUN_BUSINESS_HOURS: ActionType.schedule_uptime
}
RESIZING = frozenset(range(Measure.RESIZE, Measure.AUTOSCALE + 1))
SCHEDULE_NAMES = {measure: name for name, measure in SCHEDULES.items()}
TARGET_CLASSES = CLASS_NAMES[: StorageClass.GLACIER_DEEP_ARCHIVE + 1]
IMPLIED_KEYS = ("vcpus", "memory_gb")  # they follow from the instance type
MOST_STORAGE_GB = 65_536
LONGEST_ECHO = 40


def plan_of(prices: PriceList, row: Resource, action: CloudAction) -> Plan:
    """The plan that a final decision asks for, or `InvalidActionError`."""
    measure, config = MEASURES[action.action_type], action.new_config or {}
    if not allows(row, measure):
        raise InvalidActionError(unsuitable(row, action.action_type))
    size, nodes, storage_gb = row.size, row.nodes, int(row.storage_gb)
    storage_class = row.storage_class
    if measure in RESIZING and row.kind == Kind.EBS:
        check_keys(row, action.action_type, config)
        choice(config, "volume_type", ("gp3",))
    elif measure in RESIZING:
        check_keys(row, action.action_type, config)
        if action.action_type is ActionType.schedule_uptime and "schedule" in config:
            measure = SCHEDULES[choice(config, "schedule", tuple(SCHEDULES))]
        for key in ("instance_type", "node_type"):
            if key in config:
                size = find_size(prices, row, config[key])
        if "node_count" in config:
            nodes = count(config, "node_count", most_nodes(row))
        if "storage_gb" in config:
            storage_gb = new_disk(row, config)
    elif measure is Measure.MOVE_CLASS:
        check_keys(row, action.action_type, config)
        name = choice(config, "storage_class", TARGET_CLASSES) if config else TARGET_CLASSES[-1]
        storage_class = TARGET_CLASSES.index(name)
    return Plan(int(measure), size, nodes, storage_gb, storage_class)


def action_of(prices: PriceList, row: Resource, resource_id: str, plan: Plan) -> CloudAction:
    return CloudAction(
        action_type=ACTION_TYPES[Measure(plan.measure)],
        resource_id=resource_id,
        new_config=new_config_of(prices, row, plan),
    )


def new_config_of(prices: PriceList, row: Resource, plan: Plan) -> dict[str, Any] | None:
    if plan.measure == Measure.MOVE_CLASS:
        return {"storage_class": CLASS_NAMES[plan.storage_class]}
    if plan.measure not in RESIZING:
        return None
    config = size_config(prices, row, plan.size, plan.nodes, plan.storage_gb)
    if plan.measure in SCHEDULE_NAMES:
        config["schedule"] = SCHEDULE_NAMES[Measure(plan.measure)]
    return config


def decision_label(prices: PriceList, row: Resource) -> str:
    """A resource's final decision in a few words, or nothing while it has none."""
    if not row.decided:
        return ""
    if row.measure == Measure.MOVE_CLASS:
        return f"move to {CLASS_NAMES[row.new_class]}"
    if row.measure == Measure.RESIZE and row.kind == Kind.EBS:
        return "move to gp3"
    words = [Measure(row.measure).name.lower().replace("_", " ")]
    if row.measure in RESIZING:
        if (row.new_size, row.new_nodes) != (row.size, row.nodes):
            words.append(f"{row.new_nodes} × " * row.is_cluster + prices.sizes[row.new_size].name)
        if row.new_storage_gb != int(row.storage_gb):
            words.append(f"{row.new_storage_gb} GB")
    return ", ".join(words)


def suitable_actions(row: Resource) -> list[ActionType]:
    decisions = [name for name, measure in MEASURES.items() if allows(row, measure)]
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


def echo(value: object) -> str:
    """A short quotation of what an agent sent, whatever its size."""
    if isinstance(value, list | dict) or (isinstance(value, int) and value.bit_length() > 64):
        return f"that {type(value).__name__}"
    text = repr(value)
    return text if len(text) <= LONGEST_ECHO else f"{text[:LONGEST_ECHO]}…"
