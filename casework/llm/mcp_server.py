"""One episode for an MCP agent, over standard input and output, on the official SDK."""

from importlib.metadata import version
from typing import Any

import gymnasium as gym

from casework.extras import require_extra
from casework.llm.conversation import Conversation
from casework.llm.mcp_tools import INSTRUCTIONS, call_tool, list_tools
from casework.llm.transcripts import Transcripts
from casework.text.tools import Schema

require_extra("mcp")

from mcp import types  # noqa: E402
from mcp.server.lowlevel import Server  # noqa: E402
from mcp.server.stdio import stdio_server  # noqa: E402

UNFINISHED = "The episode was begun, and its server was killed before it could be scored."


class AgentEpisode:
    """An episode that an agent plays by tool calls, saved as soon as it has a score."""

    def __init__(self, env: gym.Env[Any, Any], seed: int, transcripts: Transcripts | None) -> None:
        self.conversation = Conversation(env, seed, tools=True)
        self.text = self.conversation.core.game.text
        self.begun = False  # hosts also start a server only to list its tools
        self._transcripts = transcripts

    def call(self, name: str, arguments: dict[str, Any] | None) -> Schema:
        conversation = self.conversation
        if not self.begun:
            self.begun = True
            # Noted at once, so that no kill leaves a world that has been seen open for a new try.
            self._save({"error": UNFINISHED, "seed": conversation.seed, "score": None})

        def play() -> None:
            conversation.call(name, arguments or {})
            if conversation.done:
                self._save({"error": None, **conversation.record()})

        return call_tool(self.text, conversation.core.episode, name, play)

    @property
    def failure(self) -> Any:
        """Why a judge or a voice gave no answer, if one did not. The episode then has no score."""
        return self.conversation.core.episode.failure

    def close(self) -> None:
        """The agent has gone, so `idle` plays whatever it left."""
        if self.failure:
            self._save({"error": self.failure, "seed": self.conversation.seed, "score": None})
        elif self.begun and not self.conversation.done:
            self._save({"error": None, **self.conversation.finish().record()})

    def _save(self, record: dict[str, Any]) -> None:
        if self._transcripts:
            self._transcripts.add(record)


def make_server(episode: AgentEpisode) -> Any:
    """A low-level server, because the others refuse a bad call before it can cost its step."""
    tools = [types.Tool.model_validate(tool) for tool in list_tools(episode.text)]

    async def on_list(*_: Any) -> types.ListToolsResult:
        return types.ListToolsResult(tools=tools)

    async def on_call(name: str, arguments: dict[str, Any] | None) -> types.CallToolResult:
        return types.CallToolResult.model_validate(episode.call(name, arguments))

    about: dict[str, Any] = {"version": version("casework"), "instructions": INSTRUCTIONS}
    # OpenEnv needs version 1 of the SDK and verifiers version 2, and they register handlers apart.
    if not hasattr(Server, "call_tool"):
        about["on_list_tools"] = on_list
        about["on_call_tool"] = lambda _, call: on_call(call.name, call.arguments)
        return Server("casework", **about)
    server: Any = Server("casework", **about)
    server.list_tools()(on_list)
    server.call_tool(validate_input=False)(on_call)
    return server


async def serve(episode: AgentEpisode) -> None:
    """Answer the agent until it closes the connection."""
    server = make_server(episode)
    async with stdio_server() as streams:
        await server.run(*streams, server.create_initialization_options())
