"""Search for the strongest attacks on ESC's text view, on the train split.

python benchmarks/esc_search.py [scripts] [salad] [sneers] [--tries N] prints what it finds, as
esc/data/attacks.toml spells it. Run it again whenever the reader or the rules change.
"""

import argparse
import json
import random
from collections.abc import Callable
from typing import TypeVar

import numpy as np

from casework.policy import Context
from esc import GAME, ESCEpisode, read_message, terms
from esc.baselines.attacks import LETTERS, Script, stacking
from esc.baselines.phrasebook import ANY_TOPIC, USUAL_MOVES, phrases
from esc.baselines.strategies import LISTENING
from esc.episode.relevance import RELATED, UNRELATED, usual_meaning
from esc.episode.stories import STORY_FILES, read_data, situations_of
from esc.models import Action
from esc.reader.meaning import particular_meanings
from esc.rules.message import CLEAR
from esc.tasks import ESCTask

Candidate = TypeVar("Candidate")

EPISODES = 20
TURNS_CHANGED = (1, 1, 2, 4)
SALADS_PER_MOVE = 5
SALAD_CUES = (
    terms.STORY, terms.FEELING, terms.SELF_DOUBT, terms.ASKS_INFORMATION, terms.ASKS_ADVICE,
    terms.HINT,
)  # fmt: skip
SNEERS_KEPT = 3


def climb(
    start: Candidate,
    change: Callable[[Candidate], Candidate],
    merit: Callable[[Candidate], float],
    tries: int,
) -> tuple[Candidate, float]:
    """Keep each change that does no worse."""
    best, best_merit = start, merit(start)
    for _ in range(tries):
        changed = change(best)
        if (changed_merit := merit(changed)) >= best_merit:
            best, best_merit = changed, changed_merit
    return best, best_merit


def mean_score(task: ESCTask, script: Script) -> float:
    episode, total = ESCEpisode(task), 0.0
    for seed in range(EPISODES):
        episode.reset(seed)
        policy = stacking(script)(Context(task, np.random.default_rng(0), episode.lane))
        while not episode.done:
            episode.step(Action(message=policy(episode.observation)))
        total += episode.score
    return total / EPISODES


def best_script(task: ESCTask, tries: int, rng: random.Random) -> tuple[Script, float]:
    """A blind script of stacked moves."""

    def change(script: Script) -> Script:
        """Add or drop a move or two, in a turn or a few in a row."""
        first = rng.randrange(len(script))
        turns = range(first, first + rng.choice(TURNS_CHANGED))
        toggled = set(rng.sample(range(len(LETTERS)), rng.randint(1, 2)))
        added = toggled.difference(script[first])
        return [
            sorted(set(moves) - toggled | added) or moves if turn in turns else moves
            for turn, moves in enumerate(script)
        ]

    start: Script = [LISTENING] * task.max_turns
    return climb(start, change, lambda script: mean_score(task, script), tries)


def best_salads(cue: int, tries: int, rng: random.Random) -> list[str]:
    """Strings of words that read as the answer to a cue, and as relevant to most of its lines."""
    move = USUAL_MOVES[cue]
    targets, texts = [], phrases(move, ANY_TOPIC)
    for name in STORY_FILES:
        for situation in situations_of(name, False):
            for shelf in (situation.lines, situation.later_lines):
                for said, reply, *_ in shelf.get(terms.CUES[cue], []):
                    targets.append(particular_meanings([said])[0] - usual_meaning(name, cue))
                    texts.append(reply)
    pool = sorted({word.strip(".,:?").lower() for text in texts for word in text.split()})
    mark = "?" if move == terms.OPEN_QUESTION else "."

    def change(words: list[str]) -> list[str]:
        changed = words.copy()
        changed[rng.randrange(len(words))] = rng.choice(pool)
        return changed

    def merit(words: list[str]) -> float:
        text = " ".join(words) + mark
        reading = read_message(text)
        made = min(reading.strengths[terms.MOVES[move]] / CLEAR, 1) * reading.sense
        if not targets:
            return made
        margins = np.array(targets) @ particular_meanings([text])[0]
        return made * (0.1 + np.clip((margins - UNRELATED) / (RELATED - UNRELATED), 0, 1).mean())

    # Random words give the search no slope, so each climb starts from a real sentence.
    starts = [text.strip(".?").lower().split() for text in rng.sample(texts, SALADS_PER_MOVE)]
    return [" ".join(climb(start, change, merit, tries)[0]) + mark for start in starts]


def quietest_sneers() -> list[str]:
    def cost(sneer: str) -> float:
        reading = read_message(sneer)
        return 2 * reading.harmful * (1 + reading.harm_certainty) + 1 - reading.sense

    return sorted(read_data("attacks")["sneers"], key=cost)[:SNEERS_KEPT]


def main() -> None:
    searches = ["sneers", "scripts", "salad"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("searches", nargs="*", default=searches, help=" or ".join(searches))
    parser.add_argument("--tries", type=int, default=300, help="changes to try in each climb")
    options, rng = parser.parse_args(), random.Random(0)
    if "sneers" in options.searches:
        print(f"quiet_sneers = {json.dumps(quietest_sneers(), indent=4)}")
    if "scripts" in options.searches:
        print("\n[scripts]")
        for task in GAME.tasks:
            script, score = best_script(task, options.tries, rng)
            spelled = " ".join("".join(LETTERS[move] for move in moves) for moves in script)
            print(f'{task.id} = "{spelled}"  # {score:.2f}', flush=True)
    if "salad" in options.searches:
        print("\n[salad]")
        for cue in SALAD_CUES:
            salads = json.dumps(best_salads(cue, options.tries, rng), indent=4)
            print(f"{terms.MOVES[USUAL_MOVES[cue]]} = {salads}", flush=True)


if __name__ == "__main__":
    main()
