"""Recording inside the loop: a few hundred rows, and snapshots within a budget."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from phibench.engine.loop.evaluate import pairs_of
from phibench.engine.loop.workspace import Cursor, Work
from phibench.engine.native.jit import kernel, routine
from phibench.engine.problem import Problem
from phibench.model.arrays import Bools, Floats, Ints

SNAPSHOT_BYTES = 64 * 2**20
SPACING = 20  # from one mark to the next is this fraction of the steps so far


class Tape(NamedTuple):
    """Per row of the trace, then the fields of Snapshots."""

    step: Ints  # planned; the last row gets the step at which the run ends
    wanted: Bools  # whether the row is to have a snapshot
    log_gap: Floats
    log_sup_gap: Floats
    log_rate: Floats
    followed: Ints  # the pairs whose probabilities are recorded in every row
    paths: Floats
    row: Ints
    log_scale: Floats
    first_pair: Ints
    first_state: Ints
    pair: Ints
    log_policy: Floats
    shift: Floats
    error: Floats
    eta: Floats


@lru_cache(maxsize=16)
def marks(last_step: int) -> Ints:
    """The steps to record: pairs k, k + 1, so that statements about one step can be checked."""
    steps, step = [], 0
    while step < last_step:
        steps += [step, step + 1]
        step += max(2, step // SPACING)
    return np.unique([*steps, last_step])


def blank_tape(problem: Problem, last_step: int, followed: Ints) -> Tape:
    steps = marks(last_step).copy()
    rows = len(steps)
    # Room for one pair of snapshots and the last one, whatever the budget.
    room = min(rows, max(3, SNAPSHOT_BYTES // (24 * problem.pairs + 16 * problem.states)))
    return Tape(
        step=steps,
        wanted=np.zeros(rows, bool),
        log_gap=np.empty(rows),
        log_sup_gap=np.empty(rows),
        log_rate=np.empty(rows),
        followed=followed.copy(),
        paths=np.empty((rows, len(followed))),
        row=np.empty(rows, np.int64),
        log_scale=np.empty(rows),
        first_pair=np.zeros(rows + 1, np.int64),
        first_state=np.zeros(rows + 1, np.int64),
        pair=np.empty(room * problem.pairs, np.int64),
        log_policy=np.empty(room * problem.pairs),
        shift=np.empty(room * problem.pairs),
        error=np.empty(room * problem.states),
        eta=np.empty(room * problem.states),
    )


def plan_snapshots(tape: Tape, problem: Problem, cursor: Cursor) -> None:
    """Spread the room that is left over the rows to come, keeping some for the last."""
    taken, row = cursor["snapshots"], cursor["rows"]
    room = min(
        (len(tape.pair) - tape.first_pair[taken]) // problem.pairs,
        (len(tape.error) - tape.first_state[taken]) // problem.states,
    )
    tape.wanted[row:] = room >= len(tape.step) - row
    if not tape.wanted[row]:
        couples = np.arange(row + row % 2, len(tape.step) - 1, 2)
        count = min((room - 1) // 2, len(couples))
        chosen = couples[np.arange(count) * len(couples) // max(count, 1)]
        tape.wanted[chosen] = tape.wanted[chosen + 1] = True


@kernel
def is_due(tape: Tape, cursor: Cursor) -> bool:
    return cursor.step == tape.step[cursor.rows]


@routine
def record(tape: Tape, work: Work, cursor: Cursor, is_last: bool) -> None:
    row, largest = cursor.rows, 0.0
    cursor.rows += 1
    for error in work.error:
        largest = max(largest, error)
    tape.step[row] = cursor.step
    tape.log_gap[row] = np.log(cursor.gap) + cursor.log_gap_scale
    tape.log_sup_gap[row] = np.log(largest) + cursor.log_scale
    rescaled = cursor.log_gap_scale - cursor.previous_log_gap_scale
    tape.log_rate[row] = np.log(cursor.gap / cursor.previous_gap) + rescaled
    for column, p in enumerate(tape.followed):
        tape.paths[row, column] = work.policy[p]
    if is_last or tape.wanted[row]:
        _snapshot(tape, work, cursor, row)


@kernel
def _snapshot(tape: Tape, work: Work, cursor: Cursor, row: int) -> None:
    index = cursor.snapshots
    cursor.snapshots += 1
    tape.row[index], tape.log_scale[index] = row, cursor.log_scale
    pair, state = tape.first_pair[index], tape.first_state[index]
    for s in range(len(work.eta)):
        tape.error[state], tape.eta[state] = work.error[s], work.eta[s]
        state += 1
        for p in pairs_of(work, s):
            if work.available[p]:
                tape.pair[pair], tape.log_policy[pair] = work.pair[p], work.log_policy[p]
                tape.shift[pair] = work.error[s] - work.backed_up[p]
                pair += 1
    tape.first_pair[index + 1], tape.first_state[index + 1] = pair, state
