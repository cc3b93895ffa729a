import mpmath as mp
import numba
import numpy as np
import pytest
from scipy import special

from phibench.engine.native import elementary

rng = np.random.default_rng(0)
SIGNED = rng.choice([-1, 1], 400) * 10 ** rng.uniform(-20, 0, 400)
POINTS = {
    "exp": [*700 * SIGNED, *rng.uniform(-700, 700, 400)],
    "log": [*10 ** rng.uniform(-320, 308, 400), *1 + SIGNED[abs(SIGNED) > 1e-15]],
    "log1p": [*SIGNED, *10 ** rng.uniform(0, 300, 100)],
    "tan": [*SIGNED, *rng.uniform(-1e3, 1e3, 400)],
    "expm1": [*SIGNED, *rng.uniform(-50, 50, 200)],
    "tanh": [*SIGNED, *rng.uniform(-30, 30, 200)],
    "expit": [*SIGNED, *rng.uniform(-700, 700, 200)],
    "arctan": [*3 * SIGNED, *1 / SIGNED],
    "arcsinh": [*3 * SIGNED, *SIGNED**-15],
}
EXACT = {"expit": mp.sigmoid, "arctan": mp.atan, "arcsinh": mp.asinh}


def compiled(name):
    function = getattr(elementary, name)
    return numba.njit(lambda x: function(x))


@pytest.mark.parametrize("name", POINTS)
def test_within_a_few_units_in_the_last_place(name):
    function, exact = compiled(name), EXACT.get(name) or getattr(mp, name)
    with mp.workdps(40):
        assert max(abs(function(x) / exact(mp.mpf(x)) - 1) for x in POINTS[name]) < 6e-16


@pytest.mark.parametrize("name", POINTS)
def test_special_values_are_numpy_s(name):
    points, function = (
        [0.0, -1.0, -2.0, 1.0, 709.7, 710.0, -740.0, -800.0, np.inf, -np.inf, np.nan],
        compiled(name),
    )
    with np.errstate(all="ignore"):
        np.testing.assert_allclose(
            [function(x) for x in points],
            getattr(special if name == "expit" else np, name)(points),
            rtol=1e-15,
            atol=1e-320,
        )
