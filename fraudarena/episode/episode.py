"""A review as a typed episode: any move on any ad, in any order."""

from typing import Any

from casework.engine.lanes import Lane
from casework.episode import Episode, Payoff
from casework.errors import InvalidActionError
from fraudarena.advertisers import CHANNEL_COUNT, TOOLS
from fraudarena.episode.dossier import REPORT_LINES, Dossier
from fraudarena.episode.evidence import file_finding, file_identifier, listing_of
from fraudarena.episode.grading import Grading, grade
from fraudarena.episode.wording import Listing, ad_id_of, quoted
from fraudarena.models import AdFraudState, AdReviewAction, AdReviewObservation
from fraudarena.numeric.focus import (
    END_TURN,
    FIRST_RULING,
    LINK,
    NEXT,
    RULES,
    RULING_CONFIDENCE,
    RULING_VERDICT,
)
from fraudarena.payoffs import VERDICTS
from fraudarena.rules import decide, end_turn, group_of, investigate, link
from fraudarena.state import NO_AD, REPORTS
from fraudarena.tasks import ReviewTask

DIGEST_LENGTH = 12


class ReviewEpisode(Episode[ReviewTask, AdReviewAction, AdReviewObservation]):
    rules = RULES
    queue_may_grow = False

    def _begin(self) -> None:
        self.dossiers: list[Dossier] = []
        self.pending: dict[str, Dossier] = {}
        self.decided: list[Dossier] = []
        self.links: list[tuple[int, int]] = []
        self.moves: list[tuple[AdReviewAction, float]] = []  # the valid ones, with true payoffs
        self.findings: list[str] = []  # blocks under their headers, oldest first
        self.outcome = "The review has begun."  # of the last valid action
        self.new_finding = ""  # the block that the last valid action added, if any
        self.new_report = ""  # the appeal or complaint that came with the last step, if any
        self.has_just_linked = False
        self.focus: Dossier | None = None
        self._index_of: dict[str | None, int] = {}
        self.admit_new_ads()

    def admit_new_ads(self) -> None:
        """Open a dossier for each ad that has joined the lane since the last call."""
        arrivals = range(len(self.dossiers), int(self.lane.fields["ad_count"]))
        for index in arrivals:
            dossier = Dossier(self._listing(index), is_raw=self.task.evidence == "raw")
            self.dossiers.append(dossier)
            self.pending[dossier.listing.ad_id] = dossier
            self._index_of[dossier.listing.ad_id] = index
        # An arrival may have an identifier that has been looked up already.
        for index in arrivals if self.findings else ():
            for channel in range(CHANNEL_COUNT):
                file_identifier(self.lane, self.dossiers, index, channel)
        self._turn_to(self.focus)
        self._observation = None

    def _listing(self, index: int) -> Listing:
        return listing_of(self.lane, index)

    def _play(self, action: AdReviewAction) -> Payoff:
        finding = ""
        # A verdict's or a link's payoff would tell the truth, so it waits for the last step.
        if action.action_type == "investigate":
            cost = self._investigate(action)
            payoff, finding = Payoff(cost, cost), self.findings[-1]
        elif action.action_type == "verdict":
            payoff = Payoff(self._decide(action), 0.0)
        elif action.action_type == "link_accounts":
            payoff = Payoff(self._link(action), 0.0)
        else:
            payoff, self.outcome = Payoff(self.lane.call(end_turn), 0.0), "Turn ended."
        self.new_finding, self.has_just_linked = finding, action.action_type == "link_accounts"
        self.moves.append((action.model_copy(), payoff.true))
        self._after_move()
        return payoff

    def _after_move(self) -> None:
        """Played alone, a review is one turn."""
        self.lane.fields["done"] = self.lane.fields["turn_over"]

    def _pay(self, payoff: Payoff, error: str | None) -> float:
        self.take_report()
        return super()._pay(payoff, error)

    def take_report(self) -> None:
        """File the report that came with the last step, valid or not, if one did."""
        index, self.new_report = int(self.lane.fields["reported"]), ""
        if index == NO_AD or (dossier := self.dossiers[index]).report:
            return
        dossier.report = REPORTS[self.lane.cases["report"].item(index)]
        dossier.changed()
        news = REPORT_LINES[dossier.verdict, str(dossier.report)]
        self.new_report = f"Report on {dossier.listing.ad_id}: {news}."

    def _investigate(self, action: AdReviewAction) -> float:
        index, name = self._find_pending(action.ad_id), str(action.investigation_target)
        if name in self.dossiers[index].readings:
            raise InvalidActionError(f"{name} has already been pulled for {action.ad_id}.")
        tool = TOOLS.index(name)
        reward = self.lane.call(investigate, index, tool)
        finding = file_finding(self.lane, self.dossiers, index, tool)
        self.findings.append(f"[{action.ad_id} / {name}]\n{finding}")
        self.outcome = f"Investigation complete: {name} for {action.ad_id}."
        self._turn_to(self.dossiers[index])
        return reward

    def _decide(self, action: AdReviewAction) -> float:
        index = self._find_pending(action.ad_id)
        dossier = self.pending.pop(str(action.ad_id))
        dossier.ruling = action.model_copy()  # the caller may go on to change its own
        dossier.changed()
        self.decided.append(dossier)
        self.outcome = f"Recorded: {action.verdict} {action.ad_id}."
        self._turn_to(None)
        return self.lane.call(decide, index, VERDICTS.index(dossier.verdict), dossier.confidence)

    def _link(self, action: AdReviewAction) -> float:
        index, other = self._find(action.ad_id), self._find(action.linked_ad_id)
        if index == other:
            raise InvalidActionError("An ad cannot be linked to itself.")
        pair = f"{action.ad_id} and {action.linked_ad_id}"
        if group_of(self.lane.cases, index) == group_of(self.lane.cases, other):
            raise InvalidActionError(f"Earlier links already join {pair}.")
        self.links.append((index, other))
        for one, two in ((index, other), (other, index)):
            self.dossiers[one].linked_to.append(ad_id_of(two))
            self.dossiers[one].changed()
        self.outcome = f"Link recorded between {pair}."
        return self.lane.call(link, index, other)

    def _find(self, ad_id: str | None) -> int:
        if ad_id not in self._index_of:
            known = f"{ad_id_of(0)} to {ad_id_of(len(self.dossiers) - 1)}"
            raise InvalidActionError(f"There is no ad {quoted(str(ad_id))}. Ids run from {known}.")
        return self._index_of[ad_id]

    def _find_pending(self, ad_id: str | None) -> int:
        index = self._find(ad_id)
        if ad_id not in self.pending:
            raise InvalidActionError(f"{ad_id} already has a verdict.")
        return index

    def _turn_to(self, dossier: Dossier | None) -> None:
        """Focus on an ad, or else on the first pending one."""
        self.focus = dossier or next(iter(self.pending.values()), None)
        if self.focus:
            self.focus.opened = True

    @property
    def steps_left(self) -> int:
        return int(self.lane.fields["steps_left"])

    @property
    def steps_taken(self) -> int:
        return int(self.lane.fields["budget"]) - self.steps_left

    @property
    def feedback(self) -> str:
        if self.error is not None:
            said = f"Invalid action: {self.error}"
        else:
            said = f"{self.outcome}\n{self.new_finding}".rstrip()
        said = f"{said}\n{self.new_report}" if self.new_report else said
        return f"{said}\nThe review is over. Score: {self.score:.3f}." if self.done else said

    @property
    def summary(self) -> str:
        return (
            f"Steps left: {self.steps_left}. Pending: {len(self.pending)} of {len(self.dossiers)}."
        )

    @property
    def history(self) -> str:
        lines = [dossier.verdict_line for dossier in self.decided] or ["No verdicts yet."]
        lines += [f"{ad_id_of(one)} is linked to {ad_id_of(two)}" for one, two in self.links]
        return "\n".join(lines)

    def _observe(self) -> AdReviewObservation:
        return AdReviewObservation(**self.observation_fields(case_files=True))

    def observation_fields(self, *, case_files: bool) -> dict[str, Any]:
        """The observation as plain values, which is all that a server needs."""
        pending, steps_left = list(self.pending.values()), self.steps_left
        fields = {
            "done": self.done,
            "reward": self.last_reward,
            "metadata": {},
            "queue_summary": self.summary,
            "current_ad_info": self.focus.in_focus if self.focus else "No ad is pending.",
            "investigation_findings": "\n\n".join(self.findings),
            "verdict_history_summary": self.history,
            "feedback": self.feedback,
            "available_ads": list(self.pending),
            "queue_status": {
                "total_ads": len(self.dossiers),
                "reviewed": len(self.decided),
                "pending": len(pending),
                "investigation_budget": steps_left,
                "steps_remaining": steps_left,
                "step": self.steps_taken,
                "task_id": self.task.id,
            },
            "queue_may_grow": self.queue_may_grow,
            "evidence_ledger": {
                dossier.listing.ad_id: dossier.ledger_entry
                for dossier in self.dossiers
                if dossier.opened or dossier.facts
            },
            "queue_digest": [dossier.digest_entry for dossier in pending[:DIGEST_LENGTH]],
            "decided_ads": [dossier.decided_entry for dossier in self.decided],
        }
        if case_files:
            fields["case_files"] = {one.listing.ad_id: one.case_file for one in self.dossiers}
        return fields

    @property
    def state(self) -> AdFraudState:
        return AdFraudState(
            step_count=self.steps_taken,
            task_id=self.task.id,
            total_ads=len(self.dossiers),
            reviewed_count=len(self.decided),
            remaining_budget=self.steps_left,
            verdicts={dossier.listing.ad_id: dossier.verdict for dossier in self.decided},
            grader_score=self.clipped_score if self.done else None,
        )

    def grading(self) -> Grading:
        """The finished review against the hidden truth."""
        if not self.done:
            raise RuntimeError("The grading shows the hidden truth, so it waits for the end.")
        return grade(self.lane, self.links)


def typed_action(task: ReviewTask, lane: Lane, action: int) -> AdReviewAction | None:
    """The typed action that a legal numeric one equals. `next` has none."""
    if action == NEXT:
        return None
    if action == END_TURN:
        return AdReviewAction(action_type="end_turn")
    match = ad_id_of(int(lane.head["ties"]["match"]))
    return action_on(ad_id_of(int(lane.head["focus"])), action, match)


def action_on(ad_id: str, action: int, match: str | None) -> AdReviewAction:
    """A numeric pull, verdict or link, applied to this ad."""
    if action == LINK:
        fields = {"action_type": "link_accounts", "linked_ad_id": match}
    elif action < FIRST_RULING:
        fields = {"action_type": "investigate", "investigation_target": TOOLS[action]}
    else:
        verdict = VERDICTS[RULING_VERDICT[action - FIRST_RULING]]
        confidence = RULING_CONFIDENCE[action - FIRST_RULING]
        fields = {"action_type": "verdict", "verdict": verdict, "confidence": confidence}
    return AdReviewAction.model_validate({"ad_id": ad_id, **fields})
