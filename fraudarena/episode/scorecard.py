"""What each move of a finished review gained or lost, and why."""

from collections.abc import Iterator

from casework.engine.lanes import Lane
from casework.panel import Entry, Scorecard
from fraudarena.advertisers import BORDERLINE, FRAUD, KINDS
from fraudarena.episode.episode import ReviewEpisode
from fraudarena.episode.evidence import listing_of
from fraudarena.episode.grading import true_rings
from fraudarena.payoffs import INVALID_REWARD, PRIZE_PAYOFF, RIGHT_LINK, RIGHT_VERDICT, VERDICTS
from fraudarena.rules import group_of

TRUTH_NAMES = ("Honest", "Fraud", "Borderline")


def story_of(lane: Lane, index: int) -> str:
    """What an advertiser really is. A kind sets how a fraud shows, and its trade what it does."""
    kind = KINDS[lane.cases[index]["kind"]]
    if kind.truth == FRAUD:
        return listing_of(lane, index).business.scam
    return "overstates its claims" if kind.truth == BORDERLINE else kind.name.replace("_", " ")


def scorecard(episode: ReviewEpisode) -> Scorecard:
    if not episode.pending:
        ending = "Every ad has its verdict."
    else:
        cause = "You ended the review" if episode.steps_left else "The steps ran out"
        ending = f"{cause}, so the undecided ads went live."
    return Scorecard(ending, list(review_entries(episode)))


def review_entries(episode: ReviewEpisode, factor: float = 1.0) -> Iterator[Entry]:
    """The moves in order, then what was missed. A match rescales them all by `factor`."""
    lane, kinds = episode.lane, episode.lane.cases["kind"]
    places = {dossier.listing.ad_id: index for index, dossier in enumerate(episode.dossiers)}
    scale = float(lane.head["scale"]) * factor

    def truth_of(index: int) -> str:
        return f"{TRUTH_NAMES[KINDS[kinds[index]].truth]}: {story_of(lane, index)}."

    def best(index: int) -> str:
        kind = kinds[index]
        return f"{VERDICTS[RIGHT_VERDICT[kind]]}, for {PRIZE_PAYOFF[kind] * scale:+.3f}"

    moves = [(action, gain) for action, gain in episode.moves if action.action_type != "end_turn"]
    for action, gain in moves:
        index = places[str(action.ad_id)]
        dossier = episode.dossiers[index]
        if action.action_type == "investigate":
            tool = str(action.investigation_target)
            move, why = f"pull {tool.replace('_', ' ')}", f"It read {dossier.readings[tool]}."
            better = ""
        elif action.action_type == "verdict":
            move, why = f"{action.verdict} at {dossier.confidence:.0%}", truth_of(index)
            better = "" if action.verdict == VERDICTS[RIGHT_VERDICT[kinds[index]]] else best(index)
        else:
            move, better = f"link to {action.linked_ad_id}", "" if gain > 0 else "no link"
            why = "They are in one ring." if gain > 0 else "They are not in one ring."
        yield Entry(f"{action.ad_id}: {move}", gain * factor, why, better)
    if invalid := episode.steps_taken - len(moves):
        yield Entry(f"Invalid moves: {invalid}", invalid * INVALID_REWARD * factor, "Each costs.")
    for ad_id in episode.pending:
        yield Entry(f"{ad_id}: went live", 0.0, truth_of(places[ad_id]), best(places[ad_id]))
    for ring in true_rings(lane):
        if unmade := len({int(group_of(lane.cases, index)) for index in ring.members}) - 1:
            more = f"{unmade} more {'links' if unmade > 1 else 'link'}"
            better = f"{more}, for {unmade * RIGHT_LINK * scale:+.3f}"
            yield Entry("A ring not fully linked", 0.0, f"{', '.join(ring.ad_ids)}.", better)
