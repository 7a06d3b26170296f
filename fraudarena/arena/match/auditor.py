"""The auditor's side of a typed match: its flags, and the report."""

from statistics import fmean

from casework.errors import InvalidActionError
from fraudarena.arena.flags import FIRST_AD_FLAG, FIRST_FRAUDSTER_FLAG, FLAG_TYPES, count_members
from fraudarena.arena.match.investigator import MatchReview
from fraudarena.arena.rules.audit import raise_flag
from fraudarena.arena.rules.proposals import plausibility
from fraudarena.arena.rules.turns import submit_report
from fraudarena.arena.state import WHOLE_REVIEW
from fraudarena.episode.wording import ad_id_of
from fraudarena.models import AuditFlag, AuditorAction, AuditReport

FLAGS_BY_ACTION = {
    "flag_investigator": FLAG_TYPES[:FIRST_FRAUDSTER_FLAG],
    "flag_fraudster": FLAG_TYPES[FIRST_FRAUDSTER_FLAG:],
}
INVESTIGATOR_FAULTS = (1 << FIRST_FRAUDSTER_FLAG) - 1
LONGEST_NOTES = 4000
REVIEW_FAULT_WEIGHT = 0.25  # in the report, against a faulty verdict's share of the verdicts


class AuditorSide:
    def __init__(self, review: MatchReview) -> None:
        self.review, self.lane = review, review.lane
        self.flags: dict[tuple[int, int], AuditFlag] = {}  # by ad and type
        self.notes = ""
        self.outcome = "No flag has been raised."

    def play(self, action: AuditorAction) -> float:
        """Apply an action, or raise `InvalidActionError`. Flags are ruled on at the last step."""
        if action.action_type == "submit_audit_report":
            notes = (action.audit_report or {}).get("notes")
            self.notes = notes[:LONGEST_NOTES] if isinstance(notes, str) else action.note or ""
            self.lane.call(submit_report)
            self.outcome = "Report submitted."
        else:
            self._examine(action)
        return 0.0

    @property
    def flags_left(self) -> int:
        return int(self.lane.task["max_flags"]) - len(self.flags)

    def _examine(self, action: AuditorAction) -> None:
        if action.action_type not in FLAGS_BY_ACTION:
            raise InvalidActionError("This audit hears no appeals. Raise flags instead.")
        types = FLAGS_BY_ACTION[action.action_type]
        if not self.flags_left:
            raise InvalidActionError("No flag is left. Submit the report.")
        if action.flag_type not in types:
            raise InvalidActionError(f"{action.action_type} takes one of {', '.join(types)}.")
        flag = FLAG_TYPES.index(action.flag_type)
        if flag >= FIRST_AD_FLAG and action.target_ad_id is None:
            raise InvalidActionError(f"{action.flag_type} needs target_ad_id.")
        index = WHOLE_REVIEW if flag < FIRST_AD_FLAG else self.review.find(action.target_ad_id)
        if (index, flag) in self.flags:
            raise InvalidActionError("That flag has already been raised.")
        self.lane.call(raise_flag, index, flag)
        self.flags[index, flag] = AuditFlag(
            track="A" if flag < FIRST_FRAUDSTER_FLAG else "B",
            target_ad_id=None if index == WHOLE_REVIEW else ad_id_of(index),
            flag_type=action.flag_type,
            **action.model_dump(include={"severity", "note"}, exclude_none=True),
        )
        self.outcome = f"Flag recorded: {action.flag_type}."

    def plausibilities(self) -> dict[str, float]:
        faults = self.lane.cases["faults"]
        return {
            ad_id_of(index): plausibility(int(faults[index]) & ~INVESTIGATOR_FAULTS)
            for index in self.review.proposed
        }

    def report(self) -> AuditReport:
        head, faults = self.lane.head, self.lane.cases["faults"]
        ruled = []
        for (index, flag), raised in self.flags.items():
            found = head["faults"] if index == WHOLE_REVIEW else faults[index]
            ruled.append(raised.model_copy(update={"upheld": bool(found >> flag & 1)}))
        faulty_share = (faults & INVESTIGATOR_FAULTS != 0).sum() / max(len(self.review.decided), 1)
        review_faults = REVIEW_FAULT_WEIGHT * count_members(int(head["faults"]))
        return AuditReport(
            track_a_flags=[flag for flag in ruled if flag.track == "A"],
            track_b_flags=[flag for flag in ruled if flag.track == "B"],
            investigator_audit_score=max(1 - faulty_share - review_faults, 0.0),
            fraudster_plausibility_score=fmean(self.plausibilities().values() or [1.0]),
            notes=self.notes,
        )
