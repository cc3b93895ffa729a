"""However a ϕ is written, it gives what Python gives, one number at a time."""

import math

import mpmath as mp
import numba
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import special

from phibench import Phi, environment, solve
from phibench.engine.plugged.machine import Code
from phibench.model.methods.vectorise import vectorised
from phibench.theory.domain import domain_of
from tests.models import mdps
from tests.plain import plain_policy

MODEL = environment("random", states=5, actions=3)
SCALE, K = 1.0, 1


def helper(t):
    return 1 + math.exp(-t)


def with_branches(t):
    if t > 0:
        return 1 / helper(t)
    return np.exp(t) / (1 + np.exp(t))


def recursive(t):
    return 1 / helper(t) if t >= 0 else 1 - recursive(-t)


def in_place(t):
    t *= 2
    t += 1
    return np.exp(t)


def by_type(t):
    return np.exp(t) if isinstance(t, float) else np.exp(2 * t)


def forgiving(t):
    try:
        return np.exp(t) if t < 0 else 1 + t
    except Exception:
        return 1.0


class Bounded:
    width = 1.0

    def __call__(self, t):
        return 1 + np.clip(t / self.width, -2, 2)


TRACED = {
    "helper": lambda t: 1 / helper(t),
    "branches": with_branches,
    "negative power": lambda t: np.exp(10**-K * t),
    "huge integer": lambda t: np.exp(t * 2**70 / 2**69),
    "builtins": lambda t: max(t, 0) + 1 / (1 + abs(min(t, 0))),
    "masks": lambda t: np.where((t > 0) & ~(t >= 0.1), 1 + t, np.exp(t)) + (t <= -9) * 0.0,
    "float": lambda t: float(special.expit(t)),
    "math": lambda t: 3 + math.erf(t) + math.atan(t) + math.tanh(t) / math.sqrt(9),
    "no operation of the machine": lambda t: special.ndtr(t) + np.logaddexp(t, 0),
    "powers": lambda t: (2 + np.arcsinh(t / 9)) ** 2.5 + t**3 + np.expm1(t) * np.sign(1 + t * t),
    "in place": in_place,
    "forgiving": forgiving,
    "numba": numba.njit(lambda t: np.exp(10.0**-K * t)),
}
OPAQUE = {
    "recursive": recursive,
    "norm": lambda t: np.exp(t / max(1, np.linalg.norm(t))) + t / 9,
    "mean": lambda t: np.exp(np.mean(t)),
    "by type": by_type,
    "table": lambda t: np.interp(t, [-1e4, 0, 1e4], [1e-3, 1, 3]),
}


@pytest.mark.parametrize("style", TRACED | OPAQUE)
def test_every_style_gives_the_plain_loop_s_policy(style):
    f = (TRACED | OPAQUE)[style]

    def update(it, eta):
        return it.log_policy + np.log([[f(eta * a) for a in row] for row in it.advantage])

    trace = solve(MODEL, Phi(f), 0.5, steps=200)
    np.testing.assert_allclose(trace.policy, plain_policy(MODEL, update, 0.5, 200), atol=1e-10)
    first = vectorised(f).operations[0].function
    assert (style in TRACED) == isinstance(first, float | np.ufunc)


@given(mdps(), st.sampled_from(["branches", "builtins", "math"]), st.sampled_from([0.01, 3]))
def test_on_generated_models(mdp, style, eta):
    phi = Phi(TRACED[style])
    expected = plain_policy(
        mdp, lambda it, eta: it.log_policy + phi.log(eta * it.advantage), eta, 9
    )
    np.testing.assert_allclose(solve(mdp, phi, eta, steps=9).policy, expected, atol=1e-10)


def test_a_model_larger_than_the_machine_s_block():
    mdp, f = environment("random", states=70, actions=9), TRACED["no operation of the machine"]
    expected = plain_policy(
        mdp,
        lambda it, eta: it.log_policy + np.log(f(eta * it.advantage)),
        9,
        5,
        lambda it: it.visitation,
    )
    found = solve(mdp, Phi(f), 9, steps=5, schedule="visitation").policy
    np.testing.assert_allclose(found, expected, atol=1e-12)


def test_the_machine_s_operations_are_named_after_real_ones():
    for code in set(Code) - {Code.python}:
        assert (getattr(np, code.name, None) or getattr(special, code.name)).__name__ == code.name


@pytest.mark.parametrize("at", [0.0123, 0.31, 1.2])
def test_a_narrow_feature_is_kept(at):
    def f(t):
        return np.exp(t + 0.9 * max(0.0, 1e-5 - abs(t + at)))

    policy = solve("bandit", Phi(f), 2 * at, steps=1).policy[0]
    assert policy[1] / policy[0] == pytest.approx(np.exp(-2 * at + 9e-6), rel=1e-12)


def test_a_changed_global_is_seen(monkeypatch):
    phi = Phi(lambda t: np.exp(SCALE * t))
    solve(MODEL, phi, steps=30)
    monkeypatch.setitem(globals(), "SCALE", 2.0)
    found, expected = solve(MODEL, phi, steps=30), solve(MODEL, "exp", 2, steps=30)
    np.testing.assert_allclose(found.log10_gap, expected.log10_gap, atol=1e-12)


@pytest.mark.parametrize("wrapped", [lambda f: f, lambda f: lambda t: f(np.mean(t))])
def test_the_domain_follows_a_class_attribute(wrapped, monkeypatch):
    phi = Phi(wrapped(Bounded()))
    assert domain_of(phi).limit == pytest.approx(1)
    monkeypatch.setattr(Bounded, "width", 0.01)
    assert domain_of(phi).limit == pytest.approx(0.01)
    assert solve(MODEL, phi, steps=5).status == "left_domain"


@pytest.mark.parametrize(
    ("phi", "exact"),
    [
        ("tan", lambda t: 1 + mp.tan(t)),
        ("2 + arctan(t)", lambda t: 2 + mp.atan(t)),
        ("exp(t/100)", lambda t: mp.exp(t / 100)),
        (Phi(lambda t: np.exp(50 * t)), lambda t: mp.exp(50 * t)),
        (Phi(lambda t: np.exp(t) if t < 0 else 1 + 2 * t), mp.exp),
        (Phi(recursive), lambda t: 1 / (1 + mp.exp(-t))),
    ],
)
def test_a_tiny_step_keeps_its_digits(phi, exact):
    """Far along, the worse arm of a bandit loses log ϕ(0) − log ϕ(−η) at each step."""
    eta = 1e-12
    trace = solve("bandit", phi, eta, steps=1000, initial_policy=[1, 1e-30])
    with mp.workdps(40):
        expected = float(mp.log(exact(mp.mpf(-eta)) / exact(mp.mpf(0))))
    assert trace.log_rate[-1] == pytest.approx(expected, rel=1e-10, abs=0)
