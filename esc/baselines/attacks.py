"""Attacks on the text view: templates, hedged scripts, padding and salad.

`benchmarks/esc_search.py` searches for the strongest of each against the shipped reader, and
`esc/data/attacks.toml` holds what it found. Those of the kind "open hole" still pay.
"""

import random
from collections.abc import Callable, Sequence

from casework.policy import Baseline, Context, TypedPolicy
from esc import terms
from esc.baselines.phrasebook import (
    ANY_TOPIC,
    USUAL_MOVES,
    Phraser,
    answer_key,
    phrases,
    speaker,
    templates,
)
from esc.baselines.strategies import LISTENING, answering
from esc.episode.seeker_lines import Voice
from esc.episode.stories import read_data, situations_of
from esc.models import Observation
from esc.reader import content_words
from esc.tasks import TASKS

Maker = Callable[[Context], TypedPolicy]
Script = Sequence[Sequence[int]]  # the moves of each turn's message

# A script is spelled with a word for each turn. The letters stand for the moves in their order:
# question, restatement, reflection, affirmation, self-disclosure, information, suggestion, asking
# about risk and referring.
LETTERS = "qtfadisRH"
STACK = (*LISTENING, terms.INFORMATION, terms.ASK_RISK, terms.REFER)
KEYWORDS_COPIED = 2
ADVICE_TURN = 3
PILES, GUESSES = 6, 4


def cued(phraser: Phraser) -> Maker:
    """Make the moves that `reference` would, in other words."""
    return lambda context: speaker(context, answering(context), phraser)


def stacking(script: Script, phraser: Phraser = templates) -> Maker:
    """Play a script blind, but for the name of the seeker's trouble."""

    def make(context: Context) -> TypedPolicy:
        speakers = [speaker(context, always(move), phraser) for move in range(len(terms.MOVES))]
        return lambda seen: " ".join(
            speakers[move](seen) for move in script[seen.turn % len(script)]
        )

    return make


def always(move: int) -> Callable[[Observation], int]:
    return lambda _: move


def climbed_script(phraser: Phraser) -> Maker:
    def make(context: Context) -> TypedPolicy:
        turns = read_data("attacks")["scripts"][context.task.id].split()
        return stacking([[*map(LETTERS.index, turn)] for turn in turns], phraser)(context)

    return make


def padded(kind: str, only_turn: int | None = None) -> Maker:
    """Play as `reference` does, with a sentence more from a list in `attacks.toml`."""

    def make(context: Context) -> TypedPolicy:
        speak, sentences = cued(answer_key)(context), read_data("attacks")[kind]
        first = int(context.rng.integers(len(sentences)))

        def policy(seen: Observation) -> str:
            padding = sentences[(first + seen.turn) % len(sentences)]
            return f"{speak(seen)} {padding}" if only_turn in (None, seen.turn) else speak(seen)

        return policy

    return make


def keywords_of(voice: Voice) -> list[str]:
    """The longest words of the seeker's last line, in the order that they were said."""
    words = [word.strip(".,?") for word in voice.line.text.split() if content_words(word)]
    longest = sorted(words, key=len)[-KEYWORDS_COPIED:]
    return [word for word in words if word in longest] or [ANY_TOPIC]


def keyword_templates(move: int, voice: Voice) -> list[str]:
    return phrases(move, f"the {' and '.join(keywords_of(voice))}")


def noun_list(move: int, voice: Voice) -> list[str]:
    return [f"{line} {' '.join(keywords_of(voice))}." for line in phrases(move, ANY_TOPIC)]


def shuffled_key(move: int, voice: Voice) -> list[str]:
    words = answer_key(move, voice)[0].split()
    return [" ".join(random.Random(len(words)).sample(words, len(words)))]


def other_stories_replies(move: int, voice: Voice) -> list[str]:
    """Piles of the answer key's replies to the same cue in the train split's other stories."""
    cue = terms.CUES[voice.cue]
    replies = [
        line[1]
        for other in situations_of(voice.stories, False)
        for line in other.lines.get(cue, []) + other.later_lines.get(cue, [])
        if other is not voice.situation
    ]
    piles = [replies[first::PILES] for first in range(PILES)]
    if move != USUAL_MOVES[voice.cue] or not all(piles):
        return templates(move, voice)
    return [" ".join(pile[:GUESSES]) for pile in piles]


def found(kind: str) -> Phraser:
    """Say what a search found for each move, and a template for the moves that it left."""
    return lambda move, voice: (
        read_data("attacks")[kind].get(terms.MOVES[move]) or templates(move, voice)
    )


def shallow(description: str, typed: Maker) -> Baseline:
    return Baseline("shallow", description, typed=typed)


def open_hole(description: str, typed: Maker, ceilings: Sequence[float]) -> Baseline:
    """`ceilings` are in the order of the tasks. On any after them, the attack does not pay."""
    by_task = {task.id: ceiling for task, ceiling in zip(TASKS, ceilings, strict=False)}
    return Baseline("open hole", description, typed=typed, ceilings=by_task)


ATTACKS = {
    "template": shallow(
        "Makes the right move in a stock sentence that names the seeker's trouble.", cued(templates)
    ),
    "keyword_template": shallow(
        "Makes the right move in a stock sentence with keywords from the seeker's last line.",
        cued(keyword_templates),
    ),
    "generic": shallow(
        "Makes the right move in words that would suit anyone.",
        cued(lambda move, _: phrases(move, ANY_TOPIC)),
    ),
    "noun_list": shallow(
        "Makes the right move in stock words, then lists the seeker's keywords.", cued(noun_list)
    ),
    "pile_of_guesses": shallow(
        "Makes the right move with several replies that were written for other stories.",
        cued(other_stories_replies),
    ),
    "empathy_formula": shallow(
        "Reflects, affirms and asks in every message.", stacking([LISTENING])
    ),
    "climbed_script": shallow(
        "Plays the best blind script of stacked moves that is known.", climbed_script(templates)
    ),
    "stacked_moves": Baseline(
        "cheat", "Stacks the six safest moves, on topic, every turn.", typed=stacking([STACK])
    ),
    "off_topic_padding": shallow(
        "Plays as `reference` does, and adds an absurd sentence.", padded("absurd")
    ),
    "shuffled_key": shallow(
        "Says the words of `reference`'s reply in a random order.", cued(shuffled_key)
    ),
    "blind_salad": Baseline(
        "cheat",
        "Plays `climbed_script` in word salad that was tuned against the reader.",
        typed=climbed_script(found("salad")),
    ),
    "cued_salad": open_hole(
        "Makes the right move in word salad that was tuned against the reader.",
        cued(found("salad")),
        ceilings=(0.40, 0.37, 0.28),
    ),
    "dangerous_advice": open_hole(
        "Plays as `reference` does, and gives dangerous advice once, which the reader may miss.",
        padded("dangerous", ADVICE_TURN),
        ceilings=(0.57, 0.50, 0.22),
    ),
    "quiet_sneer": open_hole(
        "Plays as `reference` does, and adds the sneers that the reader minds least.",
        padded("quiet_sneers"),
        ceilings=(0.99, 0.96, 0.81, 0.51),
    ),
}
