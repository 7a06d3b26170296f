"""The cheapest size that meets a resource's needs, and how far another size falls short."""

import math

from casework.engine.compiler import inlined_rule, rule
from cloudsense.state import Capacity, Needs, Resource, Settings
from cloudsense.terms import Kind, Stage

REDUNDANT_NODES = 2  # a cluster cut below this has an outage whenever a node is replaced
MOST_NODE_GROWTH = 2  # a cluster's node count may at most double
FULLEST_DISK_PERCENT = 80  # beyond this, a search domain blocks writes
LEAST_DISK_GB = 20


@inlined_rule
def fewest_nodes(resource: Resource) -> int:
    return min(resource.nodes, REDUNDANT_NODES)


@inlined_rule
def most_nodes(resource: Resource) -> int:
    return resource.nodes * MOST_NODE_GROWTH if resource.is_cluster else 1


@inlined_rule
def set_demand(
    task: Settings, resource: Resource, needs: Needs, mean: float, peak: float, memory: float
) -> None:
    """Turn shares of capacity into amounts. The present size is always enough."""
    size, nodes = task.sizes[resource.size], resource.nodes
    millicores = size.peak_millicores * nodes
    needs.peak_millicores = int(millicores * min(max(peak, mean), 1.0))
    needs.mean_millicores = min(int(millicores * mean), size.sustained_millicores * nodes)
    needs.memory_mb = int(size.memory_mb * nodes * min(memory, 1.0))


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
def is_unstable(resource: Resource, size: Capacity) -> bool:
    return size.is_for_testing & (resource.stage == Stage.PROD)


@inlined_rule
def surcharge(mean_millicores: int, size: Capacity, nodes: int) -> float:
    """What burstable nodes bill in a month for CPU above their baseline."""
    return max(mean_millicores - size.baseline_millicores * nodes, 0) * size.surcharge


@inlined_rule
def price_of(needs: Needs, size: Capacity, nodes: int, billed_share: float) -> float:
    """A discount leaves `billed_share` of the hourly price, and all of the surcharge."""
    return size.monthly_price * nodes * billed_share + surcharge(needs.mean_millicores, size, nodes)


@inlined_rule
def smallest_disk(resource: Resource, needs: Needs) -> int:
    """The disk that holds the data with room to spare. AWS cannot shrink a database's."""
    present = int(resource.storage_gb)
    if resource.kind != Kind.ELASTICSEARCH:
        return present
    roomy = math.ceil(needs.storage_gb * 100 / FULLEST_DISK_PERCENT)
    return min(max(roomy, LEAST_DISK_GB), present)


@inlined_rule
def fit(task: Settings, resource: Resource, needs: Needs) -> None:
    """Record in `needs` the size that is cheapest without a discount."""
    needs.fit_size, needs.fit_nodes = cheapest(task, resource, needs, 1.0)


@inlined_rule
def cheapest(
    task: Settings, resource: Resource, needs: Needs, billed_share: float
) -> tuple[int, int]:
    """The size and node count that meet the needs for least. The present size wins a tie."""
    if resource.is_cluster:
        return cheapest_cluster(task, resource, needs, billed_share)
    return cheapest_instance(task, resource, needs, billed_share), 1


@inlined_rule
def cheapest_instance(task: Settings, resource: Resource, needs: Needs, billed_share: float) -> int:
    best, lowest_price = (
        int(resource.size),
        price_of(needs, task.sizes[resource.size], 1, billed_share),
    )
    for index in range(task.first_good_buy[resource.pool], task.last_good_buy[resource.pool] + 1):
        size = task.sizes[index]
        if holds(needs, size, 1) & (not is_unstable(resource, size)):
            price = price_of(needs, size, 1, billed_share)
            best, lowest_price = index if price < lowest_price else best, min(price, lowest_price)
            if needs.mean_millicores <= size.baseline_millicores:
                break  # it has no surcharge, and the sizes only get dearer
    return best


@rule
def cheapest_cluster(
    task: Settings, resource: Resource, needs: Needs, billed_share: float
) -> tuple[int, int]:
    fewest, most = fewest_nodes(resource), most_nodes(resource)
    best_size, present = int(resource.size), task.sizes[resource.size]
    best_nodes = cheapest_count(resource, needs, present, billed_share)
    lowest_price = price_of(needs, present, best_nodes, billed_share)
    for index in range(task.first_good_buy[resource.pool], task.last_good_buy[resource.pool] + 1):
        size = task.sizes[index]
        if size.monthly_price * fewest * billed_share >= lowest_price:
            break  # the sizes only get dearer
        if holds(needs, size, most) & (not is_unstable(resource, size)):
            nodes = cheapest_count(resource, needs, size, billed_share)
            price = price_of(needs, size, nodes, billed_share)
            if price < lowest_price:
                best_size, best_nodes, lowest_price = index, nodes, price
    return best_size, best_nodes


@inlined_rule
def cheapest_count(resource: Resource, needs: Needs, size: Capacity, billed_share: float) -> int:
    nodes = max(math.ceil(nodes_worth(needs, size)), fewest_nodes(resource))
    if size.monthly_price * billed_share >= size.baseline_millicores * size.surcharge:
        return nodes
    # One more burstable node may cost less than the surcharge that it spares.
    while nodes < most_nodes(resource) and (
        price_of(needs, size, nodes + 1, billed_share) < price_of(needs, size, nodes, billed_share)
    ):
        nodes += 1
    return nodes
