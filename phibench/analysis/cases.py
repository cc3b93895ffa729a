"""Runs grouped as a reader thinks of them: by problem, then by method and step size."""

import statistics
from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cached_property
from types import SimpleNamespace
from typing import TypeAlias

import numpy as np

from phibench.model.errors import require
from phibench.model.runs.stop import Status
from phibench.store.results import Results

MOST_NAMED = 8  # curves in one plot
RunRow: TypeAlias = SimpleNamespace  # a row of `Results.runs`, and the `unit` that it is paired by


def cost(run: RunRow) -> tuple[float, float]:
    """Bounds on log10 of what a run is judged by: its steps to the target, or else its last gap.
    For a neural run it is the return, negated.

    A run that was cut off is known only to need more. One that failed is worse than any other.
    """
    if run.status not in (Status.CONVERGED, Status.MAX_STEPS):
        return np.inf, np.inf
    if run.kind == "neural":
        return -run.mean_return, -run.mean_return
    if np.isnan(run.log10_target):
        return run.log10_gap, run.log10_gap
    steps = np.log10(max(run.steps, 1))
    return steps, steps if run.status == Status.CONVERGED else np.inf


def is_finished(run: RunRow) -> bool:
    return cost(run)[1] < np.inf


@dataclass(frozen=True, eq=False)
class Series:
    """One method at one step size, over seeds."""

    method: str
    eta: float
    slope: float | None  # c·η, where the suite gave that
    runs: list[RunRow]

    @property
    def step_name(self) -> str:
        return f"η = {self.eta:.3g}" if self.slope is None else f"cη = {self.slope:.3g}"

    @cached_property
    def finished(self) -> int:
        return sum(map(is_finished, self.runs))

    @property
    def endings(self) -> str:
        """`18 converged, 2 max_steps`."""
        counts = Counter(run.status for run in self.runs)
        return ", ".join(f"{count} {status}" for status, count in counts.most_common())

    def median(self, column: str) -> float:
        values = [
            v for run in self.runs if (v := getattr(run, column, None)) is not None and v == v
        ]
        return float(np.median(values)) if values else np.nan

    @property
    def wrong_share(self) -> float:
        """Of the runs that did not fail, those with some state committed to wrong actions."""
        wrong = [run.wrong_states > 0 for run in self.runs if cost(run)[0] < np.inf]
        return statistics.fmean(wrong) if wrong else np.nan

    @property
    def final_return(self) -> tuple[float, float]:
        """The mean and the standard deviation over the neural runs that finished."""
        values = [run.mean_return for run in self.runs if run.status == Status.MAX_STEPS]
        spread = statistics.stdev(values) if len(values) > 1 else np.nan
        return statistics.fmean(values) if values else np.nan, spread

    @cached_property
    def median_cost(self) -> float:
        """inf unless most runs finished."""
        middle = statistics.median(float(cost(run)[1]) for run in self.runs)
        return np.inf if np.isnan(middle) else middle

    @cached_property
    def rank(self) -> tuple[float, ...]:
        """Lower is better."""
        last_gap = np.nan_to_num(self.median("log10_gap"), nan=np.inf)
        return self.median_cost, -self.finished / len(self.runs), last_gap


@dataclass(frozen=True)
class Case:
    """One experiment, on one variant of its environment, under one kind of noise."""

    experiment: str
    setting: str
    noise: str
    series: list[Series]

    @property
    def conditions(self) -> str:
        return ", ".join(filter(None, (self.setting, self.noise)))

    @property
    def name(self) -> str:
        return f"{self.experiment} ({self.conditions})" if self.conditions else self.experiment

    @property
    def runs(self) -> list[RunRow]:
        return [run for series in self.series for run in series.runs]

    @property
    def log10_target(self) -> float:
        return self.series[0].runs[0].log10_target

    @cached_property
    def by_method(self) -> dict[str, list[Series]]:
        grouped = defaultdict(list)
        for series in self.series:
            grouped[series.method].append(series)
        return dict(grouped)

    @cached_property
    def ranking(self) -> list[Series]:
        """Each method at its best step size, the best first."""
        best = (min(steps, key=lambda s: s.rank) for steps in self.by_method.values())
        return sorted(best, key=lambda series: series.rank)

    def leading(self, most: int) -> list[Series]:
        """All the series if they are few, else the top of the ranking; in the suite's order."""
        if len(self.series) <= most:
            return self.series
        order = list(self.by_method)
        return sorted(self.ranking[:most], key=lambda series: order.index(series.method))


def cases_of(results: Results, kind: str = "tabular") -> list[Case]:
    grouped: dict[tuple[str, str, str], dict[tuple, list[RunRow]]] = defaultdict(
        lambda: defaultdict(list)
    )
    for row in results.rows:
        run = RunRow(**row)
        if run.kind == kind:
            slope = None if np.isnan(run.slope) else run.slope
            run.unit = f"{run.mdp} {run.seed} {run.repeat}" if run.mdp and run.noise else run.mdp
            grouped[run.experiment, run.setting, run.noise][run.method, run.eta, slope].append(run)
    return [
        Case(*place, [Series(*key, runs) for key, runs in series.items()])  # type: ignore[call-arg]
        for place, series in grouped.items()
    ]


def only_case(results: Results, kind: str = "tabular") -> Case:
    cases = cases_of(results, kind)
    require(
        len(cases) == 1,
        f"this plot shows one {kind} experiment and setting, and these results have "
        f"{', '.join(case.name for case in cases) or 'none'}. "
        "Choose with experiment=, setting= or noise=.",
    )
    return cases[0]
