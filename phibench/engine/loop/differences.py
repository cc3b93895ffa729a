"""Adams' method for a recurrence: the polynomial through the last nodes, summed over whole steps.

With nodes t₀ > t₁ > … and Newton's basis N_j(t) = Π_{i<j} (t − t_i), row j of a table is the
divided difference g[t₀, …, t_j] times Π_{0<i≤j} (t₀ − t_i), which keeps it the size of g (Krogh).
"""

from fractions import Fraction
from math import comb
from typing import NamedTuple

import numpy as np

from phibench.engine.native.jit import kernel, routine
from phibench.engine.native.lanes import (
    LANES,
    add,
    larger,
    largest,
    load,
    multiply,
    multiply_add,
    padded,
    splat,
    store,
    whole_vectors,
)
from phibench.model.arrays import Floats

ROWS = 12  # the highest order is one less, since the last row judges it


def _faulhaber() -> Floats:
    """Σ_{i<H} (i/H)ⁿ = H·Σ_m table[n, m]/Hᵐ."""
    bernoulli = [Fraction(1)]
    for n in range(1, ROWS):
        bernoulli.append(
            -sum(comb(n + 1, m) * b for m, b in enumerate(bernoulli)) / Fraction(n + 1)
        )
    rows = [[comb(n + 1, m) * b / (n + 1) for m, b in enumerate(bernoulli)] for n in range(ROWS)]
    return np.tril(np.array(rows, dtype=float))


_POWER_SUMS = _faulhaber()


class Nodes(NamedTuple):
    """Per row. `weigh` sets all but the first, for a stride H."""

    ago: Floats  # t₀ − t_j
    growth: Floats  # the row's factor in the value at t₀ + H
    share: Floats  # Σ_{i<H} N_j(t₀ + i) / N_j(t₀ + H)
    summed: Floats  # their product: the row's factor in the sum over the stride
    moments: Floats
    basis: Floats


class Differences(NamedTuple):
    rows: Floats
    value: Floats  # at a new node
    predicted: Floats
    weight: Floats  # of each column, in the sizes
    sizes: Floats  # per row and lane: the largest weighted entry


def new_nodes() -> Nodes:
    ago, growth, share, summed, moments, basis = np.zeros((6, ROWS))
    return Nodes(ago, growth, share, summed, moments, basis)


def new_differences(columns: int) -> Differences:
    width = whole_vectors(columns)
    rows = padded(ROWS * width).reshape(ROWS, width)
    return Differences(
        rows, np.zeros(width), np.zeros(width), np.ones(width), np.zeros(ROWS * LANES)
    )


@routine
def weigh(nodes: Nodes, count: int, stride: int) -> None:
    """In u = i/H each N_j has positive coefficients, so its sum has no cancellation."""
    ago, growth, share, summed, moments, basis = nodes
    inverse = 1.0 / stride
    for n in range(min(count + 1, ROWS)):
        moment = 0.0
        for m in range(n, -1, -1):
            moment = moment * inverse + _POWER_SUMS[n, m]
        moments[n], basis[n] = moment * stride, 0.0
    basis[0], growth[0], share[0], summed[0] = 1.0, 1.0, stride, stride
    for j in range(1, min(count + 1, ROWS)):
        span = stride + ago[j - 1]
        constant, linear = ago[j - 1] / span, stride / span
        total = 0.0
        for n in range(j, 0, -1):
            basis[n] = constant * basis[n] + linear * basis[n - 1]
            total += basis[n] * moments[n]
        basis[0] = 0.0
        growth[j] = growth[j - 1] * span / ago[j] if j < count else 0.0
        share[j], summed[j] = total, total * growth[j]


@routine
def best_order(table: Differences, factors: Floats, count: int) -> tuple[int, float]:
    """The order whose first omitted term is the smallest, and that term."""
    best, least = 1, np.inf
    for order in range(1, count):
        term = largest(load(table.sizes, order * LANES)) * factors[order]
        if term < least:
            best, least = order, term
    return best, least


@routine
def predict(table: Differences, nodes: Nodes, order: int, summed: Floats) -> None:
    """The polynomial's value at the end of the stride; and its sum, unless `summed` is empty."""
    width = len(table.value)
    for at in range(0, width, LANES):
        value = total = splat(0.0)
        for j in range(order - 1, -1, -1):
            row = load(table.rows, j * width + at)
            value = multiply_add(splat(nodes.growth[j]), row, value)
            total = multiply_add(splat(nodes.summed[j]), row, total)
        store(table.predicted, at, value)
        if len(summed):
            store(summed, at, total)


@routine
def push(table: Differences, nodes: Nodes, count: int) -> None:
    """Make `table.value` the latest of `count` + 1 nodes. They must be weighed for its stride."""
    rows, width, sizes = table.rows, len(table.value), table.sizes
    for at in range(0, len(sizes), LANES):
        store(sizes, at, splat(0.0))
    for at in range(0, width, LANES):
        new, weight = load(table.value, at), load(table.weight, at)
        for j in range(min(count + 1, ROWS)):
            old = load(rows, j * width + at)
            store(rows, j * width + at, new)
            size = multiply(new, weight)
            size = larger(size, multiply(splat(-1.0), size))
            store(sizes, j * LANES, larger(size, load(sizes, j * LANES)))
            new = add(new, multiply(splat(-nodes.growth[j]), old))


@kernel
def age(nodes: Nodes, stride: int) -> None:
    for j in range(ROWS - 1, 0, -1):
        nodes.ago[j] = nodes.ago[j - 1] + stride
