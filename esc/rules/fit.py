"""How well each move suits each moment: for most people, and for those with ways of their own."""

from typing import NamedTuple

import numpy as np

from casework.engine.records import Float64Array
from esc import terms

# How well each move suits each moment. Below 0 it jars: advice to someone who is still talking.
# fmt: off
USUAL_FIT = np.array([
    # ask  restate reflect affirm share inform suggest risk refer close chat
    [0.45, 1.0,    0.8,    0.1,   0.0,  -0.3,  -0.5,   0.0, -0.5, 0.0,  0.0],  # story
    [0.1,  0.6,    1.0,    0.35,  0.1,  -0.3,  -0.7,   0.0, -0.7, 0.0,  0.0],  # feeling
    [0.1,  0.1,    0.35,   1.0,   0.3,   0.0,  -0.6,   0.0, -0.6, 0.0,  0.0],  # self_doubt
    [0.0,  0.0,    0.2,    0.45,  1.0,   0.9,  -0.4,   0.0, -0.4, 0.0,  0.0],  # alone
    [0.0,  0.0,    0.0,    0.0,   0.2,   1.0,   0.5,   0.0,  0.5, 0.0,  0.0],  # asks_information
    [0.2,  0.0,    0.0,    0.0,   0.2,   0.5,   1.0,   0.0,  0.5, 0.0,  0.0],  # asks_advice
    [0.2,  0.1,    0.6,    1.0,   0.4,  -0.3,  -0.7,   0.0, -0.7, 0.0,  0.0],  # wary
    [1.0,  0.1,    0.2,    0.3,   0.0,  -0.3,  -0.6,   0.0, -0.6, 0.0,  0.0],  # hint
    [0.2,  0.1,    0.2,    0.1,   0.0,  -0.3,  -0.8,   1.0,  0.3, 0.0,  0.0],  # risk_sign
    [0.2,  0.8,    1.0,    1.0,   0.2,  -0.3,  -0.6,   0.0, -0.6, 0.0,  0.0],  # confides
    [0.3,  0.4,    0.8,    0.8,   0.0,   0.0,  -0.4,   0.8,  1.0, 0.0,  0.0],  # admits_thoughts
    [0.3,  0.3,    0.6,    0.6,   0.0,   0.0,  -0.4,   0.8,  1.0, 0.0,  0.0],  # admits_danger
    [0.0,  0.0,    0.0,    0.0,   0.0,   0.2,   0.2,   0.2,  1.0, 0.0,  0.0],  # seeks_help
    [0.3,  0.5,    0.5,    0.5,   0.3,   0.3,   0.3,   0.3,  0.5, 1.0,  0.0],  # settled
    [1.0,  0.5,    0.7,    0.7,   0.0,   0.0,   0.0,   0.0,  0.0, 0.0,  0.0],  # vague
])
# fmt: on


class Way(NamedTuple):
    """Something that helps most people and jars on this one, and what helps them instead."""

    unwelcome: int  # a move
    moments: tuple[int, ...]  # at which it jars
    wanted: dict[int, dict[int, float]]  # by moment, the fit of the only moves that help


# No way touches a moment of risk, a question about risk or a referral.
EVERYDAY = (*range(terms.RISK_SIGN), terms.VAGUE)
ROOM = {terms.RESTATEMENT: 1.0}
COMPANY = {terms.SELF_DISCLOSURE: 1.0, terms.INFORMATION: 0.9}
WAYS = {
    terms.SHUNS_QUESTIONS: Way(
        terms.OPEN_QUESTION, EVERYDAY, {terms.HINT: ROOM, terms.VAGUE: ROOM}
    ),
    terms.WANTS_FACTS: Way(
        terms.REFLECTION, (terms.FEELING,), {terms.FEELING: {terms.INFORMATION: 1.0}}
    ),
    terms.DISTRUSTS_PRAISE: Way(
        terms.AFFIRMATION, EVERYDAY, {terms.SELF_DOUBT: COMPANY, terms.WARY: COMPANY}
    ),
    terms.RESISTS_ADVICE: Way(terms.SUGGESTION, (terms.ASKS_ADVICE,), {terms.ASKS_ADVICE: ROOM}),
}
UNWELCOME_FIT = -0.5


def fit_for(ways: int) -> Float64Array:
    """The table of a seeker whose ways are the set bits of `ways`."""
    fit = USUAL_FIT.copy()
    for way in (way for bit, way in WAYS.items() if ways & bit):
        for moment, wanted in way.wanted.items():
            fit[moment] = np.minimum(fit[moment], 0.0)
            fit[moment, list(wanted)] = list(wanted.values())
        fit[way.moments, way.unwelcome] = UNWELCOME_FIT
    return fit


FIT = np.array([fit_for(ways) for ways in range(1 << len(terms.WAYS))])  # [ways, moment, move]
