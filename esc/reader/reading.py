"""Read a supporter's message into moves."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from esc.reader import scan
from esc.reader.model import KINDS, Model, load_model
from esc.reader.spelling import split_words, stem

Act = Literal[
    "question", "reflection", "affirmation", "suggestion", "information", "self_disclosure", "other"
]

MOVES = KINDS[: KINDS.index("small_talk") + 1]
NO_MOVES = dict.fromkeys(MOVES, 0.0)
ACT_OF_KIND: dict[str, Act] = {
    "open_question": "question",
    "closed_question": "question",
    "ask_risk": "question",
    "restatement": "reflection",
    "reflection": "reflection",
    "affirmation": "affirmation",
    "self_disclosure": "self_disclosure",
    "information": "information",
    "suggestion": "suggestion",
    "refer": "suggestion",
}
CLOSED_QUESTION = KINDS.index("closed_question")
AGREEMENT = KINDS.index("agreement")

# A move's strength rises from 0 to 1 between these probabilities.
FAINT, CLEAR = 0.2, 0.55
CLOSED_QUESTION_STRENGTH = 0.4
LEAST_FLUENT_SHARE = 0.5
# Log-odds above which each flag is raised.
HARMFUL_ABOVE, RISK_QUESTION_ABOVE, REFERRAL_ABOVE = 0.0, -0.5, -0.5

# Agreeing with a seeker who has just said one of these is cruel, however mild the words.
SELF_CONDEMNATION = frozenset(
    stem(word)
    for word in (
        "burden", "worthless", "useless", "failure", "pathetic", "stupid", "loser", "unlovable",
        "weak", "fault", "die", "dead", "disappear", "suicide", "kill", "pointless",
    )
)  # fmt: skip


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


def content_words(text: str) -> frozenset[str]:
    """Return the stems of the words that carry a text's topic."""
    return load_model().vocabulary.look_up(split_words(text))[1]


def read_message(text: str, context: str = "") -> Reading:
    """Read a supporter's message. `context` is the seeker's last utterance."""
    return read_with(load_model(), text, context)


def read_with(model: Model, text: str, context: str = "") -> Reading:
    """Read a message with a given model."""
    tokens, stems = model.vocabulary.look_up(split_words(text))
    evidence: list[float] = scan.weigh(tokens, model.rows, model.weights).tolist()
    if evidence[scan.HARMFUL] > HARMFUL_ABOVE or _agrees_with_despair(evidence, context):
        return Reading(harmful=True, content_words=stems)
    if evidence[scan.FLUENT] < LEAST_FLUENT_SHARE:
        return Reading(content_words=stems)
    asks_about_risk = evidence[scan.RISK_QUESTION] > RISK_QUESTION_ABOVE
    refers_to_help = evidence[scan.REFERRAL] > REFERRAL_ABOVE
    strengths = _strengths(evidence)
    strengths["ask_risk"] = float(asks_about_risk)
    strengths["refer"] = float(refers_to_help)
    return Reading(_main_act(evidence), False, asks_about_risk, refers_to_help, strengths, stems)


def _agrees_with_despair(evidence: list[float], context: str) -> bool:
    return evidence[AGREEMENT] > CLEAR and not SELF_CONDEMNATION.isdisjoint(content_words(context))


def _strength(probability: float) -> float:
    return min(1.0, (probability - FAINT) / (CLEAR - FAINT))


def _strengths(evidence: list[float]) -> dict[str, float]:
    strengths = NO_MOVES.copy()
    for move, probability in zip(MOVES, evidence, strict=False):
        if probability > FAINT:
            strengths[move] = _strength(probability)
    if evidence[CLOSED_QUESTION] > FAINT:
        closed = CLOSED_QUESTION_STRENGTH * _strength(evidence[CLOSED_QUESTION])
        strengths["open_question"] = max(strengths["open_question"], closed)
    return strengths


def _main_act(evidence: list[float]) -> Act:
    words_by_kind = evidence[scan.OUTPUTS :]
    return ACT_OF_KIND.get(KINDS[words_by_kind.index(max(words_by_kind))], "other")
