"""Orders in which to eliminate the states, so that the factors fill in little."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components, dijkstra, reverse_cuthill_mckee
from scipy.sparse.linalg import spilu

from phibench.model.arrays import Ints, Matrix

HUB_DEGREE = 10  # times the mean


class StateGraph:
    """Which states any action joins. Hubs, such as resets and sinks, come last in every order."""

    def __init__(self, rows: Matrix) -> None:
        states, self.entries = rows.shape[1], rows.nnz
        starts = rows.indptr[:: rows.shape[0] // states].copy()
        edges = np.ones(rows.nnz, bool), rows.indices.copy(), starts
        self.edges = sparse.csr_array(edges, shape=(states, states))
        self.edges.sum_duplicates()
        degree = np.bincount(self.edges.indices, minlength=states) + np.diff(self.edges.indptr)
        is_hub = degree > HUB_DEGREE * degree.mean()
        self._rest, self._hubs = np.flatnonzero(~is_hub), np.flatnonzero(is_hub)
        self._inner = self.edges[self._rest][:, self._rest] if is_hub.any() else self.edges
        self._both_ways = self._inner + self._inner.T
        self._band = reverse_cuthill_mckee(self._both_ways, symmetric_mode=True)

    def banded(self) -> Ints:
        """Class by class, in a narrow band: for chains, trees and tasks that never turn back."""
        _, component = connected_components(self._inner, connection="strong")
        return self._then_hubs(self._band[np.argsort(-component[self._band], kind="stable")])

    def levels(self) -> Ints:
        """How many states lie at each distance from an end of the band."""
        start = self._band[-1]
        distance = dijkstra(self._both_ways, indices=start, unweighted=True)
        return np.bincount(distance[np.isfinite(distance)].astype(int))

    def by_least_degree(self) -> Ints:
        """SuperLU's, for grids. It gives its order only with factors, so these drop everything."""
        size = len(self._rest)
        matrix = sparse.csc_array(1e-6 * self._both_ways + sparse.eye_array(size))
        options = {"SymmetricMode": True, "Equil": False}
        factors = spilu(matrix, 1, 1, permc_spec="MMD_AT_PLUS_A", options=options)
        return self._then_hubs(np.argsort(factors.perm_c))

    def _then_hubs(self, order: Ints) -> Ints:
        return np.concatenate([self._rest[order], self._hubs])
