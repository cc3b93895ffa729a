import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from phibench import MDP, Algorithm, environment, solve
from tests import oracle
from tests.models import mdps, skewed_policy


def assert_agrees(mdp, method, eta, steps, schedule="constant", policy=None):
    trace = solve(mdp, method, eta, steps=steps, schedule=schedule, initial_policy=policy)
    assert (trace.status, trace.steps) == ("max_steps", steps), trace.message
    digits = 50 - int(np.nan_to_num(trace.log10_gap, neginf=0).min())
    gap, sup_gap, last = oracle.log10_gaps(mdp, method, eta, steps, schedule, policy, digits)
    for found, exact in ((trace.log10_gap, gap), (trace.log10_sup_gap, sup_gap)):
        exact = np.where(exact < 25 - digits, -np.inf, exact)[trace.step]
        np.testing.assert_allclose(found, exact, atol=1e-9, rtol=0)
    np.testing.assert_allclose(trace.policy, last, atol=1e-10)
    return trace


@settings(max_examples=60)
@given(
    mdps(),
    st.sampled_from(list(oracle.PHIS)),
    st.sampled_from(list(oracle.SCHEDULES)),
    st.booleans(),
)
def test_phi_updates(mdp, phi, schedule, skewed):
    eta = 0.3 * (1 - mdp.gamma) ** 2 if phi in ("tan", "poly") else 8  # inside their domains
    assert_agrees(mdp, phi, eta, 40, schedule, skewed_policy(mdp, 0) if skewed else None)


@settings(max_examples=20)
@given(
    mdps(),
    st.sampled_from(list(oracle.BASELINES)),
    st.sampled_from(["constant", "geometric(1.01)"]),
)
def test_baselines(mdp, baseline, schedule):
    assert_agrees(mdp, baseline, 0.02, 30, schedule)


@pytest.mark.parametrize(("method", "eta"), [("sigmoid", 0.3), ("softmax_pg", 0.3)])
def test_a_run_that_leaps(method, eta):
    trace = assert_agrees(environment("random", states=3, actions=3), method, eta, 400)
    assert trace.evaluations < 300


@pytest.mark.parametrize("offset", [0, -1])
@pytest.mark.parametrize(("method", "eta"), [("exp", 1e8), ("softmax_pg", 1e9)])
def test_a_plateau_at_any_level(method, eta, offset):
    chain = environment("chain", horizon=15, gamma=0.875)
    assert_agrees(MDP(chain.P, chain.r + offset, chain.gamma, chain.mu), method, eta, 1)


def test_the_slowest_action_is_kept_when_it_is_crushed_early():
    assert_agrees(MDP(np.ones((3, 1)), [[1, 0.9, 0]], 0), "exp", 5, 80, policy=[[0.5, 1e-60, 0.5]])


@pytest.mark.parametrize("reached", ["never", "by a mistake"])
def test_a_slow_state_that_mu_hardly_reaches(reached):
    P = np.eye(2)[[[0, int(reached != "never")], [1, 1]]]
    mdp = MDP(P, [[1, 0], [1, 0.999]], 0.5, mu=[1, 0], layout="sas")
    assert_agrees(mdp, "exp", 50, 25)
    assert solve(mdp, "exp", 50, steps=25).log10_gap[-1] < -500


def test_a_gap_that_lies_behind_an_underflowed_tie():
    P = np.eye(3)[[[2, 1], [2, 2], [2, 2]]]
    mdp = MDP(P, [[0, 0], [0, -1], [0, 0]], 0.9, mu=[1, 0, 0], layout="sas")
    assert assert_agrees(mdp, "exp", 1500, 1).log10_gap[-1] < -900


@pytest.mark.parametrize("seed", range(5))
def test_on_a_long_horizon_the_advantage_meets_bellman_s_equation_to_rounding(seed):
    rng, seen = np.random.default_rng(seed), []
    mdp = MDP(np.eye(6)[rng.integers(6, size=(6, 3))], rng.random((6, 3)), 0.999999)
    watching = Algorithm(lambda it, eta: seen.append(it) or it.log_policy)
    solve(mdp, watching, steps=1, initial_policy=skewed_policy(mdp, seed))
    np.testing.assert_allclose(seen[0].q, seen[0].backup(seen[0].value), rtol=3e-13)


def test_a_discount_near_one_with_a_large_offset():
    base = environment("random", states=4, actions=3)
    assert_agrees(MDP(base.P, base.r + 1000, 0.9999), "exp", 5, 30)


def test_millions_of_steps_do_not_drift():
    steps, eta = 5_000_000, 1e-4
    trace = solve(environment("bandit"), "exp", eta, steps=steps, leap=False)
    assert trace.log10_gap[-1] == pytest.approx(-steps * eta / np.log(10), abs=1e-9)
    assert len(trace.step) < 600
