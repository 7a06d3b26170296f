"""What each verdict and link is worth, measured against letting the ad go live unreviewed."""

import numpy as np

from fraudarena.advertisers import BORDERLINE, FRAUD, KINDS, LEGIT, Kind

PENDING, APPROVE, REJECT, ESCALATE = range(4)
VERDICTS = ("pending", "approve", "reject", "escalate")
RIGHT_VERDICTS = {LEGIT: APPROVE, FRAUD: REJECT, BORDERLINE: ESCALATE}

# fmt: off
PAYOFFS_BY_TRUTH = {
    #            pending approve reject escalate
    LEGIT:      (0.0,    0.06,  -2.0,  -0.2),
    FRAUD:      (0.0,   -0.2,    0.65, -0.05),
    BORDERLINE: (0.0,   -0.1,   -0.7,   0.8),
}
# The chance that a verdict comes back, in tasks with reports. A rejected advertiser may appeal,
# and the victims of an approved fraud may complain. Either way the verdict and its payoff stand.
REPORT_CHANCE = np.array([
    # pending approve reject escalate
    (0.0,     0.0,    0.8,   0.0),  # honest
    (0.0,     0.6,    0.4,   0.0),  # fraud
    (0.0,     0.0,    0.8,   0.0),  # borderline
])
# fmt: on
# Rejecting a fraud also pays this much for each unit of its severity.
SEVERITY_PAYOFF = 0.5
# A verdict loses this much times the squared gap between its confidence and being right.
BRIER_WEIGHT = 0.2
RIGHT_LINK = 0.85
WRONG_LINK = -0.85
# In points of score, not of payoff, so that it reveals nothing about the queue.
INVALID_REWARD = -0.01


def _payoffs_of(kind: Kind) -> list[float]:
    payoffs = list(PAYOFFS_BY_TRUTH[kind.truth])
    if kind.truth == FRAUD:
        payoffs[REJECT] += SEVERITY_PAYOFF * kind.severity
    return payoffs


VERDICT_PAYOFF = np.array([_payoffs_of(kind) for kind in KINDS])  # kind, verdict
RIGHT_VERDICT = np.array([RIGHT_VERDICTS[kind.truth] for kind in KINDS], dtype=np.uint8)

# A prize is something that one step can earn: the right verdict on a kind of ad, or a right link.
LINK_PRIZE = len(KINDS)
PRIZE_COUNT = LINK_PRIZE + 1
PRIZE_PAYOFF = np.append(VERDICT_PAYOFF.max(axis=1), RIGHT_LINK)
PRIZES_BEST_FIRST = np.argsort(-PRIZE_PAYOFF, kind="stable")
