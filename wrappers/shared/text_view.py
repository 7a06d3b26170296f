"""A server's episode in the text view: our prompts out, a model's raw replies in."""

import json
from dataclasses import replace
from typing import Any, Literal

import numpy as np
from pydantic import BaseModel, Field

from casework.baselines import policy_maker
from casework.policy import Context
from casework.text.turns import Played, play_reply
from wrappers.shared.session import Session


class ViewRequest(BaseModel):
    view: Literal["typed", "text"]


class TextAction(BaseModel):
    reply: str = Field(description="Your reply, in the format that the prompt asks for.")


class TextObservation(BaseModel):
    prompt: str


class SessionSeat:
    """Plays through the session, so that it counts each step."""

    turn_ended = False

    def __init__(self, session: Session[Any]) -> None:
        self.session, self.episode = session, session.episode

    def step(self, action: Any) -> float:
        self.session.step(action)
        return float(self.episode.last_reward)

    def refuse(self, reason: str) -> float:
        self.session.refuse(reason)
        return float(self.episode.last_reward)

    @property
    def error(self) -> Any:
        return self.episode.error

    @property
    def done(self) -> bool:
        return self.session.done


def say(session: Session[Any], reply: object) -> Played:
    """Play a reply as the text view does. A bad one costs a step."""
    text = session.game.text
    of_seat = replace(text, update=lambda seat: text.update(seat.episode))
    return play_reply(of_seat, SessionSeat(session), reply)


def reply_in(data: dict[str, Any]) -> object:
    """Trainers send `{"reply": ...}`, or the model's own JSON object if that is all it wrote."""
    reply = data["reply"] if data.keys() - {"metadata"} == {"reply"} else data
    return reply if isinstance(reply, str | dict) else json.dumps(reply)


def finish_with_idle(session: Session[Any]) -> float:
    """Play the rest of the episode as `idle`, and return what that paid."""
    episode = session.episode
    episode.abandoned = True
    context = Context(episode.task, np.random.default_rng(session.world.seed), episode.lane)
    idle: Any = policy_maker(session.game, "text", "idle")(context)
    reward = 0.0
    while not session.done:
        reward += say(session, idle(episode.observation)).reward
    return reward
