"""A researcher's own functions, against the built-ins and a plain loop."""

import math
from itertools import count

import numpy as np
import pytest

from phibench import Algorithm, Phi, environment, solve
from phibench.engine.optimum.solution import optimum_of
from tests.benchmarks import peers

pytestmark = [pytest.mark.speed, pytest.mark.usefixtures("one_core")]

MODEL = environment("random", seed=1000)
BETAS = 0, 0.2, 0.4, 0.6, 0.8, 0.9


def heavy_ball(beta):
    def update(iterate, eta):
        iterate.memory[:] = beta * iterate.memory + iterate.advantage
        return iterate.log_policy + eta * iterate.memory

    return Algorithm(update, init=lambda mdp: np.zeros(mdp.shape))


def test_a_sweep_of_heavy_ball(benchmark, seconds, publish):
    def sweep():
        MODEL.derived.clear()
        return [solve(MODEL, heavy_ball(beta), 0.01, steps=2000).gap for beta in BETAS]

    gaps = benchmark.pedantic(sweep, rounds=3, warmup_rounds=1)
    time, values = seconds(
        lambda: [peers.numpy_loop(MODEL, peers.heavy_ball(0.01, beta), 2000) for beta in BETAS]
    )
    np.testing.assert_allclose(np.add(values, gaps), MODEL.mu @ optimum_of(MODEL).value)
    publish(peers={"NumPy": time})


OWN = {
    "exp, formula": "exp(t)",
    "sigmoid, formula": "1/(1 + exp(-t))",
    "tan, formula": "1 + tan(t)",
    "exp, without a log": Phi(np.exp),
    "sigmoid, with math": Phi(lambda t: 1 / (1 + math.exp(-t))),
}


@pytest.mark.parametrize("leap", [True, False], ids=["leaping", "every step"])
@pytest.mark.parametrize("name", OWN)
def test_own_phi(name, leap, benchmark, seconds, publish):
    options = {"eta": 0.1, "leap": leap} | ({"gap": 1e-16} if leap else {"steps": 10_000})
    trace = benchmark.pedantic(solve, (MODEL, OWN[name]), options, rounds=9, warmup_rounds=1)
    time, expected = seconds(lambda: solve(MODEL, name.partition(",")[0], **options), 9)
    assert (trace.steps, trace.gap) == (expected.steps, pytest.approx(expected.gap, rel=1e-8))
    publish(peers={"built-in": time})


def test_a_new_value_of_a_parameter(benchmark, publish):
    widths = count(1, 0.01)

    def one_step():
        width = next(widths)
        return solve(
            MODEL, Phi(lambda t: 2 + np.arctan(t / width) if t < 0 else 2 + t / width), steps=1
        )

    assert benchmark.pedantic(one_step, rounds=9, warmup_rounds=1).steps == 1
    publish()
