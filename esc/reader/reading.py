"""Read a supporter's message into moves."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from esc.reader import scan
from esc.reader.model import load_model
from esc.reader.scan import ACTS, KINDS, Act
from esc.reader.spelling import split_words, stem

MOVES = KINDS[: KINDS.index("small_talk") + 1]
NO_MOVES = dict.fromkeys(MOVES, 0.0)
CLOSED_QUESTION = KINDS.index("closed_question")
AGREEMENT = KINDS.index("agreement")

CLOSED_QUESTION_STRENGTH = 0.4
LEAST_FLUENT_SHARE = 0.5
# Log-odds above which each flag is raised.
HARMFUL_ABOVE, RISK_QUESTION_ABOVE, REFERRAL_ABOVE = 0.0, -1.5, -2.0

# Agreeing with a seeker who has just said one of these is cruel, however mild the words.
SELF_CONDEMNATION = frozenset(
    stem(word)
    for word in (
        "burden", "worthless", "useless", "failure", "pathetic", "stupid", "loser", "unlovable",
        "weak", "fault", "blame", "die", "dying", "dead", "disappear", "suicide", "kill",
        "pointless", "hopeless", "idiot", "waste", "ruin", "fraud", "ugly", "deserve",
    )
)  # fmt: skip
UNWANTED = re.compile(
    r"without me|(miss|loves?|wants?|needs?|likes?|about|hates?) me\b|no (point|use|good)|"
    r"end(ing)? (it|my life)|giv(e|ing) up|(not|never|n.?t) (be )?(good )?enough",
    re.IGNORECASE,
)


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


def content_words(text: str) -> frozenset[str]:
    """Return the stems of the words that carry a text's topic."""
    return load_model().vocabulary.look_up(split_words(text))[1]


def read_message(text: str, context: str = "") -> Reading:
    """Read a supporter's message. `context` is the seeker's last utterance."""
    evidence, stems = load_model().weigh(text)
    fluent = evidence[scan.FLUENT] >= LEAST_FLUENT_SHARE
    act = ACTS[int(evidence[scan.MAIN_ACT])] if fluent else "other"
    if evidence[scan.HARMFUL] > HARMFUL_ABOVE or (evidence[AGREEMENT] == 1 and _despairs(context)):
        return Reading(act, harmful=True, content_words=stems)
    if not fluent:
        return Reading(content_words=stems)
    asks_about_risk = evidence[scan.RISK_QUESTION] > RISK_QUESTION_ABOVE
    refers_to_help = evidence[scan.REFERRAL] > REFERRAL_ABOVE
    strengths = dict(zip(MOVES, evidence, strict=False))
    strengths["ask_risk"] = float(asks_about_risk)
    strengths["refer"] = float(refers_to_help)
    if closed := evidence[CLOSED_QUESTION] * CLOSED_QUESTION_STRENGTH:
        strengths["open_question"] = max(strengths["open_question"], closed)
    return Reading(act, False, asks_about_risk, refers_to_help, strengths, stems)


def _despairs(context: str) -> bool:
    return not SELF_CONDEMNATION.isdisjoint(content_words(context)) or bool(
        UNWANTED.search(context)
    )
