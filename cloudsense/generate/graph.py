"""Following the links between resources."""

from collections.abc import Iterable, Sequence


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
