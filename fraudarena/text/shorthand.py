"""What a person types in `casework play`."""

from typing import get_args

from casework.text.shorthand import Move, Slot
from fraudarena.models import Tool, Verdict

AD = Slot("ad", "ad_id", "id")
TOOL = Slot("tool", "investigation_target", choices=get_args(Tool))
JUDGEMENT = (Slot("confidence", "confidence", "number"), Slot("why", "rationale", "text"))

MOVES = (
    Move("investigate", {"action_type": "investigate"}, (AD, TOOL)),
    *(
        Move(verdict, {"action_type": "verdict", "verdict": verdict}, (AD,), JUDGEMENT)
        for verdict in get_args(Verdict)
    ),
    Move("link", {"action_type": "link_accounts"}, (AD, Slot("other_ad", "linked_ad_id", "id"))),
    Move("end_turn", {"action_type": "end_turn"}),
)
