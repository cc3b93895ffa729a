"""Fair comparisons: paired by MDP, with intervals, and with unfinished runs kept in."""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.special import bdtr

from phibench.analysis.cases import Case, RunRow, Series, cost, is_finished

EQUAL_STEP, EQUAL_SLOPE, TUNED = "equal step", "equal slope", "tuned step"
AS_GIVEN = "own step"  # each method has one step size, and no two are alike
LEVEL = 0.95
MARGIN = math.log10(1.05)  # a lead smaller than this is no lead

Pair = tuple[RunRow, RunRow]


@dataclass(frozen=True)
class Ratio:
    """log10 of the median, over MDPs, of one method's cost divided by another's."""

    pairs: int
    unfinished: int  # pairs in which either run did not finish
    least: float  # the median lies between these two, which differ only through unfinished runs
    most: float
    low: float  # its confidence interval
    high: float
    confidence: float

    @property
    def is_better(self) -> bool:
        return self.confidence >= LEVEL and self.high < -MARGIN

    @property
    def is_worse(self) -> bool:
        return self.confidence >= LEVEL and self.low > MARGIN


@dataclass(frozen=True)
class Contrast:
    view: str
    series: Series
    reference: Series
    pairs: list[Pair]
    at_edge: tuple[str, ...] = ()  # the methods whose tuned step is an end of their grid

    @property
    def ratio(self) -> Ratio:
        return ratio_of(self.pairs)

    @property
    def verdict(self) -> str:
        ratio = self.ratio
        if self.at_edge:
            return f"no winner: the best step of {' and of '.join(self.at_edge)} ends its grid"
        if ratio.confidence < LEVEL:
            return "too few MDPs to tell"
        return "better" if ratio.is_better else "worse" if ratio.is_worse else "no clear difference"


def ratio_of(pairs: list[Pair]) -> Ratio:
    """The interval is the sign test's. It assumes no distribution, and takes costs known only as
    bounds at their least for its lower end and at their most for its upper end."""
    own, other = (np.array([cost(pair[side]) for pair in pairs]) for side in (0, 1))
    with np.errstate(invalid="ignore"):
        least, most = own[:, 0] - other[:, 1], own[:, 1] - other[:, 0]
    both_optimal = (own[:, 1] == -np.inf) & (other[:, 1] == -np.inf)
    least = np.sort(np.where(both_optimal, 0, np.where(np.isnan(least), -np.inf, least)))
    most = np.sort(np.where(both_optimal, 0, np.where(np.isnan(most), np.inf, most)))
    count = len(pairs)
    coverage = 1 - 2 * bdtr(np.arange(count), count, 0.5)
    outside = max(int(np.sum(coverage >= LEVEL)) - 1, 0)
    return Ratio(
        pairs=count,
        unfinished=sum(not all(map(is_finished, pair)) for pair in pairs),
        least=_median(least, -np.inf),
        most=_median(most, np.inf),
        low=least[outside],
        high=most[count - 1 - outside],
        confidence=coverage[outside],
    )


def contrasts_of(case: Case, reference: str | None = None) -> list[Contrast]:
    """In each view, every method against `reference`, or else against the first that is there."""
    groups = defaultdict(list)
    for series in case.series:
        view = (EQUAL_STEP, series.eta) if series.slope is None else (EQUAL_SLOPE, series.slope)
        groups[view].append(series)
    if all(len(members) == 1 for members in (*groups.values(), *case.by_method.values())):
        groups = defaultdict(list, {(AS_GIVEN, 0.0): case.series})
    contrasts = [
        Contrast(view, series, base, _paired(series.runs, base.runs))
        for (view, _), members in groups.items()
        for series, base in _against(members, reference)
    ]
    return [contrast for contrast in (*contrasts, *_tuned(case, reference)) if contrast.pairs]


def step_grid(steps: list[Series]) -> list[Series]:
    """A method's sweep, in order: over slopes if it has one, else over η."""
    by_slope = [series for series in steps if series.slope is not None]
    grid = by_slope if len(by_slope) > 1 else [series for series in steps if series.slope is None]
    return sorted(grid, key=lambda series: series.eta)


def _tuned(case: Case, reference: str | None) -> Iterator[Contrast]:
    """Each step is chosen on the first half of the MDPs, and scored on the others."""
    mdps = list(dict.fromkeys(run.unit for run in case.runs if run.unit))
    tuning = set(mdps[: len(mdps) // 2])
    best, at_edge = [], set()
    for method, steps in case.by_method.items():
        grid = [s for s in step_grid(steps) if any(run.unit in tuning for run in s.runs)]
        if len(grid) > 1:
            chosen = min(grid, key=lambda s: _score([r for r in s.runs if r.unit in tuning]))
            best.append(chosen)
            at_edge |= {method} if chosen is grid[0] or chosen is grid[-1] else set()
    for series, base in _against(best, reference):
        pairs = _paired([run for run in series.runs if run.unit not in tuning], base.runs)
        edges = tuple(s.method for s in (series, base) if s.method in at_edge)
        yield Contrast(TUNED, series, base, pairs, edges)


def _score(runs: list[RunRow]) -> tuple[int, int, float, float]:
    """Fewest failures, fewest runs cut off, the geometric mean of the cost, then of the gap."""
    least, most = np.array([cost(run) for run in runs]).T
    mean = np.mean(np.clip(least, -1e6, 1e6))
    gap = np.mean(np.nan_to_num([run.log10_gap for run in runs], nan=1e6, neginf=-1e6))
    return int(np.sum(least == np.inf)), int(np.sum(most == np.inf)), mean, gap


def _against(members: list[Series], reference: str | None) -> Iterator[tuple[Series, Series]]:
    base = next((s for s in members if s.method == reference), members[0] if members else None)
    yield from ((series, base) for series in members if base and series is not base)


def _paired(runs: list[RunRow], others: list[RunRow]) -> list[Pair]:
    """One pair for each MDP, or draw of noise on it: seeds that repeat an MDP add no evidence."""
    partner = {run.unit: run for run in others if run.unit}
    return list(
        {run.unit: (run, partner[run.unit]) for run in runs if run.unit in partner}.values()
    )


def _median(ordered: np.ndarray, if_undefined: float) -> float:
    below, above = float(ordered[(len(ordered) - 1) // 2]), float(ordered[len(ordered) // 2])
    return if_undefined if math.isnan(below + above) else (below + above) / 2
