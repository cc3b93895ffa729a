"""Elementary functions, to within a few units in the last place.

numba calls the C library one number at a time. These have no calls and no jumps, so LLVM
vectorises a loop around them, which then takes a tenth of the time.
"""

import math

import numpy as np

from phibench.engine.native.jit import kernel, signed

SMALLEST = float(np.finfo(float).tiny)

# Each in parts that end in zero bits, so that whole multiples of them are exact.
_LN2 = 0.6931471803691238, 1.9082149292705877e-10
_HALF_PI = 1.5707963267341256, 6.077100506303966e-11, 2.0222662487959506e-21
_ROUNDER = 1.5 * 2.0**52  # adding it leaves the nearest integer in the lowest bits
_SQRT_HALF_BITS = int(np.float64(math.sqrt(0.5)).view(np.int64))
_EXP = tuple(1 / math.factorial(n) for n in range(2, 14))
_ATANH = tuple(2 / (2 * n + 3) for n in range(12))
_SIN = tuple((-1) ** n / math.factorial(2 * n + 1) for n in range(1, 9))
_COS = tuple((-1) ** n / math.factorial(2 * n) for n in range(1, 9))


@kernel
def eight_terms(c: tuple[float, ...], x: float) -> float:
    """Σ cₙxⁿ by Estrin's scheme, which has a third of Horner's latency."""
    x2 = x * x
    low = (c[0] + c[1] * x) + (c[2] + c[3] * x) * x2
    return low + ((c[4] + c[5] * x) + (c[6] + c[7] * x) * x2) * (x2 * x2)


@kernel
def _twelve_terms(c: tuple[float, ...], x: float) -> float:
    x2 = x * x
    x4 = x2 * x2
    return eight_terms(c, x) + ((c[8] + c[9] * x) + (c[10] + c[11] * x) * x2) * (x4 * x4)


@kernel
def _two_to(power: int) -> float:
    return signed((power + 1023) << 52).view(np.float64)


@kernel
def _lowest_bits(rounded: float) -> int:
    return signed(np.float64(rounded).view(np.int64) << 32 >> 32)


@kernel
def exp(x: float) -> float:
    x = -746.0 if x < -746.0 else x
    x = 710.0 if x > 710.0 else x
    rounded = x * (1 / math.log(2)) + _ROUNDER
    power, bits = rounded - _ROUNDER, _lowest_bits(rounded)
    rest = (x - power * _LN2[0]) - power * _LN2[1]
    value = 1.0 + (rest + rest * rest * _twelve_terms(_EXP, rest))
    return value * _two_to(bits >> 1) * _two_to(bits - (bits >> 1))


@kernel
def expm1(x: float) -> float:
    return x + x * x * _twelve_terms(_EXP, x) if abs(x) < 0.35 else exp(x) - 1.0


@kernel
def log_of_normal(x: float) -> float:
    """For a number known to be positive, finite and not subnormal."""
    bits = np.float64(x).view(np.int64)
    power = (bits - _SQRT_HALF_BITS) >> 52
    rest = signed(bits - (power << 52)).view(np.float64) - 1.0
    z = rest / (2.0 + rest)  # log(1 + rest) = 2·atanh(z)
    series = rest - z * (rest - z * z * _twelve_terms(_ATANH, z * z))
    return power * _LN2[0] + (series + power * _LN2[1])


@kernel
def log(x: float) -> float:
    tiny = x < SMALLEST
    value = log_of_normal(x * (2.0**64 if tiny else 1.0)) - (64 * math.log(2) if tiny else 0.0)
    special = -np.inf if x == 0 else (np.inf if x > 0 else np.nan)
    return value if (x > 0) & (x < np.inf) else special


@kernel
def log1p(x: float) -> float:
    whole = 1.0 + x
    lost = (x - (whole - 1.0)) / whole
    return log(whole) + (lost if abs(lost) < 1.0 else 0.0)


@kernel
def tan(x: float) -> float:
    """Beyond |x| = 1e6, it is the tangent of a number within rounding of x."""
    rounded = x * (2 / math.pi) + _ROUNDER
    turns = rounded - _ROUNDER
    rest = ((x - turns * _HALF_PI[0]) - turns * _HALF_PI[1]) - turns * _HALF_PI[2]
    square = rest * rest
    sin = rest + rest * square * eight_terms(_SIN, square)
    cos = 1.0 + square * eight_terms(_COS, square)
    odd = _lowest_bits(rounded) & 1
    return (-cos if odd else sin) / (sin if odd else cos)


@kernel
def tanh(x: float) -> float:
    less_one = expm1(-2 * abs(x))
    return math.copysign(less_one / (2.0 + less_one), x)


@kernel
def expit(x: float) -> float:
    small = exp(-abs(x))
    return (small if x < 0 else 1.0) / (1.0 + small)


@kernel
def arcsinh(x: float) -> float:
    size = abs(x)
    is_huge = size > 1e150
    beyond_one = size if is_huge else size + size * size / (1.0 + math.sqrt(1.0 + size * size))
    return math.copysign(log1p(beyond_one) + (math.log(2) if is_huge else 0.0), x)


@kernel
def arctan(x: float) -> float:
    """The angle is measured from 0, π/4 or π/2, and then halved."""
    size = abs(x)
    is_low, is_high = size < math.sqrt(2) - 1, size > math.sqrt(2) + 1
    above = size if is_low else (-1.0 if is_high else size - 1.0)
    rest = above / (1.0 if is_low else (size if is_high else size + 1.0))
    half = rest / (1.0 + math.sqrt(1.0 + rest * rest))
    angle = 2 * half - half * half * half * _twelve_terms(_ATANH, -half * half)
    return math.copysign(angle + (0.0 if is_low else (math.pi / 2 if is_high else math.pi / 4)), x)
