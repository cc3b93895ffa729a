"""A series' statistic at each recorded step."""

import math
from dataclasses import dataclass

import numpy as np

from phibench.analysis.criteria import LAST_GAP, STEPS
from phibench.analysis.records import RunRecord, units_of
from phibench.analysis.series import Series
from phibench.model.arrays import Floats
from phibench.store.results import Results

_ZERO = -1e300  # stands for the log of a gap of 0, which cannot be interpolated


@dataclass(frozen=True)
class Curve:
    step: Floats
    middle: Floats
    low: Floats  # the statistic's spread
    high: Floats


def gap_curve(results: Results, series: Series) -> Curve | None:
    """log10 of the gap. A run that has ended keeps its last gap, or if it failed counts as ∞.

    A quantile's curve ends at that quantile of the steps and of the last gaps, as in the tables.
    Any curve stops where failures have made it ∞.
    """
    traces = [results.trace(run.run_id) for run in series.runs]
    recorded = [trace["step"] for trace in traces if trace]
    if not recorded:
        return None
    least, most = STEPS.bounds(series.runs).T
    is_known = math.isfinite(series.score_by(STEPS).most)
    exact_until, end = series.statistic.ends(most if is_known else least)
    failures = [run.steps for run in series.runs if run.has_failed and run.steps >= 0]
    step = np.union1d(max(recorded, key=lambda steps: steps[-1]), failures)
    if math.isfinite(end):
        step = np.union1d(step[step < exact_until], [exact_until, end])
    gaps = np.array([_gaps(run, t, step) for run, t in zip(series.runs, traces, strict=True)])
    middle = series.statistic.of(gaps, in_logs=True)
    if math.isfinite(end):
        middle[-1] = series.score_by(LAST_GAP).most
    low, high = series.statistic.spread(gaps, units_of(series.runs), in_logs=True)
    kept = middle < np.inf
    return Curve(step[kept], middle[kept], low[kept], high[kept]) if kept.any() else None


def learning_curve(results: Results, series: Series, column: str) -> Curve | None:
    """A column of neural traces, over the runs that have it at each step."""
    traces = [trace for run in series.runs if (trace := results.trace(run.run_id))]
    if not traces:
        return None
    step = max((trace["step"] for trace in traces), key=max)
    values = np.array([np.interp(step, t["step"], t[column], right=np.nan) for t in traces])
    low, high = series.statistic.spread(values, np.arange(len(values)), in_logs=False)
    return Curve(step, series.statistic.of(values, in_logs=False), low, high)


def _gaps(run: RunRecord, trace: dict[str, Floats], step: Floats) -> Floats:
    if not trace:
        return np.full(len(step), np.inf)
    gaps = np.interp(step, trace["step"], np.maximum(trace["log10_gap"], _ZERO))
    is_lost = np.isnan(gaps) | (run.has_failed & (step > trace["step"][-1]))
    return np.where(is_lost, np.inf, np.where(gaps < -1e200, -np.inf, gaps))
