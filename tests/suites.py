"""Small suites, as dicts."""

import sys

import phibench
from phibench.runner.plan import jobs_of
from phibench.suite.loader import load_suite

TINY = {"name": "random", "states": 4, "actions": 3, "gamma": 0.8}
COMMAND = [sys.executable, "-m", "phibench"]


def experiment(**keys):
    defaults = {
        "name": "a",
        "env": TINY,
        "stop": {"steps": 50},
        "methods": [{"phi": "exp", "eta": 1}],
    }
    return defaults | keys


def suite(plugins=(), **keys):
    return {"plugins": list(map(str, plugins)), "experiment": [experiment(**keys)]}


def run(tables, out="out", **options):
    """In this process, with no report. Return the results, and how many runs were made."""
    made = []
    options = {
        "jobs": 1,
        "report": False,
        "on_progress": lambda done, *_: made.append(done),
    } | options
    return phibench.run(tables, out, **options), made[-1]


def keys(tables):
    """The names that its runs would have in the store. Nothing is run."""
    return [job.key for job in jobs_of(load_suite(tables))]
