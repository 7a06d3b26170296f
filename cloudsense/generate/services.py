"""The shapes of service that generated accounts are built from."""

import math
from typing import Any, NamedTuple

from casework.engine.records import Records
from cloudsense.generate.blueprints import BLANK_BLUEPRINT, Blueprint, Choice, Link, Service, table
from cloudsense.prices import PriceList
from cloudsense.terms import Kind, Pool, Stage

# A member starts with one of the sizes whose cost is nearest the typical one: this many, by Pool.
SIZE_CHOICES = {Pool.X86: 7, Pool.MYSQL: 4, Pool.POSTGRES: 4, Pool.SEARCH: 4}


class Member(NamedTuple):
    """One resource of a service."""

    role: str  # a word for its name, which says nothing about its use
    kind: Kind
    needs: tuple[int, ...] = ()  # later members of the same service
    pool: Pool = Pool.X86
    nodes: tuple[int, int] = (1, 1)
    storage_gb: tuple[int, int] = (0, 0)  # before a task's `storage_scale`
    idle_chance: float = 0.0  # within a service that is in use
    is_replica: bool = False
    multi_az: bool = False

    @property
    def config(self) -> dict[str, Any]:
        """The entries of `current_config` that no row holds."""
        if self.kind != Kind.RDS:
            return {}
        return {"multi_az": self.multi_az, **({"role": "replica"} if self.is_replica else {})}


class Shape(NamedTuple):
    members: tuple[Member, ...]
    abandoned_chance: float
    weight: int


class Tier(NamedTuple):
    """How large a service is beside the typical one, and how often that comes."""

    cost: float
    nodes: int  # multiplies a cluster's, since one node's price has a ceiling
    weight: int


LONG_TAIL = (Tier(0.35, 1, 6), Tier(1, 1, 6), Tier(2.5, 1, 3), Tier(6, 2, 1))
LARGEST_GP2_GB = 16_000


def balancer(*needs: int) -> Member:
    return Member("lb", Kind.LOAD_BALANCER, needs)


def host(role: str, *needs: int) -> Member:
    return Member(role, Kind.EC2, needs)


def fleet(*needs: int) -> Member:
    return Member("web", Kind.EC2, needs, nodes=(3, 4))


def cluster(*needs: int) -> Member:
    return Member("eks", Kind.KUBERNETES, needs, nodes=(3, 4))


def database(pool: Pool, multi_az: bool = False) -> Member:
    return Member("db", Kind.RDS, pool=pool, storage_gb=(50, 150), multi_az=multi_az)


def replica(primary: int) -> Member:
    return database(Pool.POSTGRES)._replace(
        role="db-replica", needs=(primary,), idle_chance=0.6, is_replica=True
    )


def bucket(role: str, idle_chance: float = 0.0) -> Member:
    return Member(role, Kind.S3, storage_gb=(2200, 4000), idle_chance=idle_chance)


SEARCH = Member("index", Kind.ELASTICSEARCH, (2,), Pool.SEARCH, (2, 3), (30, 120))
VOLUME = Member("volume", Kind.EBS, storage_gb=(600, 1200))
ADDRESS = Member("ip", Kind.EIP)
GATEWAY = Member("nat", Kind.NAT_GATEWAY)

SHAPES = (
    Shape((balancer(1), fleet(2, 3), database(Pool.MYSQL), bucket("assets")), 0.1, 2),
    Shape((balancer(1), fleet(3), replica(3), database(Pool.POSTGRES)), 0.05, 2),
    Shape((balancer(1), cluster(2), database(Pool.POSTGRES, multi_az=True)), 0.05, 1),
    Shape((cluster(1), bucket("artifacts")), 0.15, 2),
    Shape((host("api", 1), SEARCH, bucket("snapshots", 0.5)), 0.15, 3),
    Shape((host("worker", 1, 2, 3), bucket("data"), bucket("logs", 0.5), VOLUME), 0.2, 1),
    Shape((host("app", 1), database(Pool.MYSQL)), 0.25, 4),
    Shape((host("admin", 1), ADDRESS), 0.3, 1),
    Shape((host("jobs"),), 0.35, 7),
    Shape((host("tools"),), 0.35, 6),
    Shape((bucket("exports"),), 0.6, 2),
    Shape((VOLUME,), 0.8, 2),
    Shape((balancer(),), 2.0, 1),  # with nothing behind it, it is always idle
)
# A blueprint's index, within its tier, is its member's place here.
MEMBERS = (GATEWAY, GATEWAY, *(member for shape in SHAPES for member in shape.members))
OPENS_SERVICE = (
    False,
    False,
    *(place == 0 for shape in SHAPES for place in range(len(shape.members))),
)
# For each member, how many rows further on its dependencies are.
DEPENDENCY_OFFSETS = (
    (),
    (),
    *(
        tuple(dependency - place for dependency in member.needs)
        for shape in SHAPES
        for place, member in enumerate(shape.members)
    ),
)


def service_tables(
    prices: PriceList, typical_cost: float, storage_scale: float, has_long_tail: bool, is_gp2: bool
) -> tuple[Records, ...]:
    """The tables for generated accounts. The blueprints repeat `MEMBERS` for each tier."""
    choices: list[dict[str, int]] = []
    blueprints: list[dict[str, Any]] = []
    links: list[dict[str, int]] = []
    services = []
    for tier in LONG_TAIL if has_long_tail else (Tier(1, 1, 1),):
        first_blueprint = len(blueprints) + MEMBERS.count(GATEWAY)
        for member in MEMBERS:
            if member.nodes[1] > 1:
                member = member._replace(
                    nodes=(member.nodes[0] * tier.nodes, member.nodes[1] * tier.nodes)
                )
            sizes = _sizes_for(member, prices, typical_cost * tier.cost)
            place = {"first_choice": len(choices), "choice_count": len(sizes)}
            blueprints.append(_blueprint(member, prices, storage_scale * tier.cost, is_gp2) | place)
            choices += [{"size": size} for size in sizes]
        for shape in SHAPES:
            own_links = [
                {"dependent": dependent, "dependency": dependency}
                for dependent, member in enumerate(shape.members)
                for dependency in member.needs
            ]
            service = {
                "first_blueprint": first_blueprint,
                "member_count": len(shape.members),
                "first_link": len(links),
                "link_count": len(own_links),
                "abandoned_chance": shape.abandoned_chance,
            }
            services += [service] * shape.weight * tier.weight
            links += own_links
            first_blueprint += len(shape.members)
    blueprints[0]["stage"], blueprints[1]["stage"] = Stage.PROD, Stage.DEV
    return (
        table(Blueprint, blueprints),
        table(Choice, choices),
        table(Link, links),
        table(Service, services),
    )


def unit_prices(kind: Kind, prices: PriceList) -> dict[str, float]:
    """The parts of a blueprint's price that come with its kind, for the usual variant of each."""
    by_kind: dict[Kind, dict[str, float]] = {
        Kind.EC2: {},
        Kind.RDS: {"storage_price": prices.unit("rds_storage", "gp2")},
        Kind.KUBERNETES: {"fixed_cost": prices.monthly("eks", "cluster")},
        Kind.ELASTICSEARCH: {"storage_price": prices.unit("opensearch_storage", "gp2")},
        Kind.S3: {"storage_price": prices.unit("s3", "standard")},
        Kind.LOAD_BALANCER: {"fixed_cost": balancer_cost("alb", prices)},
        Kind.NAT_GATEWAY: {
            "fixed_cost": prices.monthly("nat_gateway", "hours"),
            "traffic_price": prices.unit("nat_gateway", "processed"),
        },
        Kind.EBS: {"storage_price": prices.unit("ebs", "gp3")},
        Kind.EIP: {"fixed_cost": prices.monthly("eip", "idle")},
    }
    return by_kind[kind]


def balancer_cost(variant: str, prices: PriceList) -> float:
    """The hourly charge and one capacity unit."""
    return prices.monthly("elb", variant) + prices.monthly("elb", f"{variant}:lcu")


def _blueprint(
    member: Member, prices: PriceList, storage_scale: float, is_gp2: bool
) -> dict[str, Any]:
    has_size = member.kind <= Kind.ELASTICSEARCH
    gp2 = {}
    if is_gp2 and member.kind == Kind.EBS:
        gp2 = {"is_gp2": True, "storage_price": prices.unit("ebs", "gp2")}
        storage_scale = min(storage_scale, LARGEST_GP2_GB / member.storage_gb[1])
    return {
        **BLANK_BLUEPRINT,
        **unit_prices(member.kind, prices),
        **gp2,
        "kind": member.kind,
        "pool": member.pool,
        "fewest_nodes": member.nodes[0] * has_size,
        "most_nodes": member.nodes[1] * has_size,
        "least_storage_gb": round(member.storage_gb[0] * storage_scale),
        "most_storage_gb": round(member.storage_gb[1] * storage_scale),
        "price_factor": 2.0 if member.multi_az else 1.0,
        "idle_chance": member.idle_chance,
        "is_cluster": member.nodes[1] > 1,
        "is_replica": member.is_replica,
    }


def _sizes_for(member: Member, prices: PriceList, typical_cost: float) -> list[int]:
    """The sizes at which the member costs nearest to `typical_cost`."""
    billed_nodes = sum(member.nodes) / 2 * (2 if member.multi_az else 1)
    # A burstable size would be a poor choice for the busy samples that are drawn for it.
    distances = {
        index: abs(math.log(size.monthly_price * billed_nodes / typical_cost))
        for index, size in enumerate(prices.sizes)
        if size.pool == member.pool and size.baseline_vcpus == size.vcpus
    }
    return sorted(distances, key=distances.__getitem__)[: SIZE_CHOICES[member.pool]]
