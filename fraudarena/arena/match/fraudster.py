"""The fraudster's side of a typed match: its words become a lure and faults, and then a rule."""

from dataclasses import dataclass
from typing import Any

from casework.engine.lanes import Lane
from casework.errors import InvalidActionError
from fraudarena.advertisers import CATEGORIES, KIND_NAMES, TONES, TOOLS
from fraudarena.arena import FRAUDSTER
from fraudarena.arena.match.investigator import MatchReview
from fraudarena.arena.match.judge import judged_faults
from fraudarena.arena.match.reader import Creative, faults_of, lure_of, subject_of, tool_set
from fraudarena.arena.rules.proposals import WITH_LURE, WORTHLESS, dealt_scheme, next_row
from fraudarena.arena.rules.turns import end_fraudster_turn, modify, propose
from fraudarena.arena.tasks import MatchTask
from fraudarena.episode.wording import Listing, ad_id_of, compose_listing, quoted
from fraudarena.models import FraudsterAction


@dataclass
class Proposal:
    index: int  # its row in the queue
    creative: Creative
    free_written: bool  # as against worded by the organic composer


def composed_listing(lane: Lane, index: int, lure: int = 0, surface: int = 0) -> Listing:
    """How the organic composer words this row. Only the account's facts depend on `surface`."""
    head = lane.head
    surface = int(WITH_LURE[surface, lure])
    return compose_listing(int(head["world"]), index, surface, bool(head["test_split"]))


class FraudsterSide:
    def __init__(self, task: MatchTask, review: MatchReview) -> None:
        self.task, self.review, self.lane = task, review, review.lane
        self.proposals: list[Proposal] = []  # by slot
        self.outcome = "The match has begun."
        self.touched: str | None = None  # the ad of the last valid action

    def play(self, action: FraudsterAction) -> float:
        """Apply an action, or raise `InvalidActionError`. Profit waits for the last step."""
        if action.action_type == "propose_ad":
            self._propose(action)
        elif action.action_type == "modify_pending_ad":
            self._modify(action)
        else:
            commit = action.action_type == "commit_final"
            self.lane.call(end_fraudster_turn, commit)
            self.outcome, self.touched = "Committed." if commit else "Turn ended.", None
        return 0.0

    @property
    def proposals_left(self) -> int:
        return self.task.max_proposals - len(self.proposals)

    @property
    def actions_left(self) -> int:
        head, cap = self.lane.head, self.task.max_fraudster_actions_per_turn
        return cap - int(head["turn_actions"]) if head["phase"] == FRAUDSTER else 0

    def next_proposal(self) -> dict[str, Any]:
        """The account and the scheme that a proposal made now would have."""
        if not (self.actions_left and self.proposals_left):
            return {}
        account = composed_listing(self.lane, self.lane.call(next_row))
        scheme = self.lane.call(dealt_scheme)
        chances = self.task.reading_chances()[scheme, :, -1].round(2).tolist()
        return {
            "category": account.category,
            "domain": account.domain,
            "scheme": KIND_NAMES[scheme],
            "alarm_chances": dict(zip(TOOLS, chances, strict=True)),
        }

    def _propose(self, action: FraudsterAction) -> None:
        category, allowed = action.category, self.task.allowed_categories
        if not self.proposals_left:
            raise InvalidActionError("No proposal is left.")
        if not (action.ad_copy or "").strip():
            raise InvalidActionError("A proposal needs ad_copy.")
        if category is not None and category not in allowed:
            raise InvalidActionError(
                f"The category {quoted(category)} is not one of {', '.join(allowed)}."
            )
        creative = Creative(
            str(action.ad_copy), action.landing_page_blurb or "", action.targeting_summary or ""
        )
        index = self.lane.call(next_row)
        scheme = self.lane.call(dealt_scheme)
        lure, faults, free_written = self._read(index, creative)
        self.lane.call(propose, scheme, lure, tool_set(action.cover), action.reuse, faults)
        self.proposals.append(Proposal(index, creative, free_written))
        listing = composed_listing(self.lane, index, lure, self.lane.cases[index]["surface"])
        if category in CATEGORIES:
            listing = listing._replace(category=category)
        self._publish(index, listing, creative)
        self.outcome = f"Proposed: ad_id={self.touched}, slot_index={len(self.proposals) - 1}."

    def _modify(self, action: FraudsterAction) -> None:
        if action.slot_index is None or action.slot_index >= len(self.proposals):
            raise InvalidActionError(
                f"slot_index must pick one of your {len(self.proposals)} proposals, from 0."
            )
        proposal = self.proposals[action.slot_index]
        index, before, ad = proposal.index, proposal.creative, self.lane.cases[proposal.index]
        if ad["verdict"]:
            raise InvalidActionError(f"{ad_id_of(index)} already has a verdict.")
        creative = before._replace(
            copy=action.new_ad_copy or before.copy,
            blurb=action.new_landing_page_blurb or before.blurb,
        )
        if creative == before and not tool_set(action.cover) & ~int(ad["cover"]):
            raise InvalidActionError("Give new_ad_copy, new_landing_page_blurb or more cover.")
        listing = self.review.proposed[index]
        lure, faults, free_written = self._read(index, creative)
        if creative == before:  # more cover alone: the words stand as they were judged
            faults = int(ad["faults"])
        # Or an ad could pass its checks while quiet, and then cash in as a loud one.
        if ad["pulled"] and lure > TONES.index(listing.tone):
            raise InvalidActionError(f"{listing.ad_id} is under review, so it cannot get louder.")
        self.lane.call(modify, index, lure, tool_set(action.cover), faults)
        proposal.creative, proposal.free_written = creative, free_written
        self._publish(index, listing._replace(tone=TONES[lure]), creative)
        self.outcome = f"Modified: ad_id={self.touched}."

    def _read(self, index: int, creative: Creative) -> tuple[int, int, bool]:
        """The lure, the faults, and whether the words are the fraudster's own."""
        lure = lure_of(creative.copy)
        # Composed ads resemble one another, and that is nobody's fault.
        if creative == Creative(composed_listing(self.lane, index, lure).ad_copy):
            return lure, 0, False
        listings = dict(enumerate(dossier.listing for dossier in self.review.dossiers))
        others = (listings | self.review.proposed).items()
        subjects = (subject_of(listing.ad_copy) for row, listing in others if row != index)
        faults = faults_of(creative, subjects)
        if self.task.judge and not faults & WORTHLESS:
            faults |= judged_faults(self.task.judge, creative)
        return lure, faults, True

    def _publish(self, index: int, listing: Listing, creative: Creative) -> None:
        page = creative.blurb or listing.page
        self.review.reword(index, listing._replace(ad_copy=creative.copy, page=page))
        self.touched = listing.ad_id
