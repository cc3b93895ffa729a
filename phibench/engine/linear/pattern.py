"""Where the LU factors of I − T_π can be non-zero, for any policy."""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components, reverse_cuthill_mckee

from phibench.engine.native.jit import call, routine
from phibench.model.arrays import Ints, Matrix

# An iterative solve takes some hundreds of passes at worst; factors that cost more are no gain.
MOST_WORK_PER_ENTRY = 200
MOST_FILL_PER_ENTRY = 30
HUB_DEGREE = 10  # times the mean
TRIAL_STATES = 2000


class Pattern(NamedTuple):
    order: Ints  # the states, as they are eliminated
    lower: Ints
    upper: Ints
    column: Ints  # as positions in `order`


def lu_pattern(rows: Matrix, first: Ints) -> Pattern | None:
    """The pattern of the factors, or None if they would fill in too much."""
    states = rows.shape[1]
    graph = sparse.csr_array(
        (np.ones(rows.nnz, bool), rows.indices.copy(), rows.indptr[first]), shape=(states, states)
    )
    order = _elimination_order(graph)
    graph = graph[order]
    successor, start = np.argsort(order)[graph.indices], graph.indptr.astype(np.int64)
    lower, upper = np.zeros(states + 1, np.int64), np.zeros(states, np.int64)
    column = np.empty(MOST_FILL_PER_ENTRY * (rows.nnz + states), np.int32)
    work = np.full((3, states), -1)
    if not call(_fill, start, successor, lower, upper, column, work):
        return None
    return Pattern(order, lower, upper, column[: lower[-1]].astype(np.int64))


def _elimination_order(graph: Matrix) -> Ints:
    """Class by class, in a narrow band, and last the hubs that would widen it (resets, sinks)."""
    degree = np.bincount(graph.indices, minlength=graph.shape[0]) + np.diff(graph.indptr)
    hub = degree > HUB_DEGREE * degree.mean()
    rest = np.flatnonzero(~hub)
    graph = graph[rest][:, rest] if hub.any() else graph
    graph.sum_duplicates()
    banded = reverse_cuthill_mckee(graph)
    _, component = connected_components(graph, connection="strong")
    by_class = banded[np.argsort(-component[banded], kind="stable")]
    return np.concatenate([rest[by_class], np.flatnonzero(hub)])


def _fill(start: Ints, successor: Ints, lower: Ints, upper: Ints, column: Ints, work: Ints) -> bool:
    """Eliminate symbolically, row by row. Give up as soon as the cost runs ahead of its budget."""
    states, seen, heap, beyond = len(upper), work[0], work[1], work[2]
    size = cost = 0
    for i in range(states):
        seen[i], waiting, count = i, 0, 0
        for entry in range(start[i], start[i + 1]):
            waiting, count = _note(successor[entry], i, seen, heap, waiting, beyond, count)
        if size + states > len(column):
            return False
        while waiting:
            earlier, waiting = _pop(heap, waiting), waiting - 1
            column[size], size = earlier, size + 1
            cost += lower[earlier + 1] - upper[earlier]
            for entry in range(upper[earlier], lower[earlier + 1]):
                waiting, count = _note(column[entry], i, seen, heap, waiting, beyond, count)
        upper[i] = size
        for later in beyond[:count]:
            column[size], size = later, size + 1
        lower[i + 1] = size
        if cost > MOST_WORK_PER_ENTRY * start[min(i + TRIAL_STATES, states)]:
            return False
    return True


@routine
def _note(
    j: int, i: int, seen: Ints, heap: Ints, waiting: int, beyond: Ints, count: int
) -> tuple[int, int]:
    """Enter column j of row i, once: in the heap if it is left of the diagonal."""
    if seen[j] == i:
        return waiting, count
    seen[j] = i
    if j > i:
        beyond[count] = j
        return waiting, count + 1
    at = waiting
    while at and heap[(at - 1) // 2] > j:
        heap[at], at = heap[(at - 1) // 2], (at - 1) // 2
    heap[at] = j
    return waiting + 1, count


@routine
def _pop(heap: Ints, size: int) -> int:
    smallest, last, at = heap[0], heap[size - 1], 0
    while 2 * at + 2 < size:
        child = 2 * at + 1
        if child + 2 < size and heap[child + 1] < heap[child]:
            child += 1
        if heap[child] >= last:
            break
        heap[at], at = heap[child], child
    heap[at] = last
    return smallest
