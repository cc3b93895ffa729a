import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.mathtext import MathTextParser

from phibench import InputError, solve
from phibench.formula.build import from_formula

FORMULAS = st.recursive(
    st.sampled_from(["(1 + t)", "(t - 2)", "exp(t)", "2", "-3", "k"]),
    lambda parts: (
        st.builds("({} {} {})".format, parts, st.sampled_from("+*/"), parts)
        | st.builds("{}({})".format, st.sampled_from(["exp", "cbrt", "tanh"]), parts)
        | st.builds("({})**2".format, parts)
    ),
    max_leaves=5,
)


@given(FORMULAS)
def test_the_symbolic_log_is_the_log(inner):
    phi, t = from_formula(f"k * exp(t) * {inner}", k=0.5), np.array([-1e-3, 0, 1e-3])
    if 0 < phi(0.0) < np.inf:
        np.testing.assert_allclose(phi.log(t), np.log(phi(t)), atol=1e-9)
    MathTextParser("path").parse(f"${phi.latex}$")


@pytest.mark.parametrize(
    ("text", "t", "log"),
    [
        ("exp(2*t)", 1e4, 2e4),
        ("3 * exp(t)**2 / e**t", -1e4, np.log(3) - 1e4),
        ("2**t", 5e3, 5e3 * np.log(2)),
        ("1 / (1 + exp(-t))", -1e4, -1e4),
        ("exp(t) if t < 0 else 1 + t", -1e4, -1e4),
    ],
)
def test_the_log_does_not_overflow(text, t, log):
    assert from_formula(text).log(t) == pytest.approx(log)


@pytest.mark.parametrize(
    ("text", "name"),
    [("1/(1 + exp(-t))", "sigmoid"), ("1 + tan(t)", "tan"), ("(1 + 2*t)**2", "poly")],
)
def test_a_formula_compiles_and_runs_as_the_built_in(text, name):
    own, built_in = (solve("grid_world", phi, 0.2, steps=200) for phi in (text, name))
    np.testing.assert_allclose(own.log10_gap, built_in.log10_gap, atol=1e-11)
    assert not own.message


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("__import__('os').getcwd()", "not allowed"),
        ("t.__class__", "not allowed"),
        ("open('x')", "unknown function"),
        ("[t][0]", "not allowed"),
        ("(lambda: t)()", "not allowed"),
        ("t + 'a'", "not allowed"),
        ("exp(t, out=t)", "not allowed"),
        ("exp(t, t)", "takes 1"),
        ("(x := t)", "not allowed"),
        ("t^2", r"\*\*"),
        ("2t", "not a formula"),
        ("exp(x)", "Its variable is t"),
        ("exp(k*t)", "needs a value for k"),
        ("-" * 100 + "t", "nest"),
        ("t+" * 2000 + "t", "characters"),
    ],
)
def test_refusals(text, words):
    with pytest.raises(InputError, match=words):
        from_formula(text)


def test_huge_powers_are_floats():
    assert from_formula("t + 9**9**9**9")(0.0) == np.inf
