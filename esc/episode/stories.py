"""The situations that seekers are in, and the lines that they can say."""

import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

DATA = Path(__file__).parents[1] / "data"
STORY_FILES = ("work_stress_venting", "guarded_relationship", "crisis_fragile_trust")
HELD_OUT_EVERY = 4

Entry = TypeVar("Entry")


class Line(NamedTuple):
    """Something that a seeker says. The replies are the answer key, which only baselines read."""

    text: str
    reply: str = ""  # what suits most people
    other_reply: str = ""  # what suits a seeker who is put off by that


@dataclass(frozen=True, eq=False)
class Situation:
    """One story. Its lines are listed by cue."""

    split: str
    topic: str  # a name for the trouble, such as "the debt"
    feelings: list[str]
    opening: str
    lines: dict[str, list[list[str]]]
    later_lines: dict[str, list[list[str]]]  # these would give the concern away, so they follow it
    answers: dict[str, str]  # to the supporter's questions, by subject
    has_other_replies: bool = False  # `hard_to_read` draws from the stories that do

    @property
    def concern(self) -> str:
        """What the seeker has not told anyone."""
        return self.lines["confides"][0][0]


@cache
def read_data(name: str) -> dict[str, Any]:
    """The contents of `esc/data/<name>.toml`."""
    return tomllib.loads((DATA / f"{name}.toml").read_text(encoding="utf-8"))


@cache
def situations_of(stories: str, test_split: bool) -> tuple[Situation, ...]:
    """The situations that a task's `stories` setting stands for, in one split."""
    if stories not in STORY_FILES:
        every = (each for name in STORY_FILES for each in situations_of(name, test_split))
        return tuple(situation for situation in every if situation.has_other_replies)
    split = "test" if test_split else "train"
    entries = read_data(f"stories/{stories}")["situation"]
    return tuple(Situation(**entry) for entry in entries if entry["split"] == split)


def shares_of(entries: list[Entry], test_split: bool) -> tuple[list[Entry], ...]:
    """The lists to say a stock thing from, in order. Only the test split has the held-out ones."""
    held_out = entries[HELD_OUT_EVERY - 1 :: HELD_OUT_EVERY]
    usual = [entry for entry in entries if entry not in held_out]
    return (held_out, usual) if test_split else (usual,)
