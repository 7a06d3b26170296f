"""Whose episode an HTTP request continues.

A reset hands out a cookie. Callers that never send one back, such as curl, share one episode for
each address: a copy of the newest one whose cookie is still out. Its owner's stays untouched.
"""

import secrets
from typing import Generic

from starlette.requests import HTTPConnection
from starlette.responses import Response

from casework.serving import Options
from wrappers.shared.routes import json_response, set_cookie
from wrappers.shared.session import SessionT, no_episode
from wrappers.shared.store import Store


class Callers(Generic[SessionT]):
    def __init__(self, cookie_name: str, options: Options) -> None:
        self.cookie_name = cookie_name
        self.store: Store[SessionT] = Store(options, on_drop=lambda key, _: self._claim(key))
        # Cookies that have not come back: by address, oldest first, and the other way round.
        self._unclaimed: dict[str, dict[str, None]] = {}
        self._address_of: dict[str, str] = {}

    def key(self, connection: HTTPConnection) -> str:
        """A name for the caller, by cookie or else by address."""
        cookie = connection.cookies.get(self.cookie_name)
        return f"cookie {cookie}" if cookie else address_key(connection)

    def start(self, request: HTTPConnection, session: SessionT, reply: str) -> Response:
        """Keep a new episode in place of the caller's last, and set the cookie on its reply."""
        old_key, response = self.key(request), json_response(reply)
        has_cookie = old_key != address_key(request)
        # Only the world is kept, until a step shows that the episode is wanted.
        unplayed = type(session)(session.world)
        if has_cookie and self.store.get(old_key):
            self.store.add(old_key, unplayed)
            return response
        cookie = secrets.token_urlsafe()
        key = f"cookie {cookie}"
        self.store.add(key, unplayed)
        if not has_cookie:
            self._unclaimed.setdefault(old_key, {})[key] = None
            self._address_of[key] = old_key
        set_cookie(response, request, self.cookie_name, cookie)
        return response

    def find(self, request: HTTPConnection) -> SessionT | None:
        """The caller's episode, to look at."""
        key = self.key(request)
        self._claim(key)
        key = self._newest_unclaimed(key) or key
        if session := self.store.get(key):
            self.store.touch(key)
        return session

    def require(self, request: HTTPConnection) -> SessionT:
        if session := self.find(request):
            return session
        raise no_episode()

    def step(self, request: HTTPConnection, action: object) -> SessionT:
        key, session = self.key(request), self.require(request)
        if key in self._unclaimed:
            session = type(session)(session.world)
            self.store.add(key, session)
            self._withdraw_offers(key)
        session.step(action)
        self.store.touch(key)
        return session

    def close(self, request: HTTPConnection) -> None:
        key = self.key(request)
        self.store.drop(key)
        self._withdraw_offers(key)

    def _newest_unclaimed(self, address: str) -> str | None:
        return next(reversed(self._unclaimed.get(address, {})), None)

    def _claim(self, key: str) -> None:
        """Stop offering this cookie's episode to others at its address."""
        if address := self._address_of.pop(key, None):
            del self._unclaimed[address][key]
            if not self._unclaimed[address]:
                del self._unclaimed[address]

    def _withdraw_offers(self, address: str) -> None:
        for key in self._unclaimed.pop(address, {}):
            del self._address_of[key]


def address_key(connection: HTTPConnection) -> str:
    return f"address {connection.client.host if connection.client else ''}"
