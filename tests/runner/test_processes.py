"""The command line in processes of its own: signals, and a real Dask cluster on loopback."""

import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest

import phibench
from tests.suites import COMMAND, run, suite

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs process groups")

SUITE = """
    [[experiment]]
    name = "a"
    env = {{ name = "random", states = 10, actions = 4 }}
    seeds = {seeds}
    stop = {{ steps = {steps} }}
    leap = false
    methods = [{{ phi = "exp", eta = 0.001, schedule = "visitation" }}]
"""


@pytest.fixture
def start():
    """Starts the command line in a process group of its own, which ends with the test."""
    processes = []
    # In a shell's background job, SIGINT is ignored, and a child would inherit that.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)

    def start(*words):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        command = [*COMMAND, *map(str, words)]
        processes.append(subprocess.Popen(command, start_new_session=True, **pipes))
        return processes[-1]

    yield start
    signal.signal(signal.SIGINT, before)
    for process in processes:
        process.kill()


def stored():
    return len(list(Path("out/store").glob("*.parquet")))


def wait_for(condition, seconds=200):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.mark.parametrize("jobs", [1, 2])
def test_ctrl_c_ends_an_endless_run_and_keeps_the_finished_ones(jobs, write, start):
    endless = SUITE.format(seeds=1, steps=10**14).replace('"a"', '"b"')
    write("s.toml", SUITE.format(seeds=3, steps=10) + endless)
    process = start("run", "s.toml", "--out", "out", "--jobs", jobs)
    wait_for(lambda: stored() == 3)
    time.sleep(0.3)
    os.killpg(process.pid, signal.SIGINT)
    output, _ = process.communicate(timeout=60)
    assert (process.returncode, output.count("\n")) == (130, 1), output
    assert (len(phibench.load("out").runs), phibench.load("out").unfinished) == (3, 1)


def test_after_kill_9_only_the_lost_runs_are_made(write, start):
    write("s.toml", SUITE.format(seeds=30, steps=100_000))
    for target in (2, 12):
        process = start("run", "s.toml", "--out", "out", "--jobs", 2)
        wait_for(lambda target=target: stored() >= target)
        process.kill()
        process.communicate(timeout=60)  # returns only once the workers have gone too
    kept = stored()
    results, made = run("s.toml")
    assert made == 30 - kept
    assert results.runs.log10_gap.tolist() == run("s.toml", "calm")[0].runs.log10_gap.tolist()


@pytest.fixture
def cluster(tmp_path):
    def dask(*words):
        command = [
            sys.executable,
            "-m",
            "dask",
            *words,
            "--host",
            "127.0.0.1",
            "--no-dashboard",
            "--dashboard-address",
            "127.0.0.1:0",
        ]
        elsewhere = tmp_path / "elsewhere"
        elsewhere.mkdir(exist_ok=True)
        return subprocess.Popen(command, cwd=elsewhere, stderr=subprocess.DEVNULL)

    file = tmp_path / "scheduler.json"
    processes = [dask("scheduler", "--port", "0", "--scheduler-file", file)]
    try:
        wait_for(lambda: file.exists() and file.read_text().endswith("}"))
        address = json.loads(file.read_text())["address"]
        processes += [dask("worker", address, "--nthreads", "1", "--no-nanny") for _ in range(2)]
        yield address, processes[1:]
    finally:
        for process in processes:
            process.kill()
            process.wait()


PLUGIN = """
    import numpy as np
    from phibench import Phi, hookimpl
    from shapes.curves import curve

    @hookimpl
    def phibench_phis():
        return {"mine": lambda: Phi(curve)}
"""


def test_dask_gives_the_same_results_though_a_worker_dies_and_the_files_are_gone(cluster, write):
    address, workers = cluster
    files = [
        write("mine/p.py", PLUGIN),
        write(
            "mine/shapes/curves.py",
            "import numpy as np\ndef curve(t):\n    return 2 + np.arctan(t)",
        ),
        write("mine/m.csv", "s,a,to,p,r\n0,0,0,1,1\n0,1,1,1,0\n1,0,0,1,0.5\n1,1,1,1,0.6"),
    ]
    method = {"phi": "mine", "eta": 0.1, "estimator": {"name": "gaussian", "sigma": 0.1}}
    env = {"name": "file", "path": "mine/m.csv", "gamma": 0.9}
    tables = suite(files[:1], env=env, repeats=40, stop={"steps": 20_000}, methods=[method])
    one, two = (run(tables, f"jobs-{jobs}", jobs=jobs)[0] for jobs in (1, 2))

    def sabotage(done, to_do, found):
        if done == 0:
            Path("mine").rename("gone")
        if done == 10:
            workers[0].kill()

    remote = phibench.run(tables, "out", scheduler=address, report=False, on_progress=sabotage)
    assert remote.ok
    for other in (two, remote):
        np.testing.assert_allclose(other.traces.log10_gap, one.traces.log10_gap, atol=1e-10, rtol=0)
