"""The actor's loss, one value for each sample, as a function of log ρ = log π_θ/π_k."""

from typing import Any

import jax.numpy as jnp
import numpy as np

from phibench.model.arrays import Floats
from phibench.model.methods.phi import Phi
from phibench.theory.domain import domain_of

INSIDE = 0.99  # of a finite domain: at its very edge log ϕ may be infinite


def phi_loss(log_ratio: Any, log_phi: Any) -> Any:
    """Equation (2), ρ·(log ρ − 1 − log ϕ(ηA)/ϕ(0)), for actions drawn from π_k.

    The paper has neither the 1 nor the ϕ(0). They leave the expected gradient as it is, and
    without them its constant terms act as a bad baseline.
    """
    return jnp.exp(log_ratio) * (log_ratio - 1 - log_phi)


def log_phi_of(phi: Phi, eta: float, advantage: Floats) -> tuple[Floats, float]:
    """log ϕ(ηA)/ϕ(0), and the share of ηA that had to be clipped into the domain.

    It is a constant of the loss, so ϕ runs outside JAX and any plugin works as it is.
    """
    t, edge = eta * np.asarray(advantage, float), INSIDE * domain_of(phi).limit
    return phi.log(np.clip(t, -edge, edge)) - phi.log(0.0), float(np.mean(np.abs(t) > edge))
