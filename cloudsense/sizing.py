"""The cheapest size that meets a resource's needs, and how far another size falls short."""

import math

from casework.engine.compiler import inlined_rule
from cloudsense.state import Capacity, Needs, Resource, Settings

REDUNDANT_NODES = 2  # a cluster cut below this has an outage whenever a node is replaced
MOST_NODE_GROWTH = 2  # a cluster's node count may at most double


@inlined_rule
def fewest_nodes(resource: Resource) -> int:
    return min(resource.nodes, REDUNDANT_NODES)


@inlined_rule
def most_nodes(resource: Resource) -> int:
    return resource.nodes * MOST_NODE_GROWTH if resource.is_cluster else 1


@inlined_rule
def nodes_worth(needs: Needs, size: Capacity) -> float:
    """How many nodes of this size the needs would fill."""
    return max(
        needs.peak_millicores / size.peak_millicores,
        needs.mean_millicores / size.sustained_millicores,
        needs.memory_mb / size.memory_mb,
    )


@inlined_rule
def holds(needs: Needs, size: Capacity, nodes: int) -> bool:
    return (
        (size.memory_mb * nodes >= needs.memory_mb)
        & (size.peak_millicores * nodes >= needs.peak_millicores)
        & (size.sustained_millicores * nodes >= needs.mean_millicores)
    )


@inlined_rule
def fit(task: Settings, resource: Resource, needs: Needs) -> None:
    """Record the cheapest fit in `needs`. The present size wins a tie."""
    needs.fit_size, needs.fit_nodes = resource.size, resource.nodes
    if resource.is_cluster:
        fit_cluster(task, resource, needs)
    else:
        fit_instance(task, resource, needs)


@inlined_rule
def fit_instance(task: Settings, resource: Resource, needs: Needs) -> None:
    for index in range(task.first_good_buy[resource.pool], task.last_good_buy[resource.pool] + 1):
        size = task.sizes[index]
        if holds(needs, size, 1):
            if size.monthly_price < task.sizes[resource.size].monthly_price:
                needs.fit_size = index
            return


@inlined_rule
def fit_cluster(task: Settings, resource: Resource, needs: Needs) -> None:
    fewest, most = fewest_nodes(resource), most_nodes(resource)
    present = task.sizes[resource.size]
    best_size, best_nodes = resource.size, max(math.ceil(nodes_worth(needs, present)), fewest)
    lowest_price = best_nodes * present.monthly_price
    for index in range(task.first_good_buy[resource.pool], task.last_good_buy[resource.pool] + 1):
        size = task.sizes[index]
        if fewest * size.monthly_price >= lowest_price:
            break  # the sizes only get dearer
        if holds(needs, size, most):
            nodes = max(math.ceil(nodes_worth(needs, size)), fewest)
            price = nodes * size.monthly_price
            if price < lowest_price:
                best_size, best_nodes, lowest_price = index, nodes, price
    needs.fit_size, needs.fit_nodes = best_size, best_nodes
