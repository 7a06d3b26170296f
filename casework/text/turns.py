"""Playing the actions of one reply in order, and answering them together."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

from casework.errors import InvalidActionError
from casework.game import TextView
from casework.text.replies import read_reply, typed_action


class Seat(Protocol):
    """One player's side of an episode."""

    def step(self, action: Any) -> float: ...

    def refuse(self, reason: str) -> float: ...

    @property
    def error(self) -> str | None: ...

    @property
    def done(self) -> bool: ...

    @property
    def turn_ended(self) -> bool: ...


class Played(NamedTuple):
    """What came of one reply."""

    reward: float = 0.0
    valid_actions: int = 0
    earlier_news: Sequence[str] = ()  # of each action that was played, except the last
    unplayed: int = 0  # actions after that last one
    note: str = ""  # says what was not played, and why

    def prompt(self, text: TextView, seat: Seat, whole: bool = False) -> str:
        """The one answer to the reply: what has changed, or else the `whole` prompt again."""
        lines = [text.whole_prompt(seat)] if whole else [*self.earlier_news, text.update(seat)]
        return "\n".join([*lines, self.note] if self.note else lines)


def play_reply(text: TextView, seat: Seat, reply: object) -> Played:
    """Play a reply's actions, up to an invalid one or the end of the turn.

    Args:
        text: The text view.
        seat: Who plays them, which the view can put into words.
        reply: Anything that `read_reply` takes. One that holds no action costs a step.
    """
    try:
        entries, passed_over = read_reply(text.action, reply, text.read)
    except InvalidActionError as error:
        return Played(seat.refuse(str(error)))
    reward, news, notes = 0.0, [], []
    for number, entry in enumerate(entries, 1):
        try:
            action = typed_action(text.action, entry)
        except InvalidActionError as error:
            reward += seat.refuse(str(error))
        else:
            reward += seat.step(action)
        if number == len(entries):
            break
        if reason := reason_to_stop(text, seat, number):
            notes.append(f"Not played, because {reason}: {span(number + 1, len(entries))}.")
            break
        news.append(text.update(seat).rsplit("\n", 1)[0])  # its status line is out of date
    if passed_over:
        notes.append(
            f"Not played: {passed_over} that you wrote before other words. "
            "Only the last action or array of a reply counts."
        )
    valid_actions = number - (seat.error is not None)
    return Played(reward, valid_actions, news, len(entries) - number, "\n".join(notes))


def reason_to_stop(text: TextView, seat: Seat, number: int) -> str | None:
    if seat.error is not None:
        return f"action {number} was invalid"
    if seat.done:
        return "the episode is over"
    return "your turn ended" if seat.turn_ended or not text.several_actions else None


def span(first: int, last: int) -> str:
    return f"action {first}" if first == last else f"actions {first} to {last}"
