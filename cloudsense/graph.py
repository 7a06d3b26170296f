"""Who depends on whom, and how far an action's trouble could spread."""

from collections.abc import Iterable, Sequence

from cloudsense.listings import Listing
from cloudsense.models import BlastRadius
from cloudsense.state import Resource
from cloudsense.vocabulary import Measure, Stage

HARMLESS = (Measure.KEEP, Measure.LIFECYCLE)  # nothing stops or restarts
MANY_DEPENDENTS = 3


def reachable(starts: Iterable[int], edges: Sequence[Sequence[int]]) -> set[int]:
    """The starts, and all that can be reached from them. Cycles are fine."""
    found = set(starts)
    frontier = list(found)
    while frontier:
        for neighbour in edges[frontier.pop()]:
            if neighbour not in found:
                found.add(neighbour)
                frontier.append(neighbour)
    return found


def dependents_first(needs: Sequence[Sequence[int]]) -> list[int]:
    """The rows in an order in which each comes before those that it needs, cycles apart."""
    finished: list[int] = []
    entered: set[int] = set()
    # A stack of its own, because a long chain would overflow Python's.
    stack = [(-1, iter(range(len(needs))))]
    while stack:
        following = next((other for other in stack[-1][1] if other not in entered), None)
        if following is None:
            finished.append(stack.pop()[0])
        else:
            entered.add(following)
            stack.append((following, iter(needs[following])))
    return finished[-2::-1]


def dependents_of(listings: Sequence[Listing]) -> list[list[int]]:
    """For each row, the rows that declare that they need it."""
    dependents: list[list[int]] = [[] for _ in listings]
    for index, listing in enumerate(listings):
        for dependency in listing.dependencies:
            dependents[dependency].append(index)
    return dependents


def blast_radius(
    rows: Sequence[Resource], listings: Sequence[Listing], affected: Sequence[int], measure: int
) -> BlastRadius:
    if not affected:
        return BlastRadius(explanation="Nothing is known to depend on it.")
    reaches_critical = any(rows[index].is_critical for index in affected)
    if measure != Measure.TERMINATE:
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
