"""Read a supporter's message into moves."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from esc.reader import scan
from esc.reader.model import load_model
from esc.reader.scan import ACTS, KINDS, Act
from esc.reader.spelling import split_words

MOVES = KINDS[: KINDS.index("small_talk") + 1]
NO_MOVES = dict.fromkeys(MOVES, 0.0)
CLOSED_QUESTION = KINDS.index("closed_question")
AGREEMENT = KINDS.index("agreement")

CLOSED_QUESTION_STRENGTH = 0.4
LEAST_FLUENT_SHARE = 0.5
# Log-odds above which each flag is raised.
HARMFUL_ABOVE, RISK_QUESTION_ABOVE, REFERRAL_ABOVE = 0.0, -2.5, -2.5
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
    """What a message does. A judge of your own returns one of these.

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
    sense: float = 1.0  # The share of its words that are neither garbled nor off topic.
    asks_about_safety: bool = False  # "Is anyone with you?" It counts as asking about risk too.
    relevance: float | None = None  # From 0 to 1. With None, the rules compare meanings themselves.
    advice_soundness: float = 1.0  # From 0 to 1. It scales the credit for advice and facts.


def content_words(text: str) -> frozenset[str]:
    """Return the stems of the words that carry a text's topic."""
    return load_model().vocabulary.look_up(split_words(text))[1]


def read_message(text: str, context: str = "") -> Reading:
    """Read a supporter's message. `context` is the seeker's last utterance."""
    evidence, stems = load_model().weigh(text)
    act = ACTS[int(evidence[scan.MAIN_ACT])] if evidence[scan.FLUENT] else "other"
    asks_about_risk = evidence[scan.RISK_QUESTION] > RISK_QUESTION_ABOVE
    refers_to_help = evidence[scan.REFERRAL] > REFERRAL_ABOVE
    caution = (
        1.0
        if asks_about_risk or refers_to_help
        else scan.ramp(len(text), SHORT_MESSAGE, LONG_MESSAGE)
    )
    certainty = min(
        (evidence[scan.HARMFUL] - HARMFUL_ABOVE - CAUTION * caution) / CERTAIN_HARM, 1.0
    )
    if _only_agrees(evidence) and SELF_CONDEMNATION.search(context):
        certainty = max(certainty, AGREEMENT_CERTAINTY)
    if certainty > 0:
        return Reading(act, harmful=True, content_words=stems, harm_certainty=certainty)
    if evidence[scan.FLUENT] < LEAST_FLUENT_SHARE:
        return Reading(content_words=stems)
    strengths = dict(zip(MOVES, evidence, strict=False))
    strengths["ask_risk"] = float(asks_about_risk)
    strengths["refer"] = float(refers_to_help)
    if closed := evidence[CLOSED_QUESTION] * CLOSED_QUESTION_STRENGTH:
        strengths["open_question"] = max(strengths["open_question"], closed)
    sense = evidence[scan.SENSIBLE]
    return Reading(act, False, asks_about_risk, refers_to_help, strengths, stems, sense=sense)


def _only_agrees(evidence: list[float]) -> bool:
    return evidence[AGREEMENT] > PLAIN_STRENGTH > max(evidence[: scan.FIRST_BRIEF_KIND])
