"""Each environment as an Inspect AI task: `inspect eval casework/cloudsense -T task_id=…`."""

import json
from typing import Any

from inspect_ai import Task, task
from inspect_ai.dataset import Sample
from inspect_ai.model import (
    ChatMessage,
    ChatMessageTool,
    ChatMessageUser,
    ModelOutput,
    get_model,
)
from inspect_ai.scorer import Score, Scorer, Target, mean, scorer, stderr
from inspect_ai.solver import Generate, Solver, TaskState, solver
from inspect_ai.tool import ToolCall, ToolInfo

from casework.llm.conversation import Conversation, Message, Reply, text_env, tool_call
from casework.registry import game_names

METRICS = "casework:metrics"  # the key in a sample's store


def register_task(name: str) -> None:
    @task(name=name)
    def episodes_of(
        task_id: str | None = None,
        role: str | None = None,
        split: str = "test",
        episodes: int = 50,
        seed: int = 0,
        tools: bool = False,
        config: dict[str, Any] | None = None,
    ) -> Task:
        """One sample for each of the worlds `seed`, `seed + 1` and so on.

        Args:
            task_id: The environment's task. The default is the easiest.
            role: The seat, in a game of several agents.
            split: "test" or "train".
            episodes: How many worlds.
            seed: The first world.
            tools: Whether the model is given typed tools, or replies in text.
            config: Settings that override the task's.
        """
        keywords: dict[str, Any] = {"name": name, "role": role, "task_id": task_id}
        keywords |= {"split": split, "config": config}
        env = text_env(**keywords)
        core: Any = env.unwrapped
        samples = [
            Sample(Conversation(env, world, tools).prompt, id=world)
            for world in range(seed, seed + episodes)
        ]
        return Task(
            dataset=samples,
            solver=play(keywords, tools),
            scorer=episode_score(),
            version=core.game.rules_revision,
            metadata={"task_id": core.task.id},
        )


@solver
def play(env_keywords: dict[str, Any], tools: bool) -> Solver:
    """Play the world whose seed is the sample's id."""

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        conversation = Conversation(text_env(**env_keywords), int(state.sample_id), tools)
        functions = (tool["function"] for tool in conversation.core.tools if tools)
        # Inspect only offers these. It would refuse a bad call itself, without charging the step.
        offered = [ToolInfo.model_validate(function) for function in functions]
        try:
            while not conversation.done:
                state.output = await get_model().generate(state.messages, offered)
                if state.output.stop_reason == "model_length":  # the context window is full
                    break
                state.messages.append(state.output.message)
                answers = await conversation.hear_soon(reply_in(state.output))
                state.messages.extend(inspect_message(answer, state.output) for answer in answers)
        finally:  # Inspect ends a sample at its limits by raising, and then scores it
            state.store.set(METRICS, conversation.finish().metrics())
        return state

    return solve


@scorer(metrics={"*": [mean(), stderr()]})
def episode_score() -> Scorer:
    """The episode's score, with the environment's own measures beside it."""

    async def score(state: TaskState, target: Target) -> Score:
        return Score(value=state.store.get(METRICS))

    return score


def reply_in(output: ModelOutput) -> Reply:
    message = output.message
    parts = [] if isinstance(message.content, str) else message.content
    return Reply(
        message.text,
        [
            tool_call(call.id, call.function, arguments_of(call))
            for call in message.tool_calls or ()
        ],
        cut_off=output.stop_reason == "max_tokens",
        reasoned_apart=any(part.type == "reasoning" for part in parts),
    )


def arguments_of(call: ToolCall) -> str:
    # Inspect leaves unreadable arguments empty, which for some tools would be a valid call.
    return call.parse_error or json.dumps(call.arguments)


def inspect_message(answer: Message, output: ModelOutput) -> ChatMessage:
    if answer["role"] == "user":
        return ChatMessageUser(content=answer["content"])
    names = {call.id: call.function for call in output.message.tool_calls or ()}
    call_id = answer["tool_call_id"]
    return ChatMessageTool(content=answer["content"], tool_call_id=call_id, function=names[call_id])


for game_name in game_names():
    register_task(game_name)
