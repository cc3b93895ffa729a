import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from phibench import MDP, environment, solve
from phibench.engine.optimum import solution
from phibench.engine.optimum.precision import evaluated
from phibench.engine.optimum.solution import optimum_of
from tests.models import mdps


@given(mdps(most_states=12))
def test_bellman_optimality(mdp):
    optimum = optimum_of(mdp)
    q = mdp.r + mdp.gamma * mdp.P @ optimum.value
    np.testing.assert_allclose(q.max(axis=1), optimum.value, atol=1e-12)
    np.testing.assert_array_equal(optimum.optimal, q > optimum.value[:, None] - 1e-11)


@given(
    st.sampled_from([1e-30, 1e-6, 1, 1e9]),
    st.sampled_from([0, -7.3, 1e3]),
    st.sampled_from([0.5, 0.9, 0.9999]),
)
def test_ties_do_not_depend_on_the_scale_or_offset_of_rewards(scale, offset, gamma):
    grid = environment("grid_world", size=5, slip=0.1)
    optimal = optimum_of(MDP(grid.transitions, scale * (grid.r + offset), gamma)).optimal
    on_diagonal = optimal.reshape(5, 5, 5)[range(1, 5), range(1, 5)]
    assert on_diagonal.tolist() == [[True, False, True, False, False]] * 4
    assert optimal.sum() == 5 + 2 * 4 + 20


def test_values_far_below_rounding_still_separate_actions():
    optimum = optimum_of(environment("chain", horizon=100, gamma=0.5))
    assert optimum.value[0] == pytest.approx(2 * 0.5**101)
    assert not optimum.tied.any()


def test_a_difference_near_rounding_is_reported_as_undecided():
    mdp = MDP(np.ones((2, 1)), [[1, 1 - 3e-14]], 0)
    assert "cannot decide" in optimum_of(mdp).notes(mdp)[0]


def test_when_every_action_is_optimal_the_gap_is_zero():
    trace = solve(MDP(np.ones((3, 1)), [[2, 2, 2]], 0.9), "exp", gap=1e-16)
    assert (trace.status, trace.steps, trace.gap) == ("converged", 0, 0)


def planted(seed, classes, gamma, offset, difference):
    """Each class is a random block. Action 1 leads to the twin of each of action 0's successors,
    which ties exactly; action 2 is action 0 with a lower reward, and action 3 is far worse."""
    rng, size = np.random.default_rng(seed), 3 * classes
    P = np.kron(np.eye(classes), np.ones((3, 3))) * rng.random((size, size))
    P[0] += rng.random(size) * (classes > 1)  # one class is transient
    P /= P.sum(axis=1, keepdims=True)
    here, there = np.hstack([P, 0 * P]), np.hstack([0 * P, P])
    P = np.tile(np.stack([here, there, here, there], axis=1), (2, 1, 1))
    r = offset + np.tile(rng.random(size), 2)[:, None] - [0, 0, difference, 1]
    return MDP(P, r, gamma, layout="sas")


@settings(max_examples=300)
@given(
    st.integers(0, 999),
    st.sampled_from([1, 3, 8]),
    st.sampled_from([0.5, 0.99, 0.9999, 0.999999]),
    st.sampled_from([0, -1e3, 1e6, 1e9]),
    st.sampled_from(10.0 ** -np.arange(3, 11)),
)
def test_planted_ties_are_found_and_differences_kept(seed, classes, gamma, offset, difference):
    optimum = optimum_of(mdp := planted(seed, classes, gamma, offset, difference))
    assert optimum.optimal[:, :2].all()
    real = mdp.r[:, :1] - mdp.r[:, 2:]
    visible = real > 1e-11 * np.abs(optimum.value).max()
    np.testing.assert_allclose(optimum.regret[:, 2:][visible], real[visible], rtol=1e-4)


@pytest.mark.parametrize(
    ("gamma", "offset", "difference"), [(0.999999, 0, 5e-5), (0.999, 1e9, 0.5)]
)
def test_a_real_difference_beside_a_terminal_state(gamma, offset, difference):
    r = [[1 + offset, 1 + offset - difference], [0, 0]]
    mdp = MDP(np.eye(2)[[[0, 0], [1, 1]]], r, gamma, layout="sas")
    assert optimum_of(mdp).delta == pytest.approx(difference, rel=1e-6)


@pytest.mark.parametrize(("digits", "tolerance"), [(15, 0), (6, 1e-4)])
def test_a_copy_with_fewer_digits_ties(digits, tolerance):
    mdp = environment("random", states=9, actions=2, gamma=0.99)
    rounded = np.vectorize(lambda x: float(f"{x:.{digits}g}"))
    P, r = (np.concatenate([x, rounded(x)], axis=1) for x in (mdp.P, mdp.r))
    copied = MDP(P, r, 0.99, tie_tolerance=tolerance)
    np.testing.assert_array_equal(optimum_of(copied).optimal, np.tile(optimum_of(mdp).optimal, 2))
    assert solve(copied, "npg", 100, gap=1e-50, steps=1000).status == "converged"


def test_a_long_river_with_shuffled_actions_takes_few_rounds(monkeypatch):
    river, rounds = environment("river_swim", states=5000, gamma=0.9999), []
    order = np.random.default_rng(0).permuted(np.arange(10_000).reshape(-1, 2), axis=1)
    mdp = MDP(river.transitions[order.ravel()], river.r.flat[order], river.gamma)
    monkeypatch.setattr(solution, "evaluated", lambda *a: rounds.append(a) or evaluated(*a))
    optimum = optimum_of(mdp)
    q = mdp.r + mdp.gamma * (mdp.transitions @ optimum.value).reshape(mdp.shape)
    np.testing.assert_allclose(q.max(axis=1), optimum.value, rtol=1e-14)
    assert len(rounds) <= 5
