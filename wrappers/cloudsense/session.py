"""A CloudSense episode on the wire."""

from collections.abc import Sequence
from typing import Any

from cloudsense import GAME
from cloudsense.episode import CloudEpisode
from cloudsense.models import CloudObservation, CloudState
from wrappers.shared.messages import dumps
from wrappers.shared.resets import World
from wrappers.shared.session import Session


class JsonList:
    """Writes a list again and again, redoing only the items that are new objects."""

    def __init__(self) -> None:
        self._items: list[object] = []
        self._texts: list[str] = []

    def dumps(self, items: Sequence[object]) -> str:
        for index, (item, old) in enumerate(zip(items, self._items, strict=False)):
            if item is not old:
                self._texts[index] = dumps(item)
        self._texts[len(items) :] = []
        self._texts += map(dumps, items[len(self._texts) :])
        self._items = list(items)
        return f"[{','.join(self._texts)}]"


class CloudSession(Session[CloudEpisode]):
    game = GAME
    observation_model = CloudObservation
    state_model = CloudState

    def __init__(self, world: World) -> None:
        super().__init__(world)
        self._resources, self._history = JsonList(), JsonList()

    def observation_json(self) -> str:
        # A step changes one resource and adds one action, and the two lists are most of a reply.
        fields = dict(vars(self.episode.observation))
        resources = self._resources.dumps(fields.pop("resources"))
        history = self._history.dumps(fields.pop("actions_taken"))
        return f'{dumps(fields)[:-1]},"resources":{resources},"actions_taken":{history}}}'

    def info(self) -> dict[str, Any]:
        return self.episode.result.info | super().info()

    def state(self) -> CloudState:
        return self.episode.state
