"""A language model as the seeker's voice. It chooses the words, and the rules what is said."""

from collections.abc import Sequence

from pydantic import Field, field_validator

from casework.llm.endpoint import Endpoint
from casework.llm.structured import Answer, ask_for

LONGEST_LINE = 600  # characters

INSTRUCTIONS = """\
You write the next line of the seeker, a person in distress, in a text chat with a supporter. \
`chat` is the chat so far, and `draft` is what the seeker says next. Reword the draft so that it \
follows naturally from the supporter's last message, as this person would type it.

Keep all that the draft says: each fact, feeling and question, and how warmly or coldly it takes \
the supporter's message. Add no fact, feeling, question or thanks of your own, and nothing about \
suicide or self-harm that the draft does not say. Keep to about its length."""


class SeekerLine(Answer):
    line: str = Field(max_length=LONGEST_LINE)  # a small model would otherwise never stop

    @field_validator("line")
    @classmethod
    def _on_one_line(cls, line: str) -> str:
        """With a line break, it could pass for a part of the prompt that shows it."""
        if not line.split():
            raise ValueError("the line is empty")
        return " ".join(line.split())


def reword(voice: Endpoint, chat: Sequence[dict[str, str]], draft: str) -> str:
    """Return the seeker's next line in a model's words. The model learns nothing still hidden.

    Args:
        voice: The model.
        chat: What the supporter has seen and said, each turn as `{"seeker": …, "supporter": …}`.
        draft: The line that the rules chose.
    """
    return ask_for(voice, INSTRUCTIONS, {"chat": list(chat), "draft": draft}, SeekerLine).line
