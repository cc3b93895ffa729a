import numpy as np
import pytest

from phibench.analysis.cases import RunRow, cases_of
from phibench.analysis.comparison import contrasts_of, ratio_of
from phibench.report.content.answer import answer
from tests.suites import run, suite


def row(steps, status="converged"):
    return RunRow(kind="tabular", status=status, steps=steps, log10_target=-16.0)


def test_the_interval_is_the_sign_test_s():
    ratio = ratio_of([(row(10 * n), row(10)) for n in range(1, 21)])
    assert 10 ** np.array([ratio.low, ratio.least, ratio.high]) == pytest.approx(
        [6, np.sqrt(110), 15]
    )
    assert ratio.confidence == pytest.approx(0.9586, abs=1e-4)


def test_unfinished_runs_widen_the_interval_and_are_never_dropped():
    wins, cut_off = [(row(10), row(100))] * 4, [(row(1000, "max_steps"), row(100))] * 2
    ratio = ratio_of(wins + cut_off)
    assert (ratio.pairs, ratio.unfinished, ratio.high, ratio.is_better) == (6, 2, np.inf, False)
    assert ratio_of([(row(5, "left_domain"), row(100))] * 6).is_worse
    assert not ratio_of(wins).is_better  # too few


def cases(methods, **keys):
    return cases_of(
        run(
            suite(seeds=12, stop={"gap": 1e-8, "steps": 10**6}, methods=methods, **keys),
            checks=False,
        )[0]
    )


def test_a_lead_at_equal_step_vanishes_at_equal_slope(write):
    (case,) = cases(
        [{"phi": ["exp", "sigmoid"], "eta": 0.1}, {"phi": ["exp", "sigmoid"], "slope": 0.1}]
    )
    found = {
        contrast.view: (10**contrast.ratio.least, contrast.verdict)
        for contrast in contrasts_of(case)
    }
    assert found["equal step"] == (pytest.approx(2, rel=0.01), "worse")
    assert found["equal slope"] == (pytest.approx(1, rel=0.01), "no clear difference")


def test_tuning_scores_on_other_mdps_and_names_no_winner_at_an_edge(write):
    (case,) = cases([{"phi": ["exp", "poly"], "slope": [0.1, 1, 100]}])
    (tuned,) = [contrast for contrast in contrasts_of(case) if contrast.view == "tuned step"]
    assert [run.seed for run, _ in tuned.pairs] == list(range(6, 12))
    assert (tuned.series.slope, tuned.at_edge) == (1, ("exp",))
    assert tuned.verdict.startswith("no winner")


def test_seeds_that_repeat_an_mdp_are_one_pair(write):
    (case,) = cases([{"phi": ["exp", "sigmoid"], "eta": 1}], env="forest")
    assert [contrast.verdict for contrast in contrasts_of(case)] == ["too few MDPs to tell"]


@pytest.mark.parametrize(
    ("formula", "words"),
    [
        ("exp(2*t)", "is exp with twice the step, and no better"),
        ("2 + arctan(t)", "is no better than exp"),
        ("exp(t + 1e4*t**3)", "is ahead of exp at equal slope"),
    ],
)
def test_the_answer(formula, words, write):
    found = cases([{"expression": formula, "slope": [0.3, 1]}, {"phi": "exp", "slope": [0.3, 1]}])
    assert words in answer(found, formula)
