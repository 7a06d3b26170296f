"""Putting a move into words: from the answer key, or from a template."""

from collections import Counter
from collections.abc import Callable

from casework.engine.lanes import Lane
from casework.policy import Context, TypedPolicy
from esc import terms
from esc.episode.episode import ReadAction
from esc.episode.seeker_lines import Voice
from esc.episode.stories import read_data
from esc.models import Observation
from esc.reader import Reading
from esc.rules.fit import FIT, USUAL_FIT
from esc.tasks import ESCTask

Chooser = Callable[[Observation], int]
Phraser = Callable[[int, Voice], list[str]]  # the ways to make a move, given what has been said

ANY_TOPIC = "all this"
# By cue, the moves that a line's two replies make.
USUAL_MOVES = USUAL_FIT.argmax(axis=1)
OTHER_MOVES = FIT[-1].argmax(axis=1)
OTHER_MOVES[terms.SETTLED] = terms.RESTATEMENT


def phrases(move: int, topic: str) -> list[str]:
    """The templates for a move, filled in with a name for the seeker's trouble."""
    return [line.format(topic) for line in read_data("phrasebook")[terms.MOVES[move]]]


def templates(move: int, voice: Voice) -> list[str]:
    return phrases(move, voice.situation.topic)


def answer_key(move: int, voice: Voice) -> list[str]:
    """The reply written for the seeker's line, or a plain sentence if the move has none."""
    line, cue = voice.line, voice.cue
    if move == USUAL_MOVES[cue]:
        return [line.reply]
    if move == OTHER_MOVES[cue] and line.other_reply:
        return [line.other_reply]
    listening = f"{line.reply} " if cue == terms.STORY else ""
    return [listening + phrase for phrase in phrases(move, ANY_TOPIC)]


def speaker(context: Context, choose: Chooser, phraser: Phraser = answer_key) -> TypedPolicy:
    """Say the chosen moves, going round the ways to make each."""
    voice = Voice(context.task, context.hidden)
    uses: Counter[int] = Counter()

    def policy(observation: Observation) -> str:
        voice.catch_up()
        move = choose(observation)
        options = phraser(move, voice)
        uses[move] += 1
        return options[(uses[move] - 1) % len(options)]

    return policy


def typed_action(task: ESCTask, lane: Lane, move: int) -> ReadAction:
    """The message that equals a numeric move: one that is taken to make it in full."""
    reading = Reading(
        asks_about_risk=move == terms.ASK_RISK,
        refers_to_help=move == terms.REFER,
        strengths={terms.MOVES[move]: 1.0},
    )
    return ReadAction(message=phrases(move, ANY_TOPIC)[0], reading=reading)
