import pytest

from phibench.suite.loader import bundled_suites, load_suite
from tests.suites import suite

GOOD = """
title = "t"
[[experiment]]
name = "a"
env = { name = "random", states = 3, actions = 2, gamma = 0.5 }
stop = { steps = 1e2 }
methods = [{ phi = "exp", eta = 1 }]
"""


@pytest.mark.parametrize("name", sorted(set(bundled_suites()) - {"tuning"}))
def test_bundled_suites_load(name):
    assert load_suite(name).runs


def test_lists_sweep_unless_the_parameter_is_a_sequence():
    methods = [
        {"phi": "poly", "p": [2, 4], "eta": [0.1, 0.2], "schedule": "visitation"},
        {"expression": "1 + tanh(k*t)", "k": [1, 2], "slope": 1, "label": "mine"},
    ]
    env = {"name": "bandit", "rewards": [1, 0, 0.5], "gamma": [0, 0.5]}
    runs = load_suite(suite(env=env, seeds=[3, 5], methods=methods)).runs
    assert len(runs) == 2 * 2 * 6
    assert {run.setting for run in runs} == {"gamma=0", "gamma=0.5"}
    assert [(run.method.label, run.method.eta) for run in runs[:6]] == [
        ("poly(p=2), visitation", 0.1),
        ("poly(p=2), visitation", 0.2),
        ("poly(p=4), visitation", 0.1),
        ("poly(p=4), visitation", 0.2),
        ("mine (k=1)", 1),
        ("mine (k=2)", 0.5),
    ]


def test_a_byte_order_mark_crlf_and_whole_floats(tmp_path):
    text = GOOD.replace("states = 3", "states = 3e0").replace("\n", "\r\n")
    (tmp_path / "s.toml").write_bytes(b"\xef\xbb\xbf" + text.encode())
    (run,) = load_suite(tmp_path / "s.toml").runs
    assert (run.stop.steps, run.env.values["states"]) == (100, 3)


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('name = "a"', "name = a", "not valid TOML: Invalid value (at line 4"),
        ("title", "titel", "unknown key 'titel'. Did you mean 'title'?"),
        ("[[experiment]]", "[experiment]", "double brackets"),
        ("stop =", "halt =", "experiment 'a': unknown key 'halt'"),
        ("steps", "step", "stop: unknown key 'step'. Did you mean 'steps'?"),
        ("1e2", "1.5", "whole number"),
        ("steps = 1e2", "gap = 0", "use log10_gap"),
        ("steps = 1e2", "", "give a gap"),
        ('"random"', '"randon"', "env: unknown environment 'randon'. Did you mean 'random'?"),
        ("states", "stats", "'stats'. Did you mean 'states'?"),
        ("states = 3", "states = 3.5", "states = 3.5"),
        ("states = 3", "states = true", "must be a number"),
        ("0.5", "1", "gamma must be at least 0 and below 1"),
        ("0.5", "[0.5, -0.1]", "not -0.1"),
        ("0.5", "[]", "empty list"),
        ("eta = 1", "eta = 0", "method 1: eta must be a positive number"),
        ("eta = 1", 'eta = "1"', "eta must be a positive number"),
        ("eta = 1", "eta = nan", "eta must be a positive number"),
        (", eta = 1", "", "eta is missing"),
        ("eta = 1", "eta = 1, slope = 1", "not both"),
        ('"exp"', '"npg"', "npg is among the algorithms"),
        ('"exp"', '"exp_power", p = 2', "p must be odd"),
        ('"exp", eta', '"exp_power", p = 7, slope', "slope at 0 is 0"),
        ('phi = "exp", eta', 'algorithm = "softmax_pg", slope', "slope needs a ϕ-update"),
        ('phi = "exp"', 'phi = "exp", algorithm = "npg"', "not both"),
        ('phi = "exp"', 'algorithm = "ppo"', 'kind = "neural"'),
        ('phi = "exp"', "expression = \"__import__('os').getcwd()\"", "not allowed"),
        ('phi = "exp"', 'expression = "exp(t)", k = 1', "unknown parameter 'k'"),
        ("eta = 1", 'eta = 1, schedule = { name = "geometric", ratio = -1 }', "ratio must be"),
        ("eta = 1", 'eta = 1, estimator = { name = "gaussian", sigma = -1 }', "sigma must be"),
        ("eta = 1", 'eta = 1, estimator = { name = "sampled", n = 0 }', "n must be"),
        ("eta = 1", "eta = { low = 1, high = 2 }", "phibench tune"),
        ("eta = 1 }", 'eta = 1 }, { phi = "tan", eta = 1, label = "exp" }', "also has the label"),
        ("stop", "seeds = 0\nstop", "seeds"),
        ("stop", "seeds = 300_000\nstop", "a suite may have 200,000"),
        ("stop", "mu = [1, 0]\nstop", "mu has shape"),
        ("stop", 'initial_policy = "best"\nstop', "unknown initial_policy"),
        ('"t"', '"t"\nplugins = ["none.py"]', "no plugin file"),
        ('"t"', '"t"\n[report]\nwidth = 0', "report: width"),
        ('"random", states = 3, actions = 2', '"file", path = "none.csv"', "no file"),
    ],
)
def test_bad_input_is_one_message_and_nothing_is_written(old, new, words, cli, write):
    path = write("s.toml", GOOD.replace(old, new))
    result = cli("run", "s.toml")
    assert result.exit_code == 2
    assert result.output.startswith("Error: s.toml: ")
    assert words in result.output
    assert result.output.count("\n") == 1
    assert list(path.parent.iterdir()) == [path]
