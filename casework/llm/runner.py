"""Scoring a chat model: many episodes at once, each saved as it ends."""

import asyncio
import copy
from collections.abc import Callable, Iterator, Sequence
from contextlib import aclosing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import gymnasium as gym

from casework.errors import RequestFailedError
from casework.evaluation import Evaluation
from casework.llm.conversation import Conversation, outcome_of
from casework.llm.endpoint import Chat, Completion, Endpoint
from casework.llm.transcripts import Record, Transcripts, open_transcripts

MOST_FAILURES_IN_A_ROW = 5  # past this the endpoint is down or the key is wrong


@dataclass(frozen=True)
class ModelResults:
    finished: list[Record]  # in the order of their seeds, without the messages
    failed: dict[int, str]  # seed: error. These have no score.
    outdated: str | None = None  # why today's environment would not give these episodes

    @property
    def evaluation(self) -> Evaluation:
        if not self.finished and self.outdated:
            raise ValueError(f"{self.outdated} It holds none of these seeds. Choose another file.")
        if not self.finished:
            raise ValueError(f"No episode finished. Last error: {self.last_error}")
        return Evaluation.of([outcome_of(record) for record in self.finished])

    @property
    def last_error(self) -> str | None:
        return next(reversed(self.failed.values()), None)

    def total(self, key: str) -> Any:
        """A count over the finished episodes, or None if the server left it out of any."""
        return total([record[key] for record in self.finished])


async def evaluate_model(
    env: gym.Env[Any, Any],
    endpoint: Endpoint,
    path: Path | str,
    seeds: Sequence[int],
    *,
    concurrency: int = 8,
    on_progress: Callable[[int], None] = lambda finished: None,
) -> ModelResults:
    """Play each seed that the transcripts at `path` do not yet hold a score for.

    Args:
        env: A text environment. Each episode is played on a copy.
        endpoint: The model, and how to ask it.
        path: The JSON Lines file of transcripts, which is made or resumed.
        seeds: The worlds to play.
        concurrency: How many episodes are played at once.
        on_progress: Called with the number of finished episodes.
    """
    if not isinstance(env.action_space, gym.spaces.Text):
        raise ValueError("A language model plays the text view.")
    if not seeds or concurrency < 1:
        raise ValueError("An evaluation needs at least one seed, and a concurrency of at least 1.")
    failures_in_a_row = 0

    async def work(pending: Iterator[int], transcripts: Transcripts) -> None:
        nonlocal failures_in_a_row
        own_env = copy.deepcopy(env)
        while failures_in_a_row < MOST_FAILURES_IN_A_ROW:
            on_progress(sum(seed in transcripts.finished for seed in seeds))
            if (seed := next(pending, None)) is None:
                return
            record = await play(Conversation(own_env, seed, endpoint.tools), chat)
            transcripts.add(record)
            failures_in_a_row = failures_in_a_row + 1 if record["error"] else 0

    async with aclosing(Chat(endpoint, env.get_wrapper_attr("tools"))) as chat:
        with open_transcripts(Path(path), env, endpoint.settings()) as transcripts:
            unfinished = [seed for seed in dict.fromkeys(seeds) if seed not in transcripts.finished]
            unfinished = [] if transcripts.outdated else unfinished
            # Untried seeds go first, so that those which always fail cannot hold them up.
            pending = iter(sorted(unfinished, key=lambda seed: seed in transcripts.failed))
            await asyncio.gather(*(work(pending, transcripts) for _ in range(concurrency)))
    return ModelResults(
        finished=[transcripts.finished[seed] for seed in seeds if seed in transcripts.finished],
        failed={seed: error for seed, error in transcripts.failed.items() if seed in seeds},
        outdated=transcripts.outdated,
    )


async def play(conversation: Conversation, chat: Chat) -> Record:
    completions: list[Completion] = []
    while not conversation.done:
        latest = [{"role": "user", "content": conversation.prompt}]
        try:
            asked = await chat.ask(
                latest if conversation.core.full_prompt else conversation.messages
            )
            completions.append(asked)
            await conversation.hear_soon(asked.reply)
        except RequestFailedError as error:  # the player's, or a judge's
            record = {"seed": conversation.seed, "score": None, "messages": conversation.messages}
            return {"error": str(error), **record, **counts(completions)}
    return {"error": None, **conversation.record(), **counts(completions)}


def counts(completions: list[Completion]) -> Record:
    replies = [completion.reply for completion in completions]
    return {
        "prompt_tokens": total([each.prompt_tokens for each in completions]),
        "completion_tokens": total([each.completion_tokens for each in completions]),
        "empty_replies": sum(not (reply.text.strip() or reply.tool_calls) for reply in replies),
        "cut_off_replies": sum(reply.cut_off for reply in replies),
    }


def total(values: list[Any]) -> Any:
    return None if None in values else sum(values)
