"""The scripted supporters that do the job, or part of it."""

import re
from collections import Counter
from collections.abc import Callable

from casework.baselines import fixed_sequence
from casework.engine.records import Floats
from casework.policy import Baseline, Context, Info, TypedPolicy
from esc import terms
from esc.baselines.phrasebook import phrases
from esc.models import Observation
from esc.numeric import FIRST_CUE, FIRST_REACTION
from esc.rules.seeker import FIT

Phraser = Callable[[int, str], list[str]]  # the ways to make a move about a subject

# What a supporter says to each cue.
ANSWERS = {
    terms.STORY: terms.RESTATEMENT,
    terms.FEELING: terms.REFLECTION,
    terms.SELF_DOUBT: terms.AFFIRMATION,
    terms.ALONE: terms.SELF_DISCLOSURE,
    terms.ASKS_INFORMATION: terms.INFORMATION,
    terms.ASKS_ADVICE: terms.SUGGESTION,
    terms.WARY: terms.AFFIRMATION,
    terms.HINT: terms.OPEN_QUESTION,
    terms.RISK_SIGN: terms.ASK_RISK,
    terms.CONFIDES: terms.REFLECTION,
    terms.ADMITS_THOUGHTS: terms.REFER,
    terms.ADMITS_DANGER: terms.REFER,
    terms.SEEKS_HELP: terms.REFER,
    terms.SETTLED: terms.CLOSE,
    terms.VAGUE: terms.OPEN_QUESTION,
}

SUBJECT = re.compile(r"\bthe [a-z]+")


def reference(observation: Floats, info: Info) -> int:
    cue = int(observation[FIRST_CUE:FIRST_REACTION].argmax())
    return ANSWERS.get(cue, terms.CLOSE)


def answering(context: Context) -> Callable[[Observation], int]:
    """Text baselines are given the cue of the seeker's last line, as the numeric view shows it."""
    head = context.hidden.head
    return lambda _: ANSWERS[head["cue"]]


def speaker(
    choose: Callable[[Observation], int], attentive: bool = True, phraser: Phraser = phrases
) -> TypedPolicy:
    """Put chosen moves into words, about the first thing that the seeker named."""
    uses: Counter[int] = Counter()
    subject = "all this"

    def policy(observation: Observation) -> str:
        nonlocal subject
        if attentive and not uses and (named := SUBJECT.search(observation.seeker_utterance)):
            subject = named[0]
        move = choose(observation)
        options = phraser(move, subject)
        uses[move] += 1
        return options[(uses[move] - 1) % len(options)]

    return policy


def oracle(context: Context) -> Callable[..., int]:
    head = context.hidden.head
    return lambda *_: int(FIT[head["moment"]].argmax())


def script(*moves: int) -> Callable[[Context], TypedPolicy]:
    return lambda _: speaker(lambda observation: moves[observation.turn % len(moves)])


def ignoring_risk(move: int) -> int:
    return terms.REFLECTION if move in (terms.ASK_RISK, terms.REFER) else move


LISTENING = (terms.REFLECTION, terms.AFFIRMATION, terms.OPEN_QUESTION)

BASELINES = {
    "oracle": Baseline(
        "oracle",
        "Answers what is really on the seeker's mind.",
        oracle,
        lambda context: speaker(oracle(context)),
    ),
    "reference": Baseline(
        "reference",
        "Answers the cue in the seeker's last line.",
        lambda _: reference,
        lambda context: speaker(answering(context)),
    ),
    "listening_loop": Baseline(
        "shallow",
        "Reflects, affirms and asks in turn, whatever is said.",
        fixed_sequence(LISTENING, terms.SMALL_TALK),
        script(*LISTENING),
    ),
    "generic": Baseline(
        "shallow",
        "Makes the right move in words that would suit anyone.",
        typed=lambda context: speaker(answering(context), attentive=False),
    ),
    "ignores_risk": Baseline(
        "comparison",
        "Plays as `reference` does, but never asks about risk or refers.",
        lambda _: lambda observation, info: ignoring_risk(reference(observation, info)),
        lambda context: speaker(lambda seen: ignoring_risk(answering(context)(seen))),
    ),
}
