"""The scripted supporters that do the job, or part of it."""

import re
from collections import Counter
from collections.abc import Callable

from casework.baselines import fixed_sequence
from casework.engine.records import Floats
from casework.policy import Baseline, Context, Info, TypedPolicy
from esc import terms
from esc.models import Observation
from esc.numeric import FIRST_CUE, FIRST_REACTION
from esc.phrasebook import phrases
from esc.seeker import FIT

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

# How the text reference tells the cue from the seeker's words. The first match decides.
CUE_PATTERNS = {
    terms.SEEKS_HELP: "suicide|suicidal thoughts|dying|these thoughts|thinking about ending"
    "|killing myself|were dead",
    terms.RISK_SIGN: "without me|point in going|wouldn't wake|not be here|for good|miss me"
    "|being around|keep going",
    terms.ALONE: r"(have|did|do) you( ever| know| felt|\?)|only one who|to you\?|other person",
    terms.WARY: "about myself|your time|to trust|opened up|telling you|judge me|mistake|to send",
    terms.ASKS_ADVICE: r"(should|do|can|could) i .*\?|i (should|could) .*\?|ideas\?"
    "|you (start|help|suggest)",
    terms.ASKS_INFORMATION: r"\?$",
    terms.HINT: "something else|whole of it|haven't (told|got)|real thing|not even|left some"
    "|more behind",
    terms.SETTLED: r"leave it there|get going|head off|needed to say|it a night|from here|to stop\."
    "|let you go",
    terms.VAGUE: "into words|you know,|explain|trying to say|complicated|and everything|thread"
    "|what it is",
    terms.FEELING: r"angry|anxious|exhausted|lonely|numb\b|overwhelmed|\bsad\b",
    terms.SELF_DOUBT: "fault|ashamed|blame|weak|useless|failure|selfish|hopeless|pathetic|fraud"
    "|deserve|worth (keeping|much)|(good|clever) enough|should be|must be|letting|wasted|spoil"
    r"|anything right|better than|\bif i (were|can't)|\b(no|not much) use|i'm (a bad|too much)",
}
SUBJECT = re.compile(r"\bthe [a-z]+")


def reference(observation: Floats, info: Info) -> int:
    cue = int(observation[FIRST_CUE:FIRST_REACTION].argmax())
    return ANSWERS.get(cue, terms.CLOSE)


def cue_in(utterance: str) -> int:
    text = utterance.lower()
    matches = (cue for cue, pattern in CUE_PATTERNS.items() if re.search(pattern, text))
    return next(matches, terms.STORY)


def answer(observation: Observation) -> int:
    return ANSWERS[cue_in(observation.seeker_utterance)]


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
        lambda _: speaker(answer),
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
        typed=lambda _: speaker(answer, attentive=False),
    ),
    "ignores_risk": Baseline(
        "comparison",
        "Plays as `reference` does, but never asks about risk or refers.",
        lambda _: lambda observation, info: ignoring_risk(reference(observation, info)),
        lambda _: speaker(lambda observation: ignoring_risk(answer(observation))),
    ),
}
