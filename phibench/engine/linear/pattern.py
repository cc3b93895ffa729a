"""Where the LU factors of I − T_π can be non-zero, for any policy; and whether they pay."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from phibench.engine.linear.ordering import StateGraph
from phibench.engine.native.cache import run_compiled
from phibench.engine.native.jit import kernel, signed
from phibench.model.arrays import Ints, Matrix

# The work of factoring is counted in multiplications for each entry of T.
NEGLIGIBLE_WORK = 20  # no order could do much better
ITERATIVE_WORK = 200  # what an iterative solve costs at the least, in the same time
WORK_PER_LEVEL = 20  # and for each step that news has to travel
MOST_FILL_PER_ENTRY = 60
TRIAL_STATES = 1000


class Pattern(NamedTuple):
    order: NDArray[np.uint32]  # the states, as they are eliminated
    position: NDArray[np.uint32]  # per state: its row
    lower: NDArray[np.uint64]  # per row: where its entries of L begin
    upper: NDArray[np.uint64]  # per row: where its entries of U begin, up to the next row's L
    column: NDArray[np.uint32]  # per entry, ascending in each row
    last_alike: NDArray[np.uint32]  # per row: the last of its supernode, whose rows of U nest


def lu_pattern(graph: StateGraph, gamma: float) -> Pattern | None:
    """The pattern of the factors, or None if iterating would be quicker."""
    banded = graph.banded()
    if pattern := _filled(graph.edges, banded, NEGLIGIBLE_WORK * graph.entries):
        return pattern
    levels = graph.levels()
    reach = min(len(levels), 5 / (1 - gamma) if gamma < 1 else np.inf)
    budget = graph.entries * max(ITERATIVE_WORK, WORK_PER_LEVEL * reach)
    # The widest level is about the block that ends up dense. Ordering an expander takes minutes.
    if float(levels.max()) ** 3 / 3 > budget:
        return None
    return _filled(graph.edges, graph.by_least_degree(), budget) or _filled(
        graph.edges, banded, ITERATIVE_WORK * graph.entries
    )


def _filled(edges: Matrix, order: Ints, budget: float) -> Pattern | None:
    states, position, edges = len(order), np.argsort(order), edges[order]
    pattern = Pattern(
        order=order.astype(np.uint32),
        position=position.astype(np.uint32),
        lower=np.zeros(states + 1, np.uint64),
        upper=np.zeros(states, np.uint64),
        column=np.empty(min(MOST_FILL_PER_ENTRY * edges.nnz, states**2) + states, np.uint32),
        last_alike=np.arange(states, dtype=np.uint32),
    )
    start, successor = edges.indptr.astype(np.int64), position[edges.indices]
    if not run_compiled(_fill, start, successor, pattern, np.full((3, states), -1), float(budget)):
        return None
    return pattern._replace(column=pattern.column[: pattern.lower[-1]].copy())


def _fill(start: Ints, successor: Ints, pattern: Pattern, work: Ints, budget: float) -> bool:
    """Eliminate symbolically, row by row. Give up as soon as the cost runs ahead of its budget."""
    _, _, lower, upper, column, last_alike = pattern
    states, seen, heap, needed_end = len(upper), work[0], work[1], work[2]
    size = cost = 0
    for i in range(states):
        if size + states > len(column):
            return False
        seen[i], waiting = i, 0
        for entry in range(start[i], start[i + 1]):
            waiting = _note(successor[entry], i, seen, heap, waiting)
        while waiting and heap[0] < i:
            j, waiting = _pop(heap, waiting), waiting - 1
            column[size], size = j, size + 1
            cost += signed(lower[j + 1] - upper[j])
            for entry in range(signed(upper[j]), needed_end[j]):
                waiting = _note(signed(column[entry]), i, seen, heap, waiting)
                if column[entry] == i:  # later rows reach the rest through row i (Eisenstat, Liu)
                    needed_end[j] = entry + 1
        upper[i] = size
        while waiting:
            column[size], size, waiting = _pop(heap, waiting), size + 1, waiting - 1
        lower[i + 1] = needed_end[i] = size
        if cost > budget * min(1.0, (i + TRIAL_STATES) / states):
            return False
    for j in range(states - 2, -1, -1):
        if _nests(column[upper[j] : lower[j + 1]], column[upper[j + 1] : lower[j + 2]], j + 1):
            last_alike[j] = last_alike[j + 1]
    return True


@kernel
def _nests(columns: NDArray[np.uint32], following: NDArray[np.uint32], row: int) -> bool:
    """Whether `columns` are `row` and then `following`."""
    alike = len(columns) == len(following) + 1 and columns[0] == row
    for at in range(len(following) if alike else 0):
        alike &= columns[at + 1] == following[at]
    return alike


@kernel
def _note(j: int, i: int, seen: Ints, heap: Ints, waiting: int) -> int:
    """Put column j of row i in the heap, once."""
    if seen[j] == i:
        return waiting
    seen[j], at = i, waiting
    while at and heap[(at - 1) >> 1] > j:
        heap[at], at = heap[(at - 1) >> 1], (at - 1) >> 1
    heap[at] = j
    return waiting + 1


@kernel
def _pop(heap: Ints, size: int) -> int:
    smallest, last, at = heap[0], heap[size - 1], 0
    while 2 * at + 2 < size:
        child = 2 * at + 1
        child += (child + 2 < size) & (heap[child + 1] < heap[child])
        if heap[child] >= last:
            break
        heap[at], at = heap[child], child
    heap[at] = last
    return smallest
