"""What a worker does with one job."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from phibench.model.errors import blame
from phibench.model.runs.outcome import Outcome
from phibench.model.runs.stop import Status
from phibench.registry.catalogue import Registry
from phibench.suite.job import Job, Workbench


@dataclass(frozen=True)
class JobContext:
    """What all the jobs of one call share."""

    token: str  # new for each call, so that a long-lived worker reads edited plugins again
    plugins: tuple[Path, ...]
    checks: bool
    locate: Callable[[Path], Path] = Path


def execute(context: JobContext, job: Job) -> Outcome:
    """A crash is an outcome too: it must not stop the other runs."""
    try:
        return job.execute(_workbench(context), context.checks)
    except (Exception, SystemExit) as error:
        return crashed(blame(error))


def crashed(message: str) -> Outcome:
    return Outcome(Status.ERROR, message)


@lru_cache(maxsize=1)
def _workbench(context: JobContext) -> Workbench:
    return Workbench(Registry(map(context.locate, context.plugins)), context.locate)
