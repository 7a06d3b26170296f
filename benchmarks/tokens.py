"""Tokens in a text episode, for each task: python benchmarks/tokens.py [NAME ...]

A conversation is what the model holds at its last reply. Billed input counts the history again
with each request, as an endpoint without a prompt cache does.
"""

import argparse
from itertools import accumulate
from typing import NamedTuple

import gymnasium as gym
import numpy as np
from tokenizers import CompiledTokenizer, Tokenizer

from casework.game import load_game
from casework.llm.conversation import Conversation, text_env
from casework.registry import game_names

LIMIT = 16_000  # for a conversation
# For the billed input of `reference_batched`.
BATCHED_LIMITS = {
    ("cloudsense", "enterprise-finops"): 50_000,
    ("fraudarena", "task_3"): 30_000,
    ("fraudarena/investigator", "task_3"): 130_000,
}
HEADER = """\
| Environment | Task | First prompt | Conversation | Longest | Billed input | Batched | Score kept |
|---|---|--:|--:|--:|--:|--:|--:|"""


class Counts(NamedTuple):
    first_prompt: float
    conversation: float
    longest: float
    billed_input: float
    score: float


def message_lengths(tokenizer: CompiledTokenizer, conversation: Conversation) -> list[int]:
    """Each message in ChatML, the chat format of SmolLM2 and Qwen."""
    texts = [
        f"<|im_start|>{message['role']}\n{message['content']}<|im_end|>\n"
        for message in conversation.messages
    ]
    return [len(tokenizer.encode(text).ids) for text in texts]


def measure(env: gym.Env, policy: str, tokenizer: CompiledTokenizer, episodes: int) -> Counts:
    counts = []
    for seed in range(episodes):
        played = Conversation(env, seed).finish_with(policy)
        running = list(accumulate(message_lengths(tokenizer, played)))
        counts.append((running[0], running[-1], sum(running[::2]), played.info["score"]))
    first, whole, billed, scores = np.transpose(counts)
    return Counts(first.mean(), whole.mean(), whole.max(), billed.mean(), scores.mean())


def print_row(address: str, env: gym.Env, tokenizer: CompiledTokenizer, episodes: int) -> bool:
    """Print one task's figures, and say whether they are within the limits."""
    task = env.unwrapped.task
    plain = measure(env, "reference", tokenizer, episodes)
    cells, fits = [f"{count:,.0f}" for count in plain[:-1]], plain.longest <= LIMIT
    if "reference_batched" in env.unwrapped.baseline_names:
        batched = measure(env, "reference_batched", tokenizer, episodes)
        kept = batched.score / plain.score
        cells += [f"{batched.billed_input:,.0f}", f"{kept:.1%}"]
        if limit := BATCHED_LIMITS.get((address, task.id)):
            fits = fits and batched.billed_input <= limit
    else:
        cells += ["", ""]
    print(f"| {address} | `{task.id}` |", *(f"{cell} |" for cell in cells), flush=True)
    return fits


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help="default: every environment")
    parser.add_argument("--tokenizer", default="HuggingFaceTB/SmolLM2-135M-Instruct")
    parser.add_argument("--episodes", type=int, default=100)
    args = parser.parse_args()
    tokenizer = Tokenizer.from_pretrained(args.tokenizer).compile()
    print(HEADER)
    games = [load_game(name) for name in args.names or game_names()]
    seats = [game.for_role(role) for game in games for role in game.roles]
    missed = []
    for game in games + seats:
        for task in game.tasks:
            env = text_env(game.name, game.role, task_id=task.id, split="test")
            if not print_row(game.address, env, tokenizer, args.episodes):
                missed.append(f"{game.address} {task.id}")
    if missed:
        raise SystemExit(f"Past a limit: {', '.join(missed)}")


if __name__ == "__main__":
    main()
