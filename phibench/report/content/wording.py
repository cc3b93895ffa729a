"""Numbers in words that a reader takes in at once."""

import math

from phibench.analysis.comparison import Ratio


def power(log10: float) -> str:
    """10^log10, however far beyond a float's range."""
    if math.isnan(log10):
        return ""
    if math.isinf(log10):
        return "0" if log10 < 0 else "∞"
    if -3 <= log10 < 3:
        return f"{10**log10:#.3g}".rstrip(".")
    if abs(log10) > 1e6:
        return f"10^({log10:.3g})"
    digits, carried = f"{10 ** (log10 % 1):.1e}".split("e")
    return f"{digits.removesuffix('.0')}e{math.floor(log10) + int(carried)}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def median_ratio(ratio: Ratio) -> str:
    """Unfinished runs may leave only a bound."""
    if ratio.least == ratio.most:
        return power(ratio.least)
    if math.isinf(ratio.least) and math.isinf(ratio.most):
        return "unknown"
    if ratio.most == math.inf:
        return f"over {power(ratio.least)}"
    if ratio.least == -math.inf:
        return f"under {power(ratio.most)}"
    return f"{power(ratio.least)} to {power(ratio.most)}"


def interval(ratio: Ratio) -> str:
    if ratio.pairs < 2:
        return ""
    return f"{power(ratio.low)} to {power(ratio.high)} ({math.floor(100 * ratio.confidence)}%)"
