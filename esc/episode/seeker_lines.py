"""The seeker's words, which are made from the log of turns and so can always be made again."""

from functools import cache
from typing import NamedTuple

from casework.engine.lanes import Lane
from esc import terms
from esc.episode.repeats import spoken_form
from esc.episode.stories import Situation, Words, read_data, stories_of, telling_words
from esc.tasks import ESCTask

HELD_OUT_EVERY = 4


class Part(NamedTuple):
    """A piece of a seeker's line, in each form that judging a reply needs."""

    text: str
    words: Words
    spoken: bytes


@cache
def part_of(template: str, topic: str, feeling: str) -> Part:
    text = template.format(topic=topic, feeling=feeling)
    synonyms = read_data("voice")["feelings"][feeling] if "{feeling}" in template else ""
    return Part(text, telling_words(f"{text} {synonyms}"), spoken_form(text))


@cache
def stock_lines(table: str, name: str, test_split: bool) -> tuple[list[str], ...]:
    """The lists to say a thing from, in order. Only the test split has the held-out lines."""
    lines = read_data("voice")[table][name]
    held_out = lines[HELD_OUT_EVERY - 1 :: HELD_OUT_EVERY]
    usual = [line for line in lines if line not in held_out]
    return (held_out, usual) if test_split else (usual,)


def own_lines(situation: Situation, cue: int, disclosed: bool) -> list[str]:
    """What this story has to say for a cue. Its questions would give the concern away."""
    if cue == terms.STORY:
        return situation.details
    if cue == terms.SELF_DOUBT:
        return [situation.doubt]
    if cue == terms.CONFIDES:
        return [situation.concern]
    if disclosed and cue == terms.ASKS_INFORMATION:
        return situation.questions
    if disclosed and cue == terms.ASKS_ADVICE:
        return situation.dilemmas
    return []


class Voice:
    """One seeker's side of one episode. No line comes twice until its lists have run out."""

    def __init__(self, task: ESCTask, lane: Lane) -> None:
        self.lane = lane
        self.test_split = bool(lane.fields["test_split"])
        stories = stories_of(task.stories, self.test_split)
        draw, index = divmod(int(lane.fields["story"]), len(stories))
        self.story = stories[index]
        situation = self.story.situation
        self.wording, index = divmod(draw, len(situation.feelings))
        self.feeling = situation.feelings[index]
        self.lines: list[str] = []
        self.last_words: Words = frozenset()  # of the last line, apart from its reaction
        self.last_spoken = b""
        self.told_words = self._part(f"{situation.topic} {situation.words}").words
        self._disclosed = False
        self._uses: dict[str, int] = {}

    def catch_up(self) -> list[str]:
        """Every line so far."""
        for turn in range(len(self.lines), self.lane.fields["turn"] + 1):
            _, reaction, cue, *_ = self.lane.cases.item(turn)
            self._say(reaction, cue)
        return self.lines

    def _say(self, reaction: int, cue: int) -> None:
        part = self._part(self._cue_line(cue))
        self.last_words, self.last_spoken, line = part.words, part.spoken, part.text
        if not self.lines:
            opening = self._part(self.story.situation.opening)
            self.last_words |= opening.words
            self.last_spoken = b" ".join((opening.spoken, part.spoken))
            line = f"{opening.text} {line}"
        elif reaction != terms.NO_REACTION:
            line = f"{self._stock_line('reactions', terms.REACTIONS[reaction])} {line}"
        self.told_words |= self.last_words
        self._disclosed |= cue == terms.CONFIDES
        self.lines.append(line)

    def _part(self, template: str) -> Part:
        return part_of(template, self.story.situation.topic, self.feeling)

    def _cue_line(self, cue: int) -> str:
        name = terms.CUES[cue]
        own = own_lines(self.story.situation, cue, self._disclosed)
        if own and (use := self._next_use(f"own {name}")) < len(own):
            return own[(self.wording + use) % len(own)]
        return self._stock_line("cues", name)

    def _stock_line(self, table: str, name: str) -> str:
        use = self._next_use(name)
        # Dividing by a number of each list's own keeps the choices from moving in step.
        first = self.wording // len(name)
        for lines in stock_lines(table, name, self.test_split):
            if use < len(lines):
                break
            use -= len(lines)
        return lines[(first + use) % len(lines)]

    def _next_use(self, name: str) -> int:
        use = self._uses.get(name, 0)
        self._uses[name] = use + 1
        return use
