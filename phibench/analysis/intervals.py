"""95% intervals that assume no distribution. Those that resample are seeded."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy.special import bdtr

from phibench.model.arrays import Floats

LEVEL = 0.95
RESAMPLES = 2**10 - 1
LN10 = math.log(10)


class Interval(NamedTuple):
    low: float
    high: float
    confidence: float  # below LEVEL where the observations are too few


def median_interval(least: Floats, most: Floats) -> Interval:
    """The sign test's, for observations that are each known to lie between `least` and `most`."""
    count = len(least)
    return _trimmed(least, most, 1 - 2 * bdtr(np.arange(count), count, 0.5))


def ratio_interval(own: Floats, other: Floats) -> Interval:
    """For log10 of a ratio of paired means. Each row bounds the log10 of one observation.

    The ratios on subsets of the pairs cut the line into equally likely parts (Hartigan 1969). That
    inverts the paired permutation test, so for equal methods the level is exact, however skewed
    their gaps. A bootstrap's 95% interval covers as little as 77% there.
    """
    subsets = _subsets(len(own))
    sums = [
        np.column_stack([_log10_sums(subsets, bound) for bound in side.T]) for side in (own, other)
    ]
    least, most = ratio_bounds(own=sums[0], other=sums[1])
    return _trimmed(least, most, 1 - 2 * np.arange(1, len(subsets) + 1) / (len(subsets) + 1))


def ratio_bounds(own: Floats, other: Floats) -> tuple[Floats, Floats]:
    """The least and the most that own − other can be, where each row is (least, most)."""
    with np.errstate(invalid="ignore"):
        least, most = own[:, 0] - other[:, 1], own[:, 1] - other[:, 0]
    both_zero = np.isneginf(own[:, 1]) & np.isneginf(other[:, 1])
    return (
        np.where(both_zero, 0, np.where(np.isnan(least), -np.inf, least)),
        np.where(both_zero, 0, np.where(np.isnan(most), np.inf, most)),
    )


def mean_interval(values: Floats) -> tuple[Floats, Floats]:
    """Along the first axis: the Bayesian bootstrap, with one more observation beyond each end.

    That one stands for the tail that the sample has missed (Gaffke 2005). It keeps the level where
    a few failures make the mean, as they do under noise.
    """
    weights, tail = _weights(len(values) + 1), (1 - LEVEL) / 2
    seen = weights[:, 1:] @ values
    low, high = (seen + np.multiply.outer(weights[:, 0], end) for end in _beyond(values))
    return np.quantile(low, tail, axis=0), np.quantile(high, 1 - tail, axis=0)


def unseen_share(runs: int) -> float:
    """How common an event may be, at LEVEL, that none of so many runs has shown."""
    return 1 - (1 - LEVEL) ** (1 / runs)


def _beyond(values: Floats) -> tuple[Floats, Floats]:
    """A standard deviation beyond each end. Where none is negative, as with gaps, the tail may be
    heavy: it is then taken to grow by the factor that the largest four span, up to tenfold."""
    ordered, deviation = np.sort(values, axis=0), values.std(axis=0)
    lowest, fourth, highest = ordered[0], ordered[-4:][0], ordered[-1]
    with np.errstate(all="ignore"):
        heavy = highest * np.fmin(highest / fourth, 10)
    below, above, is_positive = lowest - deviation, highest + deviation, lowest >= 0
    return (
        np.where(is_positive, np.maximum(below, 0), below),
        np.where(is_positive, np.maximum(above, heavy), above),
    )


def _trimmed(least: Floats, most: Floats, coverage: Floats) -> Interval:
    """coverage[k] is what is left when k values are dropped at each end."""
    dropped = max(int(np.sum(coverage >= LEVEL)) - 1, 0)
    low, high = np.sort(least)[dropped], np.sort(most)[-1 - dropped]
    return Interval(float(low), float(high), float(coverage[dropped]))


def _log10_sums(subsets: Floats, log10_values: Floats) -> Floats:
    top = log10_values.max()
    with np.errstate(all="ignore"):
        sums = top + np.log10(subsets @ 10 ** (log10_values - top))
    # The product is quick, but loses the subsets that lie 300 decades below the top.
    lost = ~np.isfinite(sums)
    members = np.where(subsets[lost], LN10 * log10_values, -np.inf)
    sums[lost] = np.logaddexp.reduce(members, axis=1) / LN10
    return sums


@lru_cache(maxsize=8)
def _subsets(count: int) -> Floats:
    """Rows of 0 and 1: all subsets but the empty one, or a random choice of them."""
    if 2**count - 1 <= RESAMPLES:
        return (np.arange(1, 2**count)[:, None] >> np.arange(count) & 1).astype(float)
    drawn = np.random.default_rng(0).integers(2, size=(RESAMPLES, count))
    return drawn[drawn.any(axis=1)].astype(float)


@lru_cache(maxsize=8)
def _weights(count: int) -> Floats:
    return np.random.default_rng(0).dirichlet(np.ones(count), 2 * RESAMPLES)
