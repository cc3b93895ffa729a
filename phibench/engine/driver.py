"""One run, from Python: advance a bounded chunk, shrink, repeat."""

import time
from collections.abc import Hashable
from typing import Any

import numba
import numpy as np

from phibench.engine.assemble import assemble
from phibench.engine.ending import ending
from phibench.engine.jit import entry
from phibench.engine.linear.solver import form_of, gains_from_guess, system_for
from phibench.engine.loop import advance
from phibench.engine.optimum import optimum_of
from phibench.engine.pointer import iterate_type
from phibench.engine.problem import Problem, whole_problem
from phibench.engine.record import blank_tape, plan_snapshots
from phibench.engine.rule import Rule, rule_for
from phibench.engine.shrink import Dynamics, shrink
from phibench.engine.workspace import Signal, initial_cursor, new_work
from phibench.model.algorithm import Algorithm, Iterate
from phibench.model.arrays import Floats, Ints
from phibench.model.mdp import MDP
from phibench.model.schedule import CONSTANT, Schedule
from phibench.model.stop import Stop
from phibench.model.trace import Trace

CHUNK_SECONDS = 0.1  # Ctrl-C is heard only between chunks
REBUILD_STEPS, REBUILD_SECONDS = 15, 2e-4  # roughly what taking up a new problem costs
MOST_FOLLOWED = 12  # tied actions whose probabilities are recorded

_loops: dict[Hashable, Any] = {}  # the loop, as compiled for each form of system


def iterate_policy(
    mdp: MDP,
    algorithm: Algorithm,
    eta: float,
    stop: Stop,
    schedule: Schedule = CONSTANT,
    initial_policy: Floats | None = None,
    *,
    shrinking: bool = True,
) -> Trace:
    """Apply `algorithm` under exact evaluation until `stop`."""
    policy = mdp.available / mdp.available.sum(axis=1, keepdims=True)
    with np.errstate(divide="ignore"):
        log_policy = np.log(policy if initial_policy is None else initial_policy).ravel()
    run = _Run(mdp, rule_for(mdp, algorithm, schedule, eta, stop), log_policy)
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

    def __init__(self, mdp: MDP, rule: Rule, log_policy: Floats) -> None:
        self.mdp, self.rule = mdp, rule
        self.cursor = initial_cursor(rule.settings)
        problem = whole_problem(mdp)
        self.tape = blank_tape(problem, rule.settings.last_step, _followed_pairs(mdp))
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
        began, step = time.perf_counter(), self.step
        try:
            signal = _loops[form_of(self.system)](*state, min(pause, step + self._chunk))
        except Exception:
            self._replay()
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
            self._take_up(new, work.log_policy[kept] + work.lost[kept])

    def _take_up(self, problem: Problem, log_policy: Floats) -> None:
        self.problem = problem
        self.system = system_for(problem.rows, problem.discount, problem.first, problem.pattern)
        value, guessing = optimum_of(self.mdp).value, gains_from_guess(self.system)
        self.work = new_work(problem, log_policy, self.rule.settings.eta, value, guessing)
        plan_snapshots(self.tape, problem, self.cursor)
        if form_of(self.system) not in _loops:
            state = map(numba.typeof, (self.system, self.work, self.rule.settings, self.tape))
            types = *state, iterate_type(), numba.typeof(self.cursor), numba.int64
            _loops[form_of(self.system)] = entry(advance, types)

    def _iterate(self) -> Iterate:
        """A read-only view of the whole problem. A run that shrinks reads only its numbers."""
        work, shape = self.work, self.mdp.shape
        tables = [a.reshape(shape) for a in (work.policy, work.log_policy, work.advantage)]
        columns = [work.value[:], work.visitation[: shape[0]]]
        available = work.available.reshape(shape)
        for array in (*tables, *columns, available):
            array.flags.writeable = False
        policy, log_policy, advantage, value, visitation = *tables, *columns
        gamma, memory = self.mdp.gamma, self.rule.memory
        return Iterate(
            0, policy, log_policy, advantage, value, visitation, gamma, memory, available
        )

    def _replay(self) -> None:
        """Compiled code keeps no traceback, so repeat its last calls in Python to get one."""
        functions, work = self.rule.functions, self.work
        iterate = self._view._replace(step=self.step)
        arguments: dict[str, tuple[Any, ...]] = {
            "schedule": (iterate, np.empty_like(work.eta)),
            "phi": (work.argument, work.scratch),
            "update": (iterate, work.eta, work.scratch),
        }
        if all(function.native for function in functions.values()):
            for role, function in functions.items():
                function.in_python(*arguments[role])


def _seconds_per_step(problem: Problem) -> float:
    """A rough estimate that is the same on every machine."""
    return 1e-7 + 1e-8 * problem.pairs + 2e-10 * problem.rows.size


def _followed_pairs(mdp: MDP) -> Ints:
    """The optimal actions of a few states with ties, spread evenly over those states."""
    tied = optimum_of(mdp).tied
    has_choice = optimum_of(mdp).regret.any(axis=1)  # which an absorbing state has not
    states = np.flatnonzero(tied.any(axis=1) & has_choice)
    count = min(len(states), MOST_FOLLOWED // 2)
    chosen = states[np.arange(count) * len(states) // max(count, 1)]
    rank, action = np.nonzero(tied[chosen])
    return (chosen[rank] * mdp.shape[1] + action)[:MOST_FOLLOWED]
