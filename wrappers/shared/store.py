"""A bounded home for episodes that outlive a connection."""

from collections import Counter, OrderedDict
from collections.abc import Callable
from time import monotonic
from typing import Generic, Protocol, TypeVar

from casework.serving import Options


class Stored(Protocol):
    steps: int

    @property
    def done(self) -> bool: ...


Item = TypeVar("Item", bound=Stored)


class Store(Generic[Item]):
    """Keeps `max_episodes` items that are in play, and as many that are unstarted or finished.

    Neither kind pushes out the other, and a newcomer is never turned away. An item that has a
    socket attending it goes only by idling, since the sockets have a limit of their own.
    """

    def __init__(
        self,
        options: Options,
        on_drop: Callable[[str, Item], None],
        is_attended: Callable[[Item], bool] = lambda item: False,
    ) -> None:
        self.capacity = options.max_episodes
        self.idle_seconds = options.idle_seconds
        self._on_drop = on_drop
        self._is_attended = is_attended
        self._items: dict[str, Item] = {}
        self._used_at: OrderedDict[str, float] = OrderedDict()  # least recently used first
        self._spare: OrderedDict[str, None] = OrderedDict()  # not in play, oldest first

    def add(self, key: str, item: Item) -> None:
        self._expire()
        self.drop(key)
        self._items[key] = item
        self.touch(key)

    def get(self, key: str) -> Item | None:
        self._expire()
        return self._items.get(key)

    def values(self) -> list[Item]:
        self._expire()
        return list(self._items.values())

    def touch(self, key: str) -> None:
        """Note that an item was just used. Call it after every step."""
        self._used_at[key] = monotonic()
        self._used_at.move_to_end(key)
        item = self._items[key]
        if item.steps and not item.done:
            self._spare.pop(key, None)
            if len(self._items) - len(self._spare) > self.capacity:
                self.drop(self._likeliest_abandoned(but=key))
        else:
            self._spare[key] = None
            if len(self._spare) > self.capacity:
                self.drop(next((one for one in self._spare if self._may_go(one, but=key)), None))

    def drop(self, key: str | None) -> None:
        if key in self._items:
            del self._used_at[key]
            self._spare.pop(key, None)
            self._on_drop(key, self._items.pop(key))

    def _may_go(self, key: str, but: str) -> bool:
        return key != but and not self._is_attended(self._items[key])

    def _likeliest_abandoned(self, but: str) -> str | None:
        """Silence alone would pick a client that is thinking over a flood of fresh leavings.

        A program that abandons episodes leaves many at the same step, so an episode's silence is
        multiplied by the number that stopped where it did.
        """
        steps = {
            key: self._items[key].steps
            for key in self._used_at
            if key not in self._spare and self._may_go(key, but)
        }
        alike, now = Counter(steps.values()), monotonic()
        return max(
            steps, key=lambda key: alike[steps[key]] * (now - self._used_at[key]), default=None
        )

    def _expire(self) -> None:
        cutoff = monotonic() - self.idle_seconds
        while self._used_at:
            key, used_at = next(iter(self._used_at.items()))
            if used_at > cutoff:
                return
            self.drop(key)
