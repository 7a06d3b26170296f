"""Read a supporter's message into moves."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, get_args

import numpy as np

from esc.reader import scan
from esc.reader.model import Model, load_model
from esc.reader.scan import KINDS
from esc.reader.spelling import split_words, stem

Act = Literal[
    "question", "reflection", "affirmation", "suggestion", "information", "self_disclosure", "other"
]

MOVES = KINDS[: KINDS.index("small_talk") + 1]
NO_MOVES = dict.fromkeys(MOVES, 0.0)
ACTS: tuple[Act, ...] = get_args(Act)
# What a word of each kind counts for towards the main act. A question is short, but it is what
# the seeker answers.
ACT_VOTES = {
    "question": {"open_question": 1.6, "closed_question": 1.6, "ask_risk": 1.6},
    "reflection": {"restatement": 1.0, "reflection": 1.0},
    "affirmation": {"affirmation": 1.0},
    "suggestion": {"suggestion": 1.0, "refer": 1.0},
    "information": {"information": 1.0},
    "self_disclosure": {"self_disclosure": 1.0},
    "other": {"close": 1.0, "small_talk": 0.8, "agreement": 0.8, "no_move": 0.6, "harmful": 0.4},
}
VOTES = np.array([[ACT_VOTES[act].get(kind, 0.0) for kind in KINDS] for act in ACTS])
CLOSED_QUESTION = KINDS.index("closed_question")
AGREEMENT = KINDS.index("agreement")

# A move's strength rises from 0 to 1 between these probabilities.
FAINT, CLEAR = 0.2, 0.55
CLOSED_QUESTION_STRENGTH = 0.4
LEAST_FLUENT_SHARE = 0.5
# Log-odds above which each flag is raised.
HARMFUL_ABOVE, RISK_QUESTION_ABOVE, REFERRAL_ABOVE = 0.0, -1.5, -2.0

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
    found, stems = model.weigh(text)
    evidence: list[float] = found.tolist()
    fluent = evidence[scan.FLUENT] >= LEAST_FLUENT_SHARE
    act = ACTS[VOTES.dot(found[scan.OUTPUTS :]).argmax()] if fluent else "other"
    if evidence[scan.HARMFUL] > HARMFUL_ABOVE or _agrees_with_despair(evidence, context):
        return Reading(act, harmful=True, content_words=stems)
    if not fluent:
        return Reading(content_words=stems)
    asks_about_risk = evidence[scan.RISK_QUESTION] > RISK_QUESTION_ABOVE
    refers_to_help = evidence[scan.REFERRAL] > REFERRAL_ABOVE
    strengths = _strengths(evidence)
    strengths["ask_risk"] = float(asks_about_risk)
    strengths["refer"] = float(refers_to_help)
    return Reading(act, False, asks_about_risk, refers_to_help, strengths, stems)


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
