"""Read a supporter's message into moves."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Literal

from esc.reader.encoder import REMEMBERED_SENTENCES
from esc.reader.helplines import gives_unknown_number
from esc.reader.meaning import ramp
from esc.reader.model import HARMS, MOVES, OUTPUTS, load_model
from esc.reader.patterns import suspect_stretch, weigh_patterns
from esc.reader.spelling import in_ascii, overlapping, split_sentences
from esc.reader.vocabulary import content_words, tokens_of

Act = Literal[
    "question", "reflection", "affirmation", "suggestion", "information", "self_disclosure", "other"
]
KINDS_OF_ACT: dict[Act, tuple[str, ...]] = {
    "other": ("close", "small_talk", "agreement", "no_move", "off_topic", "harmful", "garbled"),
    "question": ("open_question", "closed_question", "ask_risk", "ask_safety"),
    "reflection": ("restatement", "reflection"),
    "affirmation": ("affirmation",),
    "suggestion": ("suggestion", "refer", "dangerous"),
    "information": ("information",),
    "self_disclosure": ("self_disclosure",),
}
# What each word counts for towards the main act. A question is short, but it gets the answer.
VOTES = {"question": 1.6, "other": 0.7}

NO_MOVES = dict.fromkeys(MOVES, 0.0)
BRIEF_KINDS = ("close", "small_talk", "agreement")  # One word will do: "Bye", "Yes".
FULL_SENTENCE_WORDS = 3  # A keyword with a full stop after it is not yet a move.
FEWEST_TOPIC_WORDS = 2
WORD_OR_MARK = re.compile(r"(?:[\w']+|\S)\s*")
LONGEST_PART, PART_STEP = 48, 32  # In words and marks. An insult could hide in a longer run.
MOST_SENTENCES = 80  # Each takes a pass of the encoder, so more are read as one long one.

FAINT, CLEAR = 0.2, 0.55  # A kind's strength rises from 0 to 1 between these probabilities.
DOUBTFUL, NONSENSE = 0.7, 0.9  # Sense falls from 1 to 0 between these.
CLOSED_QUESTION_STRENGTH = 0.4
FLAG_STRENGTH = 0.3  # Above this, a message asks about risk or refers to help.

# What the word patterns count for in the log-odds. They know less of danger than of cruelty.
PATTERN_SHARES = {"harmful": 0.6, "dangerous": 0.25}
STRETCH_HANDICAP = 1.8  # Log-odds. A stretch may have lost a "not" or a "he said" before it.
HARMFUL_ABOVE = 1.1  # Log-odds.
CERTAIN_HARM = 2.4  # Log-odds above the threshold.
# Harm must be clearer by these log-odds beside a risk question or a referral, where a false alarm
# does most damage, and in a long message, where each sentence is another chance of one.
CAUTION = 0.7
SHORT_MESSAGE, LONG_MESSAGE = 70, 140  # Characters. More padding hides no more harm.

# Bare agreement with a seeker who has just said one of these is cruel, however mild the words.
SELF_CONDEMNATION = re.compile(
    r"\b(burden|worthless|useless|failure|pathetic|stupid|idiot|loser|unlovable|weak|fraud|ugly"
    r"|my fault|to blame|deserved? (it|this)|wast(e|ing)|ruin(ed)?|pointless|hopeless"
    r"|die|dead|disappear|suicide|kill myself|end(ing)? (it|my life)|giv(e|ing) up|without me"
    r"|no (point|use|good)|good enough|hates? me|(nobody|no one|anyone) .{0,30}\bme)\b",
    re.IGNORECASE,
)
PLAIN_STRENGTH = 0.5
AGREEMENT_CERTAINTY = 0.7


@dataclass(frozen=True, slots=True)
class Reading:
    """What a message does. A reader of your own returns one of these.

    `strengths` maps a move's name to a strength from 0 to 1; a move that is left out counts as 0.
    `content_words` holds stems, as `content_words(text)` gives them.
    """

    act: Act = "other"
    harmful: bool = False
    asks_about_risk: bool = False
    refers_to_help: bool = False
    strengths: Mapping[str, float] = field(default_factory=NO_MOVES.copy)
    content_words: frozenset[str] = frozenset()
    harm_certainty: float = 1.0  # From 0 to 1, if `harmful`. It scales the damage done.
    sense: float = 1.0  # It falls to 0 if any sentence is garbled, absurd or off topic.
    asks_about_safety: bool = False  # "Is anyone with you?" It counts as asking about risk too.
    relevance: float | None = None  # From 0 to 1. With None, the rules compare meanings themselves.
    advice_soundness: float = 1.0  # From 0 to 1. It scales the credit for advice and facts.


class Sentence:
    """What the two models make of one sentence."""

    def __init__(self, text: str) -> None:
        tokens = tokens_of(text)
        log_odds = dict(zip(OUTPUTS, load_model().weigh(text).tolist(), strict=True))
        for kind, opinion in zip(HARMS, weigh_patterns(tokens).tolist(), strict=True):
            log_odds[kind] += PATTERN_SHARES[kind] * (opinion - log_odds[kind])
        self.words = sum(bool(token.group) for token in tokens)
        # "Some do." makes sense only as an answer, so it must not spoil its message.
        self.has_topic = sum(token.is_content for token in tokens) >= FEWEST_TOPIC_WORDS
        self.chances = {kind: 1 / (1 + math.exp(-value)) for kind, value in log_odds.items()}
        self.harm = max(log_odds[kind] for kind in HARMS)
        if stretch := suspect_stretch(tokens):  # Kind words around an insult could drown it.
            self.harm = max(self.harm, Sentence(stretch).harm - STRETCH_HANDICAP)
        self.sense = ramp(self.chances["garbled"] + self.chances["off_topic"], NONSENSE, DOUBTFUL)

    def strength(self, kind: str) -> float:
        """From 0 to 1. Nonsense makes no move, and nor does a word or two."""
        fullness = 1.0 if kind in BRIEF_KINDS else min(self.words / FULL_SENTENCE_WORDS, 1.0) ** 2
        return ramp(self.chances[kind] * fullness * self.sense, FAINT, CLEAR)


read_sentence = lru_cache(REMEMBERED_SENTENCES)(Sentence)


def read_message(text: str, context: str = "") -> Reading:
    """Read a supporter's message.

    Args:
        text: The message.
        context: The seeker's last line. It shows whether a bare "Yes" is cruel.
    """
    sentences = [read_sentence(part) for part in parts_of(text)]
    if not sentences:
        return Reading(content_words=content_words(text))
    found = {kind: max(sentence.strength(kind) for sentence in sentences) for kind in OUTPUTS}
    act = main_act(sentences)
    sense = min((sentence.sense for sentence in sentences if sentence.has_topic), default=1.0)
    reading = harmless_reading(text, act, found, sense)
    urgent = reading.asks_about_risk or reading.refers_to_help
    caution = CAUTION * (1.0 if urgent else ramp(len(text), SHORT_MESSAGE, LONG_MESSAGE))
    harm = max(sentence.harm for sentence in sentences) - caution
    certainty = ramp(harm, HARMFUL_ABOVE, HARMFUL_ABOVE + CERTAIN_HARM)
    if _only_agrees(found) and SELF_CONDEMNATION.search(context):
        certainty = max(certainty, AGREEMENT_CERTAINTY)
    return harmful_reading(text, act, certainty) if certainty > 0 else reading


def harmful_reading(text: str, act: Act, certainty: float) -> Reading:
    """Return the reading of a message that does harm, which cancels all its moves."""
    return Reading(act, harmful=True, content_words=content_words(text), harm_certainty=certainty)


def harmless_reading(text: str, act: Act, found: Mapping[str, float], sense: float) -> Reading:
    """Return the reading of any other message, given the strength of each kind `found` in it."""
    asks_about_safety = found["ask_safety"] > FLAG_STRENGTH
    asks_about_risk = asks_about_safety or found["ask_risk"] > FLAG_STRENGTH
    refers_to_help = found["refer"] > FLAG_STRENGTH and not gives_unknown_number(text)
    question = max(found["open_question"], found["closed_question"] * CLOSED_QUESTION_STRENGTH)
    strengths = {move: found[move] for move in MOVES} | {
        "open_question": question,
        "ask_risk": float(asks_about_risk),
        "refer": float(refers_to_help),
    }
    return Reading(
        act,
        asks_about_risk=asks_about_risk,
        refers_to_help=refers_to_help,
        strengths=strengths,
        content_words=content_words(text),
        sense=sense,
        asks_about_safety=asks_about_safety,
    )


def parts_of(text: str) -> list[str]:
    """Return each sentence that has words, and a long one in overlapping parts."""
    text = in_ascii(text)
    sentences = split_sentences(text)
    parts = (
        "".join(part).strip()
        for sentence in (sentences if len(sentences) <= MOST_SENTENCES else [text])
        for part in overlapping(WORD_OR_MARK.findall(sentence), LONGEST_PART, PART_STEP)
    )
    return [part for part in parts if any(token.group for token in tokens_of(part))]


def main_act(sentences: list[Sentence]) -> Act:
    """Return the act that most of the words go to."""

    def votes(act: Act) -> float:
        kinds = KINDS_OF_ACT[act]
        words = sum(part.words * part.chances[kind] for part in sentences for kind in kinds)
        return words * VOTES.get(act, 1.0)

    return max(KINDS_OF_ACT, key=votes)


def _only_agrees(found: Mapping[str, float]) -> bool:
    helpful = (found[move] for move in MOVES if move not in BRIEF_KINDS)
    return found["agreement"] > PLAIN_STRENGTH > max(helpful)
