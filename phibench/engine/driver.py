"""One run, from Python: advance a bounded chunk, shrink, repeat."""

import time
from collections.abc import Hashable
from typing import Any

import numba
import numpy as np

from phibench.engine.assemble import assemble
from phibench.engine.ending import ending
from phibench.engine.linear.dense import Dense, keep_pairs
from phibench.engine.linear.solver import System, form_of, gains_from_guess, system_for
from phibench.engine.loop.advance import advance
from phibench.engine.loop.record import blank_tape, plan_snapshots
from phibench.engine.loop.workspace import Signal, initial_cursor, new_work
from phibench.engine.native.jit import entry
from phibench.engine.native.pointer import iterate_type
from phibench.engine.optimum import optimum_of
from phibench.engine.plugged.noise import Noise
from phibench.engine.problem import Problem, whole_problem
from phibench.engine.rule import Rule, rule_for
from phibench.engine.shrink import Dynamics, shrink
from phibench.model.arrays import Floats, Ints
from phibench.model.mdps.mdp import MDP
from phibench.model.methods.algorithm import Algorithm, Iterate
from phibench.model.methods.estimator import Estimator
from phibench.model.methods.schedule import CONSTANT, Schedule
from phibench.model.runs.stop import Stop
from phibench.model.runs.trace import Trace

CHUNK_SECONDS = 0.1  # Ctrl-C is heard only between chunks
REBUILD_STEPS, REBUILD_SECONDS = 8, 2e-4  # roughly what taking up a new problem costs
MOST_FOLLOWED = 12  # tied actions whose probabilities are recorded

_NO_NOISE = np.empty((0, 0))
_loops: dict[Hashable, Any] = {}  # the loop, as compiled for each form of system


def iterate_policy(
    mdp: MDP,
    algorithm: Algorithm,
    eta: float,
    stop: Stop,
    schedule: Schedule = CONSTANT,
    initial_policy: Floats | None = None,
    *,
    estimator: Estimator | None = None,
    noise_seed: tuple[int, ...] = (0, 0),
    shrinking: bool = True,
) -> Trace:
    """Apply `algorithm` under exact evaluation until `stop`."""
    policy = mdp.available / mdp.available.sum(axis=1, keepdims=True)
    with np.errstate(divide="ignore"):
        log_policy = np.log(policy if initial_policy is None else initial_policy).ravel()
    # The spawn key keeps the noise apart from an MDP that was drawn from the same seed.
    seed = np.random.SeedSequence(noise_seed, spawn_key=(1,)) if estimator else None
    noise = Noise(estimator, mdp, np.random.default_rng(seed)) if estimator else None
    run = _Run(mdp, rule_for(mdp, algorithm, schedule, eta, stop, noise), log_policy, noise)
    may_shrink, signal = shrinking and run.rule.may_shrink, Signal.GO_ON
    began = time.perf_counter()
    while signal == Signal.GO_ON:
        # Where to shrink depends on the step alone, never on the clock: results are repeatable.
        pause = run.next_pause() if may_shrink else stop.steps + 1
        while signal == Signal.GO_ON and run.step < pause:
            signal = run.advance(pause)
        if signal == Signal.GO_ON:
            run.shrink()
    status, message = ending(signal, mdp, run.rule, run.problem, run.work, run.cursor)
    message = f"{message} {run.rule.remark}".strip()
    remains = run.problem, run.tape, run.work, run.cursor
    return assemble(status, message, time.perf_counter() - began, mdp.shape, *remains)


class _Run:
    """The current problem, and the loop's memory for it."""

    def __init__(self, mdp: MDP, rule: Rule, log_policy: Floats, noise: Noise | None) -> None:
        self.mdp, self.rule, self._noise = mdp, rule, noise
        self.cursor = initial_cursor(rule.settings)
        problem = whole_problem(mdp)
        self.tape = blank_tape(problem, rule.settings.last_step, _followed_pairs(mdp))
        self.system = _system_of(problem)
        self._take_up(problem, log_policy)
        self._view = self._iterate()
        self._chunk = 1 if rule.remark else max(1, int(0.01 / _seconds_per_step(problem)))

    @property
    def step(self) -> int:
        return int(self.cursor["step"])

    def next_pause(self) -> int:
        """Trying to shrink costs some tens of microseconds; let that stay a small share."""
        return self.step + max(4, self.step // 4, int(4e-4 / _seconds_per_step(self.problem)))

    def advance(self, pause: int) -> Signal:
        state = self.system, self.work, self.rule.settings, self.tape, self._view, self.cursor
        began, step, noise = time.perf_counter(), self.step, _NO_NOISE
        until = min(pause, step + self._chunk)
        if self._noise:
            noise, until = self._noise.rows_from(step), min(until, self._noise.end)
        try:
            signal = _loops[form_of(self.system)](*state, noise, until)
        except Exception:
            self._replay(noise[self.step - step] if self._noise else noise)
            raise
        pace = (self.step - step) / (time.perf_counter() - began)
        self._chunk = max(1, int(pace * CHUNK_SECONDS))
        return Signal(signal)

    def shrink(self) -> None:
        assert self.rule.phi is not None
        old, work, eta = self.problem, self.work, self.work.eta[0]
        # Expect the new problem to last as long as the run has so far, and let it earn its cost.
        horizon = max(min(self.step, self.rule.settings.last_step - self.step), 1)
        least_share = max(
            0.15, (REBUILD_STEPS + REBUILD_SECONDS / _seconds_per_step(old)) / horizon
        )
        if least_share >= 1:
            return
        sup_gap = self.cursor["scale"] * work.error.max()
        dynamics = Dynamics(
            self.rule.phi.log, self.rule.settings.limit, eta, self.mdp.gamma, sup_gap
        )
        new = shrink(old, work.log_policy, dynamics, least_share)
        if new is not old:
            kept = np.searchsorted(old.pair, new.pair)
            self.tape.followed[:] = np.searchsorted(kept, self.tape.followed)
            if new.matrix is old.matrix and isinstance(self.system, Dense):
                self.system = keep_pairs(self.system, kept, new.first)
            else:
                self.system = _system_of(new)
            self._take_up(new, work.log_policy[kept] + work.lost[kept])

    def _take_up(self, problem: Problem, log_policy: Floats) -> None:
        self.problem = problem
        value, guessing = optimum_of(self.mdp).value, gains_from_guess(self.system)
        self.work = new_work(problem, log_policy, self.rule.settings.eta, value, guessing)
        plan_snapshots(self.tape, problem, self.cursor)
        if form_of(self.system) not in _loops:
            state = map(numba.typeof, (self.system, self.work, self.rule.settings, self.tape))
            types = *state, iterate_type(), *map(numba.typeof, (self.cursor, _NO_NOISE, 0))
            _loops[form_of(self.system)] = entry(advance, types)

    def _iterate(self) -> Iterate:
        """A read-only view of the whole problem. A run that shrinks reads only its numbers."""
        work, shape = self.work, self.mdp.shape
        view = Iterate(
            step=0,
            policy=work.policy.reshape(shape),
            log_policy=work.log_policy.reshape(shape),
            advantage=work.advantage.reshape(shape),
            value=work.value[:],
            visitation=work.visitation[: shape[0]],
            gamma=self.mdp.gamma,
            memory=self.rule.memory,
            available=work.available.reshape(shape),
        )
        for field in view:
            if isinstance(field, np.ndarray) and field is not view.memory:
                field.flags.writeable = False
        return view

    def _replay(self, noise: Floats) -> None:
        """Compiled code keeps no traceback, so repeat its last calls in Python to get one."""
        functions, work = self.rule.functions, self.work
        iterate = self._view._replace(step=self.step)
        arguments: dict[str, tuple[Any, ...]] = {
            "estimate": (iterate, noise, work.scratch),
            "schedule": (iterate, np.empty_like(work.eta)),
            "phi": (work.argument, work.scratch),
            "update": (iterate, work.eta, work.scratch),
        }
        if all(function.native for function in functions.values()):
            for role, function in functions.items():
                function.in_python(*arguments[role])


def _system_of(problem: Problem) -> System:
    return system_for(problem.rows, problem.discount, problem.first, problem.pattern)


def _seconds_per_step(problem: Problem) -> float:
    """A rough estimate that is the same on every machine."""
    entries_per_pair = problem.matrix.size / problem.matrix.shape[0]
    return 1e-7 + problem.pairs * (1e-8 + 2e-10 * entries_per_pair)


def _followed_pairs(mdp: MDP) -> Ints:
    """The optimal actions of a few states with ties, spread evenly over those states."""
    tied, states = optimum_of(mdp).tied, optimum_of(mdp).tied_states
    count = min(len(states), MOST_FOLLOWED // 2)
    chosen = states[np.arange(count) * len(states) // max(count, 1)]
    rank, action = np.nonzero(tied[chosen])
    return (chosen[rank] * mdp.shape[1] + action)[:MOST_FOLLOWED]
