import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from phibench import MDP, environment, solve
from phibench.engine.optimum import optimum_of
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
    mdp = MDP(np.ones((2, 1)), [[1, 1 - 3e-15]], 0)
    assert "cannot decide" in optimum_of(mdp).notes(mdp)[0]


def test_when_every_action_is_optimal_the_gap_is_zero():
    trace = solve(MDP(np.ones((3, 1)), [[2, 2, 2]], 0.9), "exp", gap=1e-16)
    assert (trace.status, trace.steps, trace.gap) == ("converged", 0, 0)
