"""The one compiled loop: evaluate, stop, record, update, normalise."""

from phibench.engine.linear.solver import System
from phibench.engine.loop.evaluate import evaluate
from phibench.engine.loop.record import Tape, is_due, record
from phibench.engine.loop.update import (
    adopt_estimate,
    normalise,
    phi_update,
    scale_step_sizes,
    screen,
)
from phibench.engine.loop.workspace import Cursor, Settings, Signal, Work
from phibench.engine.native.pointer import call_at
from phibench.model.arrays import Floats
from phibench.model.methods.algorithm import Iterate


def advance(
    system: System,
    work: Work,
    settings: Settings,
    tape: Tape,
    view: Iterate,
    cursor: Cursor,
    noise: Floats,
    until: int,
) -> int:
    """Update the policy until step `until`, or until the run ends.

    `view` looks into `work`. With an estimator, `noise` has a row for each step from this one on.
    """
    first_step = cursor.step
    while cursor.step < until:
        evaluate(system, work, settings, cursor)
        iterate = Iterate(cursor.step, *view[1:])
        signal = Signal.GO_ON
        if cursor.gap <= cursor.target:
            signal = Signal.CONVERGED
        elif cursor.step == settings.last_step:
            signal = Signal.OUT_OF_STEPS
        elif settings.estimate:
            call_at(settings.estimate, (iterate, noise[cursor.step - first_step], work.scratch))
            signal = adopt_estimate(work)
        if signal == Signal.GO_ON and settings.schedule:
            call_at(settings.schedule, (iterate, work.eta))
            signal = scale_step_sizes(work, settings, cursor)
        if signal == Signal.GO_ON and settings.phi:
            signal = phi_update(work, settings)
        elif signal == Signal.GO_ON:
            call_at(settings.update, (iterate, work.eta, work.scratch))
            signal = screen(work, cursor)
        if signal != Signal.GO_ON or is_due(tape, cursor):
            record(tape, work, cursor, signal != Signal.GO_ON)
        if signal != Signal.GO_ON:
            return signal.value
        normalise(work)
        cursor.step += 1
    return Signal.GO_ON.value
