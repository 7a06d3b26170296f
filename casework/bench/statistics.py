"""Statistics that hold up with few seeds, by the method of `rliable`.

A policy's results are a list of strata: for each task, an array of one mean score for each seed.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from casework.evaluation import Values

RESAMPLES = 50_000
INTERVAL_PERCENTILES = (2.5, 97.5)


class Estimate(NamedTuple):
    value: float
    interval: tuple[float, float] | None = None

    def __str__(self) -> str:
        bounds = " [{:z.2f}, {:z.2f}]".format(*self.interval) if self.interval else ""
        return f"{self.value:z.2f}{bounds}"


def interquartile_mean(strata: Sequence[Values]) -> Values:
    """The mean of the middle half, over the last axis. Every task weighs the same.

    A score that straddles a quartile counts in part. Trimming whole scores would cut another
    share from a baseline, with one score a task, than from an algorithm with five.
    """
    scores = np.concatenate(strata, axis=-1)
    counts = np.array([stratum.shape[-1] for stratum in strata])
    weights = np.repeat(1 / (counts * len(strata)), counts)
    edges = weights[scores.argsort(axis=-1)].cumsum(axis=-1).clip(0.25, 0.75)
    shares = np.diff(edges, prepend=0.25, axis=-1)
    mean: Values = np.average(np.sort(scores, axis=-1), axis=-1, weights=shares)
    return mean


def estimate(strata: Sequence[Values], resamples: int = RESAMPLES) -> Estimate:
    """The interquartile mean, with a 95% interval from redrawing the seeds within each task."""
    value = float(interquartile_mean(strata))
    if min(map(len, strata)) < 2:
        return Estimate(value)  # one seed says nothing about the spread
    rng = np.random.default_rng(0)
    redrawn = [rng.choice(stratum, (resamples, len(stratum))) for stratum in strata]
    low, high = np.percentile(interquartile_mean(redrawn), INTERVAL_PERCENTILES)
    return Estimate(value, (float(low), float(high)))


def chance_of_improvement(ours: Sequence[Values], theirs: Sequence[Values]) -> float:
    """How often a run of ours beats a run of theirs on a random task. A tie counts as half."""
    signs = [np.sign(a[:, None] - b).mean() for a, b in zip(ours, theirs, strict=True)]
    return float((np.mean(signs) + 1) / 2)
