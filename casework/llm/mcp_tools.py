"""An episode's tools as MCP lists and answers them, whatever the transport. Imports no SDK."""

from collections.abc import Callable
from typing import Any

from casework.episode import Episode
from casework.game import TextView
from casework.llm.conversation import USE_TOOLS
from casework.text.tools import Schema, tools_of

READ_TASK = "read_task"
INSTRUCTIONS = f"This server holds one episode of a task. Call {READ_TASK} first, then play it out."


def list_tools(text: TextView) -> list[Schema]:
    """The typed tools, after one that reads the task. None starts an episode again."""
    read_task = {
        "name": READ_TASK,
        "description": "Read the task, its rules and the present situation. It costs no step.",
        "inputSchema": {"type": "object", "properties": {}},
        "annotations": {"readOnlyHint": True},
    }
    functions = (tool["function"] for tool in tools_of(text.action))
    return [
        read_task,
        *(
            {key: each[key] for key in ("name", "description")}
            | {"inputSchema": each["parameters"]}
            for each in functions
        ),
    ]


def call_tool(
    text: TextView, episode: Episode[Any, Any, Any], name: str, play: Callable[[], object]
) -> Schema:
    """The result of a call. Once the episode is over, every result gives the score.

    Args:
        text: The episode's text view.
        episode: The episode.
        name: The tool that was called.
        play: Plays the call as a step. It is not called for `read_task`, or after the end.
    """
    lines, is_error = [], False
    if name == READ_TASK and not episode.done:
        lines = [text.whole_prompt(episode), USE_TOOLS]
    elif not episode.done:
        play()
        lines, is_error = [text.update(episode)], episode.error is not None
    if episode.done:
        lines.append(f"The episode is over. Score: {episode.score:.4f}.")
    content = [{"type": "text", "text": "\n\n".join(lines)}]
    # Some hosts show a model `structuredContent` in place of the text, so the score is in `_meta`.
    outcome = {"_meta": {"casework/score": episode.score}} if episode.done else {}
    return {"content": content, "isError": is_error, **outcome}
