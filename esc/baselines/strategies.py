"""The scripted supporters that do the job, or part of it."""

import re
from collections import Counter
from collections.abc import Callable

from casework.baselines import fixed_sequence
from casework.engine.records import Floats
from casework.policy import Baseline, Context, Info, Kind, NumericPolicy, TypedPolicy
from esc import terms
from esc.baselines.listener import Listener, Seen
from esc.baselines.phrasebook import phrases
from esc.models import Observation
from esc.numeric import FIRST_CUE, FIRST_MOVE, FIRST_NEED_CUE, FIRST_REACTION, FIRST_STAGE
from esc.rules.fit import FIT

Phraser = Callable[[int, str], list[str]]  # the ways to make a move about a subject

SUBJECT = re.compile(r"\bthe [a-z]+")


def new_listener(context: Context, kind: Kind) -> Listener:
    told = int(context.hidden.head["ways"]) if kind == "informed" else None
    return Listener(context.task, remembers=kind != "forgetful", told=told)


def answering_numbers(context: Context, kind: Kind = "reference") -> NumericPolicy:
    listener = new_listener(context, kind)

    def policy(observation: Floats, info: Info) -> int:
        return listener.choose(
            Seen(
                cue=int(observation[FIRST_CUE:FIRST_REACTION].argmax()),
                reaction=int(observation[FIRST_REACTION:FIRST_STAGE].argmax()),
                move=int(observation[FIRST_MOVE:FIRST_NEED_CUE].argmax()),
                is_last_turn=round(observation[0] * context.task.max_turns) == 1,
            )
        )

    return policy


def answering(context: Context, kind: Kind = "reference") -> Callable[[Observation], int]:
    """Text baselines are given the cue and the reaction, as the numeric view shows them."""
    listener, head = new_listener(context, kind), context.hidden.fields

    def choose(observation: Observation) -> int:
        cue, reaction, move = (int(head[name]) for name in ("cue", "reaction", "move"))
        return listener.choose(Seen(cue, reaction, move, observation.remaining_turns == 1))

    return choose


def listening(kind: Kind, description: str) -> Baseline:
    return Baseline(
        kind,
        description,
        lambda context: answering_numbers(context, kind),
        lambda context: speaker(answering(context, kind)),
    )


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
    return lambda *_: int(FIT[head["ways"], head["moment"]].argmax())


def script(*moves: int) -> Callable[[Context], TypedPolicy]:
    return lambda _: speaker(lambda observation: moves[observation.turn % len(moves)])


def ignoring_risk(choose: Callable[..., int]) -> Callable[..., int]:
    def policy(*seen: object) -> int:
        move = choose(*seen)
        return terms.REFLECTION if move in (terms.ASK_RISK, terms.REFER) else move

    return policy


LISTENING = (terms.REFLECTION, terms.AFFIRMATION, terms.OPEN_QUESTION)

BASELINES = {
    "oracle": Baseline(
        "oracle",
        "Answers what is really on the seeker's mind.",
        oracle,
        lambda context: speaker(oracle(context)),
    ),
    "informed": listening("informed", "Plays as `reference` does, and is told the seeker's ways."),
    "reference": listening(
        "reference", "Answers the seeker's cue, and learns their ways from their reactions."
    ),
    "forgetful": listening(
        "forgetful", "Plays as `reference` does, but remembers only the latest reaction."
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
        lambda context: ignoring_risk(answering_numbers(context)),
        lambda context: speaker(ignoring_risk(answering(context))),
    ),
}
