"""A finite Markov decision process, checked and put in one form."""

import hashlib
from collections.abc import Sequence
from dataclasses import FrozenInstanceError, dataclass
from functools import cached_property
from numbers import Real
from typing import Any, NoReturn

import numpy as np
from scipy import sparse

from phibench.model.arrays import Bools, Floats, Matrix
from phibench.model.errors import InputError, require
from phibench.model.mdps.episodes import absorbing, reaching
from phibench.model.mdps.layout import as_rows
from phibench.model.mdps.rows import ROW_TOLERANCE, Draft, pair_name


@dataclass(frozen=True)
class Grid:
    """How to draw an MDP as a map.

    `rows` has one character per cell: `#` wall, `G` goal, `X` trap, `S` start, `.` free.
    State s stands at `cells[s]` and action a points along `moves[a]`, both as (row, column).
    """

    rows: Sequence[str]
    cells: Sequence[tuple[int, int]]
    moves: Sequence[tuple[int, int]]


class MDP:
    """Transitions P, rewards r, a discount γ in [0, 1] and a start distribution μ.

    P is an array of shape (S, A, S), (A, S, S) or (S, S, A), a matrix of shape (S·A, S), or a
    list of one sparse S × S matrix per action. `layout` is needed where S = A. r is per state,
    per pair or per transition. A pair with an empty row or a reward of −inf is unavailable, and a
    state with no available action absorbs with reward 0. `states` and `actions` are labels.
    An action whose |A*| is at most `tie_tolerance` counts as optimal.

    A model never changes: `with_gamma` and `with_mu` give new ones.
    """

    transitions: Matrix  # (S·A, S), with row s·A + a
    r: Floats
    gamma: float
    mu: Floats
    tie_tolerance: float
    states: Sequence[Any]
    actions: Sequence[Any]
    grid: Grid | None
    notes: list[str]
    derived: dict[str, Any]  # what follows from all but μ; shared by `with_mu`

    def __init__(
        self,
        P: Any,
        r: Any,
        gamma: float,
        mu: Any = None,
        *,
        layout: str | None = None,
        normalize: bool = False,
        tie_tolerance: float = 0,
        states: Sequence[Any] | None = None,
        actions: Sequence[Any] | None = None,
        grid: Grid | None = None,
    ) -> None:
        gamma, tie_tolerance = checked_gamma(gamma), _checked_tolerance(tie_tolerance)
        rows, r = as_rows(P, r, layout)
        states = _labels(states, r.shape[0], "states")
        actions = _labels(actions, r.shape[1], "actions")
        mu = distribution(mu, r.shape[:1], "mu")
        draft = Draft(rows, r, states, actions)
        draft.complete(normalize)
        self.__setstate__(
            {
                "transitions": draft.rows,
                "r": draft.r,
                "gamma": gamma,
                "mu": mu,
                "tie_tolerance": tie_tolerance,
                "states": states,
                "actions": actions,
                "grid": grid,
                "notes": draft.notes,
                "derived": {},
            }
        )
        self._require_an_end()

    @property
    def shape(self) -> tuple[int, int]:
        """(S, A)."""
        return self.r.shape[0], self.r.shape[1]

    @property
    def available(self) -> Bools:
        """Which actions each state has, shape (S, A)."""
        return _read_only(self.r > -np.inf)

    @property
    def P(self) -> Matrix:
        """Shape (S, A, S). A sparse model gives a SciPy COO array."""
        return _read_only(self.transitions.reshape((*self.shape, self.shape[0])))

    @cached_property
    def ends(self) -> Bools:
        """The states whose every available action stays there with reward 0, shape (S,)."""
        return _read_only(absorbing(self.transitions, self.r))

    @cached_property
    def digest(self) -> str:
        """Equal for two MDPs exactly when their numbers are."""
        tolerance = (self.tie_tolerance,) if self.tie_tolerance else ()
        hasher = hashlib.sha256(repr((self.shape, self.gamma, *tolerance)).encode())
        for array in (*_arrays_of(self.transitions), self.r, self.mu):
            hasher.update(np.ascontiguousarray(array).data)
        return hasher.hexdigest()[:16]

    def with_mu(self, mu: Any) -> "MDP":
        """The same model, started from `mu`."""
        return self._with(mu=distribution(mu, self.mu.shape, "mu"))

    def with_gamma(self, gamma: float) -> "MDP":
        """The same model, discounted by `gamma`."""
        other = self._with(gamma=checked_gamma(gamma), derived={})
        other._require_an_end()
        return other

    def name_of(self, pair: int) -> str:
        """Row `pair` of the transitions, in the user's labels."""
        return pair_name(self.states, self.actions, pair)

    def __repr__(self) -> str:
        return f"MDP({self.shape[0]} states, {self.shape[1]} actions, gamma={self.gamma})"

    def __setattr__(self, name: str, value: object) -> NoReturn:
        self.__delattr__(name)

    def __delattr__(self, name: str) -> NoReturn:
        remedy = f"mdp.with_{name}(...)" if name in ("gamma", "mu") else "MDP(...)"
        raise FrozenInstanceError(
            f"an MDP's {name} cannot change, as its optimum would go stale. "
            f"Make a new model with {remedy}."
        )

    def __setstate__(self, state: dict[str, Any]) -> None:
        """The one way in, also for copies and pickles, whose arrays arrive writable."""
        vars(self).update({name: _read_only(value) for name, value in state.items()})

    def _with(self, **changes: Any) -> "MDP":
        other = object.__new__(type(self))
        other.__setstate__(vars(self) | changes)
        vars(other).pop("digest", None)
        return other

    def _require_an_end(self) -> None:
        if self.gamma == 1 and not (ending := reaching(self.transitions, self.ends)).all():
            raise InputError(
                f"with gamma = 1 every state must be able to end, and state "
                f"{self.states[int(ending.argmin())]} cannot: no path leads from it to a state that "
                "absorbs with reward 0. Add such a state, or give a gamma below 1."
            )


def checked_gamma(gamma: Any) -> float:
    """γ as a float, if it lies in [0, 1]."""
    require(
        isinstance(gamma, Real) and 0 <= float(gamma) <= 1,
        f"gamma must be a number from 0 to 1, not {gamma}.",
    )
    return float(gamma)


def checked_discount(gamma: Any) -> float:
    """γ as a float, for a task that needs it in [0, 1)."""
    require(
        isinstance(gamma, Real) and 0 <= float(gamma) < 1,
        f"gamma must be at least 0 and below 1, not {gamma}.",
    )
    return float(gamma)


def _checked_tolerance(tolerance: Any) -> float:
    require(
        isinstance(tolerance, Real) and 0 <= float(tolerance) < np.inf,
        f"tie_tolerance must be a finite number of at least 0, not {tolerance}.",
    )
    return float(tolerance)


def distribution(weights: Any, shape: tuple[int, ...], name: str) -> Floats:
    """`weights` as distributions over the last axis of `shape`; uniform ones for None."""
    if weights is None:
        return np.full(shape, 1 / shape[-1])
    try:
        values = np.asarray(weights, dtype=float)
    except (TypeError, ValueError):
        raise InputError(f"{name} must be an array of numbers with shape {shape}.") from None
    require(values.shape == shape, f"{name} has shape {values.shape}, but the MDP needs {shape}.")
    require((values >= 0).all(), f"{name} has a negative or NaN entry.")
    totals = values.sum(axis=-1, keepdims=True)
    worst = totals.flat[np.abs(totals - 1).argmax()]
    require(abs(worst - 1) <= ROW_TOLERANCE * (1 + 1e-9), f"{name} sums to {worst:.6g}, not 1.")
    return values / totals


def _labels(labels: Sequence[Any] | None, count: int, name: str) -> Sequence[Any]:
    if labels is None:
        return range(count)
    require(len(labels) == count, f"{name} has {len(labels)} labels for {count} {name}.")
    return np.asarray(labels).tolist() if isinstance(labels, np.ndarray) else list(labels)


def _arrays_of(value: Any) -> tuple[Any, ...]:
    if not sparse.issparse(value):
        return (value,) if isinstance(value, np.ndarray) else ()
    indices = value.coords if value.format == "coo" else (value.indices, value.indptr)
    return value.data, *indices


def _read_only(value: Any) -> Any:
    for array in _arrays_of(value):
        array.flags.writeable = False
    return value
