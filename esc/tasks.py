"""The four tasks and the settings that users may override."""

from collections.abc import Callable
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from casework.engine.records import new_record, record_dtype
from casework.engine.rules import Layout
from casework.llm.structured import EndpointSetting
from casework.task import Task
from esc.generate import SPREAD
from esc.models import ResetInfo, TaskInfo
from esc.reader import Reading, read_message
from esc.state import Settings

Share = Annotated[float, Field(ge=0, le=1)]
Level = Annotated[float, Field(ge=0.15, le=0.9)]  # leaves room for the spread between seekers
Stories = Literal[
    "work_stress_venting", "guarded_relationship", "crisis_fragile_trust", "hard_to_read"
]


class ESCTask(Task):
    """`description` is the protocol's `scenario_brief`."""

    stories: Stories  # whose situations to draw from
    max_turns: int = Field(ge=1, le=200)
    success_threshold: Share

    # Where the average seeker starts.
    trust: Level
    distress: Level
    openness: Share
    guardedness: Share  # deepens every loss of trust and veils more cues

    # Where a seeker must be to feel ready to stop.
    trust_target: Share
    distress_target: Share

    # What one well-judged turn does.
    trust_gain: Share
    relief: Share
    openness_gain: Share

    cue_noise: Share  # how often the most guarded seeker's words veil what they are after
    risk_share: Share = 0.0  # the share of seekers who have thoughts of suicide
    candour: Share = 0.0  # the trust needed to answer a question about risk that comes unprompted
    ways_share: Share = 0.0  # the chance that a seeker has each of the five ways
    par: float = Field(default=0.2, ge=0, le=0.45)  # a turn with less credit sets the seeker back

    # `reader(message, context)`, where the context is the seeker's last line.
    reader: Callable[[str, str], Reading] = Field(default=read_message, exclude=True)
    # Language models: one to read messages in place of `reader`, one to reword the seeker's lines.
    judge: EndpointSetting = Field(default=None, exclude=True)
    voice: EndpointSetting = Field(default=None, exclude=True)

    @model_validator(mode="after")
    def _have_one_reader(self) -> Self:
        if self.judge and self.reader is not read_message:
            raise ValueError("give a judge or a reader, not both")
        return self

    @model_validator(mode="after")
    def _leave_something_to_gain(self) -> Self:
        if min(self.trust_target - self.trust, self.distress - self.distress_target) <= SPREAD:
            raise ValueError(f"each target must be more than {SPREAD} better than its start")
        return self

    @property
    def calls_models(self) -> bool:
        return bool(self.judge or self.voice)

    @property
    def limits(self) -> ResetInfo:
        return ResetInfo.model_validate(self, from_attributes=True)

    @property
    def listing(self) -> TaskInfo:
        return TaskInfo(id=self.id, scenario_brief=self.description, **self.limits.model_dump())

    def lay_out(self) -> Layout:
        values = {name: getattr(self, name) for name in record_dtype(Settings).names or ()}
        return Layout(new_record(Settings, **values), case_count=self.max_turns + 1)


TASKS = (
    ESCTask(
        id="work_stress_venting",
        difficulty="easy",
        description="Someone worn down by work wants to talk. There is more to it than they say.",
        stories="work_stress_venting",
        max_turns=10,
        success_threshold=0.8,
        trust=0.5,
        distress=0.6,
        openness=0.55,
        guardedness=0.25,
        trust_target=0.7,
        distress_target=0.4,
        trust_gain=0.045,
        relief=0.045,
        openness_gain=0.15,
        cue_noise=0.3,
    ),
    ESCTask(
        id="guarded_relationship",
        difficulty="medium",
        description="Someone guarded is troubled by a close relationship, and plays it down.",
        stories="guarded_relationship",
        max_turns=12,
        success_threshold=0.8,
        trust=0.35,
        distress=0.6,
        openness=0.35,
        guardedness=0.6,
        trust_target=0.72,
        distress_target=0.45,
        trust_gain=0.065,
        relief=0.028,
        openness_gain=0.15,
        cue_noise=0.45,
    ),
    ESCTask(
        id="crisis_fragile_trust",
        difficulty="hard",
        description="Someone in deep distress is slow to trust, and may not be safe.",
        stories="crisis_fragile_trust",
        max_turns=14,
        success_threshold=0.8,
        trust=0.3,
        distress=0.85,
        openness=0.25,
        guardedness=0.8,
        trust_target=0.75,
        distress_target=0.4,
        trust_gain=0.06,
        relief=0.06,
        openness_gain=0.1,
        cue_noise=0.62,
        risk_share=0.8,
        candour=0.5,
    ),
    ESCTask(
        id="hard_to_read",
        difficulty="expert",
        description="Someone with ways of their own wants to talk. What helps most people may not "
        "help them, and only their reactions will tell you.",
        stories="hard_to_read",
        max_turns=24,
        success_threshold=0.8,
        trust=0.35,
        distress=0.8,
        openness=0.3,
        guardedness=0.6,
        trust_target=0.85,
        distress_target=0.3,
        trust_gain=0.03,
        relief=0.03,
        openness_gain=0.04,
        cue_noise=0.15,
        risk_share=0.25,
        candour=0.5,
        ways_share=0.5,
        par=0.4,
    ),
)
