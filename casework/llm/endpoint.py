"""A chat model behind an OpenAI-compatible endpoint."""

import asyncio
import json
import os
from dataclasses import dataclass, field
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from casework.errors import RequestFailedError
from casework.extras import require_extra
from casework.llm.conversation import Message, Reply, tool_call
from casework.text.tools import Schema, arguments_in

NO_KEY = "none"  # local servers need no key, but the client insists on one
LONGEST_ERROR = 300
PAUSE_AFTER_BROKEN_RESPONSE = 0.5  # seconds
# An empty reply that ends for one of these reasons is the model's doing, not the server's.
MODEL_FINISH_REASONS = ("stop", "length", "content_filter", "tool_calls")
EMPTY_REPLY_IN_HISTORY = "(no reply)"  # several providers refuse a history with an empty message


class Completion(NamedTuple):
    reply: Reply
    prompt_tokens: int | None  # None where the server does not count
    completion_tokens: int | None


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
    tools: bool = False  # whether the model is offered the typed tools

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
            **({"tools": True} if self.tools else {}),
        }


def api_key_of(endpoint: Endpoint) -> str:
    """The endpoint's key, or "" if it needs none. Raises an error if it cannot be called."""
    require_extra("llm")
    key = os.environ.get(endpoint.api_key_env, "").strip()
    if not key and endpoint.api_key_env != Endpoint.api_key_env:
        raise ValueError("The environment variable named for the API key is not set.")
    if not (key.isascii() and key.isprintable()):
        raise ValueError(f"{endpoint.api_key_env} holds characters that no key has.")
    return key


class Chat:
    """An open connection. The client itself retries rate limits, time-outs and server errors."""

    def __init__(self, endpoint: Endpoint, tools: list[Schema]) -> None:
        self._key = api_key_of(endpoint)
        import openai  # optional and slow to import, while tasks need only `Endpoint`

        self._endpoint = endpoint
        self._request = {**endpoint.request, **({"tools": tools} if endpoint.tools else {})}
        self._client = openai.AsyncOpenAI(
            base_url=endpoint.base_url,
            api_key=self._key or NO_KEY,
            timeout=endpoint.timeout,
            max_retries=endpoint.retries,
        )

    async def aclose(self) -> None:
        await self._client.close()

    async def ask(self, history: list[Message]) -> Completion:
        import openai

        endpoint = self._endpoint
        messages: Any = [{"role": "system", "content": endpoint.system}] if endpoint.system else []
        messages += map(sendable, history)
        for attempt in range(endpoint.retries + 1):
            await asyncio.sleep(attempt * PAUSE_AFTER_BROKEN_RESPONSE)
            try:
                response = await self._post(messages)
            except openai.APIError as error:
                raise self._failure(f"{error} {error.__cause__ or ''}") from None
            if completion := completion_in(response.http_response, len(history)):
                return completion
        raise self._failure(f"The response holds no reply: {response.text}")

    async def _post(self, messages: Any) -> Any:
        import openai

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


def sendable(message: Message) -> Message:
    """A message of the history, in a form that servers take back."""
    # A reply cut inside an emoji holds half a surrogate pair, which UTF-8 cannot carry.
    text = message["content"].encode(errors="replace").decode()
    if calls := message.get("tool_calls"):
        return {"role": "assistant", "content": text or None, "tool_calls": [*map(readable, calls)]}
    sent = {key: message[key] for key in message.keys() & {"role", "tool_call_id"}}
    return {**sent, "content": text if text.strip() else EMPTY_REPLY_IN_HISTORY}


def readable(call: Message) -> Message:
    """Some servers parse the history's calls, and would refuse it for one broken call."""
    arguments = json.dumps(arguments_in(call["function"]["arguments"]) or {})
    return {**call, "function": {**call["function"], "arguments": arguments}}


def completion_in(response: Any, turn: int) -> Completion | None:
    """The reply in a 200 response. Proxies also send pages and error objects with that status."""
    try:
        body = response.json()
        choice, usage = body["choices"][0], body.get("usage")
        message, finish_reason = choice["message"], choice.get("finish_reason")
        text = message.get("content") or ""
        reasoned_apart = bool(message.get("reasoning_content") or message.get("reasoning"))
        if isinstance(text, list):  # some servers send thoughts and the answer as separate parts
            reasoned_apart = any(part["type"] != "text" for part in text)
            text = "".join(part["text"] for part in text if part["type"] == "text")
        calls = [
            well_formed(call, f"call_{turn}_{number}")
            for number, call in enumerate(message.get("tool_calls") or ())
        ]
        is_reply = text.strip() or calls or finish_reason in MODEL_FINISH_REASONS
        if finish_reason == "error" or not is_reply:
            return None
    except (ValueError, LookupError, TypeError, AttributeError):
        return None
    reply = Reply(text, calls, finish_reason == "length", reasoned_apart)
    tokens = token_count(usage, "prompt_tokens"), token_count(usage, "completion_tokens")
    return Completion(reply, *tokens)


def well_formed(call: Message, spare_id: str) -> Message:
    """Some servers leave out the id. Others add a signature, which they want back."""
    name, arguments = call["function"]["name"] or "", call["function"].get("arguments") or "{}"
    as_json = arguments if isinstance(arguments, str) else json.dumps(arguments)
    return {**call, **tool_call(call.get("id") or spare_id, name, as_json)}


def token_count(usage: Any, name: str) -> int | None:
    """Some servers send counts as strings. One that is no number must not cost the reply."""
    try:
        return int(float(usage[name]))
    except (ValueError, LookupError, TypeError, OverflowError):
        return None
