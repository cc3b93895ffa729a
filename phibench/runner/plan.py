"""From runs to jobs."""

from dataclasses import replace
from itertools import groupby

from phibench.kinds import KINDS
from phibench.model.errors import located
from phibench.runner.probes import findings_of
from phibench.suite.job import Job, Workbench
from phibench.suite.spec import Suite
from phibench.suite.values import digest


def jobs_of(suite: Suite) -> list[Job]:
    bench, jobs = Workbench(suite.registry), list[Job]()
    for (name, kind), runs in groupby(suite.runs, lambda run: (run.experiment, run.kind)):
        with located(f"{suite.origin}: experiment {name!r}"):
            jobs += KINDS[kind].plan(list(runs), bench)
    findings = findings_of(suite.runs, suite.registry)
    return [
        replace(job, key=digest([job.key, found])) if found else job
        for job, found in zip(jobs, findings, strict=True)
    ]
