import numpy as np
import pytest

from phibench import Algorithm, Estimator, environment, solve

MODEL = environment("random", states=5, actions=3)


@pytest.mark.parametrize("method", ["exp", "sigmoid", "softmax_pg", "projected_q"])
@pytest.mark.parametrize("estimator", ["gaussian(0)", "student_t(0)"])
def test_without_noise_the_results_are_the_exact_ones(method, estimator):
    noisy, exact = (solve(MODEL, method, steps=3000, estimator=e) for e in (estimator, None))
    np.testing.assert_allclose(noisy.log10_gap, exact.log10_gap, atol=1e-10, rtol=0)


def test_the_log_odds_of_a_bandit_have_their_closed_form():
    eta, sigma, steps, count = 0.1, 0.5, 50, 1500
    bandit, estimator = environment("bandit"), f"gaussian({sigma})"
    policies = [
        solve(bandit, "npg", eta, steps=steps, estimator=estimator, repeat=n).policy[0]
        for n in range(count)
    ]
    log_odds = np.log(policies) @ [1, -1]
    variance = 2 * steps * (eta * sigma) ** 2
    assert log_odds.mean() == pytest.approx(steps * eta, abs=4 * np.sqrt(variance / count))
    assert log_odds.var() == pytest.approx(variance, rel=4 * np.sqrt(2 / count))


def estimates(estimator, steps=300):
    """What an update that stands still is shown."""
    seen = []
    solve(
        MODEL,
        Algorithm(lambda it, eta: seen.append(it.advantage.copy()) or it.log_policy),
        steps=steps,
        estimator=estimator,
    )
    return np.array(seen)


def test_the_sampled_error_is_unbiased_and_falls_as_one_over_root_n():
    exact = estimates(None, 1)
    errors = {n: estimates(f"sampled({n})") - exact for n in (1, 16, 256)}
    for n, error in errors.items():
        assert error.std() * np.sqrt(n) == pytest.approx(errors[1].std(), rel=0.06)
        assert abs(error.mean()) < 4 * error.std() / np.sqrt(error.size)


def test_methods_share_their_random_numbers_and_repeats_do_not():
    options = {"steps": 40, "estimator": "gaussian(1)"}
    a, b = solve(MODEL, "exp", 0.2, **options), solve(MODEL, "exp(2*t)", 0.1, **options)
    np.testing.assert_allclose(a.log10_gap, b.log10_gap, atol=1e-12)
    assert solve(MODEL, "exp", 0.2, repeat=1, **options).gap != pytest.approx(a.gap)


def test_noise_can_leave_the_domain_or_be_no_number():
    assert solve(MODEL, "tan", 0.1, steps=100, estimator="gaussian(30)").status == "left_domain"
    broken = Estimator(lambda rng, mdp, steps: np.full((steps, *mdp.shape), np.nan))
    assert "estimator" in solve(MODEL, "exp", steps=5, estimator=broken).message
