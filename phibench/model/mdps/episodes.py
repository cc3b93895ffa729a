"""Where the episodes of a model end, and whether they can."""

import numpy as np
from scipy import sparse

from phibench.model.arrays import Bools, Floats, Matrix


def absorbing(rows: Matrix, r: Floats) -> Bools:
    """The states whose every available action stays there with reward 0."""
    states, actions = r.shape
    pairs = np.arange(states * actions)
    stays = ((rows > 0).sum(axis=1) == 1) & (rows[pairs, pairs // actions] > 0)
    return ((stays.reshape(r.shape) & (r == 0)) | np.isneginf(r)).all(axis=1)


def reaching(rows: Matrix, targets: Bools) -> Bools:
    """The states from which some policy may come to one of `targets`."""
    from scipy.sparse.csgraph import dijkstra

    states = len(targets)
    pair, successor = (index.astype(np.int64) for index in rows.nonzero())
    edges = successor.astype(np.int32), (pair * states // rows.shape[0]).astype(np.int32)
    backwards = sparse.csr_array((np.ones(len(pair)), edges), shape=(states, states))
    return np.isfinite(dijkstra(backwards, indices=np.flatnonzero(targets), min_only=True))
