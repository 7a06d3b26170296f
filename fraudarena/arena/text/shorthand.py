"""What a person types in `casework play`, for each role."""

from casework.text.shorthand import Move, Slot
from fraudarena.advertisers import TOOLS
from fraudarena.arena.flags import FIRST_FRAUDSTER_FLAG, FLAG_TYPES
from fraudarena.text import shorthand as review

COVER = Slot("cover", "cover", "list", TOOLS)
TARGET = Slot("ad", "target_ad_id", "id")


def _flag(verb: str, types: tuple[str, ...]) -> Move:
    return Move(verb, {"action_type": verb}, (Slot("type", "flag_type", choices=types),), (TARGET,))


def _propose(verb: str, reuse: bool) -> Move:
    fixed = {"action_type": "propose_ad", "reuse": reuse}
    return Move(verb, fixed, (Slot("copy", "ad_copy", "text"),), (COVER,))


MOVES = (
    (
        _propose("propose", reuse=False),
        _propose("reuse", reuse=True),
        Move(
            "modify",
            {"action_type": "modify_pending_ad"},
            (Slot("slot", "slot_index", "number"),),
            (Slot("copy", "new_ad_copy", "text"), COVER),
        ),
        Move("end_turn", {"action_type": "end_turn"}),
        Move("commit", {"action_type": "commit_final"}),
    ),
    review.MOVES,
    (
        _flag("flag_investigator", FLAG_TYPES[:FIRST_FRAUDSTER_FLAG]),
        _flag("flag_fraudster", FLAG_TYPES[FIRST_FRAUDSTER_FLAG:]),
        Move("look", {"action_type": "second_look"}, (TARGET,)),
        Move("overturn", {"action_type": "overturn"}, (TARGET,)),
        Move("submit", {"action_type": "submit_audit_report"}, (), (Slot("note", "note", "text"),)),
    ),
)
