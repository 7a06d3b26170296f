"""The tables that an account is drawn from.

A blueprint says what is fixed about a resource and leaves the rest to the seed. Generated
accounts use the loose ones of `services.py`; a user's account has a tight one for each row.
"""

import math
from collections.abc import Mapping, Sequence
from typing import Any, get_type_hints

import numpy as np

from casework.engine.records import (
    Bool,
    Float32,
    Float64,
    Int8,
    Int16,
    Int32,
    Records,
    Rows,
    record_dtype,
)

UNKNOWN = -1  # in a whole-number field; a float field holds NaN


class Blueprint:
    kind: Int8
    pool: Int8
    storage_class: Int8
    first_choice: Int32  # its possible sizes are a slice of the choices table
    choice_count: Int32
    fewest_nodes: Int16
    most_nodes: Int16
    least_storage_gb: Float32
    most_storage_gb: Float32
    fixed_cost: Float64
    storage_price: Float32
    traffic_price: Float64
    price_factor: Float64
    idle_chance: Float32
    is_cluster: Bool
    is_replica: Bool
    is_gp2: Bool
    is_discounted: Bool

    # Each of the rest may be unknown.
    cost: Float64
    stage: Int8
    is_critical: Int8
    has_backups: Int8
    is_reserved: Int8
    look: Int8
    active_hours: Int8
    usage_hint: Int8
    commitment_hint: Int8
    cpu_mean: Float32
    cpu_peak: Float32
    memory: Float32
    storage_used: Float32
    traffic: Float32
    reads: Float32
    old_share: Float32
    traced_hours: Int8  # from a recorded trace, which is the true demand
    traced_mean: Float32
    traced_peak: Float32


class Choice:
    size: Int16


class Link:
    """`dependent` needs `dependency`. In their order, one pass carries need all the way."""

    dependent: Int32
    dependency: Int32


class Service:
    """A slice of the blueprints and of the links, whose indices count from its first member."""

    first_blueprint: Int32
    member_count: Int32
    first_link: Int32
    link_count: Int32
    abandoned_chance: Float32


Tables = tuple[Rows[Blueprint], Rows[Choice], Rows[Link], Rows[Service]]

_FIELDS = list(get_type_hints(Blueprint))
BLANK_BLUEPRINT: Mapping[str, float] = {
    **{
        name: math.nan if record_dtype(Blueprint)[name].kind == "f" else UNKNOWN
        for name in _FIELDS[_FIELDS.index("cost") :]
    },
    "choice_count": 1,
    "price_factor": 1.0,
}


def table(declaration: type, rows: Sequence[Mapping[str, Any]]) -> Records:
    """Rows as an array of records. A field that a row leaves out is zero."""
    dtype = record_dtype(declaration)
    return np.array([tuple(row.get(name, 0) for name in dtype.names or ()) for row in rows], dtype)
