"""Moves as a person types them, such as `reject 3 0.9`, in place of the JSON that models write."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

NAME = re.compile(r"(\w+)=")
QUOTED = re.compile(r'"([^"]*)" ?(.*)')
TRAILING_NUMBER = re.compile(r"\d+$")


@dataclass(frozen=True)
class Slot:
    """One value of a move, typed in its place or as `name=value`."""

    name: str
    field: str  # of the action; "a.b" is the key b of the field a
    # An `id` may be cut to its number, a `list` has commas, and `text` is the rest of the line.
    kind: Literal["word", "id", "number", "list", "text"] = "word"
    choices: Sequence[str] = ()

    def read(self, typed: str, ids: Collection[str]) -> Any:
        if self.kind == "id":
            return full_id(typed, ids)
        if self.kind == "number":
            return number(typed, self.name)
        if self.kind == "list":
            return [choose(part, self.choices) for part in typed.split(",")]
        return choose(typed, self.choices) if self.choices else typed


@dataclass(frozen=True)
class Move:
    verb: str
    fixed: Mapping[str, Any]  # the fields that the verb itself sets
    required: tuple[Slot, ...] = ()
    optional: tuple[Slot, ...] = ()

    @property
    def slots(self) -> tuple[Slot, ...]:
        return self.required + self.optional

    @property
    def usage(self) -> str:
        required = (slot.name.upper() for slot in self.required)
        return " ".join([self.verb, *required, *(f"[{s.name.upper()}]" for s in self.optional)])


def read_move(line: str, moves: Sequence[Move], ids: Collection[str]) -> dict[str, Any]:
    """The fields of the action that a line stands for, or a `ValueError` that says what to type."""
    verb, _, rest = " ".join(line.split()).partition(" ")
    by_verb = {move.verb: move for move in moves}
    move = by_verb[choose(verb, by_verb)]
    fields = dict(move.fixed)
    for slot, typed in typed_values(move, rest):
        outer, _, key = slot.field.rpartition(".")
        (fields.setdefault(outer, {}) if outer else fields)[key] = slot.read(typed, ids)
    return fields


def typed_values(move: Move, rest: str) -> list[tuple[Slot, str]]:
    open_slots = {slot.name: slot for slot in move.slots}
    values = []
    while rest:
        if not open_slots:
            raise ValueError(f"Too many words. Type: {move.usage}")
        slot = next(iter(open_slots.values()))
        named = NAME.match(rest)
        if named and (slot.kind != "text" or named[1] in open_slots):  # prose may hold an "="
            slot, rest = open_slots[choose(named[1], open_slots)], rest[named.end() :]
        del open_slots[slot.name]
        typed, rest = split_text(rest, open_slots) if slot.kind == "text" else split_word(rest)
        values.append((slot, typed))
    if any(slot.name in open_slots for slot in move.required):
        raise ValueError(f"Too few words. Type: {move.usage}")
    return values


def split_word(line: str) -> tuple[str, str]:
    word, _, rest = line.partition(" ")
    return word, rest


def split_text(line: str, open_names: Collection[str]) -> tuple[str, str]:
    """Text ends at its closing quote, or else where another value is named."""
    quoted = QUOTED.fullmatch(line)
    if quoted and (open_names or not quoted[2]):
        return quoted[1], quoted[2]
    ends = (line.index(f" {name}=") for name in open_names if f" {name}=" in line)
    end = min(ends, default=len(line))
    return line[:end], line[end + 1 :]


def choose(typed: str, choices: Collection[str]) -> str:
    """The one choice that equals what was typed, or else starts with it, or else contains it."""
    for fits in (str.__eq__, str.startswith, str.__contains__):
        fitting = [choice for choice in choices if fits(choice.lower(), typed.lower())]
        if len(fitting) == 1:
            return fitting[0]
        if fitting:
            raise ValueError(f"{typed!r} could be {' or '.join(fitting)}.")
    raise ValueError(f"{typed!r} is none of: {', '.join(choices)}.")


def full_id(typed: str, ids: Collection[str]) -> str:
    if typed in ids or not typed.isdecimal():
        return typed
    endings = ((known, TRAILING_NUMBER.search(known)) for known in ids)
    fitting = [known for known, ending in endings if ending and int(ending[0]) == int(typed)]
    if len(fitting) != 1:
        raise ValueError(f"No single id ends in {typed}. Type the whole id.")
    return fitting[0]


def number(typed: str, name: str) -> float:
    try:
        return int(typed) if typed.isdecimal() else float(typed)
    except ValueError:
        raise ValueError(f"{name.upper()} is a number, not {typed!r}.") from None


def cheat_sheet(moves: Sequence[Move]) -> list[str]:
    """A line for each move, and then one for each set of choices."""
    slots = (slot for move in moves for slot in move.slots if slot.choices)
    choices = dict.fromkeys(f"{slot.name.upper()}: {', '.join(slot.choices)}" for slot in slots)
    return [*(move.usage for move in moves), *choices]
