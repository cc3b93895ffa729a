import numpy as np
import pytest
from scipy.stats import permutation_test

from phibench import InputError
from phibench.analysis.intervals import ratio_interval, unseen_share
from phibench.analysis.statistics import MEAN, MEDIAN, quantile
from tests.simulated import case_of, to_target, under_noise

TRIALS = 600  # a share of 95% is then known to 1%


@pytest.mark.parametrize("level", [0.05, 0.25, 0.5, 0.9])
@pytest.mark.parametrize("count", [1, 2, 6, 11])
def test_the_quantile_is_numpy_s(level, count):
    values = np.random.default_rng(count).standard_normal((count, 4))
    np.testing.assert_allclose(quantile(values, level), np.quantile(values, level, axis=0))


def test_the_quantile_skips_nan_and_takes_infinities():
    assert quantile([1, np.nan, 2, 6], 0.5) == 2
    assert quantile([1, 3, 5, np.inf], 0.5) == 4
    assert quantile([*range(10), np.inf], 0.9) == 9
    assert quantile([-np.inf, np.inf], 0.5) == np.inf
    assert quantile([-np.inf, -np.inf, 3], 0.5) == -np.inf
    assert np.isnan(quantile([np.nan], 0.5))


def test_a_mean_of_gaps_does_not_underflow():
    logs = np.array([[-5000, -np.inf, 1], [-5000 + np.log10(3), -np.inf, np.inf]])
    np.testing.assert_allclose(MEAN.of(logs, True), [-5000 + np.log10(2), -np.inf, np.inf])


def test_the_report_chooses_the_statistic_and_noise_defaults_to_the_mean():
    gaps = np.array([1e-3, 2e-3, 4e-3, 8e-3, 0.5])
    expected = {None: gaps.mean(), "mean": gaps.mean(), "median": 4e-3, 0.75: 8e-3}
    for statistic, value in expected.items():
        (series,) = case_of(under_noise("a", np.log10(gaps)), statistic=statistic).series
        assert 10**series.score.most == pytest.approx(value)
    assert case_of(to_target("a", [10, 20, 90])).series[0].score == (20, 20)
    assert case_of(to_target("a", [10, 20, 90]), statistic="mean").series[0].score == (40, 40)


@pytest.mark.parametrize("statistic", ["mode", 1.5, True])
def test_a_bad_statistic_is_refused(statistic):
    with pytest.raises(InputError, match='"median", "mean", or a quantile'):
        case_of(to_target("a", [1]), statistic=statistic)


def test_failures_and_cut_off_runs_are_never_fast():
    scores = {
        (10, 30, None): (30, 30),
        (10, None, None): (np.inf, np.inf),
        (10, 20, -100, -100): (60, np.inf),
    }
    for steps, score in scores.items():
        assert case_of(to_target("a", steps)).series[0].score == score


def test_the_ends_of_a_ratio_s_interval_are_where_the_permutation_test_rejects():
    own, other = np.random.default_rng(0).lognormal(size=(2, 9))
    low, high, confidence = ratio_interval(*(bounds(np.log10(side)) for side in (own, other)))

    def p_value(log10_ratio):
        differences = own - 10**log10_ratio * other
        return permutation_test([differences], np.sum, permutation_type="samples").pvalue

    assert max(p_value(low - 1e-6), p_value(high + 1e-6)) == pytest.approx(1 - confidence)
    assert min(p_value(low + 1e-6), p_value(high - 1e-6)) > 0.05 > 1 - confidence


def test_a_ratio_s_interval_holds_across_thousands_of_decades():
    other = -1000.0 * np.arange(8)
    low, high, _ = ratio_interval(bounds(other + 1), bounds(other))
    assert (low, high) == pytest.approx((1, 1))


def bounds(values):
    return np.column_stack([values, values])


def lognormal(rng, count):
    """Paired gaps whose means are 2 and 1, and whose median ratio is 2."""
    shared, own, other = rng.normal(-0.25, 0.5**0.5, (3, count))
    return 2 * np.exp(shared + own), np.exp(shared + other)


def rare_failures(rng, count):
    """Means of 2 and 1 again, made by the 20% and 10% of the runs that get stuck."""
    return (
        np.where(rng.random(count) < risk, rng.uniform(5, 15, count), 1e-9 * rng.random(count))
        for risk in (0.2, 0.1)
    )


@pytest.mark.parametrize(
    ("statistic", "draw", "count"),
    [
        (MEDIAN, lognormal, 6),
        (MEDIAN, lognormal, 20),
        (MEAN, lognormal, 6),
        (MEAN, lognormal, 20),
        (MEAN, rare_failures, 40),
    ],
)
def test_the_interval_of_a_ratio_covers_it(statistic, draw, count):
    rng, covered = np.random.default_rng(0), 0
    for _ in range(TRIALS):
        own, other = (bounds(np.log10(side)) for side in draw(rng, count))
        low, high, _ = statistic.ratio(own, other, np.arange(count)).interval
        covered += low <= np.log10(2) <= high
    assert 0.92 < covered / TRIALS < 0.985


@pytest.mark.parametrize(("draw", "count"), [(lognormal, 6), (lognormal, 20), (rare_failures, 20)])
def test_the_interval_of_a_mean_covers_it(draw, count):
    rng = np.random.default_rng(0)
    gaps = np.column_stack([next(iter(draw(rng, count))) for _ in range(TRIALS)])
    low, high = MEAN.spread(np.log10(gaps), np.arange(count), in_logs=True)
    assert 0.92 < np.mean((low <= np.log10(2)) & (np.log10(2) <= high)) < 0.985


def test_five_runs_give_a_mean_no_interval():
    assert np.isnan(case_of(under_noise("a", [-1, -2, -3, -4, -5])).series[0].spread).all()


def test_what_could_go_unseen_is_the_rule_of_three():
    assert unseen_share(300) == pytest.approx(3 / 300, rel=0.01)
