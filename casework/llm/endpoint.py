"""A chat model behind an OpenAI-compatible endpoint."""

import asyncio
import os
from dataclasses import dataclass, field
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from casework.extras import require_extra
from casework.llm.conversation import Message
from casework.text.reasoning import MARK

require_extra("llm")

import openai  # noqa: E402

NO_KEY = "none"  # local servers need no key, but the client insists on one
LONGEST_ERROR = 300
PAUSE_AFTER_BROKEN_RESPONSE = 0.5  # seconds
# An empty reply that ends for one of these reasons is the model's doing, not the server's.
MODEL_FINISH_REASONS = ("stop", "length", "content_filter", "tool_calls")
EMPTY_REPLY_IN_HISTORY = "(no reply)"  # several providers refuse a history with an empty message


class RequestFailedError(Exception):
    """The endpoint gave no reply, retries included. The message holds no key."""


class Reply(NamedTuple):
    text: str
    cut_off: bool  # by the token limit
    prompt_tokens: int | None  # None where the server does not count
    completion_tokens: int | None
    may_be_reasoning: bool  # it was cut off, and nothing shows where its reasoning ends


@dataclass(frozen=True)
class Endpoint:
    """Where to ask, and how. There is no default host, so prompts go only where they are sent."""

    model: str
    base_url: str
    system: str | None = None
    request: dict[str, Any] = field(default_factory=dict)  # such as temperature and max_tokens
    api_key_env: str = "OPENAI_API_KEY"
    timeout: float = 300.0  # seconds for one attempt
    retries: int = 5

    def __post_init__(self) -> None:
        url = urlsplit(self.base_url)
        if url.scheme not in ("http", "https") or not url.hostname:
            raise ValueError("The base URL must look like http://127.0.0.1:8000/v1.")
        if "@" in url.netloc or url.query:
            raise ValueError(
                f"The base URL is saved with the results. Put the key in {self.api_key_env}."
            )
        if reserved := self.request.keys() & {"model", "messages", "stream"}:
            raise ValueError(f"The request field {min(reserved)!r} cannot be changed.")
        if self.retries < 0 or not self.timeout > 0:
            raise ValueError("The time-out must be above 0, and the retries at least 0.")

    def settings(self) -> dict[str, Any]:
        """What can change the model's replies."""
        return {
            "model": self.model,
            "base_url": self.base_url.rstrip("/"),
            "system": self.system,
            "request": self.request,
        }


class Chat:
    """An open connection. The client itself retries rate limits, time-outs and server errors."""

    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint
        self._request = dict(endpoint.request)
        self._key = os.environ.get(endpoint.api_key_env, "").strip()
        if not self._key and endpoint.api_key_env != Endpoint.api_key_env:
            raise ValueError("The environment variable named for the API key is not set.")
        if not (self._key.isascii() and self._key.isprintable()):
            raise ValueError(f"{endpoint.api_key_env} holds characters that no key has.")
        self._client = openai.AsyncOpenAI(
            base_url=endpoint.base_url,
            api_key=self._key or NO_KEY,
            timeout=endpoint.timeout,
            max_retries=endpoint.retries,
        )

    async def aclose(self) -> None:
        await self._client.close()

    async def ask(self, history: list[Message]) -> Reply:
        endpoint = self._endpoint
        messages: Any = [{"role": "system", "content": endpoint.system}] if endpoint.system else []
        messages += [
            {"role": message["role"], "content": sendable(message["content"])}
            for message in history
        ]
        for attempt in range(endpoint.retries + 1):
            await asyncio.sleep(attempt * PAUSE_AFTER_BROKEN_RESPONSE)
            try:
                response = await self._post(messages)
            except openai.APIError as error:
                raise self._failure(f"{error} {error.__cause__ or ''}") from None
            if reply := reply_in(response.http_response):
                return reply
        raise self._failure(f"The response holds no reply: {response.text}")

    async def _post(self, messages: Any) -> Any:
        request = self._request
        try:
            return await self._client.chat.completions.with_raw_response.create(
                model=self._endpoint.model, messages=messages, extra_body=request
            )
        except openai.BadRequestError as error:
            if "max_tokens" not in request or "max_completion_tokens" not in str(error):
                raise
        # Reasoning models insist on the newer name, which some other servers silently ignore.
        self._request = {"max_completion_tokens": request["max_tokens"], **request}
        del self._request["max_tokens"]
        return await self._post(messages)

    def _failure(self, reason: str) -> RequestFailedError:
        # Servers quote the key that they refuse.
        reason = reason.replace(self._key, "[key]") if self._key else reason
        return RequestFailedError(" ".join(reason.split())[:LONGEST_ERROR])


def sendable(text: str) -> str:
    # A reply cut inside an emoji holds half a surrogate pair, which UTF-8 cannot carry.
    return text.encode(errors="replace").decode() if text.strip() else EMPTY_REPLY_IN_HISTORY


def reply_in(response: Any) -> Reply | None:
    """The reply in a 200 response. Proxies also send pages and error objects with that status."""
    try:
        body = response.json()
        choice, usage = body["choices"][0], body.get("usage")
        message, finish_reason = choice["message"], choice.get("finish_reason")
        text = message.get("content") or ""
        set_apart = message.get("reasoning_content") or message.get("reasoning")
        if isinstance(text, list):  # some servers send thoughts and the answer as separate parts
            set_apart = any(part["type"] != "text" for part in text)
            text = "".join(part["text"] for part in text if part["type"] == "text")
        if finish_reason == "error" or not (text.strip() or finish_reason in MODEL_FINISH_REASONS):
            return None
    except (ValueError, LookupError, TypeError, AttributeError):
        return None
    cut_off = finish_reason == "length"
    tokens = token_count(usage, "prompt_tokens"), token_count(usage, "completion_tokens")
    # Many chat templates write the opening tag themselves, so a cut-off thought shows no tag.
    return Reply(text, cut_off, *tokens, cut_off and not set_apart and not MARK.search(text))


def token_count(usage: Any, name: str) -> int | None:
    """Some servers send counts as strings. One that is no number must not cost the reply."""
    try:
        return int(float(usage[name]))
    except (ValueError, LookupError, TypeError, OverflowError):
        return None
