"""From the loop's tape to a Trace."""

import numpy as np

from phibench.engine.loop.record import Tape
from phibench.engine.loop.workspace import Cursor, Work
from phibench.engine.problem import Problem
from phibench.model.arrays import Floats
from phibench.model.runs.stop import Status
from phibench.model.runs.trace import Snapshots, Trace


def assemble(
    status: Status,
    message: str,
    seconds: float,
    shape: tuple[int, int],
    problem: Problem,
    tape: Tape,
    work: Work,
    cursor: Cursor,
) -> Trace:
    rows = cursor["rows"]
    policy = np.zeros(shape[0] * shape[1])
    policy[problem.pair] = np.exp(work.log_policy)
    policy[problem.settled] = 1.0
    snapshots = _snapshots(tape, cursor["snapshots"])
    distance = np.full(rows, np.nan)
    distance[snapshots.row] = _distances(snapshots, policy)
    return Trace(
        status=status,
        message=message,
        seconds=seconds,
        step=tape.step[:rows],
        log10_gap=tape.log_gap[:rows] / np.log(10),
        log10_sup_gap=tape.log_sup_gap[:rows] / np.log(10),
        policy_distance=distance,
        log_rate=tape.log_rate[:rows],
        policy=policy.reshape(shape),
        tied_pairs=np.column_stack(np.divmod(work.pair[tape.followed], shape[1])),
        tied_paths=tape.paths[:rows],
        eta_range=(float(cursor["least_eta"]), float(cursor["most_eta"])),
        snapshots=snapshots,
    )


def _snapshots(tape: Tape, count: int) -> Snapshots:
    pairs, states = tape.first_pair[count], tape.first_state[count]
    return Snapshots(
        row=tape.row[:count],
        log_scale=tape.log_scale[:count],
        first_pair=tape.first_pair[: count + 1],
        first_state=tape.first_state[: count + 1],
        pair=tape.pair[:pairs],
        log_policy=tape.log_policy[:pairs],
        shift=tape.shift[:pairs],
        error=tape.error[:states],
        eta=tape.eta[:states],
    )


def _distances(snapshots: Snapshots, last: Floats) -> Floats:
    """Pairs that a snapshot lacks are at their limits already, to within rounding."""
    apart = np.exp(np.maximum(snapshots.log_policy, -700))
    apart -= last[snapshots.pair]
    distances = np.add.reduceat(np.abs(apart, out=apart), snapshots.first_pair[:-1])
    distances[-1] = 0.0
    return distances
