"""One run, from Python: advance by a bounded chunk, and again."""

import time
from collections.abc import Callable

import numpy as np

from phibench.engine.assemble import assemble, thin_snapshots
from phibench.engine.ending import ending
from phibench.engine.linear.solver import dynamics_of
from phibench.engine.loop.advance import advance
from phibench.engine.loop.workspace import Signal
from phibench.engine.native.callback import bind
from phibench.engine.plugged.wiring import Wiring
from phibench.engine.rule import Rule
from phibench.engine.setup import new_run
from phibench.model.arrays import Floats
from phibench.model.mdps.mdp import MDP
from phibench.model.runs.stop import Stop
from phibench.model.runs.trace import Trace

CHUNK_SECONDS = 0.1  # compiled code hears Ctrl-C only between chunks
MOST_REPEATED_STEPS = 10**7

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
    system = dynamics_of(mdp).new_system()
    run = new_run(mdp, rule, stop, initial_policy, system.callback, leap)
    cursor, chunk, go_on = run.cursor, _first_chunk(mdp), bind(advance, run)
    with Wiring(mdp, rule, run, (seed, repeat)) as wiring, np.errstate(all="ignore"):
        began = time.perf_counter()
        while cursor.signal == Signal.GO_ON:
            since, evaluations = time.perf_counter(), cursor.evaluations
            cursor.pause = evaluations + chunk
            go_on()
            if cursor.is_unstable and cursor.step <= MOST_REPEATED_STEPS:
                break
            if cursor.signal == Signal.GO_ON:
                thin_snapshots(run)
                pace = (cursor.evaluations - evaluations) / (time.perf_counter() - since)
                chunk = max(1, int(pace * CHUNK_SECONDS))
                if on_progress:
                    on_progress(int(cursor.origin), float(cursor.origin_log_gap / np.log(10)))
        else:
            status, message = ending(mdp, rule, run)
            seconds = time.perf_counter() - began
            return assemble(run, status, message, seconds, wiring.memories())
    # An unstable iteration magnifies a leap's small errors, so every step is made after all.
    return iterate_policy(mdp, rule, stop, initial_policy, leap=False, on_progress=on_progress)


def seconds_per_evaluation(mdp: MDP) -> float:
    """A rough estimate that is the same on every machine."""
    dynamics = dynamics_of(mdp)
    return 5e-7 + 2e-8 * mdp.r.size + 1e-9 * dynamics.work


def _first_chunk(mdp: MDP) -> int:
    return max(1, int(0.02 / seconds_per_evaluation(mdp)))
