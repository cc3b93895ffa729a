"""A stored run: what the suite says of it, and what came out."""

import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from phibench.model.runs.outcome import Outcome
from phibench.store.codec import decode
from phibench.store.folder import STORE
from phibench.suite.job import Job, digest
from phibench.suite.spec import Run

Row = dict[str, Any]


@dataclass(frozen=True)
class StoredRun:
    row: Row  # as in the manifest
    outcome: Outcome  # without its arrays and labels, which may be large
    path: Path

    @classmethod
    def of(cls, row: Row, outcome: Outcome, folder: Path) -> "StoredRun":
        light = replace(outcome, arrays={}, details={"notes": outcome.details.get("notes", [])})
        return cls(row, light, folder / file_name(row["key"]))

    def whole(self) -> Outcome:
        return decode(self.path)


def file_name(key: str) -> str:
    return f"{STORE}/{slug(key)}.parquet"


def slug(text: str) -> str:
    """Any text as a name that is safe on every file system, in URLs and in LaTeX."""
    return re.sub(r"[^a-z0-9_]+", "-", text.lower()).strip("-_")[:48] or "x"


def rows_of(jobs: list[Job]) -> list[Row]:
    """What the manifest keeps of each job. Runs that differ only in name share a key."""
    rows, seen = [], dict[str, int]()
    for job in jobs:
        run, run_id = job.run, f"{slug(job.run.experiment)}-{job.key[:10]}"
        seen[run_id] = copies = seen.get(run_id, 0) + 1
        rows.append({"run_id": run_id + f"-{copies}" * (copies > 1), "key": job.key, **_row(run)})
    return rows


def _row(run: Run) -> Row:
    method, owners = run.method, {"env": run.env} | run.method.choices
    parameters = {
        f"{owner}_{name}": value.name if isinstance(value, Path) else value
        for owner, choice in owners.items()
        for name, value in (choice.defaults | choice.values).items()
    }
    files = run.env.source[-16:]
    return {
        "experiment": run.experiment,
        "kind": run.kind,
        "env": run.env.name,
        "setting": run.setting,
        "seed": run.seed,
        "repeat": run.repeat,
        "noise": str(method.estimator or ""),
        "method": method.label,
        "latex": method.latex,
        "eta": method.eta,
        "slope": method.slope,
        "log10_target": run.stop.log10_gap,
        # Equal where runs from different folders can be drawn together.
        "task": digest([run.env.identity[:3], files, run.mu, run.initial_policy, vars(run.stop)]),
        "definition": digest(method.definition),
        "parameters": {owner: choice.name for owner, choice in method.choices.items()} | parameters,
    }
