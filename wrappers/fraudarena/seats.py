"""The sockets of a match: one for each role, and one for spectators."""

from abc import ABC, abstractmethod
from time import monotonic
from typing import Any

from starlette.websockets import WebSocket

from fraudarena.arena import ROLES
from fraudarena.models import ACTION_MODELS
from wrappers.fraudarena.matches import HostedMatch, Lobby, MatchRequest
from wrappers.shared.messages import dumps, merged, validate
from wrappers.shared.refusals import Cause, RefusalError
from wrappers.shared.sockets import SocketHandler, frame

Data = dict[str, Any]


class MatchHandler(SocketHandler, ABC):
    """What a player's socket and a spectator's have in common."""

    role: str | None = None

    def __init__(self, lobby: Lobby, socket: WebSocket, caller: str) -> None:
        self.lobby = lobby
        self.caller = caller
        self.case_files = False  # whether the last reset or join asked for them
        self._hosted: HostedMatch | None = None
        self._holds_seat = False
        self._id_in_url = socket.query_params.get("match_id")
        self.handlers = {
            "reset": self.reset,
            "join": self.join,
            "step": self.step,
            "obs": lambda _: self.observation(),
            "state": lambda _: frame("state", self.hosted.state(self.role)),
            "debrief": lambda _: frame("debrief", dumps(self.hosted.debrief(self.role))),
            "table": lambda _: frame("table", dumps(self.hosted.table())),
            "scorecard": self.scorecard,
        }

    @property
    def hosted(self) -> HostedMatch:
        if self._hosted is None and self._id_in_url:
            self._move_to(self.lobby.find(self._id_in_url))
        if self._hosted is None:
            raise RefusalError(Cause.NO_EPISODE, "No match is running. Call reset or join first.")
        if not self.lobby.is_live(self._hosted) and not self._hosted.done:
            raise RefusalError(Cause.NO_EPISODE, "The match expired or was deleted. Call reset.")
        return self._hosted

    def reset(self, data: Data) -> str:
        request = validate(MatchRequest, data, Cause.BAD_RESET)
        self._move_to(self.lobby.create(self._seat_baselines(request), self.caller))
        self.case_files = request.case_files
        return self.observation()

    def join(self, data: Data) -> str:
        match_id = data.get("match_id")
        if not match_id or not isinstance(match_id, str):
            raise RefusalError(Cause.MISSING_MATCH_ID, "join needs a match_id.")
        hosted = self.lobby.find(match_id, archived=data.get("finished") is True)
        if hosted.done and data.get("finished") is True:  # nothing is secret, and no seat is held
            self.leave()
            self._hosted, self._holds_seat = hosted, False
        else:
            self._move_to(self.lobby.find(match_id))  # one that was archived unfinished is gone
        self.case_files = data.get("case_files") is True
        return self.observation()

    def scorecard(self, data: Data) -> str:
        debrief, panel = self.hosted.debrief(self.role), self.hosted.scorecard(self.role)
        return frame("scorecard", merged(dumps(debrief), dumps({"scorecard": panel})))

    @abstractmethod
    def step(self, data: Data) -> str: ...

    @abstractmethod
    def observation(self) -> str: ...

    @abstractmethod
    def _seat_baselines(self, request: MatchRequest) -> MatchRequest: ...

    def code(self, cause: Cause) -> str:
        return cause.value.role

    def is_waiting(self) -> bool:
        # The auditor has nothing to say until the others have finished.
        hosted, idle_seconds = self._hosted, self.lobby.options.idle_seconds
        return hosted is not None and monotonic() - hosted.played_at < idle_seconds

    def leave(self) -> None:
        if self._hosted and self._holds_seat:
            self.lobby.leave(self._hosted, self.role)
        self._hosted = None

    def _move_to(self, hosted: HostedMatch) -> None:
        if hosted is not self._hosted:
            if self.role:
                self.lobby.sit(hosted, self.role, self.caller)
            self.leave()
            self._hosted, self._holds_seat = hosted, True


class SeatHandler(MatchHandler):
    role: str

    def __init__(self, lobby: Lobby, socket: WebSocket, caller: str, role: str) -> None:
        super().__init__(lobby, socket, caller)
        self.role = role

    def step(self, data: Data) -> str:
        hosted = self.hosted
        data.pop("metadata", None)  # no rule reads it, and the match would keep it
        self.lobby.step(hosted, self.role, validate(ACTION_MODELS[self.role], data))
        return frame("observation", hosted.observation(self.role, case_files=self.case_files))

    def observation(self) -> str:
        return frame("observation", self.hosted.observation(self.role, case_files=self.case_files))

    def _seat_baselines(self, request: MatchRequest) -> MatchRequest:
        if self.role in request.baselines:
            raise RefusalError(Cause.BAD_RESET, f"You are the {self.role}, so no baseline can be.")
        return request


class SpectatorHandler(MatchHandler):
    """`reset` seats baselines in every role, and `step` lets the next of them move."""

    def step(self, data: Data) -> str:
        hosted = self.hosted
        role = hosted.match.turn
        if role is None or not hosted.is_exhibition:
            message = "A spectator moves only a running match whose seats are all baselines."
            raise RefusalError(Cause.OUT_OF_TURN, message)
        self.lobby.step(hosted, role, hosted.baselines[role]())
        return self.observation()

    def observation(self) -> str:
        hosted = self.hosted
        # What the investigator has found would help a fraudster who came to watch.
        is_open = hosted.is_exhibition or hosted.done
        view = {
            **hosted.summary(hosted.id),
            "events": hosted.match.events("fraudster" if is_open else None),
            "investigator": hosted.match.observation("investigator") if is_open else None,
        }
        return frame("observation", dumps(view))

    def _seat_baselines(self, request: MatchRequest) -> MatchRequest:
        baselines = dict.fromkeys(ROLES, "reference") | request.baselines
        return request.model_copy(update={"baselines": baselines})
