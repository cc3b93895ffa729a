"""Every recorded update k → k + 1 of a run, as flat arrays, for the statements about one step."""

from functools import cached_property

import numpy as np

from phibench.engine.optimum import optimum_of
from phibench.model.arrays import Bools, Floats, Ints
from phibench.model.mdps.mdp import MDP
from phibench.model.methods.phi import Phi
from phibench.model.runs.trace import Trace

TIE = 1e-12  # advantages this close, relative to e(s), differ by rounding alone
LARGEST_REACH = 1e6  # of η·e(s); beyond it, the rounding of ηA is more than checks allow for


class Updates:
    """Arrays run over updates, over their *states* (one entry for each state live in an update),
    or over their *pairs*. Errors and advantages called *scaled* are in units of exp(log_scale)."""

    def __init__(self, mdp: MDP, trace: Trace, phi: Phi | None) -> None:
        shots, self._phi = trace.snapshots, phi
        pairs, states = np.diff(shots.first_pair), np.diff(shots.first_state)
        # Two snapshots of different sizes have a shrinking between them.
        is_before = (np.diff(trace.step[shots.row]) == 1) & (np.diff(pairs) == 0)
        before, after = np.append(is_before, False), np.append(False, is_before)
        pair_before, pair_after = np.repeat(before, pairs), np.repeat(after, pairs)
        state_before, state_after = np.repeat(before, states), np.repeat(after, states)

        self.step = trace.step[shots.row[before]]
        self.log_sup_gap = trace.log10_sup_gap[shots.row[before]] * np.log(10)
        self.next_log_sup_gap = trace.log10_sup_gap[shots.row[after]] * np.log(10)
        self.is_partial = bool((pairs[before] < pairs[0]).any())
        self.first_state = np.cumsum(states[before]) - states[before]

        self.update = np.repeat(np.arange(len(self.step)), states[before])
        self.log_scale = shots.log_scale[before][self.update]
        self.eta = shots.eta[state_before]
        self.error = shots.error[state_before]
        rescaling = np.exp(shots.log_scale[after] - shots.log_scale[before])
        self.next_error = shots.error[state_after] * rescaling[self.update]

        self.pair = shots.pair[pair_before]
        state = self.pair // mdp.shape[1]
        is_first = np.diff(state, prepend=-1) != 0
        is_first[np.cumsum(pairs[before]) - pairs[before]] = True
        self.first_pair = np.flatnonzero(is_first)
        self.owner = np.cumsum(is_first) - 1
        self.state = state[self.first_pair]
        self.regret = optimum_of(mdp).regret.ravel()[self.pair]
        self.shift = shots.shift[pair_before]
        self.log_policy = shots.log_policy[pair_before]
        self.next_log_policy = shots.log_policy[pair_after]

    def __len__(self) -> int:
        return len(self.step)

    def total(self, per_pair: Floats) -> Floats:
        return np.asarray(np.bincount(self.owner, per_pair, len(self.state)), float)

    def largest(self, per_pair: Floats) -> Floats:
        result = np.full(len(self.state), -np.inf)
        np.maximum.at(result, self.owner, per_pair)
        return result

    @cached_property
    def log_ratio(self) -> Floats:
        """log π⁺/π, per pair."""
        return self.next_log_policy - self.log_policy

    @cached_property
    def scaled_advantage(self) -> Floats:
        unit = np.exp(np.minimum(-self.log_scale, 700))
        return self.shift - self.regret * unit[self.owner]

    @cached_property
    def best_advantage(self) -> Floats:
        """max_a A(s, a), scaled."""
        return self.largest(self.scaled_advantage)

    @cached_property
    def improvement(self) -> Floats:
        """Σ_a π⁺·A, scaled."""
        gained = _exp(self.next_log_policy) * self.shift
        lost = _exp(self.next_log_policy - self.log_scale[self.owner]) * self.regret
        return self.total(gained - lost)

    @cached_property
    def log_d(self) -> Floats:
        """log of π(greedy)·(Δ_ϕ − 1), as in Lemma 3.2; +inf where all of a state's actions tie."""
        assert self._phi is not None
        advantage = np.exp(self.log_scale)[self.owner] * self.shift - self.regret
        log_phi = self._phi.log(self.eta[self.owner] * advantage)
        is_greedy = self.scaled_advantage >= (self.best_advantage - TIE * self.error)[self.owner]
        log_mass, log_mean = self._by_side(is_greedy, log_phi)
        excess = np.maximum(log_mean[:, 1] - log_mean[:, 0], 0)
        log_d = log_mass[:, 1] + excess + np.log(-np.expm1(-excess))
        # Where rounding decides ϕ's argument, nothing more than D ≥ 0 is known.
        log_d[self.eta * np.exp(self.log_scale) * self.error > LARGEST_REACH] = -np.inf
        return np.where(log_mass[:, 0] > -np.inf, log_d, np.inf)

    @cached_property
    def least_log_d(self) -> Floats:
        """log D_t, per update."""
        return np.minimum.reduceat(self.log_d, self.first_state)

    def _by_side(self, is_greedy: Bools, log_phi: Floats) -> tuple[Floats, Floats]:
        """log π and log E ϕ of the other actions (column 0) and the greedy ones (column 1)."""
        group, groups = 2 * self.owner + is_greedy, 2 * len(self.state)
        log_mass = _log_sums(self.log_policy, group, groups)
        log_mean = _log_sums(self.log_policy - log_mass[group] + log_phi, group, groups)
        return log_mass.reshape(-1, 2), log_mean.reshape(-1, 2)


def _exp(x: Floats) -> Floats:
    """Finite, and clear of the slow subnormal numbers."""
    return np.exp(np.minimum(np.maximum(x, -600.0), 600.0))


def _log_sums(logs: Floats, group: Ints, groups: int) -> Floats:
    top = np.full(groups, -np.inf)
    np.maximum.at(top, group, logs)
    return top + np.log(np.bincount(group, _exp(logs - top[group]), groups))
