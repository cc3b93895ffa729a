"""Against values that were computed independently, at 150 digits or more."""

import pytest

from phibench import environment, solve
from phibench.engine.optimum.solution import optimum_of

GAPS = [
    ("exp", "constant", 1, {1: -0.004267260098, 10: -1.022343313226, 1000: -11.101448390338}),
    ("npg", "constant", 1, {1: -0.004267260098, 10: -1.022343313226, 1000: -11.101448390338}),
    ("sigmoid", "constant", 1, {1: 0.052308631655, 10: -0.545282953925, 1000: -6.442017896265}),
    ("tan", "constant", 0.1, {1: 0.088412364262, 10: -0.003309877442, 1000: -2.610893123023}),
    (
        "poly(p=2)",
        "constant",
        0.05,
        {1: 0.079391333668, 10: -0.128625054668, 1000: -3.595147474194},
    ),
    (
        "poly(p=2)",
        "visitation",
        0.05,
        {1: 0.082480349497, 10: -0.081323093217, 1000: -3.278437439716},
    ),
    ("poly(p=4)", "constant", 0.02, {1: 0.068121310981, 10: -0.294088847462, 1000: -4.7373364207}),
    (
        "exp_power(p=3, q=5, delta=0.01)",
        "constant",
        0.5,
        {1: -0.011132770108, 10: -1.333985616651, 1000: -30.538934864555},
    ),
    (
        "exp_power(p=5, q=3)",
        "constant",
        1,
        {1: 0.051308936132, 10: -0.43313189189, 1000: -2.261736113178},
    ),
    ("softmax_pg", "constant", 1, {1: 0.072084620146, 10: -0.239192093092, 1000: -2.368234606107}),
    (
        "hadamard_pg",
        "constant",
        0.05,
        {1: 0.082480349497, 10: -0.081323093217, 1000: -3.278437439716},
    ),
    (
        "escort_pg(p=2)",
        "constant",
        0.05,
        {1: 0.082480349497, 10: -0.081323093217, 1000: -3.278437439716},
    ),
    (
        "escort_pg(p=4)",
        "constant",
        0.05,
        {1: 0.062104140814, 10: -0.346696470312, 1000: -3.284822998444},
    ),
    ("exp", "constant", 50, {1000: -470.260337109077}),
]


@pytest.mark.parametrize(("method", "schedule", "eta", "log10_gaps"), GAPS)
def test_gaps(method, schedule, eta, log10_gaps):
    mdp = environment("random", states=6, actions=3, gamma=0.8, seed=1)
    for steps, expected in log10_gaps.items():
        trace = solve(mdp, method, eta, steps=steps, schedule=schedule)
        assert (trace.steps, trace.status) == (steps, "max_steps")
        assert trace.log10_gap[-1] == pytest.approx(expected, abs=1e-10)


@pytest.mark.parametrize(
    ("phi", "eta", "steps", "up_at_1_2", "up_at_1_4"),
    [
        ("exp", 1, 643, 0.344381, 0.238471),
        ("sigmoid", 1, 1271, 0.346068, 0.237946),
        ("tan", 0.1, 6411, 0.348369, 0.240323),
    ],
)
def test_figure_2(phi, eta, steps, up_at_1_2, up_at_1_4):
    mdp = environment("grid_world")
    trace = solve(mdp, phi, eta, gap=1e-16)
    assert mdp.mu @ optimum_of(mdp).value == pytest.approx(0.700881956, abs=5e-10)
    assert optimum_of(mdp).delta == pytest.approx(0.04782969, abs=5e-9)
    assert (trace.steps, trace.status) == (steps, "converged")
    up = trace.policy[:, 0].reshape(5, 5)
    assert [up[1, 2], up[1, 4]] == pytest.approx([up_at_1_2, up_at_1_4], abs=5e-7)
    assert up.diagonal()[1:] == pytest.approx(0.5, abs=1e-12)


@pytest.mark.parametrize(
    ("seed", "v_star", "delta", "steps"),
    [
        (0, 3.00028764529, 5.98958590e-4, 44_541),
        (1, 2.98817034833, 4.37562041e-3, 6_559),
        (2, 3.01643947530, 2.00662206e-3, 13_921),
    ],
)
def test_figure_3(seed, v_star, delta, steps):
    mdp = environment("random", seed=seed)
    assert mdp.mu @ optimum_of(mdp).value == pytest.approx(v_star, abs=5e-12)
    assert optimum_of(mdp).delta == pytest.approx(delta, rel=3e-9)
    assert solve(mdp, "exp", 1, gap=1e-16).steps == steps


@pytest.mark.parametrize(
    ("env", "method", "eta", "steps", "log10_gap"),
    [
        ("random", "softmax_pg", 1, 1e6, -4.3456431988),
        ("random", "softmax_pg", 1, 1e9, -7.3467962908),
        ("random", "softmax_pg", 1, 1e12, -10.3467910763),
        ("random", "softmax_pg", 1, 1e15, -13.3467885473),
        ("random", "escort_pg", 0.1, 1e12, -18.9401157199),
        ("random", "sigmoid", 1e-6, 273_584_000_000, -39.9945492978),
        ("random", "1/(1 + exp(-t))", 1e-6, 273_584_000_000, -39.9945492978),
        ("chain", "softmax_pg", 1, 2e7, -5.8617351116),
        ("chain", "softmax_pg", 1, 1e8, -6.7825205957),
        ("chain", "softmax_pg", 1, 1e12, -10.8239047932),
        ("chain(horizon=30)", "softmax_pg", 1, 1e15, -13.6477446773),
        ("river_swim", "softmax_pg", 1, 1e12, -11.8292631039),
        ("grid_world", "softmax_pg", 1, 1e12, -10.6946486774),
        ("chain(horizon=40)", "exp", 1e15, 1, 1.1677137630),
        ("chain(horizon=60)", "exp", 1e30, 1, -168.7195688863),
    ],
)
def test_long_runs_and_plateaus(env, method, eta, steps, log10_gap):
    trace = solve(env, method, eta, steps=steps)
    assert trace.steps == steps
    assert trace.log10_gap[-1] == pytest.approx(log10_gap, abs=1e-9)
    assert trace.evaluations < 10_000


@pytest.mark.parametrize("horizon", [20, 200])
def test_policy_iteration_crosses_a_plateau_in_one_step(horizon):
    trace = solve(f"chain({horizon})", "policy_iteration", gap=1e-16)
    assert (trace.steps, trace.gap) == (1, 0)
