"""From runs to jobs. This is the only place that looks at an experiment's kind."""

from importlib import import_module
from itertools import groupby

from phibench.model.errors import located
from phibench.suite.job import Job, Workbench
from phibench.suite.spec import Suite


def jobs_of(suite: Suite) -> list[Job]:
    bench, jobs = Workbench(suite.registry), []
    for (name, kind), runs in groupby(suite.runs, lambda run: (run.experiment, run.kind)):
        with located(f"{suite.origin}: experiment {name!r}"):
            jobs += import_module(f"phibench.{kind}.job").plan(list(runs), bench)
    return jobs
