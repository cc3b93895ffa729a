"""What the runner needs from a run of any kind, and what a worker offers it."""

import hashlib
import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Protocol

from phibench.model.errors import require
from phibench.model.runs.outcome import Outcome
from phibench.registry.catalogue import Registry
from phibench.registry.plugin import own_digest
from phibench.registry.sources import digest_of
from phibench.suite.spec import FORMULA, Choice, Run


class Workbench:
    """Builds a run's parts in a worker. `locate` finds the worker's copy of a client's file."""

    def __init__(self, registry: Registry, locate: Callable[[Path], Path] = Path) -> None:
        self.registry, self._locate = registry, locate
        self._last: tuple[Any, Any] = None, None

    def build(self, choice: Choice, seed: int = 0) -> Any:
        """Refuse code or data that differs from what the run's key was made from."""
        values = {
            n: self._locate(v) if isinstance(v, Path) else v for n, v in choice.values.items()
        }
        choice = replace(choice, values=values)
        if choice.kind != FORMULA:
            plugin = self.registry.find(choice.kind, choice.name).plugin
            require(
                plugin.digest + digest_of(choice.files) == choice.source,
                f"{choice.name} is not the same here as where the suite was read: {plugin.name} or "
                "a data file has changed, or this worker has another version. Start again.",
            )
        return choice.build(self.registry, seed)

    def environment(self, choice: Choice, seed: int) -> Any:
        """As `build`, but successive runs share one model, and so its solution."""
        is_seeded = "seed" in self.registry.find(choice.kind, choice.name).parameters
        wanted, last = (choice, seed if is_seeded else 0), self._last
        if last[0] != wanted:
            self._last = last = None, None  # frees a large model before the next is made
            self._last = last = wanted, self.build(choice, seed)
        return last[1]


@dataclass(frozen=True)
class Forecast:
    steps: float  # NaN if unknown
    seconds: float = float("nan")


class Job(Protocol):
    @property
    def run(self) -> Run: ...

    @property
    def key(self) -> str:
        """Changes with whatever could change the outcome, and with nothing else."""

    def execute(self, bench: Workbench, checks: bool) -> Outcome: ...

    def forecast(self, bench: Workbench) -> Forecast: ...


def key_of(run: Run, *more: Any) -> str:
    method = run.method
    choices = [choice.identity for choice in (run.env, *method.choices.values())]
    start = run.seed, run.mu, run.initial_policy, run.repeat if method.estimator else 0
    return digest([own_digest(), run.kind, choices, start, method.eta, vars(run.stop), more])


def digest(data: Iterable[Any]) -> str:
    return hashlib.sha256(json.dumps(data, sort_keys=True, default=str).encode()).hexdigest()[:20]
