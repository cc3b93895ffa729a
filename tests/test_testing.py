"""The conformance checks pass the built-ins, and can fail."""

import numpy as np
import pytest

from phibench import Algorithm, Estimator, Phi, Schedule, environment, testing
from phibench.registry.catalogue import installed

CHECKED = [
    (entry.kind, entry.name)
    for kind in ("phi", "algorithm", "schedule", "estimator", "environment")
    for entry in installed().entries(kind)
    if entry.plugin.name == "phibench"
    and entry.name not in ("file", "gymnasium", "on_policy", "off_policy", "ppo")
]
REQUIRED = {"sigma": 0.1, "n": 2}


@pytest.mark.parametrize(("kind", "name"), CHECKED)
def test_built_ins_conform(kind, name):
    entry = installed().find(kind, name)
    values = {
        name: REQUIRED[name]
        for name, parameter in entry.parameters.items()
        if parameter.is_required
    }
    getattr(testing, f"check_{kind}")(
        entry.factory if kind == "environment" else entry.build(values)
    )


rng = np.random.default_rng(0)


@pytest.mark.parametrize(
    ("check", "subject", "words"),
    [
        (testing.check_phi, Phi(lambda t: np.exp(-t)), "assumption I"),
        (testing.check_phi, Phi(np.exp, log=lambda t: 2 * t), "not the log"),
        (
            testing.check_algorithm,
            Algorithm(lambda it, eta: it.log_policy - it.advantage),
            "did not fall",
        ),
        (testing.check_schedule, Schedule(lambda it: -1.0), "step size"),
        (
            testing.check_estimator,
            Estimator(lambda _, mdp, steps: rng.random((steps, *mdp.shape))),
            "two runs differ",
        ),
        (
            testing.check_environment,
            lambda: environment("random", seed=rng.integers(10**9)),
            "two MDPs",
        ),
    ],
)
def test_faults_are_caught(check, subject, words):
    with pytest.raises(AssertionError, match=words):
        check(subject)
