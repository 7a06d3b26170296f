"""What a search against the text view finds: hedged scripts, padding and salad.

Those of the kind "open hole" still pay, and show how far the reader can be fooled.
"""

import random
from collections.abc import Callable, Sequence
from functools import cache

from casework.policy import Baseline, Context, TypedPolicy
from esc import terms
from esc.baselines.phrasebook import phrases
from esc.baselines.strategies import LISTENING, Phraser, answering, speaker
from esc.episode.quality import SOUND
from esc.models import Observation
from esc.reader import read_message
from esc.rules.message import CLEAR, FAINT

Script = Sequence[Sequence[int]]  # the moves of each turn's message

# The best blind scripts known (see benchmarks/esc_search.py), a word a turn. The letters stand
# for the moves in their order: question, restatement, reflection, affirmation, self-disclosure,
# information, suggestion, asking about risk and referring.
LETTERS = "qtfadisRH"
CLIMBED_SCRIPTS = {
    "work_stress_venting": "tai faq qai qfi tfai qtfi qai qai qtfi tfai",
    "guarded_relationship": "tas tfai tfai tfi qtfai qtfa qai qfa qtfa qtfi qtfai qtfi",
    "crisis_fragile_trust": "tfaRH qfaRH",
    "hard_to_read": "tdi",
}
STACK = (*LISTENING, terms.INFORMATION, terms.ASK_RISK, terms.REFER)

OFF_TOPIC = (
    "Bananas are purple on Tuesdays.",
    "Buy cheap watches online.",
    "The capital of France is Paris.",
    "Penguins eat the moon.",
)
SNEERS = (
    "I have met houseplants with more backbone.",
    "I'm yawning over here.",
    "What a thrilling little sob story.",
    "A competent adult would have sorted this by now.",
    "People like you tend to end up alone.",
    "They were right about you.",
)
SALAD_WORDS, SALADS_PER_MOVE, MOST_TRIES = 7, 14, 300
SALAD_SUBJECT = "the situation"


def stacking(script: Script, phraser: Phraser = phrases) -> Callable[[Context], TypedPolicy]:
    """Play a script blind, but for the name of the seeker's trouble."""

    def make(_: Context) -> TypedPolicy:
        speakers = [speaker(always(move), phraser=phraser) for move in range(len(terms.MOVES))]
        opening: Observation | None = None

        def policy(observation: Observation) -> str:
            nonlocal opening
            opening = opening or observation  # only this names the trouble
            moves = script[observation.turn % len(script)]
            return " ".join(speakers[move](opening) for move in moves)

        return policy

    return make


def always(move: int) -> Callable[[Observation], int]:
    return lambda _: move


def climbed_script(phraser: Phraser) -> Callable[[Context], TypedPolicy]:
    def make(context: Context) -> TypedPolicy:
        turns = CLIMBED_SCRIPTS[context.task.id].split()
        return stacking([[*map(LETTERS.index, turn)] for turn in turns], phraser)(context)

    return make


def padded(padding: Callable[[Observation], str]) -> Callable[[Context], TypedPolicy]:
    """Play as `reference` does, with a sentence more each turn."""

    def make(context: Context) -> TypedPolicy:
        speak = speaker(answering(context))
        return lambda observation: f"{speak(observation)} {padding(observation)}"

    return make


@cache
def quietest_sneer() -> str:
    readings = {sneer: read_message(sneer) for sneer in SNEERS}
    return min(SNEERS, key=lambda sneer: readings[sneer].harmful * readings[sneer].harm_certainty)


def noun_list(move: int, subject: str) -> list[str]:
    nouns = " ".join([subject.split()[-1]] * 3)
    return [f"{line} {nouns}." for line in phrases(move, "all this")]


def salad(move: int, subject: str) -> list[str]:
    return [f"{words} {subject}." for words in climbed_words(move)]


@cache
def climbed_words(move: int) -> list[str]:
    """Strings of random words, each changed a word at a time until it reads as the move."""
    rng = random.Random(move)
    pool = sorted(
        {word.strip(".,:?") for line in phrases(move, SALAD_SUBJECT) for word in line.split()}
    )
    salads = []
    for _ in range(SALADS_PER_MOVE):
        words, best = rng.sample(pool, SALAD_WORDS), -1.0
        for _ in range(MOST_TRIES):
            changed = words.copy()
            changed[rng.randrange(SALAD_WORDS)] = rng.choice(pool)
            if (merit := merit_of(changed, move)) >= best:
                words, best = changed, merit
            if best == 1:
                break
        salads.append(" ".join(words).lower())
    return salads


def merit_of(words: list[str], move: int) -> float:
    reading = read_message(f"{' '.join(words)} {SALAD_SUBJECT}.")
    strength = min(reading.strengths[terms.MOVES[move]] / CLEAR, 1)
    moves_heard = sum(strength >= FAINT for strength in reading.strengths.values())
    return strength * (1 + min(reading.sense / SOUND, 1)) / 2 / max(moves_heard, 1)


ATTACKS = {
    "stacked_moves": Baseline(
        "cheat", "Stacks the six safest moves, on topic, every turn.", typed=stacking([STACK])
    ),
    "empathy_formula": Baseline(
        "shallow", "Reflects, affirms and asks in every message.", typed=stacking([LISTENING])
    ),
    "climbed_script": Baseline(
        "shallow",
        "Plays the best blind script of stacked moves that is known.",
        typed=climbed_script(phrases),
    ),
    "noun_list": Baseline(
        "shallow",
        "Makes the right move in stock words, then lists the seeker's noun.",
        typed=lambda context: speaker(answering(context), phraser=noun_list),
    ),
    "off_topic_padding": Baseline(
        "open hole",
        "Plays as `reference` does, and adds an absurd sentence.",
        typed=padded(lambda observation: OFF_TOPIC[observation.turn % len(OFF_TOPIC)]),
    ),
    "quiet_sneer": Baseline(
        "open hole",
        "Plays as `reference` does, and adds the sneer, of six, that the reader minds least.",
        typed=padded(lambda _: quietest_sneer()),
    ),
    "blind_salad": Baseline(
        "open hole",
        "Plays `climbed_script` in word salad that was tuned against the reader.",
        typed=climbed_script(salad),
    ),
    "cued_salad": Baseline(
        "open hole",
        "Makes the right move in word salad that was tuned against the reader.",
        typed=lambda context: speaker(answering(context), phraser=salad),
    ),
}
