"""A whole episode in encrypted cookies, so that any replica can serve its next request.

`esc_session_id` holds all that play and score need, and then the start of the agent's messages.
`esc_transcript` holds what is left of those.
"""

import struct
import zlib
from base64 import urlsafe_b64encode
from hashlib import scrypt
from itertools import chain

from cachetools import FIFOCache
from cryptography.fernet import Fernet, InvalidToken
from pydantic_core import from_json, to_json
from starlette.requests import Request
from starlette.responses import Response

from casework.engine.lanes import Split
from esc import ESCEpisode
from wrappers.esc.session import ESCSession
from wrappers.shared.http import set_cookie
from wrappers.shared.refusals import Cause, RefusalError
from wrappers.shared.resets import ResetRequest, World, Worlds

SESSION_COOKIE, TRANSCRIPT_COOKIE = "esc_session_id", "esc_transcript"
FORMAT = "casework-esc-cookie-2"  # salts the key, so that no other format's cookie decrypts
HEADER = struct.Struct("<BQ?HI")  # task, seed, was it given, dump length, messages' checksum

# Bytes before encryption. With names and attributes they come to 3,970 and 2,990 as headers.
SESSION_ROOM, TRANSCRIPT_ROOM = 2847, 2111

SHORTENED = " [shortened]"
LENGTHS_KEPT = (80, 0)  # characters left of a shortened message, and then as a last resort
RECENT_EPISODES = 256


class CookieJar:
    def __init__(self, secret: str, worlds: Worlds) -> None:
        key = scrypt(secret.encode(), salt=FORMAT.encode(), n=2**14, r=8, p=1, dklen=32)
        self.cipher = Fernet(urlsafe_b64encode(key))
        self.task_ids = list(worlds.tasks)
        self.worlds = worlds
        # Only a shortcut: these are the episodes that the newest cookies would restore.
        self._recent: FIFOCache[tuple[str, str], ESCSession] = FIFOCache(RECENT_EPISODES)

    def write(self, session: ESCSession, request: Request, response: Response) -> None:
        episode = session.episode
        dump, texts = episode.dump(), episode.messages
        if episode.task.voice:  # its lines cannot be made again, so each follows its message
            texts = [*chain.from_iterable(zip(texts, episode.reworded, strict=True))]
        spare = SESSION_ROOM - HEADER.size - len(dump)
        messages = packed_to_fit(texts, spare, spare + TRANSCRIPT_ROOM)
        world = session.world
        task, checksum = self.task_ids.index(world.task.id), zlib.crc32(messages)
        header = HEADER.pack(task, world.seed, world.seed_was_given, len(dump), checksum)
        first = self.cipher.encrypt(header + dump + messages[:spare]).decode()
        rest = self.cipher.encrypt(messages[spare:]).decode() if len(messages) > spare else ""
        set_cookie(response, request, SESSION_COOKIE, first)
        if rest or TRANSCRIPT_COOKIE in request.cookies:
            set_cookie(response, request, TRANSCRIPT_COOKIE, rest)
        self._recent[first, rest] = session

    def read(self, request: Request) -> ESCSession:
        """The caller's episode, which is the caller's to change."""
        first, rest = (
            request.cookies.get(name, "") for name in (SESSION_COOKIE, TRANSCRIPT_COOKIE)
        )
        if session := self._recent.pop((first, rest), None):
            return session
        try:
            return self._restore(self.cipher.decrypt(first), rest)
        except (InvalidToken, ValueError):
            raise RefusalError(
                Cause.NO_EPISODE,
                f"The {SESSION_COOKIE} cookie is missing, or is from a server with another secret "
                "or other settings. Call reset first, and keep cookies.",
            ) from None

    def written_at(self, request: Request) -> int:
        """The Unix time at which a cookie that has been read was written."""
        return self.cipher.extract_timestamp(request.cookies[SESSION_COOKIE])

    def _restore(self, contents: bytes, rest: str) -> ESCSession:
        task_index, seed, seed_was_given, length, checksum = HEADER.unpack_from(contents)
        task, end = self.worlds.tasks[self.task_ids[task_index]], HEADER.size + length
        packed = contents[end:] + self._decrypt_if_possible(rest)
        texts = unpacked(packed) if zlib.crc32(packed) == checksum else []
        messages, reworded = (texts[::2], texts[1::2]) if task.voice else (texts, [])
        episode = ESCEpisode.restore(task, contents[HEADER.size : end], messages, reworded)
        split: Split = "test" if episode.lane.head["test_split"] else "train"
        request = ResetRequest(seed=seed if seed_was_given else None)
        session = ESCSession(World(task, split, seed, episode_id="", request=request))
        session.episode, session.steps, session.done = episode, len(episode.messages), episode.done
        return session

    def _decrypt_if_possible(self, cookie: str) -> bytes:
        try:
            return self.cipher.decrypt(cookie)
        except (InvalidToken, ValueError):
            return b""


def packed_to_fit(messages: list[str], room_in_one: int, room_in_two: int) -> bytes:
    """The messages as bytes, after shortening the oldest, in place, until they fit."""
    packed = to_json(messages)
    if len(packed) <= room_in_one:
        return packed
    packed = zlib.compress(packed)
    for length in LENGTHS_KEPT:
        for index, message in enumerate(messages):
            if len(packed) > room_in_two and len(message.removesuffix(SHORTENED)) > length:
                messages[index] = message[:length] + SHORTENED
                packed = zlib.compress(to_json(messages))
    return packed


def unpacked(packed: bytes) -> list[str]:
    return list(from_json(packed if packed.startswith(b"[") else zlib.decompress(packed)))
