"""Three more scaling functions, which differ in how hard they treat a large advantage."""

from collections.abc import Callable

import numpy as np

from phibench import Phi, hookimpl


def softplus() -> Phi:
    """log(1 + exp(t)): exponential for bad actions, and only linear for good ones."""

    def f(t: float) -> float:
        return np.maximum(t, 0.0) + np.log1p(np.exp(-np.abs(t)))

    # Below −37, ϕ(t) is exp(t) to within rounding, and would soon underflow.
    return Phi(f, np.inf, log=lambda t: t if t < -37 else np.log(f(t)), latex=r"\log(1 + e^t)")


def algebraic() -> Phi:
    """t + sqrt(1 + t²): polynomial on both sides. Its log, arcsinh(t), has no cancellation."""
    return Phi(lambda t: t + np.sqrt(1 + t * t), np.inf, np.arcsinh, latex=r"t + \sqrt{1 + t^2}")


def tempered_exp(q: float = 0.5) -> Phi:
    """(1 + (1 − q)t)^(1/(1 − q)), Tsallis's q-exponential, for |t| < 1/|1 − q|; exp at q = 1."""
    if q == 1:
        return Phi(np.exp, np.inf, log=lambda t: t)
    k = 1 - q
    return Phi(
        lambda t: (1 + k * t) ** (1 / k),
        limit=1 / abs(k),
        log=lambda t: np.log1p(k * t) / k,
        latex=rf"\exp_{{{q:g}}}(t)",
    )


@hookimpl
def phibench_phis() -> dict[str, Callable[..., Phi]]:
    return {"softplus": softplus, "algebraic": algebraic, "tempered_exp": tempered_exp}
