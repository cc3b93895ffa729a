"""Searching a suite's ranges with Optuna, through the ordinary runner and store.

The search is seeded, so a second call asks for the same runs, and finds them stored.
"""

import os
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from phibench.analysis.cases import RunRow, cost
from phibench.api.suites import cluster_at
from phibench.model.errors import InputError, located, missing_extra, require
from phibench.report.writer import PAGE, draw_report
from phibench.runner.execution import Execution
from phibench.runner.plan import jobs_of
from phibench.runner.workers import Workers, local_workers
from phibench.store.folder import RESULT_FILES, TUNED_SUITE, Folder
from phibench.store.results import Results
from phibench.suite.loader import read_suite, suite_from
from phibench.suite.ranges import filled, ranges_of
from phibench.suite.schema import ExperimentTable, Range, SuiteFile, Toml, TuneTable, validated
from phibench.suite.spec import Suite

try:
    import optuna
    import tomli_w
except ImportError:
    raise missing_extra("tune", "tuning") from None

NPG_RANGE = {"low": 1e-3, "high": 1e3, "log": True}
LOG10_ZERO = -1e3  # what a gap of exactly 0 counts as in a mean


@dataclass(frozen=True)
class Tuned:
    results: Results  # of the winners, on the seeds that they were not tuned on
    suite: Path  # which reproduces them
    cautions: list[str]


@dataclass
class _Search:
    """One method of one experiment."""

    experiment: Toml
    method: Toml
    study: Any = field(
        default_factory=lambda: optuna.create_study(sampler=optuna.samplers.TPESampler(seed=0))
    )

    def table(self, name: str, pick: Callable[[str, Range], Any]) -> Toml:
        """An experiment of this method alone, on the tuning seeds."""
        seeds = _halves(self.experiment)[0]
        return self.experiment | {
            "name": name,
            "seeds": seeds,
            "methods": [filled(self.method, pick)],
        }

    def cautions(self) -> Iterator[str]:
        """A best value at the end of its range says only that the range was too short."""
        for name, span in ranges_of(self.method).items():
            best, warp = self.study.best_params[name], np.log if span.log else float
            if not 0.02 < (warp(best) - warp(span.low)) / (warp(span.high) - warp(span.low)) < 0.98:
                keys = ("label", "phi", "expression", "algorithm")
                label = next(self.method[key] for key in keys if key in self.method)
                yield f"{self.experiment['name']}: the best {name} of {label} ends its range."

    def winner(self) -> Toml:
        return filled(self.method, lambda name, span: _rounded(self.study.best_params[name]))


def tune(
    suite: str | Path | Mapping[str, Any],
    out: str | Path | None = None,
    *,
    trials: int | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    on_trial: Callable[[int, int], None] = lambda done, trials: None,
) -> Tuned:
    """Tune each method on the first half of the seeds, and score it on the others, beside NPG."""
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    tables, path, _ = read_suite(suite)
    with located(path.name):
        file = validated(SuiteFile, dict(tables))
        trials = trials or validated(TuneTable, file.tune).trials
        searches = [search for table in file.experiment for search in _searches(table)]
        _check_corners(searches, file.plugins, path)
    folder = Folder(Path(out or f"reports/{path.stem}").expanduser().absolute())
    folder.require_free([*RESULT_FILES, PAGE, TUNED_SUITE])
    with local_workers(jobs) as local, cluster_at(scheduler) or local as workers, folder.locked():
        folder.replace_report(set())
        for done in range(trials):
            on_trial(done, trials)
            asked = [search.study.ask() for search in searches]
            experiments = [s.table(str(n), _suggested(asked[n])) for n, s in enumerate(searches)]
            trial = suite_from({"plugins": file.plugins, "experiment": experiments}, path)
            results = _execute(trial, folder, workers, checks=False)
            for n, search in enumerate(searches):
                search.study.tell(asked[n], _mean_log_gap(results.select(experiment=str(n))))
        final = _winners(file, searches, path)
        results = _execute(suite_from(final, path, tomli_w.dumps(final)), folder, workers, True)
        draw_report(folder, results, local.results)
        folder.add(TUNED_SUITE, tomli_w.dumps(_relocated(final, path, folder.path)).encode())
    return Tuned(
        results, folder.path / TUNED_SUITE, [text for s in searches for text in s.cautions()]
    )


def _halves(experiment: Toml) -> tuple[list[int], list[int]]:
    seeds = list(dict.fromkeys(validated(ExperimentTable, experiment).seeds))
    require(len(seeds) > 1, "tuning needs seeds to tune on and others to score on. Set seeds = 12.")
    return seeds[: len(seeds) // 2], seeds[len(seeds) // 2 :]


def _searches(experiment: Toml) -> list[_Search]:
    with located(f"experiment {experiment.get('name')!r}"):
        table, _ = validated(ExperimentTable, experiment), _halves(experiment)
        require(table.kind == "tabular", "only tabular experiments can be tuned.")
        require(
            table.stop.model_fields_set == {"steps"}, "stop: tuning needs steps alone, its budget."
        )
        require(
            any(map(ranges_of, table.methods)),
            "no method has a range. Write one as eta = { low = 0.01, high = 10, log = true }.",
        )
    methods = table.methods
    if not any(method.get("algorithm") == "npg" and ranges_of(method) for method in methods):
        first = next(method for method in methods if ranges_of(method))
        step = next((first[key] for key in ("slope", "eta") if key in ranges_of(first)), NPG_RANGE)
        noise = {"estimator": first["estimator"]} if "estimator" in first else {}
        methods = [{"algorithm": "npg", "eta": step, **noise}, *methods]
    return [_Search(experiment, method) for method in methods]


def _check_corners(searches: list[_Search], plugins: list[str], path: Path) -> None:
    """Refuse now a range whose ends are no valid values, or a method that also sweeps."""
    for search in searches:
        for end in ("low", "high"):
            table = search.table(search.experiment["name"], lambda _, span: getattr(span, end))  # noqa: B023
            suite = suite_from({"plugins": plugins, "experiment": [table]}, path)
            if len({repr(job.run.method) for job in jobs_of(suite)}) > 1:
                raise InputError(
                    f"experiment {table['name']!r}: {suite.runs[0].method.label} has a list, and "
                    "tuning needs ranges. Give each value a method or an experiment of its own."
                )


def _suggested(trial: Any) -> Callable[[str, Range], Any]:
    def pick(name: str, span: Range) -> Any:
        if span.step:
            return trial.suggest_int(name, int(span.low), int(span.high), step=span.step)
        return _rounded(trial.suggest_float(name, span.low, span.high, log=span.log))

    return pick


def _rounded(value: float) -> float:
    """So that the winner is short to write down, and is exactly what was tried."""
    return float(f"{value:.4g}") if isinstance(value, float) else value


def _execute(suite: Suite, folder: Folder, workers: Workers, checks: bool) -> Results:
    jobs = jobs_of(suite)
    return Execution(suite, jobs, jobs, folder.path, False, checks).run(workers, lambda *_: None)


def _mean_log_gap(results: Results) -> float:
    """inf if any run failed."""
    costs = np.array([cost(RunRow(**row))[1] for row in results.rows])
    return float(np.where(costs == -np.inf, LOG10_ZERO, costs).mean())


def _winners(file: SuiteFile, searches: list[_Search], path: Path) -> Toml:
    experiments = [
        table
        | {
            "seeds": _halves(table)[1],
            "methods": [s.winner() for s in searches if s.experiment is table],
        }
        for table in file.experiment
    ]
    title = f"{file.title or path.stem}: the tuned methods, on unseen seeds"
    return {
        "title": title,
        "plugins": file.plugins,
        "report": file.report,
        "experiment": experiments,
    }


def _relocated(value: Any, path: Path, folder: Path, key: str = "") -> Any:
    """The same tables, for a file in `folder`."""
    if isinstance(value, dict):
        return {name: _relocated(item, path, folder, name) for name, item in value.items()}
    if isinstance(value, list):
        return [_relocated(item, path, folder, key) for item in value]
    may_be_file = isinstance(value, str) and key not in (
        "name",
        "label",
        "title",
        "map",
        "expression",
    )
    if may_be_file and (path.parent / value).is_file():
        return Path(os.path.relpath(path.parent / value, folder)).as_posix()
    return value
