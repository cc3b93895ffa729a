"""A plugin is known by what it does, which its source does not always say."""

# ruff: noqa: NPY002
import random
from pathlib import Path

import numpy as np
import pytest

import phibench
from phibench.runner import probes
from phibench.suite.job import Workbench
from phibench.suite.loader import load_suite
from tests.suites import experiment, keys, run, suite

HEAD = """
import importlib, os, random
from pathlib import Path
import numpy as np
from phibench import MDP, Algorithm, Estimator, Phi, Prediction, Schedule, hookimpl

def read(name="k.txt"):
    return float(Path(name).read_text())
"""
HOOKS = {"phi": "phis", "env": "environments"}


def kit(write, parts, head=""):
    """A suite with one experiment for each part, which is (its kind, its factory's source)."""
    text, experiments = HEAD + head, []
    for kind in dict.fromkeys(kind for kind, _ in parts.values()):
        factories = ", ".join(f"{n!r}: {code}" for n, (k, code) in parts.items() if k == kind)
        text += f"\n@hookimpl\ndef phibench_{HOOKS.get(kind, kind + 's')}(): return {{{factories}}}"
    for name, (kind, _) in parts.items():
        rule = {} if kind in ("phi", "algorithm") else {"phi": "exp"}
        own = {"env": name} if kind == "env" else {"methods": [rule | {kind: name, "eta": 1}]}
        experiments.append(experiment(name=name, stop={"steps": 5000}, **own))
    return {"plugins": [str(write("p.py", text))], "experiment": experiments}


READERS = {
    "at_build": ("phi", "lambda: (lambda k: Phi(lambda t: np.exp(min(t, k))))(read())"),
    "at_call": ("phi", "lambda: Phi(lambda t: np.exp(t * read() / 1e4))"),
    "far_out": ("phi", "lambda: Phi(np.exp, log=lambda t: t if t < 500 else t * read())"),
    "variable": ("phi", "lambda: Phi(np.exp, limit=float(os.environ['K']))"),
    "on_path": ("phi", "lambda: Phi(lambda t: importlib.import_module('far').K ** t)"),
    "threshold": ("schedule", "lambda: (lambda k: Schedule(lambda it: 1 + (it.step > k)))(read())"),
    "late": ("schedule", "lambda: Schedule(lambda it: read() if it.step > 4000 else 1)"),
    "update": ("algorithm", "lambda: Algorithm(lambda it, eta: read() * it.advantage)"),
    "ratio": ("algorithm", "lambda: Algorithm.from_ratio(lambda it, eta: read() * it.q)"),
    "init": ("algorithm", "lambda: Algorithm(lambda it, eta: it.log_policy, lambda m: [read()])"),
    "rate": ("algorithm", "lambda: Algorithm(max, prediction=lambda *_: Prediction(-read()))"),
    "draw": ("estimator", "lambda: Estimator(lambda rng, m, n: rng.normal(0, read(), (n, 4, 3)))"),
    "rng": ("estimator", "lambda: Estimator(estimate=lambda it: it.rng.normal(it.q, read()))"),
    "random": ("schedule", "lambda: Schedule(lambda it: np.random.rand() * read())"),
    "stateful": ("schedule", "lambda: Schedule(lambda it: SEEN.append(1) or len(SEEN) * read())"),
    "data": ("env", "lambda seed=0: MDP(np.ones((2, 1)), [[seed, read()]], 0.5)"),
    "labels": ("env", "lambda: MDP(np.ones((2, 1)), [[0, 1]], 0.5, states=[read()])"),
}


def test_what_a_plugin_reads_counts(write, monkeypatch):
    monkeypatch.syspath_prepend(write("lib/far.py", "").parent)
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    tables = kit(write, READERS | {"deaf": ("phi", "lambda: Phi(np.exp)")}, head="SEEN = []\n")

    def keys_with(k):
        write("k.txt", str(k))
        write("lib/far.py", f"K = {k}")
        monkeypatch.setenv("K", str(k))
        return np.array(keys(tables))

    first, again, other = map(keys_with, (1500, 1500, 1501))
    assert first.tolist() == again.tolist()
    assert dict(zip([*READERS, "deaf"], first != other, strict=True)) == {
        name: name != "deaf" for name in [*READERS, "deaf"]
    }


def test_each_seed_has_its_own_data(write):
    env = "lambda seed=0: MDP(np.ones((2, 1)), [[0, read(f'{seed}.txt')]], 0.5)"
    tables = kit(write, {"data": ("env", env)})
    tables["experiment"][0]["seeds"] = [1, 2]
    write("1.txt", "1"), write("2.txt", "2")
    run(tables)
    write("2.txt", "3")
    results, made = run(tables)
    assert (made, results.runs.v_star.tolist()) == (1, [2, 6])


def test_comments_do_not_count_and_repeats_do(write):
    parts = {"mine": ("phi", "lambda: Phi(np.exp)")}
    tables = kit(write, parts)
    tables["experiment"][0]["repeats"] = 2
    first = keys(tables)
    kit(write, parts, head='# A comment.\n"""A docstring."""\n')
    assert keys(tables) == first
    assert first[0] != first[1]


UNRULY = {
    "global_draws": (
        "phi",
        "lambda: Phi(lambda t: t + np.random.rand() + random.random())",
    ),
    "own_draws": ("phi", "lambda: Phi(lambda t: np.exp(t) + np.random.default_rng().random())"),
    "counts": ("phi", "lambda: Phi(lambda t: CALLS.append(t) or len(CALLS))"),
    "raises": ("phi", "lambda: Phi(lambda t: {}[t])"),
    "dies": ("phi", "lambda: Phi(lambda t: os._exit(1))"),
    "huge": ("schedule", "lambda: Schedule(lambda it: 10**it.step)"),
    "no_init": ("algorithm", "lambda: Algorithm(max, init=lambda mdp: 1 / 0)"),
    "prints": ("phi", "lambda: Phi(lambda t: print(t) or np.exp(t))"),
}


def test_an_unruly_plugin_has_a_steady_key_and_harms_nothing(write, capfd):
    tables = kit(write, UNRULY, head="CALLS = []\n")
    first = keys(tables)
    tables["experiment"].reverse()
    assert keys(tables) == first[::-1]
    assert capfd.readouterr() == ("", "")


def test_a_function_that_never_returns_does_not_hold_up_the_plan(write):
    # The probes have a process of their own, which only the plugin can reach.
    head = f"import time, {probes.__name__}\n{probes.__name__}.MOST_SECONDS = 0.1\n"
    tables = kit(
        write, {"stuck": ("schedule", "lambda: Schedule(lambda it: time.sleep(1e6))")}, head
    )
    with pytest.MonkeyPatch.context() as patched:
        patched.setattr(probes, "MOST_SECONDS", probes.MOST_SECONDS)  # to restore it
        assert len(keys(tables)) == 1


def test_a_probe_leaves_no_state_in_an_installed_plugin(write, monkeypatch):
    counts = "lambda: Phi(lambda t: CALLS.append(t) or np.exp(t))"
    kit(write, {"counts": ("phi", counts)}, head="CALLS = []\n")
    write("lib/counting-1.dist-info/METADATA", "Name: counting\nVersion: 1")
    write("lib/counting-1.dist-info/entry_points.txt", "[phibench]\ncounting = counting")
    Path("p.py").rename("lib/counting.py")
    monkeypatch.syspath_prepend("lib")
    keys(suite(methods=[{"phi": "counts", "eta": 1}]))
    assert __import__("counting").CALLS == []


DRAWING = {
    "drawn": ("env", "lambda: MDP(np.ones((2, 1)), [[np.random.rand(), random.random()]], 0.5)"),
    "fixed": ("env", "lambda: MDP(np.ones((2, 1)), [[0, 1]], 0.5)"),
}


def test_a_factory_that_draws_follows_the_seed_and_spares_the_callers_generators(write):
    tables = kit(write, DRAWING)
    tables["experiment"] = [tables["experiment"][0] | {"seeds": 3, "stop": {"steps": 1}}]
    before = np.random.get_state()[1:3], random.getstate()
    one, other = (run(tables, out)[0].runs for out in ("one", "other"))
    np.testing.assert_equal((np.random.get_state()[1:3], random.getstate()), before)
    assert one.v_star.tolist() == other.v_star.tolist()
    assert one.run_id.tolist() == other.run_id.tolist()
    assert one.v_star.nunique() == 3


def test_a_model_that_draws_nothing_is_built_once_for_all_seeds(write):
    loaded = load_suite(kit(write, DRAWING))
    bench, env = Workbench(loaded.registry), loaded.runs[1].env
    assert bench.environment(env, 0) is bench.environment(env, 1)


def test_joined_folders_tell_apart_what_read_different_data(write):
    tables = kit(write, {"mine": READERS["at_build"]})
    tables["experiment"][0]["stop"] = {"steps": 1}
    for folder, k in {"a": 1, "b": 2}.items():
        write("k.txt", str(k))
        run(tables, folder)
    assert phibench.load("a", "b").runs.method.tolist() == ["mine [a]", "mine [b]"]
