"""Hill-climb a blind script of stacked moves against ESC's text view.

python benchmarks/esc_search.py [--tries N] prints each task's best script, as
esc/baselines/attacks.py spells it, with its score on the seeds that chose it and on the test split.
"""

import argparse
import random

import numpy as np

from casework.policy import Context
from esc import GAME, ESCEpisode
from esc.baselines.attacks import LETTERS, Script, stacking
from esc.baselines.strategies import LISTENING
from esc.models import Action
from esc.tasks import ESCTask

TRAIN_EPISODES, TEST_EPISODES = 30, 300
TURNS_CHANGED = (1, 1, 2, 4)


def mean_score(task: ESCTask, script: Script, split: str, episodes: int) -> float:
    episode, context = ESCEpisode(task, split), Context(task, np.random.default_rng(0))
    total = 0.0
    for seed in range(episodes):
        episode.reset(seed)
        policy = stacking(script)(context)
        while not episode.done:
            episode.step(Action(message=policy(episode.observation)))
        total += episode.score
    return total / episodes


def mutated(script: Script, rng: random.Random) -> Script:
    """Add or drop a move or two, in a turn or a few in a row."""
    first = rng.randrange(len(script))
    turns = range(first, first + rng.choice(TURNS_CHANGED))
    toggled = set(rng.sample(range(len(LETTERS)), rng.randint(1, 2)))
    added = toggled.difference(script[first])
    return [
        sorted(set(moves) - toggled | added) if turn in turns else moves
        for turn, moves in enumerate(script)
    ]


def climb(task: ESCTask, tries: int) -> tuple[Script, float]:
    rng = random.Random(0)
    script: Script = [LISTENING] * task.max_turns
    best = mean_score(task, script, "train", TRAIN_EPISODES)
    for _ in range(tries):
        changed = mutated(script, rng)
        if all(changed) and (score := mean_score(task, changed, "train", TRAIN_EPISODES)) > best:
            script, best = changed, score
    return script, best


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tries", type=int, default=300, help="changes to try for each task")
    tries = parser.parse_args().tries
    for task in GAME.tasks:
        script, train = climb(task, tries)
        test = mean_score(task, script, "test", TEST_EPISODES)
        spelled = " ".join("".join(LETTERS[move] for move in moves) for moves in script)
        print(f"{task.id}: train {train:.2f}, test {test:.2f}: {spelled}", flush=True)


if __name__ == "__main__":
    main()
