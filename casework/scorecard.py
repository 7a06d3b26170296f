"""A finished episode's score, accounted for move by move, for the pages and the terminal."""

from typing import Any

import numpy as np

from casework.baselines import policy_maker
from casework.episode import Episode
from casework.game import Game
from casework.panel import Entry, Panel, Row, Scorecard, Tone
from casework.policy import Context
from casework.text.turns import play_reply

ROUNDING = 1e-6
COLUMNS = ("move", "score", "why", "best")


def scorecard_panel(card: Scorecard, score: float, reference: float | None) -> Panel:
    """A table whose rows add up to `score`, beside the `reference` strategy's score."""
    rest = float(score - sum(entry.gain for entry in card.entries))
    entries = card.entries + [Entry("Other", rest, "")] * (abs(rest) > ROUNDING)

    def row(entry: Entry) -> Row:
        tone: Tone = (
            "bad" if entry.gain < -ROUNDING else "good" if entry.gain > ROUNDING else "plain"
        )
        return Row((entry.move, f"{entry.gain:+.3f}", entry.why, entry.best), tone)

    beside = "" if reference is None else f" The reference strategy scores {reference:.3f} here."
    return Panel(
        title="How the score adds up",
        lines=(card.ending, f"Doing nothing scores 0, and the best possible play 1.{beside}"),
        columns=COLUMNS,
        rows=(*map(row, entries), Row(("Total", f"{score:+.3f}", "", ""), "focus")),
    )


def explain(game: Game, episode: Episode[Any, Any, Any], task: Any, split: str, seed: int) -> Panel:
    """The scorecard of a finished episode, which was made from `task`, `split` and `seed`."""
    card = game.scorecard(episode) if game.scorecard else Scorecard("The episode is over.", [])
    # Playing again would spend a language model's tokens unasked.
    reference = None if task.calls_models else reference_score(game, task, split, seed)
    return scorecard_panel(card, episode.score, reference)


def reference_score(game: Game, task: Any, split: str, seed: int) -> float:
    episode = game.episode(task, split)
    episode.reset(seed)
    context = Context(task, np.random.default_rng(seed), episode.lane)
    policy: Any = policy_maker(game, "text", "reference")(context)
    while not episode.done:
        action = policy(episode.observation)
        play_reply(
            game.text, episode, action if isinstance(action, str) else game.text.write(action)
        )
    return episode.score
