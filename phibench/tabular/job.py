"""A tabular run as a job. The engine is imported late: a client that only plans needs no numba."""

import math
from dataclasses import dataclass

from phibench.model.arrays import Floats
from phibench.model.errors import crashes_left_to_the_run, located, require
from phibench.model.mdps.mdp import MDP
from phibench.model.methods.algorithm import Algorithm
from phibench.model.methods.estimator import Estimator
from phibench.model.methods.schedule import CONSTANT, Schedule
from phibench.model.networks.trainer import Trainer
from phibench.model.runs.outcome import Outcome
from phibench.registry.own import own_code
from phibench.suite.job import Forecast, Workbench
from phibench.suite.keys import digest_of_model, keys_of
from phibench.suite.spec import Choice, Run
from phibench.suite.values import digest
from phibench.tabular.start import initial_policy_of, with_start


@dataclass(frozen=True)
class TabularJob:
    run: Run
    key: str

    def execute(self, bench: Workbench, checks: bool) -> Outcome:
        from phibench.engine.driver import iterate_policy
        from phibench.tabular.outcome import outcome_of
        from phibench.theory.evidence import Evidence

        run, (mdp, policy) = self.run, _start(self.run, bench)
        algorithm, schedule, estimator = _method(run, bench)
        problem = mdp, algorithm, run.method.eta, run.stop, schedule, policy
        trace = iterate_policy(*problem, estimator=estimator, noise_seed=(run.seed, run.repeat))
        evidence = Evidence(mdp, algorithm, run.method.eta, trace, schedule, is_exact=not estimator)
        return outcome_of(evidence, policy, checks)

    def forecast(self, bench: Workbench) -> Forecast:
        from phibench.theory.forecast import forecast_steps

        stop = self.run.stop
        if stop.log10_gap is None:
            return Forecast(stop.steps)
        mdp, policy = _start(self.run, bench)
        algorithm, schedule, estimator = _method(self.run, bench)
        if estimator:
            return Forecast(math.nan)
        eta = self.run.method.eta
        return Forecast(forecast_steps(mdp, algorithm, eta, stop.log10_gap, schedule, policy))


def plan(runs: list[Run], bench: Workbench) -> list[TabularJob]:
    """The jobs of one experiment. Each environment is built once now, to refuse bad input."""
    environments: dict[str, str] = {}
    labels = set()
    for run in runs:
        if run.method.label not in labels:
            labels.add(run.method.label)
            with located(run.method.label), crashes_left_to_the_run():
                _method(run, bench)
        if run.setting not in environments:
            with crashes_left_to_the_run():
                _start(run, bench)
            environments[run.setting] = _environment(run.env, bench)
    keys = keys_of(runs, own_code(__name__, without=("phibench.model.networks",)), environments)
    return [TabularJob(run, key) for run, key in zip(runs, keys, strict=True)]


def _environment(env: Choice, bench: Workbench) -> str:
    """What stands for it in keys. A third party's is also probed, at each seed."""
    if not env.is_own:
        return env.identity
    try:
        model = digest_of_model(bench.environment(env, 0))
    except Exception:  # the runs that it fails for will say why
        return env.identity
    # One model stands for the files, the libraries and the readers; the code, for other seeds.
    is_seeded = bench.registry.find(env.kind, env.name).takes_seed
    return digest([env.identity if is_seeded else env.call, model])


def _start(run: Run, bench: Workbench) -> tuple[MDP, Floats | None]:
    with located("env"):
        mdp = bench.environment(run.env, run.seed)
    return with_start(mdp, run.mu, run.seed), initial_policy_of(mdp, run.initial_policy, run.seed)


def _method(run: Run, bench: Workbench) -> tuple[Algorithm, Schedule, Estimator | None]:
    choices = run.method.choices.items()
    built = {owner: bench.build(choice, run.seed, run.repeat) for owner, choice in choices}
    require(
        not isinstance(built.get("algorithm"), Trainer), 'it trains networks: add kind = "neural".'
    )
    require(not {"phi", "algorithm"} <= built.keys(), "give a ϕ or an algorithm, not both.")
    algorithm = built["algorithm"] if "algorithm" in built else Algorithm.from_phi(built["phi"])
    return algorithm, built.get("schedule", CONSTANT), built.get("estimator")
