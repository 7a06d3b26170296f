"""How far an action's trouble could spread, along the dependencies that are known."""

from collections.abc import Sequence

from cloudsense.generate.listings import Listing
from cloudsense.models import BlastRadius
from cloudsense.state import Resource
from cloudsense.terms import Change, Stage

HARMLESS = (Change.KEEP, Change.LIFECYCLE)  # nothing stops or restarts
MANY_DEPENDENTS = 3


def dependents_of(listings: Sequence[Listing]) -> list[list[int]]:
    """For each row, the rows that declare that they need it."""
    dependents: list[list[int]] = [[] for _ in listings]
    for index, listing in enumerate(listings):
        for dependency in listing.dependencies:
            dependents[dependency].append(index)
    return dependents


def blast_radius(
    rows: Sequence[Resource], listings: Sequence[Listing], affected: Sequence[int], change: int
) -> BlastRadius:
    if not affected:
        return BlastRadius(explanation="Nothing is known to depend on it.")
    reaches_critical = any(rows[index].is_critical for index in affected)
    if change != Change.TERMINATE:
        many = len(affected) >= MANY_DEPENDENTS
        risk = "high" if reaches_critical else "medium" if many else "low"
    elif any(rows[index].stage == Stage.PROD for index in affected):
        risk = "critical"
    else:
        risk = "high" if reaches_critical or len(affected) >= MANY_DEPENDENTS else "medium"
    return BlastRadius(
        affected_resources=[listings[index].resource_id for index in affected],
        risk_level=risk,
        explanation=f"Known to depend on it, directly or not: {len(affected)}.",
    )
