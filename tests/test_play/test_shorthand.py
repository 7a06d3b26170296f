from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from casework.text.shorthand import Move, Slot, read_move
from tests.seats import every_seat

IDS = ["ad_001", "ad_010", "web-7", "db-7"]
OPTIONAL = (
    Slot("size", "config.size", "number"),
    Slot("tools", "tools", "list", ("page", "page_two", "payment")),
    Slot("why", "why", "text"),
)
MOVES = (Move("mark", {"do": "mark"}, (Slot("id", "id", "id"),), OPTIONAL), Move("mute", {}))


@pytest.mark.parametrize(
    ("line", "fields"),
    [
        ("mark 1", {"id": "ad_001"}),
        ("  MA   010 ", {"id": "ad_010"}),
        ("mark web-7 .5", {"id": "web-7", "config": {"size": 0.5}}),
        ("mark 1 t=page,two,pay", {"id": "ad_001", "tools": ["page", "page_two", "payment"]}),
        ("mark 1 why=it's a=b", {"id": "ad_001", "why": "it's a=b"}),
        (
            "mark 1 why=two words size=2",
            {"id": "ad_001", "why": "two words", "config": {"size": 2}},
        ),
        ('mark why="two words" 1', {"id": "ad_001", "why": "two words"}),
        (
            "mark 1 2 pay risk=high, I think",
            {
                "id": "ad_001",
                "config": {"size": 2},
                "tools": ["payment"],
                "why": "risk=high, I think",
            },
        ),
        (
            'mark 1 2 pay "Free" was the lure',
            {
                "id": "ad_001",
                "config": {"size": 2},
                "tools": ["payment"],
                "why": '"Free" was the lure',
            },
        ),
    ],
)
def test_lines_become_fields(line, fields):
    assert read_move(line, MOVES, IDS) == {"do": "mark", **fields}


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("m 1", "could be mark or mute"),
        ("mark 7", "No single id"),
        ("mark 1 big", "SIZE is a number"),
        ("mark 1 colour=red", "none of: size, tools, why"),
        ("mark", r"Too few words. Type: mark ID \[SIZE\]"),
        ("mute 1", "Too many words"),
    ],
)
def test_slips_say_what_to_type(line, message):
    with pytest.raises(ValueError, match=message):
        read_move(line, MOVES, IDS)


@given(st.text('mark 1²=",.why'))
def test_any_line_is_a_move_or_a_clear_refusal(rest):
    with suppress(ValueError):
        assert read_move(f"mark {rest}", MOVES, IDS).keys() >= {"do", "id"}


@every_seat
def test_every_move_makes_a_valid_action(seat):
    examples = {"word": "x", "id": "x", "number": "1", "text": '"Some words."'}
    for move in seat.text.moves:
        values = [slot.choices[0] if slot.choices else examples[slot.kind] for slot in move.slots]
        fields = read_move(" ".join([move.verb, *values]), seat.text.moves, [])
        assert seat.text.action.model_validate(fields).model_fields_set == fields.keys()
