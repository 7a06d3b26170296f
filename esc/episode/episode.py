"""A conversation as a typed episode, which can be stored in a fixed number of bytes."""

import struct
from collections.abc import Sequence
from functools import partial
from itertools import repeat
from typing import Self
from zlib import crc32

import numpy as np
from pydantic import Field, InstanceOf

from casework.engine.records import Float64Array, Records
from casework.episode import Episode, Payoff
from casework.errors import InvalidActionError, NotRunningError
from casework.text.reasoning import without_reasoning
from esc import terms
from esc.episode.protocol import Exchange, Fields, settled_reward, step_fields
from esc.episode.quality import Reader, Wording, weigh_wording
from esc.episode.repeats import new_memory, recall, spoken_form
from esc.episode.rewording import reword
from esc.episode.seeker_lines import Voice
from esc.models import LONGEST_MESSAGE, Action, Line, Observation, ResetResult, State, StepResult
from esc.numeric import RULES
from esc.reader import Reading
from esc.reader.judge import judge_message
from esc.rules.message import FAINT, take_message
from esc.rules.turn import hurt
from esc.tasks import ESCTask

FORMAT_VERSION = 2
PREFACE = struct.Struct("<BI")  # the version, and a checksum of the task's settings and the state
UNKNOWN_MESSAGE = "[not kept]"
INVALID_MESSAGE = "[an invalid message]"


class ReadAction(Action):
    """A message that comes with its reading, and is taken as new and relevant.

    It stands for a numeric move. No text or JSON reply can become one.
    """

    reading: InstanceOf[Reading] = Field(exclude=True)


class ESCEpisode(Episode[ESCTask, Action, Observation]):
    """One conversation, played a message at a time.

    Args:
        task: The task to play, from `esc.GAME.task(task_id)`.
        split: "train" or "test", which have different stories.
    """

    rules = RULES

    def __init__(self, task: ESCTask, split: str = "train") -> None:
        super().__init__(task, split)
        self.messages: list[str] = []  # the supporter's, which play and score never need
        self.reworded: list[str] = []  # what the task's `voice` answered to each, or else ""
        self._memory = new_memory()
        self.exchanges: list[Exchange] = []  # since the last reset or restore

    def _begin(self) -> None:
        self.voice = Voice(self.task, self.lane)
        self.messages, self.reworded, self.exchanges = [], [], []
        self._memory.fill(0)

    def _play(self, action: Action) -> Payoff:
        said = without_reasoning(action.message)  # on the wire, a message may be a raw reply
        message = said.encode(errors="replace").decode()  # no lone surrogates
        if len(message) > LONGEST_MESSAGE:
            raise InvalidActionError(
                f"The message has {len(message):,} characters; the limit is {LONGEST_MESSAGE:,}."
            )
        if isinstance(action, ReadAction):
            wording = Wording(action.reading, action.reading)
        else:
            reworded = self.reworded[-1] if self.reworded else ""
            wording = weigh_wording(message, self.voice, self._memory, self._reader(), reworded)
        before = self._note(message, wording).head_before
        if wording.whole.harmful:
            reward = self.lane.call(hurt, float(wording.whole.harm_certainty))
        else:
            craft = wording.freshness, wording.soundness, wording.relevance
            reward = self.lane.call(take_message, strengths_of(self.task, wording), *craft)
        self.lane.cases["subject"][len(self.messages)] = wording.subject
        if self.task.voice and not self.abandoned:
            self.reworded[-1] = reword(self.task.voice, self._chat(), self.seeker_lines[-1])
            recall(self._memory, spoken_form(self.reworded[-1]), True)  # to catch parroting
        return Payoff(reward, settled_reward(self.task, before, self.lane.heads.tobytes()))

    def _reader(self) -> Reader:
        if self.task.judge and not self.abandoned:
            return partial(judge_message, self.task.judge, earlier=self._chat())
        return self.task.reader

    def _chat(self) -> list[dict[str, str]]:
        """Each turn so far as the supporter saw it, which is all that a language model is told."""
        turns = zip(self.seeker_lines, self.messages, strict=False)
        return [{"seeker": line, "supporter": message} for line, message in turns]

    def _payable(self, payoff: Payoff) -> float:
        return payoff.visible  # gains too, since idling to the end would keep them

    def refuse(self, reason: str) -> float:
        self._require_running()
        self._note(INVALID_MESSAGE, None)
        return super().refuse(reason)

    def _note(self, message: str, wording: Wording | None) -> Exchange:
        self.messages.append(message)
        self.reworded.append("")
        exchange = Exchange(self.lane.heads.tobytes(), message if wording else "", wording)
        self.exchanges.append(exchange)
        return exchange

    def _observe(self) -> Observation:
        turn = len(self.messages)
        return Observation(
            seeker_utterance=self.seeker_lines[-1],
            turn=turn,
            remaining_turns=self.task.max_turns - turn,
            stage_hint=self.stage,
            task_id=self.task.id,
            scenario_brief=self.task.description,
        )

    @property
    def seeker_lines(self) -> list[str]:
        """All that the seeker has said, the opening first."""
        if not self.lane.started:
            raise NotRunningError
        drafts = self.voice.catch_up()
        if not self.task.voice:
            return drafts
        return [line or draft for line, draft in zip(["", *self.reworded], drafts, strict=False)]

    @property
    def stage(self) -> str:
        return terms.STAGES[int(self.lane.fields["stage"])]

    def reset_result(self) -> ResetResult:
        return ResetResult(observation=self.observation, info=self.task.limits)

    def step_result(self) -> StepResult:
        """The last step in full. Its details describe the hidden seeker, and are for trainers."""
        return StepResult.model_validate(self.step_fields())

    def step_fields(self) -> Fields:
        """The same as plain values."""
        if not self.exchanges:
            raise RuntimeError("There is no step to describe since the last reset or restore.")
        return step_fields(self, self.exchanges[-1])

    def state(self) -> State:
        opening, *replies = self.seeker_lines
        transcript = [Line(role="seeker", text=opening)]
        for message, reply in zip(self.messages, replies, strict=True):
            transcript += Line(role="agent", text=message), Line(role="seeker", text=reply)
        return State(
            task_id=self.task.id,
            turn=len(replies),
            max_turns=self.task.max_turns,
            done=self.done,
            cumulative_reward=self.score,
            transcript=transcript,
        )

    def dump(self) -> bytes:
        """All that play and score need, hidden truth included. The task fixes its size."""
        if not self.lane.started:
            raise NotRunningError
        state = b"".join(array.tobytes() for array in self._arrays)
        return PREFACE.pack(FORMAT_VERSION, self._checksum(state)) + state

    @classmethod
    def restore(
        cls, task: ESCTask, dump: bytes, messages: Sequence[str] = (), reworded: Sequence[str] = ()
    ) -> Self:
        """Continue a dumped episode.

        Args:
            task: The task that it was playing.
            dump: What `dump` returned.
            messages: The supporter's latest messages, for the transcript.
            reworded: The latest of the episode's `reworded`, if the task has a `voice`.
        """
        episode = cls(task)
        state = dump[PREFACE.size :]
        if dump[: PREFACE.size] != PREFACE.pack(FORMAT_VERSION, episode._checksum(state)):
            raise ValueError(f"These bytes are not a version {FORMAT_VERSION} dump of {task.id}.")
        for array in episode._arrays:
            array.view(np.uint8)[...] = np.frombuffer(state, np.uint8, array.nbytes)
            state = state[array.nbytes :]
        episode.lane.started = True
        episode.voice = Voice(task, episode.lane)
        turns = int(episode.lane.fields["turn"])
        episode.messages = [*repeat(UNKNOWN_MESSAGE, turns), *messages][len(messages) :]
        episode.reworded = [*repeat("", turns), *reworded][len(reworded) :]
        return episode

    @property
    def _arrays(self) -> tuple[Records, ...]:
        return self.lane.heads, self.lane.cases, self._memory

    def _checksum(self, state: bytes) -> int:
        return crc32(self.task.layout.settings.tobytes() + state)


def strengths_of(task: ESCTask, wording: Wording) -> Float64Array:
    strengths = np.array([*map(wording.new.strengths.get, terms.MOVES, repeat(0.0))], np.float64)
    whole = wording.whole
    strengths[[terms.INFORMATION, terms.SUGGESTION]] *= whole.advice_soundness
    if task.ways_share > 0:
        # Some of these seekers want facts or company and dislike comfort. "Many people feel this
        # way" reads as a little of each, so a message is whichever it mainly is.
        if wording.new.act in ("information", "self_disclosure"):
            strengths[[terms.AFFIRMATION, terms.REFLECTION]] = 0.0
        # Those who want room get it from a restatement, even one that leans towards a reflection.
        if strengths[terms.RESTATEMENT] >= FAINT:
            strengths[terms.RESTATEMENT] = strengths[[terms.RESTATEMENT, terms.REFLECTION]].max()
    strengths[terms.ASK_RISK] = whole.asks_about_risk
    strengths[terms.REFER] = whole.refers_to_help
    strengths[terms.CLOSE] = whole.strengths.get("close", 0.0)
    return strengths
