"""An ESC episode on the wire."""

from typing import Any

from esc import GAME, ESCEpisode
from esc.episode.scorecard import moves_in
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
        fields = self.episode.step_fields()
        return {"reward_detail": fields["reward_detail"], **fields["info"], **super().info()}

    def step_json(self) -> str:
        fields = self.episode.step_fields()
        fields["observation"] = self.observation_fields()
        fields["info"] |= super().info()
        return dumps(fields)

    def state(self) -> State:
        return self.episode.state()

    def page_notes(self) -> dict[str, Any]:
        exchanges = self.episode.exchanges
        return {
            "state": self.state(),
            "moves": moves_in(self.episode, exchanges[-1].wording) if exchanges else [],
        }
