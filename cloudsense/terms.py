"""The small enumerations that the compiled rules share with every view."""

from enum import IntEnum


class Kind(IntEnum):
    """A resource type. The first four run on instances, and so have a size."""

    EC2 = 0
    RDS = 1
    KUBERNETES = 2
    ELASTICSEARCH = 3
    S3 = 4
    LOAD_BALANCER = 5
    NAT_GATEWAY = 6
    EBS = 7
    EIP = 8


class Stage(IntEnum):
    """The environment that a resource serves."""

    PROD = 0
    STAGING = 1
    DEV = 2


class Pool(IntEnum):
    """A set of sizes that a workload can move between without being rebuilt."""

    X86 = 0
    ARM = 1
    MYSQL = 2
    POSTGRES = 3
    SEARCH = 4
    FIXED = 5  # with an accelerator or a local disk, which no other size is known to match


class StorageClass(IntEnum):
    """An S3 storage class. A bucket can be moved to the first four."""

    STANDARD = 0
    INFREQUENT_ACCESS = 1
    GLACIER_INSTANT = 2
    GLACIER_DEEP_ARCHIVE = 3
    ONEZONE_IA = 4
    GLACIER = 5


class Hours(IntEnum):
    """When a resource runs or is needed. Each includes the ones before it."""

    NEVER = 0
    BUSINESS_HOURS = 1
    WEEKDAY_ONLY = 2
    ALWAYS = 3


class Look(IntEnum):
    """The shape of a resource's 14-day sample."""

    IDLE = 0
    OVERSIZED = 1
    BUSY = 2
    MEMORY_BOUND = 3
    NIGHTLY_BATCH = 4


class Trap(IntEnum):
    """A fact that the sample misses. The last two are about commitments, the rest about use."""

    NONE = 0
    NIGHTLY_JOB = 1
    MONTH_END_JOB = 2
    SEASONAL_PEAK = 3
    FAILOVER = 4
    RETENTION = 5
    UNDECLARED_DEPENDENT = 6
    RETIRING = 7
    RESERVED = 8


class Situation(IntEnum):
    """What a resource looks like, as far as that decides which traps it can have."""

    IDLE_HOST = 0
    REPLICA = 1
    OFFICE_HOST = 2
    LIVE_HOST = 3
    PROD_HOST = 4
    IDLE_STORE = 5
    LIVE_BUCKET = 6
    IDLE_NETWORK = 7
    PLAIN = 8  # it can have none


class Owner(IntEnum):
    """How well the person who answers for a resource knows it."""

    INFORMED = 0
    OUT_OF_TOUCH = 1  # misses what no record shows: a failover duty, retention or retirement
    CONTRADICTED = 2  # the same, and says something that the records show to be false


class Change(IntEnum):
    """What a final decision does. RESIZE to AUTOSCALE may also change the size."""

    KEEP = 0
    TERMINATE = 1
    RESIZE = 2
    RESERVE = 3
    RUN_BUSINESS_HOURS = 4
    RUN_WEEKDAYS = 5
    AUTOSCALE = 6
    LIFECYCLE = 7
    MOVE_CLASS = 8


class Incident(IntEnum):
    """What a decision broke."""

    NONE = 0
    THROTTLING = 1
    OUTAGE = 2
    LOST_DATA = 3


# The protocol's spellings, by value.
KIND_NAMES = tuple(kind.name.lower() for kind in Kind)
STAGE_NAMES = tuple(stage.name.lower() for stage in Stage)
HOURS_NAMES = tuple(hours.name.lower() for hours in Hours)
CLASS_NAMES = tuple(storage_class.name for storage_class in StorageClass)
