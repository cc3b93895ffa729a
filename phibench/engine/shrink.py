"""Leave out what can no longer matter: nearly all steps of a run go to a few slow actions."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from phibench.engine.linear.dense import resolvent
from phibench.engine.linear.solver import Solver, pattern_of, system_for
from phibench.engine.problem import Problem
from phibench.model.arrays import Bools, Floats, Matrix

LOG_NEGLIGIBLE = np.log(1e-13)  # of the gap, at worst; the bounds below have a slack of thousands
LEAST_SHARE_SETTLED = 0.15  # fewer states do not pay for their elimination
MOST_SPARSE_SOLVES = 64  # the complement is dense, and costs one solve per live state


@dataclass(frozen=True)
class Dynamics:
    """A ϕ-update with one step size for all states, where ϕ is positive and increasing."""

    log_phi: Callable[[Floats], Floats]
    limit: float
    eta: float
    gamma: float
    sup_gap: float  # ‖e‖∞, which never rises again


def shrink(problem: Problem, log_policy: Floats, dynamics: Dynamics, least_share: float) -> Problem:
    """A problem with the same gap and ‖e‖∞ from now on, and this share fewer pairs; or itself."""
    keep = problem.available & ~_negligible(problem, log_policy, dynamics)
    if np.count_nonzero(keep) > (1 - least_share) * problem.pairs:
        return problem
    return _without_settled_states(_with_pairs(problem, keep))


def _negligible(problem: Problem, log_policy: Floats, dynamics: Dynamics) -> Bools:
    """The non-optimal pairs j that are dwarfed by a non-optimal pair i which decays more slowly.

    Size alone would not do: the slowest action may be crushed early and lead later.
    """
    live = np.flatnonzero(problem.regret)
    live = live[np.argsort(problem.regret[live])]
    regret, eta, error = problem.regret[live], dynamics.eta, dynamics.sup_gap
    with np.errstate(divide="ignore"):
        size = log_policy[live] + np.log(regret)
        least_in_gap = np.maximum.accumulate(size + np.log(problem.start_weight[live]))
    most_in_gap = size + np.log(max(len(live), 1) / (1 - dynamics.gamma))
    first_large = np.searchsorted(least_in_gap, most_in_gap - LOG_NEGLIGIBLE, side="right")
    j = np.flatnonzero((first_large < len(live)) & (eta * (regret + error) < dynamics.limit))
    j = j[regret[first_large[j]] < regret[j] - 4 * error]
    negligible = np.zeros(problem.pairs, bool)
    if len(j):
        # Lemma B.1's bounds on the two ratios, which for exp say the same as the 4‖e‖∞ above.
        t = np.concatenate([error - regret[j], -error - regret[first_large[j]], [-error, error]])
        log_phi = dynamics.log_phi(eta * t)
        fastest_i = log_phi[len(j) : -2] - log_phi[-1]
        slowest_j = log_phi[: len(j)] - log_phi[-2]
        negligible[live[j[slowest_j <= fastest_i]]] = True
    return negligible


def _with_pairs(problem: Problem, keep: Bools) -> Problem:
    return replace(
        problem,
        row=problem.row[keep],
        first=np.concatenate([[0], np.cumsum(keep)])[problem.first],
        pair=problem.pair[keep],
        regret=problem.regret[keep],
        available=problem.available[keep],
        start_weight=problem.start_weight[keep],
    )


def _without_settled_states(problem: Problem) -> Problem:
    """Eliminate the states F that are left with one optimal action, by a Schur complement.

    With the live states L: X = (I − T_FF)⁻¹T_FL, T ← T_·L + T_·F X and μ ← μ_L + μ_F X.
    """
    counts = np.diff(problem.first)
    settled = (counts == 1) & (problem.regret[problem.first[:-1]] == 0)
    live = ~settled
    most = MOST_SPARSE_SOLVES if sparse.issparse(problem.matrix) else problem.states
    if not 0 < np.count_nonzero(live) <= min(most, (1 - LEAST_SHARE_SETTLED) * problem.states):
        return problem
    leaving = problem.discount * problem.matrix[problem.row[problem.first[:-1][settled]]]
    exits = _solve_columns(leaving[:, settled], leaving[:, live])
    rest = _with_pairs(problem, np.repeat(live, counts))
    rows = rest.rows
    return replace(
        rest,
        matrix=problem.discount * (rows[:, live] + rows[:, settled] @ exits),
        row=np.arange(rest.pairs),
        discount=1.0,
        pattern=None,
        first=rest.first[np.append(live, True)],
        mu=problem.mu[live] + problem.mu[settled] @ exits,
        settled=np.append(problem.settled, problem.pair[problem.first[:-1][settled]]),
    )


def _solve_columns(square: Matrix, columns: Matrix) -> Floats:
    """(I − square)⁻¹·columns."""
    if not sparse.issparse(square):
        return resolvent(square) @ columns
    first = np.arange(square.shape[0] + 1)
    solver = Solver(system_for(square, 1.0, first, pattern_of(square, first)))
    solver.set_policy(np.ones(square.shape[0]))
    return np.column_stack([solver.solve(column) for column in columns.T.toarray()])
