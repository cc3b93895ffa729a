"""What the runner needs from a run of any kind, and what a worker offers it."""

from collections.abc import Callable
from dataclasses import Field, dataclass, replace
from pathlib import Path
from typing import Any, ClassVar, NamedTuple, Protocol

from phibench.model.errors import require
from phibench.model.runs.outcome import Outcome
from phibench.registry.catalogue import Registry
from phibench.registry.sources import digest_of_files
from phibench.suite.spec import FORMULA, Choice, Run


class _Model(NamedTuple):
    identity: str  # of its choice
    seed: int | None  # None if it is the same for all
    mdp: Any


class Workbench:
    """Builds a run's parts in a worker. `locate` finds the worker's copy of a client's file."""

    def __init__(self, registry: Registry, locate: Callable[[Path], Path] = Path) -> None:
        self.registry, self._locate = registry, locate
        self._last: _Model | None = None
        self.measured: dict[str, float] = {}  # by jobs, for the next ones on this bench

    def build(self, choice: Choice, seed: int = 0, repeat: int = 0) -> Any:
        return self._here(choice).build(self.registry, seed, repeat)

    def environment(self, choice: Choice, seed: int) -> Any:
        """As `build`, but successive runs share one model, and so its solution."""
        last = self._last
        if not (last and last.identity == choice.identity and last.seed in (seed, None)):
            self._last = last = None  # frees a large model before the next is made
            entry = self.registry.find(choice.kind, choice.name)
            mdp, is_seeded = entry.built(self._here(choice).values, seed)
            self._last = last = _Model(choice.identity, seed if is_seeded else None, mdp)
        return last.mdp

    def _here(self, choice: Choice) -> Choice:
        """With this worker's files. Refuse code or data that the run's key was not made from."""
        if choice.kind == FORMULA:
            return choice
        values = {
            n: self._locate(v) if isinstance(v, Path) else v for n, v in choice.values.items()
        }
        here = replace(choice, values=values)
        plugin = self.registry.find(choice.kind, choice.name).plugin
        require(
            (plugin.digest, digest_of_files(here.files)) == (choice.version, choice.data),
            f"{choice.name} is not the same here as where the suite was read: {plugin.name} or "
            "a data file has changed, or this worker has another version. Start again.",
        )
        return here


@dataclass(frozen=True)
class Forecast:
    steps: float  # NaN if unknown
    seconds: float = float("nan")


class Job(Protocol):
    __dataclass_fields__: ClassVar[dict[str, Field[Any]]]  # the planner replaces its key

    @property
    def run(self) -> Run: ...

    @property
    def key(self) -> str:
        """Changes with whatever could change the outcome, and with nothing else."""

    def execute(self, bench: Workbench, checks: bool) -> Outcome: ...

    def forecast(self, bench: Workbench) -> Forecast: ...
