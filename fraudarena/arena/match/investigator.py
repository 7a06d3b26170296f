"""The investigator's side of a typed match: the single-agent episode, on a queue that grows."""

from fraudarena.advertisers import CHANNEL_TOOLS, CHANNELS
from fraudarena.arena.match.reader import tools_cited
from fraudarena.arena.numeric import RULES
from fraudarena.arena.rules.turns import after_review_move
from fraudarena.episode.dossier import Dossier
from fraudarena.episode.episode import ReviewEpisode
from fraudarena.episode.wording import Listing
from fraudarena.models import AdReviewAction, AdReviewObservation


class MatchReview(ReviewEpisode):
    rules = RULES
    queue_may_grow = True

    def begin(self) -> None:
        self.proposed: dict[int, Listing] = {}  # by row, as the fraudster worded them
        self.citable: dict[str, dict[str, list[str]]] = {}  # by ad: its evidence at the verdict
        self._begin()
        self.note_payment(0.0, 0.0, None)

    @property
    def score(self) -> float:
        return self._total

    def _listing(self, index: int) -> Listing:
        return self.proposed.get(index) or super()._listing(index)

    def reword(self, index: int, listing: Listing) -> None:
        self.proposed[index] = listing
        if index < len(self.dossiers):
            dossier = self.dossiers[index]
            if listing.ad_copy != dossier.listing.ad_copy and dossier not in self.news:
                self.news.append(dossier)
            dossier.listing = listing
            dossier.changed()

    def begin_turn(self) -> None:
        known = len(self.dossiers)
        self.admit_new_ads()
        self.news += self.dossiers[known:]

    def note_payment(self, reward: float, total: float, error: str | None) -> None:
        """Take over what the referee has booked for the investigator."""
        self.last_reward, self._total, self.error = reward, total, error
        self.take_report()
        self.news: list[Dossier] = []  # new or reworded since the investigator last moved

    def play(self, action: AdReviewAction) -> float:
        """Apply an action and return its visible payoff, or raise `InvalidActionError`."""
        payoff = self._play(action)
        self.lane.call(after_review_move, payoff.true, int(action.action_type != "end_turn"))
        return payoff.visible

    def _after_move(self) -> None:
        """The referee decides what follows."""

    def _decide(self, action: AdReviewAction) -> float:
        reward = super()._decide(action)
        dossier, ad = self.decided[-1], self.lane.cases[self._find(action.ad_id)]
        ad["confidence"] = dossier.confidence
        self.citable[dossier.listing.ad_id] = evidence = evidence_in(dossier)
        ad["cited"] = tools_cited(action.rationale or "", evidence)
        return reward

    def observe(self) -> AdReviewObservation:
        return self._observe()

    def find(self, ad_id: str | None) -> int:
        """An ad's row, or `InvalidActionError`."""
        return self._find(ad_id)


def evidence_in(dossier: Dossier) -> dict[str, list[str]]:
    """The ids that each tool has shown for an ad, also through a pull on an ad that shares one."""
    facts = dossier.facts
    evidence: dict[str, list[str]] = {tool: [] for tool in dossier.readings}
    for tool, channel in zip(CHANNEL_TOOLS, CHANNELS, strict=True):
        if channel in facts:
            evidence[tool] = [facts[channel], *dossier.shared_with[channel]]
    for tool, fact in (("advertiser_history", "advertiser_id"), ("landing_page", "domain")):
        if fact in facts:
            evidence[tool].append(facts[fact])
    return evidence
