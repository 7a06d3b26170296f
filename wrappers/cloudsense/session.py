"""A CloudSense episode on the wire."""

from typing import Any

from pydantic import Field

from cloudsense import GAME
from cloudsense.episode.actions import config_choices, suitable_actions
from cloudsense.episode.episode import CloudEpisode
from cloudsense.models import ActionType, CloudAction, CloudObservation, CloudState
from wrappers.shared.messages import dumps, validate
from wrappers.shared.openenv import EpisodeHandler
from wrappers.shared.refusals import Cause, RefusalError, clipped
from wrappers.shared.resets import Worlds
from wrappers.shared.session import Session
from wrappers.shared.sockets import frame


class HttpAction(CloudAction):
    """Over HTTP an unknown `action_type` is an invalid move, as an unknown resource is."""

    action_type: ActionType | str = Field(union_mode="left_to_right")  # type: ignore[assignment]


class CloudSession(Session[CloudEpisode]):
    game = GAME
    observation_model = CloudObservation
    state_model = CloudState
    long_fields = ("resources", "actions_taken")

    def _play(self, action: CloudAction | HttpAction) -> None:
        if isinstance(action.action_type, ActionType):
            super()._play(action)
        else:
            known = ", ".join(kind.value for kind in ActionType)
            self.episode.refuse(f"Unknown action_type. Choose from: {known}.")

    def info(self) -> dict[str, Any]:
        return self.episode.step_info | super().info()

    def step_json(self) -> str:
        return self.reply("info")

    def state(self) -> CloudState:
        return self.episode.state


class CloudHandler(EpisodeHandler[CloudSession]):
    def __init__(self, worlds: Worlds) -> None:
        super().__init__(CloudSession, worlds)
        self.handlers = {**self.handlers, "preview": self.preview}

    def preview(self, data: dict[str, Any]) -> str:
        """What an action could disturb and may be given. It uses only what is known, so is free."""
        action, episode = validate(CloudAction, data), self.session.episode
        if action.resource_id not in episode.row_of:
            message = f"No resource has the id {clipped(action.resource_id)!r}."
            raise RefusalError(Cause.INVALID, message)
        row = episode.rows[episode.row_of[action.resource_id]]
        preview = {
            "blast_radius": episode.blast_radius(action),
            "action_types": suitable_actions(row),
            "new_config": config_choices(episode.task.price_list, row, action.action_type),
        }
        return frame("preview", dumps(preview))
