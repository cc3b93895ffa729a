import numpy as np
import pytest

from phibench.analysis.comparison import Standing, contrasts_of
from phibench.kinds import TABULAR
from tests.simulated import case_of, ran, to_target, under_noise
from tests.suites import run, suite


def contrast(own, other):
    (found,) = contrasts_of(case_of(other, own))
    return found


def test_the_interval_is_the_sign_test_s():
    ratio = contrast(to_target("a", range(10, 201, 10)), to_target("b", [10] * 20)).ratio
    low, high, confidence = ratio.interval
    assert 10 ** np.array([low, ratio.least, high]) == pytest.approx([6, np.sqrt(110), 15])
    assert confidence == pytest.approx(0.9586, abs=1e-4)


def test_unfinished_runs_widen_the_interval_and_are_never_dropped():
    rival = to_target("b", [100] * 6)
    found = contrast(to_target("a", [10] * 4 + [-1000] * 2), rival)
    assert (len(found.pairs), found.unfinished, found.ratio.interval.high) == (6, 2, np.inf)
    assert found.standing == Standing.UNCLEAR
    assert contrast(to_target("a", [None] * 6), rival).standing == Standing.WORSE
    assert contrast(to_target("a", [10] * 4), rival).standing == Standing.TOO_FEW


def test_a_crash_loses_its_pair():
    crashed = [ran("a", seed, status="error", mdp=None, log10_target=-30.0) for seed in range(6)]
    assert contrast(crashed, to_target("b", [100] * 6)).standing == Standing.WORSE


def test_equal_steps_have_the_ratio_1_though_some_pair_is_cut_off():
    steps = [10, 20, 30, 40, 50, 60, -99]
    found = contrast(to_target("a", steps), to_target("b", steps))
    assert (found.ratio.least, found.ratio.interval[:2], found.is_alike) == (0, (0, 0), True)
    stuck = contrast(to_target("a", [-99] * 8), to_target("b", [-99] * 8))
    assert stuck.standing == Standing.UNFINISHED


def test_every_seed_of_a_random_method_on_one_mdp_is_a_pair():
    steady = to_target("b", [100] * 8, mdp="one")
    found = contrast(to_target("a", [20, 20, 30, 40, 60, 70, 80, 90], mdp="one"), steady)
    assert (len(found.pairs), found.standing) == (8, Standing.BETTER)
    assert 10**found.ratio.least == pytest.approx(np.sqrt(0.4 * 0.6))
    copies = contrast(to_target("a", [20] * 8, mdp="one"), steady)
    assert (len(copies.pairs), copies.standing) == (1, Standing.TOO_FEW)


def test_under_noise_a_gambler_is_behind_by_the_ratio_of_the_means():
    gambler = np.array([-173.0] * 32 + [np.log10(0.2)] * 8)
    found = contrast(under_noise("a", gambler), under_noise("b", [-3.0] * 40))
    assert 10**found.ratio.least == pytest.approx(0.2 * 8 / 40 / 1e-3)
    assert found.standing == Standing.WORSE
    assert [best.series.method for best in case_of(*gambler_and_steady(gambler)).ranking] == [
        "b",
        "a",
    ]
    by_median = case_of(*gambler_and_steady(gambler), statistic="median")
    assert [best.series.method for best in by_median.ranking] == ["a", "b"]


def gambler_and_steady(gambler):
    return under_noise("a", gambler), under_noise("b", [-3.0] * 40)


@pytest.mark.parametrize("statistic", ["mean", "median"])
@pytest.mark.parametrize(("mdps", "repeats"), [(6, 1), (1, 14), (8, 3)])
def test_equal_methods_are_called_different_at_most_once_in_20(statistic, mdps, repeats):
    """Each MDP favours one of them, so its repeats are no independent evidence."""
    rng, different, trials = np.random.default_rng(1), 0, 200
    for _ in range(trials):
        favour = rng.normal(0, 2, (2, mdps, 1)) if mdps > 1 else 0
        gaps = favour + rng.normal(-9, 0.5, (2, mdps, repeats))
        own, other = (
            [
                ran(method, seed, log10_gap=gap, repeat=repeat, noise="gaussian")
                for (seed, repeat), gap in np.ndenumerate(side)
            ]
            for method, side in zip("ab", gaps, strict=True)
        )
        (found,) = contrasts_of(case_of(own, other, statistic=statistic))
        different += found.standing != Standing.UNCLEAR
    assert different <= 0.05 * trials


def test_the_best_step_is_the_method_s_own_and_is_scored_on_other_mdps():
    """At η = 1 it is furthest ahead of b, and on the later MDPs η = 4 is its best."""
    own = {1.0: [90] * 12, 2.0: [40] * 6 + [60] * 6, 4.0: [50] * 12, 8.0: [None] * 12}
    other = {1.0: [900] * 12, 2.0: [30] * 12, 4.0: [20] * 12, 8.0: [25] * 12}
    case = case_of(
        *(to_target("b", steps, eta=eta) for eta, steps in other.items()),
        *(to_target("a", steps, eta=eta) for eta, steps in own.items()),
    )
    (tuned,) = [found for found in contrasts_of(case) if found.view == "tuned step"]
    assert (tuned.series.eta, tuned.reference.eta, tuned.at_edge) == (2, 4, ())
    assert [run.seed for run, _ in tuned.pairs] == list(range(6, 12))
    assert 10**tuned.ratio.least == pytest.approx(3)
    assert [best.scored.score.most for best in case.ranking] == [20, 60]


def test_a_best_step_ends_its_grid_unless_one_inside_does_as_well():
    def best(*counts):
        sweep = (to_target("a", [count] * 2, eta=eta) for eta, count in enumerate(counts, 1))
        found = case_of(*sweep).best["a"]
        return found.series.eta, found.at_edge, found.next_fails

    assert best(30, 20, 10) == (3, True, False)
    assert best(30, 10, 10) == (2, False, False)
    assert best(30, 20, None) == (2, False, True)


def test_a_lead_at_equal_step_vanishes_at_equal_slope(write):
    methods = [{"phi": ["exp", "sigmoid"], "eta": 0.1}, {"phi": ["exp", "sigmoid"], "slope": 0.1}]
    tables = suite(seeds=12, stop={"gap": 1e-8, "steps": 10**6}, methods=methods)
    case = TABULAR.only_case(run(tables, checks=False)[0])
    found = {c.view: (10**c.ratio.least, c.standing) for c in contrasts_of(case)}
    assert found["equal step"] == (pytest.approx(2, rel=0.01), "worse")
    assert found["equal slope"] == (pytest.approx(1, rel=0.01), "no clear difference")
