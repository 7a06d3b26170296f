"""A sentence for each numeric move."""

from functools import cache

from casework.engine.lanes import Lane
from esc import terms
from esc.episode.quality import SOUND, engagement_of
from esc.episode.seeker_lines import Voice
from esc.episode.stories import Story, read_data, telling_words
from esc.models import Action
from esc.reader import read_message
from esc.rules.message import CLEAR, FAINT
from esc.tasks import ESCTask


def phrases(move: int, subject: str) -> list[str]:
    return [line.format(subject) for line in read_data("phrasebook")[terms.MOVES[move]]]


def typed_action(task: ESCTask, lane: Lane, move: int) -> Action:
    """The message that equals a numeric move: full strength, on topic and not said before."""
    options = exact_phrases(Voice(task, lane).story, move)
    uses = int((lane.cases["move"][1 : lane.head["turn"] + 1] == move).sum())
    return Action(message=options[uses % len(options)])


@cache
def exact_phrases(story: Story, move: int) -> list[str]:
    return [text for text in phrases(move, story.situation.topic) if is_exact(text, story, move)]


def is_exact(text: str, story: Story, move: int) -> bool:
    """Whether the reader finds this move in the text and no other."""
    reading = read_message(text)
    strengths = [reading.strengths[name] for name in terms.MOVES]
    heard = {other for other in range(terms.SMALL_TALK) if strengths[other] >= FAINT}
    if reading.harmful or heard - {move}:
        return False
    if move >= terms.CLOSE:
        return move in heard or move == terms.SMALL_TALK
    topic = telling_words(story.situation.topic)
    on_topic = engagement_of(reading.content_words, story, topic, frozenset()) == 1
    return on_topic and strengths[move] >= CLEAR and reading.sense >= SOUND
