import math

import numpy as np
import pytest
from scipy import special

from phibench import MDP, Algorithm, Phi, Schedule, environment, solve
from phibench.engine.plugged.introspect import fields_read
from phibench.model.errors import blame
from phibench.model.networks.trainer import Trainer
from phibench.registry.catalogue import installed

MODEL = environment("random", states=5, actions=3)
SCALE = 1.0


def gaps(method, eta=1.0, **options):
    return solve(MODEL, method, eta, steps=30, **options).log10_gap


def helper(t):
    return 1 + math.exp(-t)


def with_branches(t):
    if t > 0:
        return 1 / helper(t)
    return np.exp(t) / (1 + np.exp(t))


def recursive(t):
    return 1 / helper(t) if t >= 0 else 1 - recursive(-t)


class Logistic:
    def __call__(self, t):
        return float(special.expit(t))


@pytest.mark.parametrize(
    ("function", "is_native"),
    [
        (lambda t: 1 / helper(t), True),
        (with_branches, True),
        (special.expit, False),
        (Logistic(), False),
        (recursive, False),
    ],
)
def test_ordinary_python_is_the_built_in_sigmoid(function, is_native):
    trace = solve(MODEL, Phi(function), steps=30)
    np.testing.assert_allclose(trace.log10_gap, gaps("sigmoid"), atol=1e-12)
    assert ("ran in Python" in trace.message) != is_native


def test_a_changed_global_is_seen(monkeypatch):
    phi = Phi(lambda t: np.exp(SCALE * t))
    gaps(phi)
    monkeypatch.setitem(globals(), "SCALE", 2.0)
    np.testing.assert_allclose(gaps(phi), gaps("exp", 2), atol=1e-12)


@pytest.mark.parametrize(
    "schedule", ["constant", "visitation", Schedule(lambda it: 1 / (1 + it.step))]
)
def test_an_algorithm_written_with_arrays_is_npg(schedule):
    algorithm = Algorithm(lambda it, eta: it.log_policy + eta * it.advantage)
    np.testing.assert_allclose(
        gaps(algorithm, schedule=schedule), gaps("npg", schedule=schedule), atol=1e-12
    )


def test_the_iterate_is_the_exact_evaluation():
    seen = []

    def update(it, eta):
        P = np.einsum("sa,sat->st", it.policy, MODEL.P)
        value = np.linalg.solve(np.eye(5) - it.gamma * P, (it.policy * MODEL.r).sum(axis=1))
        np.testing.assert_allclose(it.value, value)
        np.testing.assert_allclose(
            it.advantage, MODEL.r + it.gamma * MODEL.P @ value - value[:, None]
        )
        np.testing.assert_allclose(it.visitation, MODEL.mu + it.gamma * it.visitation @ P)
        seen.append(it.step)
        return it.log_policy + eta * it.advantage

    solve(MODEL, Algorithm(update), steps=3)
    assert seen == [0, 1, 2]


def test_memory_keeps_its_shape_and_its_contents():
    def update(it, eta):
        it.memory[1] += it.advantage
        return eta * it.memory[1]

    summing = Algorithm(update, init=lambda mdp: np.zeros((2, *mdp.shape)))
    np.testing.assert_allclose(gaps(summing), gaps("npg"), atol=1e-12)


def test_state_in_a_closure_is_kept():
    calls = 0

    def counting(it):
        nonlocal calls
        calls += 1
        return 1.0

    gaps("exp", schedule=Schedule(counting))
    assert calls == 30


def test_an_exception_in_compiled_code_names_the_user_s_line():
    def update(it, eta):
        if it.step == 7:
            raise RuntimeError("no")
        return it.log_policy

    with pytest.raises(RuntimeError) as caught:
        gaps(Algorithm(update))
    assert blame(caught.value).endswith('raise RuntimeError("no"))')


def overwrite(it, eta):
    it.log_policy[0, 0] = 0.0
    return it.log_policy


@pytest.mark.parametrize(
    ("update", "error", "words"),
    [
        (overwrite, ValueError, "read-only"),
        (lambda it, eta: it.value, ValueError, "shape"),
        (lambda it, eta: it.log_policy + it.value[9], IndexError, "out of bounds"),
    ],
)
def test_misuse_of_the_iterate_is_an_error(update, error, words):
    with pytest.raises(error, match=words):
        gaps(Algorithm(update))


def test_fields_read_is_all_of_them_once_the_iterate_escapes():
    assert fields_read(lambda it, eta: it.step + eta * it.gamma) == {"step", "gamma"}
    for escaping in (lambda it: helper(it), lambda it: it[5], lambda it: (lambda: it.step)()):
        assert "visitation" in fields_read(escaping)


@pytest.mark.parametrize(
    ("method", "options", "status", "words"),
    [
        ("poly", {"eta": 5}, "left_domain", "left ϕ's domain"),
        ("(1 + 2*t)**2", {"eta": 5}, "left_domain", "|t| < 0.5"),
        ("t", {}, "left_domain", "must be positive"),
        (Phi(np.exp), {"eta": 1e4}, "nonfinite", "Supply its logarithm"),
        ("exp", {"schedule": "geometric(1e30)"}, "nonfinite", "overflowed"),
        ("exp", {"schedule": Schedule(lambda it: -1.0)}, "nonfinite", "step size -1"),
        (Algorithm(lambda it, eta: it.policy * np.nan), {}, "nonfinite", "NaN"),
        (Algorithm(lambda it, eta: it.policy - np.inf), {}, "nonfinite", "probability 0"),
    ],
)
def test_a_run_that_cannot_go_on_says_why(method, options, status, words):
    trace = solve(MODEL, method, steps=30, **options)
    assert trace.status == status
    assert words in trace.message


def test_the_domain_is_tested_at_every_step():
    # A of the bad arm goes from −0.01 towards −1, so only a late step leaves the domain.
    trace = solve("bandit", "poly", 0.6, steps=1000, initial_policy=[0.01, 0.99])
    late = solve("bandit", "poly", 0.6, steps=1000, initial_policy=[0.5, 0.5])
    assert (trace.status, trace.steps) == ("left_domain", 0)
    assert late.status == "left_domain"
    assert late.steps > 0


def test_underflow_is_never_convergence():
    far = environment("forest", states=3, gamma=1e-200, r1=0, r2=1)
    P = far.P.copy()
    P[:2, 1] = P[:2, 0]
    mdp = MDP(P, [[0, 0], [0, 0], [0, 1]], 1e-200, mu=[1, 0, 0], layout="sas")
    assert solve(mdp, "exp", log10_gap=-500).status == "nonfinite"


@pytest.mark.parametrize("kind", ["phi", "algorithm", "schedule", "estimator"])
def test_every_built_in_compiles(kind):
    for entry in installed().entries(kind):
        built = entry.build({name: 1 for name, p in entry.parameters.items() if p.is_required})
        if entry.plugin.name == "phibench" and not isinstance(built, Trainer):
            method, options = (
                (built, {}) if kind in ("phi", "algorithm") else ("exp", {kind: built})
            )
            assert solve(MODEL, method, 0.01, steps=2, **options).message == ""
