"""A bounded home for episodes that outlive a connection."""

from collections import OrderedDict
from collections.abc import Callable
from time import monotonic
from typing import Generic, Protocol, TypeVar

from casework.serving import Options
from wrappers.shared.refusals import Cause, RefusalError


class Stored(Protocol):
    @property
    def in_play(self) -> bool:
        """It has had a step and has not ended."""


Item = TypeVar("Item", bound=Stored)


class Store(Generic[Item]):
    """Whatever is idle for too long goes. To make room, only what is not in play goes."""

    def __init__(
        self,
        options: Options,
        on_drop: Callable[[str, Item], None],
        is_attended: Callable[[Item], bool] = lambda item: False,
    ) -> None:
        self.capacity = options.max_episodes
        self.idle_seconds = options.idle_seconds
        self._on_drop = on_drop
        self._is_attended = is_attended  # such an item goes only when no other can
        self._items: dict[str, Item] = {}
        self._used_at: OrderedDict[str, float] = OrderedDict()  # least recently used first
        self._spare: OrderedDict[str, None] = OrderedDict()  # not in play, oldest first

    def add(self, key: str, item: Item) -> None:
        self._expire()
        self.drop(key)
        if len(self._items) >= self.capacity:
            self.drop(self._oldest_spare())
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
        if self._items[key].in_play:
            self._spare.pop(key, None)
        else:
            self._spare[key] = None

    def drop(self, key: str) -> None:
        if (item := self._items.pop(key, None)) is not None:
            del self._used_at[key]
            self._spare.pop(key, None)
            self._on_drop(key, item)

    def _oldest_spare(self) -> str:
        if not self._spare:
            raise RefusalError(
                Cause.FULL,
                f"All {self.capacity:,} episodes are in play. Try again when one has ended, "
                "or raise --max-episodes.",
            )
        unattended = (key for key in self._spare if not self._is_attended(self._items[key]))
        return next(unattended, next(iter(self._spare)))

    def _expire(self) -> None:
        cutoff = monotonic() - self.idle_seconds
        while self._used_at:
            key, used_at = next(iter(self._used_at.items()))
            if used_at > cutoff:
                return
            self.drop(key)
