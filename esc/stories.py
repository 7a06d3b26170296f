"""The situations that seekers are in, and the words that set each one apart."""

import tomllib
from collections import Counter
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from esc.reader import content_words

DATA = Path(__file__).with_name("data")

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


@dataclass(frozen=True, eq=False)
class Story:
    """A situation among the others of its task and split."""

    situation: Situation
    own_words: Words  # found in no other situation, or naming this one's topic
    rival_words: Words  # the same for all the others together
    rival_count: int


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
    everyone = [Situation(**entry) for entry in read_data(name)["situation"]]
    uses = Counter(word for situation in everyone for word in situation.vocabulary)
    own_words = {
        situation: telling_words(situation.topic).union(
            word for word in situation.vocabulary if uses[word] == 1
        )
        for situation in everyone
        if (situation.split == "test") == test_split
    }
    all_words = frozenset().union(*own_words.values())
    return tuple(
        Story(situation, own, all_words - own, len(own_words) - 1)
        for situation, own in own_words.items()
    )
