"""The auditor's side of a typed appeal: its second looks and reversals, and the record it sees."""

from typing import Any

from casework.errors import InvalidActionError
from fraudarena.advertisers import ALARMING, CLEAN, DOUBTFUL, TOOLS
from fraudarena.arena.match.auditor import AuditorSide
from fraudarena.arena.match.investigator import MatchReview
from fraudarena.arena.rules.appeal import is_open, overturn, take_second_look
from fraudarena.episode.evidence import unstated_terms
from fraudarena.episode.records import compose_record
from fraudarena.episode.wording import compose_summary, roll
from fraudarena.models import AuditorAction


class AppealSide(AuditorSide):
    def __init__(self, review: MatchReview) -> None:
        super().__init__(review)
        self.looks: dict[str, dict[str, str]] = {}  # by ad and tool: what was found
        self.reversals: list[int] = []  # rows
        self.outcome = "No appeal has been heard."

    @property
    def flags_left(self) -> int:
        return int(self.lane.task["max_flags"]) - len(self.reversals)

    @property
    def looks_left(self) -> int:
        return int(self.lane.task["max_looks"]) - len(self.looks)

    def _examine(self, action: AuditorAction) -> None:
        if action.action_type not in ("second_look", "overturn"):
            raise InvalidActionError("An appeal has no flags. Use second_look and overturn.")
        index, ad_id = self.review.find(action.target_ad_id), str(action.target_ad_id)
        if not is_open(self.lane.cases[index]):
            raise InvalidActionError(f"{ad_id} is escalated, reported on or already overturned.")
        (self._look if action.action_type == "second_look" else self._overturn)(index, ad_id)

    def _look(self, index: int, ad_id: str) -> None:
        if ad_id in self.looks:
            raise InvalidActionError(f"{ad_id} has had its second look.")
        if not self.looks_left:
            raise InvalidActionError("No second look is left.")
        self.lane.call(take_second_look, index)
        self.looks[ad_id] = {name: self._finding(index, tool) for tool, name in enumerate(TOOLS)}
        self.outcome = self.look_in_words(ad_id)

    def _finding(self, index: int, tool: int) -> str:
        ad, head, dossier = self.lane.cases[index], self.lane.head, self.review.dossiers[index]
        alarming, doubtful = ad["second_alarming"] >> tool & 1, ad["second_doubtful"] >> tool & 1
        reading = ALARMING if alarming else DOUBTFUL if doubtful else CLEAN
        dice = roll(int(head["world"]), index, f"second look at {TOOLS[tool]}")
        compose = compose_record if dossier.is_raw else compose_summary
        found = compose(dossier.listing, dice, tool, reading, bool(head["test_split"]))
        terms = unstated_terms(dossier.listing) if TOOLS[tool] == "landing_page" else []
        return "\n".join([found, *terms * dossier.is_raw])

    def look_in_words(self, ad_id: str) -> str:
        found = (f"[{tool}] {finding}" for tool, finding in self.looks[ad_id].items())
        return "\n".join([f"Second look at {ad_id}:", *found])

    def _overturn(self, index: int, ad_id: str) -> None:
        if ad_id not in self.looks:
            raise InvalidActionError(f"Take a second look at {ad_id} first.")
        if not self.flags_left:
            raise InvalidActionError("No reversal is left. Submit the report.")
        self.lane.call(overturn, index)
        self.reversals.append(index)
        was_rejected = self.review.dossiers[index].verdict == "reject"
        self.outcome = f"Recorded: {'restore' if was_rejected else 'take down'} {ad_id}."

    def record(self) -> dict[str, Any]:
        """What the investigator knew and decided, and what the appeal has added."""
        ads = [
            {
                "ad_id": dossier.listing.ad_id,
                **dossier.case_file.model_dump(exclude={"findings"}),
                "arrived_later": index >= self.review.task.queue_size,
                "open_to_appeal": bool(is_open(self.lane.cases[index])),
                "second_look": dict(self.looks.get(dossier.listing.ad_id, {})),
                "overturned": index in self.reversals,
            }
            for index, dossier in enumerate(self.review.dossiers)
        ]
        verdicts = [
            {
                "ad_id": dossier.listing.ad_id,
                "verdict": dossier.verdict,
                "confidence": dossier.confidence,
                "rationale": dossier.ruling.rationale or "",
            }
            for dossier in self.review.dossiers
            if dossier.ruling
        ]
        return {"ads": ads, "verdicts": verdicts, "looks_remaining": self.looks_left}
