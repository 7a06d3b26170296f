import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from casework.bench.statistics import Estimate, chance_of_improvement, estimate, interquartile_mean

strata = st.lists(
    st.lists(st.floats(-5, 1), min_size=1, max_size=6).map(np.array), min_size=1, max_size=5
)


@given(strata)
def test_the_interquartile_mean_is_a_trimmed_mean_with_tasks_weighed_equally(strata):
    # Sixty copies' worth of every task: a multiple of four, and of each number of seeds.
    copies = np.concatenate([np.repeat(scores, 60 // len(scores)) for scores in strata])
    assert interquartile_mean(strata) == pytest.approx(stats.trim_mean(copies, 0.25), abs=1e-9)


def test_one_collapsed_seed_in_five_does_not_move_the_estimate():
    assert estimate([np.array([-9, 0.5, 0.5, 0.5, 0.5])]).value == pytest.approx(0.5)


def test_the_interval_matches_scipys_stratified_bootstrap():
    tasks = list(np.random.default_rng(1).normal([[0.2], [0.4], [0.5], [0.8]], 0.1, (4, 5)))

    def statistic(*samples, axis):
        return stats.trim_mean(np.concatenate(samples, axis), 0.25, axis)

    theirs = stats.bootstrap(tasks, statistic, n_resamples=20_000, method="percentile", rng=0)
    assert estimate(tasks).interval == pytest.approx(tuple(theirs.confidence_interval), abs=0.003)


def test_differences_between_tasks_do_not_widen_the_interval():
    assert estimate([np.zeros(5), np.ones(5)]).interval == pytest.approx((0.5, 0.5))


def test_one_seed_gives_no_interval():
    assert estimate([np.array([0.3]), np.array([0.1, 0.5])]).interval is None


def test_an_estimate_is_printed_without_a_negative_zero():
    assert str(Estimate(-0.001, (-0.104, 0.2))) == "0.00 [-0.10, 0.20]"


@given(strata)
def test_the_chance_of_improvement_is_mann_whitneys_statistic(ours):
    theirs = [np.array([-1.0, 0.0, 0.5])] * len(ours)
    shares = [stats.mannwhitneyu(a, theirs[0]).statistic / (3 * len(a)) for a in ours]
    assert chance_of_improvement(ours, theirs) == pytest.approx(np.mean(shares))
