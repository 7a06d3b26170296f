"""A finished review set against the hidden truth."""

from collections.abc import Sequence
from typing import NamedTuple

from casework.engine.lanes import Lane
from fraudarena.advertisers import FRAUD, KIND_TRUTH, RING_SHAPES
from fraudarena.episode.wording import ad_id_of
from fraudarena.payoffs import APPROVE, PENDING, RIGHT_VERDICT
from fraudarena.state import NO_RING, SHAPE


class Ring(NamedTuple):
    shape: str
    members: list[int]

    @property
    def ad_ids(self) -> list[str]:
        return [ad_id_of(index) for index in self.members]


class Grading(NamedTuple):
    total_steps: int
    verdicts_rendered: int
    correct_decisions: int
    false_positives: int  # rejected, and not fraud
    false_negatives: int  # approved fraud
    auto_approved: int  # left undecided, and so live
    unreviewed_fraud: int
    network_links_correct: int
    network_links_incorrect: int


def true_rings(lane: Lane) -> list[Ring]:
    """Every ring with at least two ads in the queue."""
    members: dict[int, list[int]] = {}
    for index, ring in enumerate(lane.cases["ring"][: lane.head["ad_count"]].tolist()):
        members.setdefault(ring, []).append(index)
    return [
        Ring(RING_SHAPES[lane.head["rings"][ring, SHAPE]], indices)
        for ring, indices in members.items()
        if ring != NO_RING and len(indices) > 1
    ]


def grade(lane: Lane, links: Sequence[tuple[int, int]]) -> Grading:
    head, ads = lane.head, lane.cases[: lane.head["ad_count"]]
    verdicts, is_fraud, rings = ads["verdict"], KIND_TRUTH[ads["kind"]] == FRAUD, ads["ring"]
    right_links = sum(bool(rings[one] == rings[two] != NO_RING) for one, two in links)
    return Grading(
        total_steps=int(head["budget"] - head["steps_left"]),
        verdicts_rendered=int((verdicts != PENDING).sum()),
        correct_decisions=int((verdicts == RIGHT_VERDICT[ads["kind"]]).sum()),
        false_positives=int(head["others_rejected"]),
        false_negatives=int((verdicts[is_fraud] == APPROVE).sum()),
        auto_approved=int(head["pending"]),
        unreviewed_fraud=int((verdicts[is_fraud] == PENDING).sum()),
        network_links_correct=right_links,
        network_links_incorrect=len(links) - right_links,
    )
