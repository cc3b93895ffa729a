import re
from pathlib import Path

import numpy as np
import pytest

import phibench
from phibench.api import comparison
from phibench.api.duration import expected_seconds
from phibench.report.content.findings import findings_of


@pytest.fixture(autouse=True)
def small(monkeypatch):
    monkeypatch.setattr(comparison, "SEEDS", 2)
    monkeypatch.setattr(comparison, "NOISY_SEEDS_PER_SEED", 1)
    monkeypatch.setattr(comparison, "PROBLEMS", {"random": comparison.PROBLEMS["random"]})


def test_it_says_how_long_it_takes_and_opens_with_the_answer(cli):
    result = cli("compare", "exp(2*t)", "--against", "exp", "--out", "out", "-j", 1)
    assert result.exit_code == 0
    assert re.match(r"[\d,]+ runs to make.* about \d+ seconds", result.output)
    assert result.stdout.startswith("exp(2*t) is exp with twice the step, and no better")
    assert "Under noise" in Path("out/index.html").read_text("utf-8")


def test_the_baselines_are_tuned_like_the_others():
    suite = comparison.comparison_suite("2 + arctan(t)")
    methods = {run.method.label: [] for run in suite.runs}
    for run in suite.runs:
        if (run.experiment, run.seed) == ("random", 0):
            methods[run.method.label].append(run.method.slope or run.method.eta)
    assert list(methods) == ["2 + arctan(t)", *comparison.RIVALS]
    assert {tuple(steps) for steps in methods.values()} == {(0.2, 0.1, 0.3, 1, 3, 10, 30)}


def test_an_algorithm_against_a_rival_on_the_user_s_environment(write):
    """On two arms that differ by r, softmax PG's gap tends to 1/(2ηk), whatever r is."""
    results = phibench.compare(
        "softmax_pg", against="npg", env="bandit(rewards=[100, 0])", jobs=1, report=False
    )
    runs = results.select(method="softmax_pg", noise="").runs.query("eta < 0.02")
    assert runs.mdp.nunique() == 2  # one model, so the seeds draw initial policies
    np.testing.assert_allclose(runs.steps.astype(float), 1 / (2 * runs.eta * 1e-8), rtol=1e-4)
    assert set(results.runs.method) == {"softmax_pg", "npg"}
    assert re.search(r"has \S+e\d+ times the steps of npg", findings_of(results)[1].text)


def test_a_method_that_cannot_leap_is_cut_off(write, monkeypatch):
    monkeypatch.setattr(comparison, "MOST_EVALUATIONS", 50)
    monkeypatch.setattr(comparison, "NOISY_STEPS", 10)
    plugin = write(
        "kit.py",
        """
        from phibench import Algorithm, hookimpl

        @hookimpl
        def phibench_algorithms():
            return {"idle": lambda: Algorithm(lambda iterate, eta: iterate.log_policy)}
        """,
    )
    results = phibench.compare("idle", against="exp", plugins=[plugin], jobs=1, report=False)
    assert set(results.select(method="idle", noise="").runs.steps) == {50}


def test_the_estimate_grows_with_the_model_and_falls_with_what_is_stored():
    small, large = (
        comparison.comparison_suite("exp", envs=f"random(states={states})") for states in (5, 300)
    )
    assert expected_seconds(large, 1, 1) > 10 * expected_seconds(small, 1, 1)
    assert expected_seconds(large, 0, 1) == expected_seconds(small, 0, 1)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["exp", "--against", "exp"], "its own only rival"),
        (["exp", "--against", "softmax"], "Did you mean 'softmax_pg'"),
        (["ppo"], "trains networks"),
        (["poly(p=[2, 4])"], "one value for each parameter"),
        (["exp", "--env", "gird_world"], "Did you mean 'grid_world'"),
        (["exp", "--env", "missing.csv"], "there is no file"),
        (["exp", "--gamma", 0.5], "Name one with --env"),
    ],
)
def test_bad_input(words, message, cli):
    result = cli("compare", *words)
    assert (result.exit_code, message in result.output) == (2, True), result.output
    assert not Path("reports").exists()
