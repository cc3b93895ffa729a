"""Results that are written down, and not run: what is true of them is known."""

from pathlib import Path

import numpy as np

from phibench.kinds import all_cases
from phibench.model.runs.outcome import Outcome
from phibench.model.runs.stop import Status
from phibench.store.results import Results
from phibench.store.stored_run import StoredRun

TARGET = -30.0
_ROW = {"experiment": "a", "kind": "tabular", "env": "random", "setting": "", "noise": ""}
_ROW |= {"eta": 1.0, "slope": None, "repeat": 0, "log10_target": None, "parameters": {}}


def ran(method, seed, steps=100, log10_gap=TARGET, status="max_steps", **columns):
    """One run, on an MDP of its seed's own. Its log gap falls in a straight line from 0."""
    row = _ROW | {"method": method, "seed": seed, "mdp": f"mdp-{seed}"} | columns
    summary = {"steps": steps, "log10_gap": log10_gap, "wrong_states": row.pop("wrong_states", 0)}
    step = np.unique(np.linspace(0, steps, 21).round())
    with np.errstate(invalid="ignore"):
        trace = {"step": step, "log10_gap": np.nan_to_num(log10_gap * step / max(steps, 1))}
    message = row.pop("message", "")
    return row, Outcome(Status(status), message, summary, trace, details={"notes": []})


def to_target(method, steps, **columns):
    """A run for each seed. Negative steps were cut off there, and None left the domain."""
    endings = [
        {"steps": 2, "log10_gap": -0.1, "status": "left_domain"}
        if count is None
        else {"steps": -count, "log10_gap": TARGET / 2}
        if count < 0
        else {"steps": count, "status": "converged"}
        for count in steps
    ]
    return [
        ran(method, seed, **ending, log10_target=TARGET, **columns)
        for seed, ending in enumerate(endings)
    ]


def under_noise(method, log10_gaps, **columns):
    """A run for each seed. One that ends above 0.1 has committed wrongly."""
    columns = {"noise": "gaussian(sigma=1)"} | columns
    return [
        ran(method, seed, log10_gap=gap, wrong_states=int(gap > -1), **columns)
        for seed, gap in enumerate(log10_gaps)
    ]


def results_of(*groups, **report):
    runs = [run for group in groups for run in group]
    records = {
        str(number): StoredRun(row | {"run_id": str(number)}, outcome, Path())
        for number, (row, outcome) in enumerate(runs)
    }
    return Results("Simulated", records, {row["method"]: None for row, _ in runs}, report)


def case_of(*groups, **report):
    (case,) = all_cases(results_of(*groups, **report))
    return case
