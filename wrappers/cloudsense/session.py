"""A CloudSense episode on the wire."""

from typing import Any

from cloudsense import GAME
from cloudsense.episode.episode import CloudEpisode
from cloudsense.models import CloudObservation, CloudState
from wrappers.shared.session import Session


class CloudSession(Session[CloudEpisode]):
    game = GAME
    observation_model = CloudObservation
    state_model = CloudState
    long_fields = ("resources", "actions_taken")

    def info(self) -> dict[str, Any]:
        return self.episode.step_info | super().info()

    def state(self) -> CloudState:
        return self.episode.state
