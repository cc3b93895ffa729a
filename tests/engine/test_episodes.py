"""γ = 1."""

import numpy as np
import pytest
from scipy import sparse

from phibench import MDP, Algorithm, InputError, environment, solve
from phibench.engine.optimum.solution import optimum_of
from tests import oracle
from tests.suites import run, suite


@pytest.mark.parametrize(
    ("id", "v_star"),
    [
        ("FrozenLake-v1", 14 / 17),
        ("Taxi-v4", 7.93),
        ("CliffWalking-v1", -13),
        ("CliffWalkingSlippery-v1", -64.70917591),
    ],
)
def test_gymnasium_s_tasks(id, v_star, write):
    env = {"name": "gymnasium", "id": id, "gamma": 1}
    methods = [{"algorithm": "npg", "eta": 0.1}]
    results, _ = run(suite(env=env, stop={"gap": 1e-30}, methods=methods))
    row, verdicts = results.runs.iloc[0], results.checks.set_index("check").verdict
    assert (row.status, row.v_star) == ("converged", pytest.approx(v_star, abs=1e-8))
    assert row.log_rate_predicted == pytest.approx(-0.1 * row.delta)
    assert verdicts.pop("evaluation") == "pass"
    assert set(verdicts) == {"not_applicable"}


def test_the_gambler_s_values_and_ties():
    optimum = optimum_of(mdp := environment("gambler"))
    np.testing.assert_allclose(optimum.value[[25, 50, 75]], [0.16, 0.4, 0.64], rtol=1e-14)
    assert [mdp.actions[a] for a in np.flatnonzero(optimum.optimal[51]) if mdp.actions[a]] == [
        1,
        49,
    ]


def episodic(states, branching, leak):
    """A Garnet that ends with probability `leak` at each step, and its discounted twin."""
    twin = environment("garnet", states=states, actions=3, branching=branching, gamma=1 - leak)
    rows = sparse.hstack(
        [(1 - leak) * sparse.csr_array(twin.transitions), np.full((3 * states, 1), leak)]
    )
    rows = sparse.vstack([rows, sparse.csr_array((3, states + 1))])
    return MDP(rows, np.vstack([twin.r, np.zeros(3)]), 1, np.append(twin.mu, 0)), twin


@pytest.mark.parametrize(("states", "branching"), [(5, 3), (150, 100), (3000, 4)])
@pytest.mark.parametrize(("method", "eta"), [("exp", 30), ("softmax_pg", 1)])
def test_a_chance_of_ending_is_a_discount(states, branching, method, eta):
    a, b = (
        solve(mdp, method, eta, steps=30).log10_gap for mdp in episodic(states, branching, 0.125)
    )
    np.testing.assert_allclose(a, b, atol=1e-10, rtol=0)


def test_a_long_episode_loses_no_digits():
    mdp, twin = episodic(4, 2, 2.0**-33)
    expected = oracle.log10_gaps(twin, "exp", 1e-30, 1)[0]
    np.testing.assert_allclose(solve(mdp, "exp", 1e-30, steps=1).log10_gap, expected, atol=1e-10)


STAY_OR_GO = MDP(np.eye(2)[[[0, 1], [1, 1]]], [[0, 1], [0, 0]], 1, layout="sas", states="ab")


@pytest.mark.parametrize(
    ("exit", "words"), [(-np.inf, "never ends from state a"), (-100, "takes over 1e+12 steps")]
)
def test_a_policy_that_never_ends_has_its_own_status(exit, words):
    trace = solve(STAY_OR_GO, Algorithm(lambda it, eta: [[0, exit], [0, 0]]), steps=5)
    assert (trace.status, trace.steps, words in trace.message) == ("never_ends", 1, True)


@pytest.mark.parametrize(("states", "branching"), [(150, 100), (3000, 4)])
def test_so_it_has_in_the_other_systems(states, branching):
    garnet = environment("garnet", states=states, actions=2, branching=branching)
    rows = sparse.lil_array(sparse.block_diag([garnet.transitions, np.ones((2, 1))]))
    rows[1::2] = np.eye(states + 1)[-1]
    mdp = MDP(rows.tocsr(), np.vstack([-garnet.r, [0, 0]]), 1)
    assert solve(mdp, "exp", steps=5, initial_policy=[1, 0]).status == "never_ends"


def test_a_cycle_that_pays_is_refused_by_name(cli, write):
    write(
        "m.csv", "s,a,to,p,r\nin,go,x,1,0\nx,go,y,1,2\ny,go,x,1,-1\ny,stop,out,1,5\nout,go,out,1,0"
    )
    with pytest.raises(InputError, match="value of state x is unbounded"):
        run(suite(env={"name": "file", "path": "m.csv", "gamma": 1}))
