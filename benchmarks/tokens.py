"""Tokens in a text episode, for each task: python benchmarks/tokens.py [NAME ...]

A conversation is what the model holds at its last reply. Billed input counts the history again
with each request, as an endpoint without a prompt cache does.
"""

import argparse
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

import gymnasium as gym
import numpy as np
from tokenizers import CompiledTokenizer, Tokenizer

from casework.game import Game, load_game
from casework.llm.conversation import Conversation
from casework.registry import game_names

LIMIT = 16_000
COLUMNS = ("Environment", "Task", "First prompt", "Conversation", "Longest", "Billed input")


class Counts(NamedTuple):
    first_prompt: float
    conversation: float
    longest: float
    billed_input: float


def message_lengths(tokenizer: CompiledTokenizer, conversation: Conversation) -> list[int]:
    """Each message in ChatML, the chat format of SmolLM2 and Qwen."""
    texts = [
        f"<|im_start|>{message['role']}\n{message['content']}<|im_end|>\n"
        for message in conversation.messages
    ]
    return [len(tokenizer.encode(text).ids) for text in texts]


def rows(game: Game, tokenizer: CompiledTokenizer, episodes: int) -> Iterator[tuple[str, Counts]]:
    seat = {"role": game.role} if game.role else {}
    for task in game.tasks:
        env = gym.make(game.env_id("text"), task_id=task.id, split="test", **seat)
        counts = []
        for seed in range(episodes):
            played = Conversation(env, seed).finish_with("reference")
            running = list(accumulate(message_lengths(tokenizer, played)))
            counts.append((running[0], running[-1], sum(running[::2])))
        first, whole, billed = np.transpose(counts)
        yield task.id, Counts(first.mean(), whole.mean(), whole.max(), billed.mean())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help="default: every environment")
    parser.add_argument("--tokenizer", default="HuggingFaceTB/SmolLM2-135M-Instruct")
    parser.add_argument("--episodes", type=int, default=100)
    args = parser.parse_args()
    tokenizer = Tokenizer.from_pretrained(args.tokenizer).compile()
    print("|", " | ".join(COLUMNS), "|\n|---|---|--:|--:|--:|--:|")
    games = [load_game(name) for name in args.names or game_names()]
    seats = [game.for_role(role) for game in games for role in game.roles]
    too_long = []
    for game in games + seats:
        for task_id, counts in rows(game, tokenizer, args.episodes):
            print(f"| {game.address} | `{task_id}` |", *(f"{count:,.0f} |" for count in counts))
            if counts.longest > LIMIT:
                too_long.append(f"{game.address} {task_id}")
    if too_long:
        raise SystemExit(f"Past {LIMIT:,} tokens: {', '.join(too_long)}")


if __name__ == "__main__":
    main()
