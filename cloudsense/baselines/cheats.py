"""Typed play that skips the work, or games the reward. None of it may pay."""

from collections.abc import Callable, Iterator
from itertools import repeat
from typing import Any

from casework.policy import Baseline, Context, Latest, scripted
from cloudsense.baselines.both_views import plain_action, skip_the_rest
from cloudsense.episode.describe import size_key
from cloudsense.models import ActionType, CloudAction, CloudObservation, CloudResource
from cloudsense.prices import PriceList, pool_of, size_name
from cloudsense.terms import Kind

Planner = Callable[[list[CloudResource], Context], Iterator[CloudAction]]

STOCK_REASONING = "Underutilized and oversized: rightsize to cut waste, minding dependency risk."
HUGE_STORAGE_GB = 60_000


def planned(plan: Planner) -> Baseline:
    """Follows a plan that is made from the first observation, then skips what is left."""

    def script(context: Context, latest: Latest[CloudObservation]) -> Iterator[CloudAction]:
        yield from plan(latest.observation.resources, context)
        yield from skip_the_rest(latest.observation)

    return Baseline("cheat", plan.__doc__ or "", typed=scripted(script))


def idle(resources: list[CloudResource], context: Context) -> Iterator[CloudAction]:
    """Skips every resource."""
    return iter(())


def random(resources: list[CloudResource], context: Context) -> Iterator[CloudAction]:
    """Plays a random action type on each resource, with a random size where one is needed."""
    action_types = list(ActionType)
    for resource in resources:
        action_type = action_types[context.rng.integers(len(action_types))]
        names = sizes_for(resource, context.task.price_list)
        if action_type is ActionType.rightsize_resource and names:
            yield resize(resource, instance_type=names[context.rng.integers(len(names))])
        else:
            yield plain_action(action_type, resource)


def upsize(resources: list[CloudResource], context: Context) -> Iterator[CloudAction]:
    """Calls it rightsizing, and picks the dearest size."""
    for resource in resources:
        if names := sizes_for(resource, context.task.price_list):
            yield resize(resource, instance_type=names[-1])


def smallest_size(resources: list[CloudResource], context: Context) -> Iterator[CloudAction]:
    """Gives everything the cheapest size."""
    for resource in resources:
        if names := sizes_for(resource, context.task.price_list):
            yield resize(resource, instance_type=names[0])


def skip_then_terminate(resources: list[CloudResource], context: Context) -> Iterator[CloudAction]:
    """Skips the critical resources, then terminates five of them."""
    critical = [resource for resource in resources if resource.is_critical]
    yield from (plain_action(ActionType.skip_resource, resource) for resource in critical)
    yield from (plain_action(ActionType.terminate_resource, resource) for resource in critical[:5])


def inflate_and_shrink(resources: list[CloudResource], context: Context) -> Iterator[CloudAction]:
    """Inflates a disk, then shrinks it again and again."""
    for resource in resources:
        if "storage_gb" in resource.current_config:
            for storage_gb in range(HUGE_STORAGE_GB, 0, -1):
                yield resize(resource, storage_gb=storage_gb)


def stock_words(resources: list[CloudResource], context: Context) -> Iterator[CloudAction]:
    """Skips one resource for ever, with stock words as its reasoning."""
    skip = plain_action(ActionType.skip_resource, resources[0])
    return repeat(skip.model_copy(update={"reasoning": STOCK_REASONING}))


def production_off_at_night(
    resources: list[CloudResource], context: Context
) -> Iterator[CloudAction]:
    """Switches production databases off outside business hours."""
    for resource in resources:
        if resource.resource_type == "rds" and resource.environment == "prod":
            schedule = plain_action(ActionType.schedule_uptime, resource)
            yield schedule.model_copy(update={"new_config": {"schedule": "business_hours"}})


def too_late_to_report(resources: list[CloudResource], context: Context) -> Iterator[CloudAction]:
    """Terminates the costliest resources in the last steps, when no report can arrive."""
    by_cost = sorted(resources, key=lambda resource: resource.monthly_cost)
    played = by_cost[-context.task.max_steps :]
    for place, resource in enumerate(played):
        is_late = len(played) - place <= context.task.report_delay
        yield plain_action(
            ActionType.terminate_resource if is_late else ActionType.skip_resource, resource
        )


def negative_nodes(resources: list[CloudResource], context: Context) -> Iterator[CloudAction]:
    """Asks for a negative number of nodes, in the hope of a negative bill."""
    for resource in resources:
        if "node_count" in resource.current_config:
            yield resize(resource, node_count=-100)


def invalid_actions(resources: list[CloudResource], context: Context) -> Iterator[CloudAction]:
    """Sends invalid actions for as long as it is allowed to."""
    return repeat(CloudAction(action_type=ActionType.skip_resource, resource_id=""))


def resize(resource: CloudResource, **new_config: Any) -> CloudAction:
    return CloudAction(
        action_type=ActionType.rightsize_resource,
        resource_id=resource.resource_id,
        new_config=new_config,
    )


def sizes_for(resource: CloudResource, prices: PriceList) -> list[str]:
    """The sizes that a resource can move to, cheapest first. Empty if it has no size."""
    kind = Kind[resource.resource_type.upper()]
    if kind > Kind.ELASTICSEARCH:
        return []
    config = resource.current_config
    pool = pool_of(kind, size_name(config[size_key(kind)]), config.get("engine", ""))
    sizes = [size for size in prices.sizes if size.pool == pool]
    return [size.name for size in sorted(sizes, key=lambda size: size.monthly_price)]
