"""The memory of the compiled loop, which allocates nothing itself."""

from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np

from phibench.engine.loop.extrapolate import History, empty_history
from phibench.engine.native.lanes import padded
from phibench.engine.problem import Problem
from phibench.model.arrays import Bools, Floats, Ints


class Signal(IntEnum):
    """Why the loop returned."""

    GO_ON = 0
    CONVERGED = 1
    OUT_OF_STEPS = 2
    LEFT_DOMAIN = 3
    BAD_PHI = 4
    BAD_STEP_SIZE = 5
    BAD_POLICY = 6
    BAD_ESTIMATE = 7


class Settings(NamedTuple):
    """What stays fixed through a run."""

    eta: float
    last_step: int
    log_target: float  # of the gap; NaN for none
    phi: int  # the addresses of the user's compiled functions; 0 for those that it has not
    update: int
    schedule: int
    estimate: int
    phi_is_log: bool  # whether the ϕ given to the loop is log ϕ already
    limit: float
    log_phi_at_zero: float
    needs_value: bool
    needs_visitation: bool


_CURSOR = np.dtype(
    [
        ("step", "i8"),
        ("rows", "i8"),  # recorded so far
        ("snapshots", "i8"),
        ("next_guess", "i8"),  # the step at which to try the extrapolated error again
        ("patience", "i8"),
        ("culprit", "i8"),  # the state that a signal is about
        ("log_scale", "f8"),  # e = exp(log_scale)·error
        ("scale", "f8"),  # exp(log_scale), which may underflow
        ("gap", "f8"),  # the gap is exp(log_gap_scale)·gap
        ("log_gap_scale", "f8"),
        ("target", "f8"),  # on the same scale
        ("previous_gap", "f8"),
        ("previous_log_gap_scale", "f8"),
        ("least_eta", "f8"),
        ("most_eta", "f8"),
    ]
)
Cursor = Any  # a NumPy record of the type above, which compiled code changes in place


def initial_cursor(settings: Settings) -> Cursor:
    cursor = np.zeros(1, _CURSOR)[0]
    cursor["scale"], cursor["gap"], cursor["log_gap_scale"] = 1.0, np.nan, np.nan
    cursor["least_eta"] = np.inf if settings.schedule else settings.eta
    cursor["most_eta"] = 0.0 if settings.schedule else settings.eta
    return cursor


class Work(NamedTuple):
    first: Ints
    pair: Ints
    regret: Floats
    available: Bools
    mu: Floats
    optimal_value: Floats
    # Per pair:
    log_policy: Floats
    policy: Floats
    lost: Floats  # what rounding has taken from log_policy, to be given back
    backed_up: Floats  # T·error
    advantage: Floats
    argument: Floats  # of ϕ
    scratch: Floats
    # Per state:
    source: Floats
    error: Floats
    residual: Floats
    value: Floats
    visitation: Floats
    eta: Floats
    share: Floats
    log_total: Floats
    errors: History
    visitations: History


def new_work(
    problem: Problem, log_policy: Floats, eta: float, optimal_value: Floats, guessing: bool
) -> Work:
    """`guessing` says whether the linear system gains from a good starting point."""
    pairs, states = problem.pairs, problem.states
    mu = padded(states)
    mu[:states] = problem.mu
    return Work(
        first=problem.first,
        pair=problem.pair,
        regret=problem.regret,
        available=problem.available,
        mu=mu,
        optimal_value=optimal_value,
        log_policy=log_policy,
        policy=np.exp(log_policy),
        lost=np.zeros(pairs),
        backed_up=padded(pairs),
        advantage=np.zeros(pairs),
        argument=np.zeros(pairs),
        scratch=np.zeros(pairs),
        source=padded(states),
        error=padded(states),
        residual=padded(states),
        value=np.zeros(states),
        visitation=padded(states),
        eta=np.full(states, eta),
        share=np.zeros(states),
        log_total=np.zeros(states),
        errors=empty_history(states if guessing else 0),
        visitations=empty_history(states if guessing else 0),
    )
