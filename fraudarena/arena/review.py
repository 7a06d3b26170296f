"""The investigator's side of a typed match: the single-agent episode, on a queue that grows."""

from fraudarena.arena.numeric import RULES
from fraudarena.arena.reading import tools_cited
from fraudarena.arena.turns import after_review_move
from fraudarena.dossier import Dossier
from fraudarena.episode import ReviewEpisode
from fraudarena.models import AdReviewAction, AdReviewObservation
from fraudarena.wording import Listing


class MatchReview(ReviewEpisode):
    rules = RULES
    queue_may_grow = True

    def begin(self) -> None:
        self.proposed: dict[int, Listing] = {}  # by row, as the fraudster worded them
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
        ad["cited"] = tools_cited(action.rationale or "", dossier.findings)
        return reward

    def observe(self) -> AdReviewObservation:
        return self._observe()

    def find(self, ad_id: str | None) -> int:
        """An ad's row, or `InvalidActionError`."""
        return self._find(ad_id)
