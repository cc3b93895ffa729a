"""The standard fair comparison of one ϕ with the built-in methods: a suite like any other."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from phibench.api.suites import run
from phibench.model.errors import located
from phibench.registry.catalogue import Registry
from phibench.store.results import Results
from phibench.store.stored_run import slug
from phibench.suite.loader import suite_from
from phibench.suite.methods import methods_of
from phibench.suite.shorthand import build_phi, phi_table
from phibench.suite.spec import Suite
from phibench.theory.assumptions import assumptions_of

EQUAL_ETA = 0.2  # inside the domain of every built-in ϕ on these MDPs
SLOPES = [0.1, 0.3, 1, 3, 10, 30]
SEEDS = 12  # six to tune on and six to score on, the fewest that give a 95% interval
STOP = {"gap": 1e-10, "steps": 100_000}
PHIS = "exp", "sigmoid", "tan", "poly", "exp_power"
PHIS_WITHOUT_LIMIT = "exp", "sigmoid", "exp_power"  # Gaussian noise leaves any finite domain
NOISE = {"name": "gaussian", "sigma": [0.1, 1]}
NOISY_SLOPES, NOISY_STOP = [0.01, 0.1, 1, 10], {"steps": 1000}
BASELINES = "softmax_pg", "escort_pg", "hadamard_pg"
PROBLEMS: dict[str, dict[str, Any]] = {
    "random": {"env": {"name": "random", "states": 12, "actions": 4, "gamma": 0.8}},
    "garnet": {"env": {"name": "garnet", "states": 16, "actions": 3, "branching": 3}},
    "grid_world": {"env": {"name": "grid_world", "size": 4}, "initial_policy": "random"},
}


def compare(
    phi: str, out: str | Path | None = None, *, plugins: Iterable[str | Path] = (), **options: Any
) -> Results:
    """Compare a name, a call or a formula with the built-ins. `options` are those of `run`."""
    return run(comparison_suite(phi, plugins), out, **options)


def comparison_suite(phi: str, plugins: Iterable[str | Path] = ()) -> Suite:
    files = [Path(plugin).resolve() for plugin in plugins]
    registry = Registry(files)
    with located(repr(phi)):
        subject = phi_table(phi, registry)
        has_slope = assumptions_of(build_phi(phi, registry)).slope > 0
    label = next(methods_of(subject | {"eta": 1}, registry, Path.cwd())).label
    rivals = [{"phi": name} for name in PHIS]
    methods = [
        *({**table, "eta": EQUAL_ETA} for table in (subject, *rivals)),
        *({"algorithm": name, "eta": EQUAL_ETA} for name in BASELINES),
        subject | {"slope" if has_slope else "eta": SLOPES},
        *({**table, "slope": SLOPES} for table in rivals),
    ]
    noisy = [subject | {"slope" if has_slope else "eta": NOISY_SLOPES}]
    noisy += [{"phi": name, "slope": NOISY_SLOPES} for name in PHIS_WITHOUT_LIMIT]
    under_noise = {"name": "noise", **PROBLEMS["random"], "seeds": SEEDS, "stop": NOISY_STOP}
    under_noise["methods"] = [table | {"estimator": NOISE} for table in noisy]
    common = {"seeds": SEEDS, "stop": STOP, "methods": methods}
    tables = {
        "title": f"{label} against the built-in methods",
        "plugins": list(map(str, files)),
        "experiment": [{"name": name, **problem, **common} for name, problem in PROBLEMS.items()]
        + [under_noise],
        "report": {"focus": label},
    }
    return replace(suite_from(tables, Path.cwd() / "compare"), name=f"compare-{slug(label)}")
