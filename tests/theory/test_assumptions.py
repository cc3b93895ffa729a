import math

import numpy as np
import pytest

from phibench import Phi
from phibench.registry.catalogue import installed
from phibench.suite.shorthand import build_phi
from phibench.theory.assumptions import assumptions_of


def of(phi):
    return assumptions_of(build_phi(phi, installed()) if isinstance(phi, str) else phi)


@pytest.mark.parametrize(
    ("phi", "limit", "slope"),
    [
        ("exp", np.inf, 1),
        ("sigmoid", np.inf, 0.5),
        ("tan", np.pi / 4, 1),
        ("poly(4)", 0.25, 16),
        ("exp_power", np.inf, 0.01**-0.4),
        ("exp_power(delta=1e-6)", np.inf, 1e-6**-0.4),
        ("exp_power(7, 5)", np.inf, 0),
        ("t + sqrt(1 + t**2)", np.inf, 1),
        ("(1 + 2*t)**2", 0.5, 4),
        (Phi(lambda t: (1 + 2 * t) ** 2), 0.5, 4),
        (Phi(lambda t: (1 + 8 * t) ** 8), 0.125, 64),
        ("1 + tan(t)", np.pi / 4, 1),
        ("1 + t", 1, 1),
        ("max(0, 1 + t)", 1, 1),
        ("1 / (1 - t)", 1, 1),
        ("2 + sin(t)", np.pi / 2, 0.5),
        ("1 + max(-0.2, min(t, 0.2))", 0.2, 1),
        ("sqrt(3 + t)", 3, 1 / 6),
        ("exp(t**3)", np.inf, 0),
        # Saturation, cancellation, overflow and underflow are no violations.
        ("1 + tanh(t)", np.inf, 1),
        ("1 + tanh(1000*t)", np.inf, 1000),
        ("2 + arctan(t)", np.inf, 0.5),
        ("log(1 + exp(t))", np.inf, 0.5 / np.log(2)),
        ("exp(-exp(-t))", np.inf, 1),
        (Phi(lambda t: np.exp(t) / (1 + np.exp(t))), np.inf, 0.5),
        (Phi(lambda t: 1 / (1 + math.exp(-t))), np.inf, 0.5),
        (Phi(lambda t: np.exp(1e3 * t)), np.inf, 1000),
        (Phi(lambda t: 1 + math.erf(t)), np.inf, 2 / np.sqrt(np.pi)),
        ("exp(t / 1e6)", np.inf, 1e-6),
    ],
)
def test_valid(phi, limit, slope):
    found = of(phi)
    assert not found.violations
    assert found.limit == pytest.approx(limit, rel=1e-7)
    assert found.slope == pytest.approx(slope, rel=1e-7)


@pytest.mark.parametrize(
    ("phi", "broken"),
    [
        ("exp(-t)", "I"),
        ("1 + t**2", "I"),
        ("1 + 0*t", "I"),
        ("1", "I"),
        ("t", "II"),
        ("t - 1", "II"),
        ("1 + 1e7*t", "II"),
        ("exp(cbrt(t))", "III"),
        ("exp(t + abs(t)/2)", "III"),
        (Phi(lambda t: (1 + 2 * t) ** 2, limit=1), "II"),
    ],
)
def test_invalid_on_one_assumption(phi, broken):
    assert [violation.assumption for violation in of(phi).violations] == [broken]
