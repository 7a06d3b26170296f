"""Whose episode an HTTP request continues.

A reset hands out one name for its episode, both as a cookie and as the `Episode-Id` header. A
request that sends neither is anonymous. It continues the newest episode that the same program at
the same address started, leaving out those whose name has come back.
"""

import secrets
from collections.abc import Callable
from typing import Generic

from starlette.requests import HTTPConnection
from starlette.responses import Response

from casework.serving import Options
from wrappers.shared.http import ID_HEADER, json_response, set_cookie
from wrappers.shared.refusals import Cause, RefusalError
from wrappers.shared.resets import LONGEST_ID
from wrappers.shared.session import SessionT, no_episode
from wrappers.shared.store import Store

Program = tuple[str, str]  # an address and a User-Agent


class Callers(Generic[SessionT]):
    def __init__(
        self,
        cookie_name: str,
        options: Options,
        on_end: Callable[[str, SessionT], None] = lambda caller, session: None,
    ) -> None:
        self.cookie_name = cookie_name
        self._on_end = on_end
        self._store: Store[SessionT] = Store(options, on_drop=self._forget)
        # Names that have not come back: for each program, oldest first, and the other way round.
        self._unclaimed: dict[Program, dict[str, None]] = {}
        self._program_of: dict[str, Program] = {}
        self._played_anonymously: set[str] = set()

    def caller(self, connection: HTTPConnection) -> str:
        """Who is calling: the name that was sent, or else the address."""
        name = sent_id(connection) or connection.cookies.get(self.cookie_name)
        return f"name {name}" if name else f"address {program_of(connection)[0]}"

    def start(self, request: HTTPConnection, session: SessionT, reply: str) -> Response:
        """Keep a new episode in place of the caller's last, and name it in the reply."""
        name, cookie = sent_id(request), request.cookies.get(self.cookie_name)
        if not name and cookie and cookie not in self._played_anonymously:
            name = cookie if self._store.get(cookie) else None
        is_new, name = not name, name or secrets.token_hex(16)
        self._claim(name)
        # Only the world is kept, until a step shows that the episode is wanted.
        self._store.add(name, type(session)(session.world))
        response = named_response(reply, name)
        if is_new:
            set_cookie(response, request, self.cookie_name, name)
            if not cookie:
                self._offer(name, program_of(request))
        return response

    def find(self, request: HTTPConnection) -> SessionT | None:
        """The caller's episode, to look at."""
        name = self._name_for(request)
        if session := self._store.get(name):
            self._store.touch(name)
        return session

    def require(self, request: HTTPConnection) -> SessionT:
        if session := self.find(request):
            return session
        raise self._missing(request)

    def step(self, request: HTTPConnection, action: object) -> Response:
        name = self._name_for(request)
        if not (session := self._store.get(name)):
            raise self._missing(request)
        session.step(action)
        if name not in self._played_anonymously and (program := self._program_of.get(name)):
            # Its program has moved on from its earlier episodes, and must not fall back to one.
            self._withdraw_offers(program)
            self._offer(name, program)
            self._played_anonymously.add(name)
        self._store.touch(name)
        if session.done:
            self._on_end(self.caller(request), session)
        return named_response(session.step_json(), name)

    def close(self, request: HTTPConnection) -> None:
        self._store.drop(self._name_for(request))

    def _name_for(self, request: HTTPConnection) -> str:
        """The name of the episode that this request may use, or "" if there is none."""
        if name := sent_id(request):
            if name not in self._played_anonymously:
                self._claim(name)
            return name
        if name := request.cookies.get(self.cookie_name):
            if name in self._played_anonymously and not self._restart_for_cookie(name):
                return ""
            self._claim(name)
            return name
        return next(reversed(self._unclaimed.get(program_of(request), {})), "")

    def _restart_for_cookie(self, name: str) -> bool:
        """Give a late cookie an untouched copy, if its owner knows the seed in any case."""
        played = self._store.get(name)
        if not played or not played.world.seed_was_given:
            return False
        program, new_name = self._program_of.get(name), secrets.token_hex(16)
        is_current = self._is_newest_offer(name)
        self._claim(name)
        self._store.add(name, type(played)(played.world))
        if program and is_current:
            self._store.add(new_name, played)
            self._offer(new_name, program)
            self._played_anonymously.add(new_name)
        return True

    def _missing(self, request: HTTPConnection) -> RefusalError:
        if request.cookies.get(self.cookie_name) not in self._played_anonymously:
            return no_episode()
        return RefusalError(
            Cause.NO_EPISODE,
            "This episode was played without its cookie, and a world that the server chose is "
            f"played once. Call reset, and send the cookie or the {ID_HEADER} header every time.",
        )

    def _offer(self, name: str, program: Program) -> None:
        self._unclaimed.setdefault(program, {})[name] = None
        self._program_of[name] = program

    def _is_newest_offer(self, name: str) -> bool:
        program = self._program_of.get(name)
        return program is not None and name == next(reversed(self._unclaimed[program]))

    def _claim(self, name: str) -> None:
        """Stop offering this episode to anonymous requests."""
        if program := self._program_of.pop(name, None):
            del self._unclaimed[program][name]
            if not self._unclaimed[program]:
                del self._unclaimed[program]

    def _withdraw_offers(self, program: Program) -> None:
        for name in self._unclaimed.pop(program):
            del self._program_of[name]

    def _forget(self, name: str, session: SessionT) -> None:
        if self._is_newest_offer(name):  # its player must hear of it, not get an older one
            self._withdraw_offers(self._program_of[name])
        self._claim(name)
        self._played_anonymously.discard(name)


def sent_id(connection: HTTPConnection) -> str | None:
    name = connection.headers.get(ID_HEADER)
    if name and len(name) > LONGEST_ID:
        raise RefusalError(Cause.BAD_RESET, f"{ID_HEADER} has at most {LONGEST_ID} characters.")
    return name


def program_of(connection: HTTPConnection) -> Program:
    address = connection.client.host if connection.client else ""
    return address, connection.headers.get("user-agent", "")[:LONGEST_ID]


def named_response(reply: str, name: str) -> Response:
    response = json_response(reply)
    response.raw_headers.append((b"episode-id", name.encode("latin-1")))
    return response
