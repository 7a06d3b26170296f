"""The situations that seekers are in, and the words that set each one apart."""

import tomllib
from collections import Counter
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from esc.reader import content_words

DATA = Path(__file__).parents[1] / "data"

Words = frozenset[str]


@dataclass(frozen=True, eq=False)
class Situation:
    split: str
    topic: str  # the story's name for its trouble
    feelings: list[str]
    words: str  # other words for what the opening says
    opening: str
    details: list[str]
    doubt: str
    concern: str
    questions: list[str]
    dilemmas: list[str]

    @property
    def vocabulary(self) -> Words:
        facts = (self.topic, self.words, self.opening, *self.details, self.concern)
        return telling_words(" ".join(facts))


class Marks(NamedTuple):
    """The words that point to one situation."""

    own: Words  # found in no other situation
    topic: Words

    def matches(self, words: Words) -> int:
        """Naming the topic counts twice."""
        return len(words & self.own) + len(words & self.topic)


@dataclass(frozen=True, eq=False)
class Story:
    """A situation among the others of its task and split."""

    situation: Situation
    marks: Marks
    rivals: tuple[Marks, ...]
    rival_words: Words


@cache
def read_data(name: str) -> dict[str, Any]:
    return tomllib.loads((DATA / f"{name}.toml").read_text(encoding="utf-8"))


@cache
def common_words() -> Words:
    return content_words(read_data("voice")["common_words"])


def telling_words(text: str) -> Words:
    return content_words(text) - common_words()


@cache
def stories_of(name: str, test_split: bool) -> tuple[Story, ...]:
    split = "test" if test_split else "train"
    entries = read_data(name)["situation"]
    situations = [Situation(**entry) for entry in entries if entry["split"] == split]
    uses = Counter(word for situation in situations for word in situation.vocabulary)
    marks = {}
    for situation in situations:
        topic = telling_words(situation.topic)
        own = topic.union(word for word in situation.vocabulary if uses[word] == 1)
        marks[situation] = Marks(own, topic)
    stories = []
    for situation, own_marks in marks.items():
        rivals = tuple(other for other in marks.values() if other is not own_marks)
        rival_words = frozenset().union(*(rival.own for rival in rivals))
        stories.append(Story(situation, own_marks, rivals, rival_words))
    return tuple(stories)
