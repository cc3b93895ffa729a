"""The three kinds of system give the same runs."""

import numpy as np
import pytest
from scipy import sparse
from scipy.sparse.linalg import spsolve

from phibench import MDP, environment, solve
from phibench.engine.linear import solver
from phibench.engine.linear.pattern import lu_pattern
from phibench.engine.linear.solver import Solver, dynamics_of
from phibench.engine.optimum.solution import optimum_of
from phibench.model.mdps import rows as mdp_module


def cube(size):
    """Every action may lead to each of the six neighbours, so that they share their successors."""
    cells, rng = np.arange(size**3).reshape(size, size, size), np.random.default_rng(0)
    moves = [np.roll(cells, step, axis).ravel() for axis in range(3) for step in (-1, 1)]
    P = np.einsum("sam,mst->sat", rng.dirichlet(np.ones(6), (size**3, 2)), np.eye(size**3)[moves])
    return MDP(P, rng.random((size**3, 2)), 0.99)


MODELS = {
    "garnet": lambda: environment("garnet", states=60, actions=3, branching=3, gamma=0.95),
    "patient garnet": lambda: environment(
        "garnet", states=50, actions=2, branching=2, gamma=0.9995
    ),
    "slippery grid": lambda: environment("grid_world", size=8, slip=0.25),
    "deep_sea": lambda: environment("deep_sea", size=9),
    "cube": lambda: cube(4),
    "forest": lambda: environment("forest", states=140),
}


def in_form(form, mdp, monkeypatch, mu=None):
    monkeypatch.setattr(mdp_module, "SPARSE_FROM_STATES", 10**9 if form == "Dense" else 1)
    monkeypatch.setattr(
        solver, "lu_pattern", (lambda *_: None) if form == "Iterative" else lu_pattern
    )
    model = MDP(sparse.csr_array(mdp.transitions), mdp.r, mdp.gamma, mu)
    assert (dynamics_of(model).pattern is not None) == (form == "Factored")
    assert sparse.issparse(model.transitions) == (form != "Dense")
    return model


@pytest.mark.parametrize("single_start", [False, True])
@pytest.mark.parametrize("name", MODELS)
def test_forms_agree_down_to_tiny_gaps(name, single_start, monkeypatch):
    mdp = MODELS[name]()
    mu, traces = np.eye(mdp.shape[0])[0] if single_start else None, []
    for form in ("Dense", "Factored", "Iterative"):
        model = in_form(form, mdp, monkeypatch, mu)
        traces.append(solve(model, "exp", 1 / optimum_of(model).delta, log10_gap=-300, steps=900))
    for trace in traces[1:]:
        assert trace.log10_gap[-1] < -100
        np.testing.assert_allclose(trace.log10_gap, traces[0].log10_gap, atol=1e-8, rtol=0)


@pytest.mark.parametrize("transposed", [False, True])
@pytest.mark.parametrize("form", ["Dense", "Factored", "Iterative"])
def test_each_entry_is_accurate_however_small(form, transposed, monkeypatch):
    length = 150
    line = MDP(sparse.eye_array(length, k=1), np.zeros(length), 0.1)  # its last state absorbs
    system = Solver(in_form(form, line, monkeypatch))
    system.set_policy(np.ones(length))
    x = system.solve(np.eye(length)[0 if transposed else -2], transposed)[:-1]
    powers = 0.1 ** np.arange(length - 1)
    np.testing.assert_allclose(x, powers if transposed else powers[::-1], rtol=1e-11)


def test_a_faint_action_counts_where_it_is_all_that_a_state_has():
    P = np.eye(20)[np.column_stack([np.arange(20), np.zeros(20, int)])]
    system = Solver(MDP(P, np.zeros(20), 0.5))
    system.set_policy(np.tile([1, 1e-40], 20))
    np.testing.assert_allclose(system.solve(np.eye(20)[0]), [2, *[2e-40] * 19], rtol=1e-13)


def test_a_large_sparse_model_stays_sparse():
    mdp = environment("garnet", states=20_000)
    assert sparse.issparse(mdp.transitions)
    assert dynamics_of(mdp).pattern is None
    assert (np.diff(solve(mdp, "npg", steps=3).log10_gap) < 0).all()


@pytest.mark.parametrize("transposed", [False, True])
def test_a_large_slippery_grid_is_factored_in_blocks(transposed):
    mdp = environment("grid_world", size=70, slip=0.2, gamma=0.999)
    pattern, rng = dynamics_of(mdp).pattern, np.random.default_rng(0)
    assert (pattern.last_alike - np.arange(4900)).max() > 50
    policy, b = rng.dirichlet(np.ones(5), 4900), rng.random(4900)
    mixture = sparse.csr_array((policy.ravel(), np.arange(24500), np.arange(4901) * 5))
    matrix = sparse.eye_array(4900) - mdp.gamma * mixture @ mdp.transitions
    system = Solver(mdp)
    system.set_policy(policy)
    expected = spsolve(sparse.csc_array(matrix.T if transposed else matrix), b)
    np.testing.assert_allclose(system.solve(b, transposed), expected, rtol=1e-11)
