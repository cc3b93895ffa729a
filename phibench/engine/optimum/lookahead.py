"""Value iteration, to spare policy iteration its rounds: each of those moves news by one state."""

import numpy as np
from scipy import sparse

from phibench.engine.linear.rows import SparseRows, pairs_of
from phibench.engine.linear.solver import dynamics_of
from phibench.engine.native.cache import run_compiled
from phibench.engine.native.jit import kernel, unsigned
from phibench.model.arrays import Floats, Ints
from phibench.model.mdps.mdp import MDP

FIRST_SWEEPS = 32
MOST_SWEEPS, LEAST_BUDGET = 10, 2e7  # of one round: in passes over T, and in its entries
NEWS = 1e-5  # the relative change of a state that its predecessors are told of
FEW_STATES = 1e-3  # of all; so few improvements of a model that mixes fast lead to no others


def first_choice(mdp: MDP) -> Ints:
    """Greedy after sweeps from 0, until they change nothing."""
    q, states, choice = mdp.r, np.arange(mdp.shape[0]), mdp.r.argmax(axis=1)
    for _ in range(FIRST_SWEEPS):
        q = mdp.r + mdp.gamma * (mdp.transitions @ q[states, choice]).reshape(mdp.shape)
        previous, choice = choice, q.argmax(axis=1)
        if (previous == choice).all():
            break
    return choice


def improved_choice(mdp: MDP, choice: Ints, advantage: Floats) -> Ints:
    """A better policy. Only actions with a positive `advantage` start a change."""
    can_improve, dynamics = advantage.max(axis=1) > 0, dynamics_of(mdp)
    is_nearly_done = dynamics.pattern is None and can_improve.mean() < FEW_STATES
    if not sparse.issparse(mdp.transitions) or is_nearly_done:
        return np.where(can_improve, advantage.argmax(axis=1), choice)
    if "predecessors" not in mdp.derived:
        columns = sparse.csc_array(mdp.transitions)
        state = columns.indices.astype(np.int64) // mdp.shape[1]
        mdp.derived["predecessors"] = columns.indptr.astype(np.int64), state
    choice, budget = choice.copy(), max(MOST_SWEEPS * mdp.transitions.nnz, LEAST_BUDGET)
    queue = np.argsort(~can_improve, kind="stable"), can_improve, int(can_improve.sum())
    run_compiled(
        _spread,
        dynamics.sparse,
        advantage.ravel(),
        mdp.derived["predecessors"],
        queue,
        np.zeros((2, len(choice))),
        choice,
        float(budget),
    )
    return choice


def _spread(
    rows: SparseRows,
    advantage: Floats,
    predecessors: tuple[Ints, Ints],
    queue: tuple,
    gains: Floats,
    choice: Ints,
    budget: float,
) -> None:
    """Value iteration on the gain over the current policy, at the states that have had news."""
    (start, predecessor), (waiting, is_waiting, count) = predecessors, queue
    gain, announced, states = gains[0], gains[1], len(choice)
    head = quiet = 0
    while count and budget > 0 and quiet < 4 * states + 1000:
        s, head, count, quiet = waiting[head], (head + 1) % states, count - 1, quiet + 1
        is_waiting[s] = False
        best, action = _best_gain(rows, advantage, gain, s)
        budget -= rows.start[(s + 1) * rows.actions] - rows.start[s * rows.actions]
        if best > gain[s] * (1 + 1e-12):
            quiet = quiet if action == choice[s] else 0
            gain[s], choice[s] = best, action
        if gain[s] - announced[s] > NEWS * gain[s]:
            announced[s] = gain[s]
            for other in predecessor[start[s] : start[s + 1]]:
                if not is_waiting[other]:
                    is_waiting[other], waiting[(head + count) % states] = True, other
                    count += 1


@kernel
def _best_gain(rows: SparseRows, advantage: Floats, gain: Floats, s: int) -> tuple[float, int]:
    """With each action's return to s itself solved for."""
    best, action = 0.0, 0
    for a, pair in enumerate(pairs_of(rows, s)):
        summed, leave = advantage[pair], rows.leak[pair]
        for entry in range(rows.start[pair], rows.start[pair + unsigned(1)]):
            weight = rows.weight[entry] if rows.successor[entry] != s else 0.0
            summed, leave = summed + weight * gain[rows.successor[entry]], leave + weight
        if summed > best * leave:
            best, action = summed / max(leave, 1e-30), a
    return best, action
