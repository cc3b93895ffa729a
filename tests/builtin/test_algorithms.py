import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from phibench import environment, solve
from phibench.engine.optimum.solution import optimum_of
from tests.models import mdps


@pytest.mark.parametrize(
    ("eta", "expected"),
    [(0.2, [13 / 30, 10 / 30, 7 / 30]), (1, [0.75, 0.25, 0]), (1e30, [1, 0, 0])],
)
def test_the_projection_onto_the_simplex(eta, expected):
    bandit = environment("bandit", rewards=[1, 0.5, 0])
    assert solve(bandit, "projected_q", eta, steps=1).policy[0] == pytest.approx(expected)


@given(mdps(most_states=8), st.sampled_from(["projected_pg", "projected_q", "policy_iteration"]))
def test_optimal_after_finitely_many_steps(mdp, method):
    trace = solve(mdp, method, 100, log10_gap=-1000, steps=100_000, mu="uniform")
    assert trace.log10_sup_gap[-1] == -np.inf
    assert not trace.policy[~optimum_of(mdp).optimal].any()


def test_policy_iteration_keeps_its_action_on_a_tie():
    bandit = environment("bandit", rewards=[1, 0, 1])
    assert solve(bandit, "policy_iteration", steps=3, initial_policy=[0, 0, 1]).policy.tolist() == [
        [0, 0, 1]
    ]


def test_the_limit_depends_on_the_initial_policy():
    trace = solve(
        environment("bandit", rewards=[1, 0, 1]), "npg", gap=1e-20, initial_policy=[0.1, 0.6, 0.3]
    )
    assert trace.policy[0] == pytest.approx([0.25, 0, 0.75])
