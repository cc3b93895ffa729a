"""One run, from Python: advance by a bounded chunk, and again."""

import time
from collections.abc import Callable

import numpy as np

from phibench.engine.assemble import assemble, thin_snapshots
from phibench.engine.ending import ending
from phibench.engine.linear.solver import dynamics_of
from phibench.engine.loop.advance import advance
from phibench.engine.loop.leap import FIRST_TRIAL
from phibench.engine.loop.workspace import Cursor, Run, Signal
from phibench.engine.native.callback import bind
from phibench.engine.plugged.wiring import Wiring
from phibench.engine.rule import Rule
from phibench.engine.setup import NEVER, new_run
from phibench.model.arrays import Floats
from phibench.model.mdps.mdp import MDP
from phibench.model.runs.stop import Stop
from phibench.model.runs.trace import Trace

CHUNK_SECONDS = 0.1  # compiled code hears Ctrl-C only between chunks
MOST_REPEATED_STEPS = 10**6

OnProgress = Callable[[int, float], None]  # the step, and log10 of the gap


def iterate_policy(
    mdp: MDP,
    rule: Rule,
    stop: Stop,
    initial_policy: Floats | None = None,
    *,
    seed: int = 0,
    repeat: int = 0,
    leap: bool = True,
    on_progress: OnProgress | None = None,
) -> Trace:
    """Apply `rule` under exact evaluation until `stop`."""
    if initial_policy is None:
        initial_policy = mdp.available / mdp.available.sum(axis=1, keepdims=True)
    system, first_leap = dynamics_of(mdp).new_system(), FIRST_TRIAL if leap else NEVER
    while True:
        run = new_run(mdp, rule, stop, initial_policy, system.callback, first_leap)
        with Wiring(mdp, rule, run, (seed, repeat)) as wiring, np.errstate(all="ignore"):
            seconds = _advance(mdp, run, on_progress)
            if not _has_leapt_into_chaos(run.cursor):
                return assemble(run, *ending(mdp, rule, run), seconds, wiring.memories())
        system, first_leap = dynamics_of(mdp).new_system(), 2 * int(run.cursor.unstable_at)


def _advance(mdp: MDP, run: Run, on_progress: OnProgress | None) -> float:
    """Return the seconds that it took."""
    cursor, go_on = run.cursor, bind(advance, run)
    began, chunk = time.perf_counter(), max(1, int(0.02 / seconds_per_evaluation(mdp)))
    while True:
        since, evaluations = time.perf_counter(), cursor.evaluations
        cursor.pause = evaluations + chunk
        go_on()
        if cursor.signal != Signal.GO_ON or _has_leapt_into_chaos(cursor):
            return time.perf_counter() - began
        thin_snapshots(run)
        pace = (cursor.evaluations - evaluations) / (time.perf_counter() - since)
        chunk = max(1, int(pace * CHUNK_SECONDS))
        if on_progress:
            on_progress(int(cursor.origin), float(cursor.origin_log_gap / np.log(10)))


def _has_leapt_into_chaos(cursor: Cursor) -> bool:
    """An unstable iteration magnifies a leap's small errors, so those steps are made after all."""
    return 0 < cursor.unstable_at <= MOST_REPEATED_STEPS


def seconds_per_evaluation(mdp: MDP) -> float:
    """A rough estimate that is the same on every machine."""
    dynamics = dynamics_of(mdp)
    return 5e-7 + 2e-8 * mdp.r.size + 1e-9 * dynamics.work
