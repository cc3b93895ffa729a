"""With γ = 1, the optimum is the best among the policies that end."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components, dijkstra

from phibench.model.arrays import Floats, Ints, Matrix
from phibench.model.errors import InputError
from phibench.model.mdps.mdp import MDP


def ending_choice(mdp: MDP) -> Ints:
    """In each state, the action that is likeliest to come nearer to an end."""
    rows = sparse.coo_array(mdp.transitions)
    state = rows.row // mdp.shape[1]
    distance = _steps_to_an_end(mdp, state_graph(mdp, state, rows.col))
    progress = np.bincount(rows.row, rows.data * (distance[rows.col] < distance[state]), mdp.r.size)
    return np.where(mdp.available, progress.reshape(mdp.shape), -1).argmax(axis=1)


def require_ending(mdp: MDP, choice: Ints) -> None:
    """Strict improvements of a policy that ends go on ending, unless a cycle pays."""
    rows = sparse.coo_array(mdp.transitions[np.arange(len(choice)) * mdp.shape[1] + choice])
    graph = state_graph(mdp, rows.row, rows.col)
    is_trapped = np.isinf(_steps_to_an_end(mdp, graph))
    if is_trapped.any():
        _, component = connected_components(graph, connection="strong")
        left = component[rows.row][component[rows.row] != component[rows.col]]
        s = int((is_trapped & ~np.isin(component, left)).argmax())
        raise InputError(
            f"with gamma = 1 the value of state {mdp.states[s]} is unbounded: action "
            f"{mdp.actions[choice[s]]} there is part of a cycle that pays for ever. "
            "Use a gamma below 1."
        )


def state_graph(mdp: MDP, state: Ints, successor: Ints) -> Matrix:
    edges = np.ones(len(state)), (state.astype(np.int32), successor.astype(np.int32))
    return sparse.csr_array(edges, shape=(mdp.shape[0],) * 2)


def _steps_to_an_end(mdp: MDP, graph: Matrix) -> Floats:
    return dijkstra(graph.T, indices=np.flatnonzero(mdp.ends), unweighted=True, min_only=True)
