"""What sums up several runs: a quantile or the mean. All work along the first axis.

Values with `in_logs` are log10 of what they stand for, since gaps underflow.
"""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

import numpy as np

from phibench.analysis.intervals import (
    Interval,
    mean_interval,
    median_interval,
    ratio_bounds,
    ratio_interval,
)
from phibench.analysis.records import FEWEST_UNITS, Labels
from phibench.model.arrays import Floats

MOST_UNITS = 1000  # beyond it they are resampled in batches, which bounds the memory


def quantile(values: Any, level: float) -> Floats:
    """The one rule: NumPy's, linear between two neighbours. It skips NaN, and takes infinities."""
    ordered = np.sort(np.asarray(values, float), axis=0)
    place = np.round(level * np.maximum((~np.isnan(ordered)).sum(axis=0) - 1, 0), 9)
    below, above = (
        np.take_along_axis(ordered, np.asarray(index, int)[None], axis=0)[0]
        for index in (np.floor(place), np.ceil(place))
    )
    with np.errstate(invalid="ignore"):
        between = (1 - place % 1) * below + place % 1 * above
    return np.where((below == above) | np.isposinf(above), above, between)


class PairedRatio(NamedTuple):
    """In log10. The estimate lies from `least` to `most`, which differ through unfinished runs."""

    least: float
    most: float
    interval: Interval


@dataclass(frozen=True)
class Quantile:
    level: float
    spread_name: ClassVar[str] = "the quartiles"
    spread_columns: ClassVar[tuple[str, str]] = "lower_quartile", "upper_quartile"
    ratio_name: ClassVar[str] = "the median ratio, with the sign test's interval"

    @property
    def name(self) -> str:
        return "median" if self.level == 0.5 else f"{self.level:g}-quantile"

    def of(self, values: Floats, in_logs: bool) -> Floats:
        return quantile(values, self.level)

    def spread(self, values: Floats, units: Labels, in_logs: bool) -> tuple[Floats, Floats]:
        return quantile(values, 0.25), quantile(values, 0.75)

    def ends(self, lengths: Floats) -> tuple[float, float]:
        """Of runs with these lengths: where the first that it rests on ends, and its own end."""
        end = float(quantile(lengths, self.level))
        first = np.sort(lengths)[int(round(self.level * (len(lengths) - 1), 9))]
        return float(first), end

    def ratio(self, own: Floats, other: Floats, units: Labels) -> PairedRatio:
        """The median at any level: another quantile of ratios would tell equal methods apart."""

        def lower_median(values: Floats) -> Floats:
            return -quantile(-values, 0.5)  # between −∞ and ∞ it is −∞

        def upper_median(values: Floats) -> Floats:
            return quantile(values, 0.5)

        least, most = ratio_bounds(own, other)
        least, most = _per_unit(lower_median, least, units), _per_unit(upper_median, most, units)
        interval = median_interval(least, most)
        return PairedRatio(float(lower_median(least)), float(upper_median(most)), interval)


@dataclass(frozen=True)
class Mean:
    name: ClassVar[str] = "mean"
    spread_name: ClassVar[str] = "its 95% interval"
    spread_columns: ClassVar[tuple[str, str]] = "interval_low", "interval_high"
    ratio_name: ClassVar[str] = "the ratio of the means, with the permutation test's interval"

    def of(self, values: Floats, in_logs: bool) -> Floats:
        plain, restore = _out_of_logs(values, in_logs)
        with warnings.catch_warnings(action="ignore"):  # where all are NaN, so is the mean
            return restore(np.nanmean(plain, axis=0))

    def spread(self, values: Floats, units: Labels, in_logs: bool) -> tuple[Floats, Floats]:
        """NaN where the runs are too few, or one has failed."""
        plain, restore = _out_of_logs(values, in_logs)
        means = _per_unit(lambda part: part.mean(axis=0), plain, units % MOST_UNITS)
        is_known = np.isfinite(means).all(axis=0) & (len(means) >= FEWEST_UNITS)
        low, high = mean_interval(np.where(is_known, means, 0))
        return np.where(is_known, restore(low), np.nan), np.where(is_known, restore(high), np.nan)

    def ends(self, lengths: Floats) -> tuple[float, float]:
        return float(lengths.max()), float(lengths.max())

    def ratio(self, own: Floats, other: Floats, units: Labels) -> PairedRatio:
        def mean(values: Floats) -> Floats:
            return self.of(values, in_logs=True)

        (least,), (most,) = ratio_bounds(mean(own)[None], mean(other)[None])
        own, other = (_per_unit(mean, side, units % MOST_UNITS) for side in (own, other))
        return PairedRatio(float(least), float(most), ratio_interval(own, other))


Statistic = Quantile | Mean
MEDIAN, MEAN = Quantile(0.5), Mean()


def statistic_for(option: str | float | None, is_noisy: bool) -> Statistic:
    """Theorems on noisy methods bound the mean gap, and a median there rewards gambling."""
    if option == "mean" or (option is None and is_noisy):
        return MEAN
    return Quantile(option) if isinstance(option, float) else MEDIAN


def _per_unit(reduce: Callable[[Floats], Floats], values: Floats, units: Labels) -> Floats:
    labels = np.unique(units)
    if len(labels) == len(units):
        return values
    return np.array([reduce(values[units == label]) for label in labels])


def _out_of_logs(values: Floats, in_logs: bool) -> tuple[Floats, Callable[[Floats], Floats]]:
    """The values in units of their largest, and the way back."""
    if not in_logs:
        return values, lambda plain: plain
    top = np.where(np.isfinite(values), values, -np.inf).max(axis=0)
    top = np.where(np.isfinite(top), top, 0)

    def restore(plain: Floats) -> Floats:
        with np.errstate(divide="ignore"):
            return top + np.log10(plain)

    return 10 ** (values - top), restore
