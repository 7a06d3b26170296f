"""Refusing an old cookie, which would let a world that the server chose be played again."""

from collections.abc import Callable
from time import time

from cachetools import FIFOCache

from wrappers.esc.session import ESCSession
from wrappers.shared.refusals import Cause, RefusalError

EPISODES_REMEMBERED = 100_000  # about 30 MB


class PlayedTurns:
    """How far each episode has come on this server, by its seed."""

    def __init__(self) -> None:
        self._latest: FIFOCache[int, tuple[int, float]] = FIFOCache(EPISODES_REMEMBERED)
        # No cookie of a forgotten episode is newer than this, so a flood reopens none of them.
        self._forgotten_until = 0.0

    def require_unplayed(self, session: ESCSession, written_at: Callable[[], int]) -> None:
        """Refuse a step from a turn that has had one. `written_at` dates the caller's cookie."""
        if session.world.seed_was_given:
            return
        if latest := self._latest.get(session.world.seed):
            is_old = session.steps < latest[0]
        else:
            is_old = written_at() <= self._forgotten_until
        if is_old:
            raise RefusalError(
                Cause.OUT_OF_TURN,
                "This cookie is out of date, and a world that the server chose is played once. "
                "Send the newest cookie, or call reset.",
            )

    def note(self, session: ESCSession, under_way: int = 0) -> None:
        """Call it once the step's cookie is written. `under_way` counts a step that has begun."""
        seed = session.world.seed
        if not session.world.seed_was_given:
            if seed not in self._latest and len(self._latest) == self._latest.maxsize:
                _, (_, self._forgotten_until) = self._latest.popitem()
            self._latest[seed] = session.steps + under_way, time()
