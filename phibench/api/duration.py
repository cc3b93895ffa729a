"""How long a comparison will take, from the sizes of its models and before anything is run.

The constants were fitted to comparisons on one machine. They are good to a factor of about two.
"""

from itertools import groupby

import loky

from phibench.engine.driver import seconds_per_evaluation
from phibench.model.errors import crashes_left_to_the_run
from phibench.suite.job import Workbench
from phibench.suite.spec import Run, Suite

START_SECONDS = 6.0  # to import, and to compile the methods
DRAWING_SECONDS = 6.0  # for each experiment
RUN_SECONDS = 0.005  # to check and store one
PYTHON_SECONDS = 5e-5  # for each call of a plugin
SLOWDOWN = 3  # of a whole step, over the engine's estimate of its evaluation
EVALUATIONS = 1500  # of a run with a target, as a mean over methods and steps


def expected_seconds(suite: Suite, share_to_do: float, jobs: int | None) -> float:
    bench, running, drawing = Workbench(suite.registry), 0.0, 0.0
    for _, group in groupby(suite.runs, lambda run: run.experiment):
        runs, drawing = list(group), drawing + DRAWING_SECONDS
        with crashes_left_to_the_run():
            pace = SLOWDOWN * seconds_per_evaluation(bench.environment(runs[0].env, runs[0].seed))
            running += sum(_seconds(run, pace) for run in runs)
    cores = min(jobs or loky.cpu_count(), loky.cpu_count())
    return START_SECONDS + (share_to_do * running + drawing) / cores


def _seconds(run: Run, pace: float) -> float:
    plugins = sum(not choice.is_own for choice in run.method.choices.values())
    return RUN_SECONDS + min(run.stop.steps, EVALUATIONS) * (pace + plugins * PYTHON_SECONDS)
