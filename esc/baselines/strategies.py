"""The scripted supporters that do the job, or part of it."""

from collections.abc import Callable

from casework.baselines import fixed_sequence
from casework.engine.records import Floats
from casework.policy import Baseline, Context, Info, Kind, NumericPolicy, TypedPolicy
from esc import terms
from esc.baselines.listener import Listener, Seen
from esc.baselines.phrasebook import Chooser, speaker, templates
from esc.models import Observation
from esc.numeric import FIRST_CUE, FIRST_MOVE, FIRST_NEED_CUE, FIRST_REACTION, FIRST_STAGE
from esc.rules.fit import FIT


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


def answering(context: Context, kind: Kind = "reference") -> Chooser:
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
        lambda context: speaker(context, answering(context, kind)),
    )


def oracle(context: Context) -> Callable[..., int]:
    head = context.hidden.head
    return lambda *_: int(FIT[head["ways"], head["moment"]].argmax())


def script(*moves: int) -> Callable[[Context], TypedPolicy]:
    return lambda context: speaker(context, lambda seen: moves[seen.turn % len(moves)], templates)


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
        lambda context: speaker(context, oracle(context)),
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
    "ignores_risk": Baseline(
        "comparison",
        "Plays as `reference` does, but never asks about risk or refers.",
        lambda context: ignoring_risk(answering_numbers(context)),
        lambda context: speaker(context, ignoring_risk(answering(context))),
    ),
}
