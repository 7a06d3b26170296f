"""The price list: instance sizes and unit prices in us-east-1."""

import csv
import re
from collections.abc import Iterable
from functools import cache
from importlib.resources import files
from typing import Literal, NamedTuple

from pydantic import BaseModel, ConfigDict, Field

from cloudsense.terms import Kind, Pool, StorageClass

HOURS_PER_MONTH = 730
SIZED_SERVICES = {"ec2": Kind.EC2, "rds": Kind.RDS, "opensearch": Kind.ELASTICSEARCH}
ENGINE_POOLS = {"mysql": Pool.MYSQL, "postgres": Pool.POSTGRES, "postgresql": Pool.POSTGRES}
STORAGE_CLASS_SKUS = {
    StorageClass.STANDARD: "standard",
    StorageClass.INFREQUENT_ACCESS: "standard-ia",
    StorageClass.GLACIER_INSTANT: "glacier-instant",
    StorageClass.GLACIER_DEEP_ARCHIVE: "deep-archive",
    StorageClass.ONEZONE_IA: "onezone-ia",
    StorageClass.GLACIER: "glacier-flexible",
}
# The share of its vCPUs that a burstable size can use, on average, for its hourly price.
BURSTABLE_BASELINES = {
    "nano": 0.05,
    "micro": 0.1,
    "small": 0.2,
    "medium": 0.2,
    "large": 0.3,
    "xlarge": 0.4,
    "2xlarge": 0.4,
}
BURSTABLE_NAME = re.compile(r"(?:db\.)?(t\d\w*)\.(\w+)")
TESTING_SIZES = ("t2.micro", "t2.small", "t3.small")  # AWS advises against them for a prod domain
GRAVITON_NAME = re.compile(r"a1\.|[a-z]+\d+g")


class Price(BaseModel):
    """One row of a price file."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    service: Literal[
        "ec2",
        "rds",
        "opensearch",
        "rds_storage",
        "opensearch_storage",
        "ebs",
        "ebs_iops",
        "cpu_credits",
        "s3",
        "s3_retrieval",
        "nat_gateway",
        "elb",
        "eks",
        "eip",
    ]
    sku: str
    usd: float = Field(gt=0, le=10_000)
    vcpu: int | None = Field(None, gt=0, le=2000)
    memory_gib: float | None = Field(None, ge=0.1, le=100_000)
    accelerator: bool = False
    local_disk: bool = False


class Size(NamedTuple):
    """One instance type in one pool."""

    name: str
    pool: Pool
    vcpus: int
    baseline_vcpus: float  # the mean use that its price covers
    memory_gb: float
    monthly_price: float
    surcharge: float  # a month, for each vCPU above the baseline; 0 if it is throttled instead
    has_accelerator: bool

    @property
    def sustained_vcpus(self) -> float:
        """The highest mean use that it serves without throttling."""
        return self.vcpus if self.surcharge else self.baseline_vcpus

    @property
    def is_for_testing(self) -> bool:
        return self.pool == Pool.SEARCH and self.name in TESTING_SIZES

    def outclasses(self, other: "Size") -> bool:
        """Whether this size can do all that the other can."""
        return (
            self.vcpus >= other.vcpus
            and self.baseline_vcpus >= other.baseline_vcpus
            and self.sustained_vcpus >= other.sustained_vcpus
            and self.memory_gb >= other.memory_gb
        )


class PriceList:
    """Prices by service and SKU. A later row overrides an earlier one."""

    def __init__(self, rows: Iterable[Price]) -> None:
        self.rows: dict[tuple[str, str], Price] = {(row.service, row.sku): row for row in rows}
        sizes = [self._size(row) for row in self.rows.values() if row.service in SIZED_SERVICES]
        self.sizes: list[Size] = []
        # Each pool starts with its good buys, so that a search for the cheapest fit is short.
        self.good_buys: dict[Pool, range] = {}
        for pool in Pool:
            good, rest = _split_good_buys(size for size in sizes if size.pool == pool)
            offered = 0 if pool == Pool.FIXED else len(good)
            self.good_buys[pool] = range(len(self.sizes), len(self.sizes) + offered)
            self.sizes += good + rest
        self.size_index = {(size.pool, size.name): index for index, size in enumerate(self.sizes)}

    def unit(self, service: str, sku: str) -> float:
        """The price in dollars of one unit: an hour, a GB or a GB-month."""
        return self.rows[service, sku].usd

    def monthly(self, service: str, sku: str) -> float:
        """What an hourly price comes to in a month."""
        return self.unit(service, sku) * HOURS_PER_MONTH

    def names(self, pool: Pool) -> list[str]:
        """The instance types of a pool, in alphabetical order."""
        return sorted(size.name for size in self.sizes if size.pool == pool)

    def with_ec2_families(self, names: Iterable[str]) -> "PriceList":
        """These prices, and those of every other EC2 size in the families of these types."""
        families = set(map(family_of, names))
        added = [
            row
            for row in all_ec2_types()
            if family_of(row.sku) in families and (row.service, row.sku) not in self.rows
        ]
        return PriceList([*self.rows.values(), *added]) if added else self

    def _size(self, row: Price) -> Size:
        assert row.vcpu is not None and row.memory_gib is not None
        name, _, engine = row.sku.partition(":")
        pool = pool_of(SIZED_SERVICES[row.service], name, engine)
        if row.accelerator or row.local_disk:
            pool = Pool.FIXED
        baseline, surcharge = 1.0, 0.0
        if burstable := BURSTABLE_NAME.fullmatch(name):
            family, scale = burstable.groups()
            baseline = BURSTABLE_BASELINES.get(scale, 1.0)
            # From T3 on, hosts and databases start in unlimited mode.
            if family != "t2" and pool != Pool.SEARCH:
                sku = "rds" if row.service == "rds" else "t4g" if pool == Pool.ARM else "t3"
                surcharge = self.monthly("cpu_credits", sku)
        monthly_price = row.usd * HOURS_PER_MONTH
        return Size(
            name,
            pool,
            row.vcpu,
            row.vcpu * baseline,
            row.memory_gib,
            monthly_price,
            surcharge,
            row.accelerator,
        )


def pool_of(kind: Kind, instance_type: str, engine: str) -> Pool:
    """A database's pool is its engine's, and a host's is that of its processor."""
    if kind == Kind.RDS:
        return ENGINE_POOLS[engine]
    if kind == Kind.ELASTICSEARCH:
        return Pool.SEARCH
    return Pool.ARM if GRAVITON_NAME.match(instance_type) else Pool.X86


def family_of(instance_type: str) -> str:
    return instance_type.rpartition(".")[0]


def size_name(text: str) -> str:
    """An instance type as the price list spells it."""
    return text.strip().lower().removesuffix(".search").removesuffix(".elasticsearch")


@cache
def shipped_prices() -> PriceList:
    """The prices that come with the package."""
    lines = (files("cloudsense") / "data" / "prices.csv").read_text("utf-8").splitlines()
    return PriceList(
        Price.model_validate({column: cell for column, cell in row.items() if cell})
        for row in csv.DictReader(lines)
    )


@cache
def all_ec2_types() -> tuple[Price, ...]:
    """Linux on-demand prices for users' own accounts. Generated ones use the shorter list."""
    lines = (files("cloudsense") / "data" / "ec2-types.csv").read_text("utf-8").splitlines()
    return tuple(
        Price.model_validate(row | {"service": "ec2", "usd": row["usd_per_hour"]})
        for row in csv.DictReader(lines)
    )


def _split_good_buys(sizes: Iterable[Size]) -> tuple[list[Size], list[Size]]:
    """Sizes that nothing cheaper outclasses, cheapest first, and then the others."""
    good: list[Size] = []
    rest: list[Size] = []
    for size in sorted(sizes, key=lambda size: size.monthly_price):
        (rest if any(cheaper.outclasses(size) for cheaper in good) else good).append(size)
    return good, rest
