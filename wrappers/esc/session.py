"""An ESC episode on the wire."""

from typing import Any

from esc import GAME, ESCEpisode
from esc.models import Observation, State
from wrappers.shared.messages import dumps
from wrappers.shared.session import Session


class ESCSession(Session[ESCEpisode]):
    game = GAME
    observation_model = Observation
    state_model = State

    def info(self) -> dict[str, Any]:
        if not self.steps:
            return vars(self.episode.reset_result().info)
        result = self.episode.step_result()
        info = {name: value for name, value in vars(result.info).items() if value is not None}
        return {"reward_detail": result.reward_detail, **info, **super().info()}

    def step_json(self) -> str:
        """The reply of `POST /step`."""
        result = self.episode.step_result()
        if not self.done:
            return result.model_dump_json()
        fields = result.model_dump()
        fields["info"] |= super().info()
        return dumps(fields)

    def state(self) -> State:
        return self.episode.state()
