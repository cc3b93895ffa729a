"""Deaths and absences on a Dask cluster of the test's own, on loopback."""

import logging
import os
import subprocess
import sys

import pytest

from phibench.runner import workers

distributed = pytest.importorskip("distributed")
dask = pytest.importorskip("dask")

LOOPBACK = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}


@pytest.fixture
def scheduler():
    """It hands a worker all the tasks, and one death is enough for it to blame them."""
    settings = {"allowed-failures": 0, "worker-saturation": float("inf")}
    with (
        dask.config.set({f"distributed.scheduler.{k}": v for k, v in settings.items()}),
        distributed.LocalCluster(n_workers=0, **LOOPBACK) as local,
    ):
        yield local.scheduler_address


@pytest.fixture
def complaints(scheduler, monkeypatch):
    """Each is answered with one new worker."""
    said, processes = [], []
    options = "--nthreads 1 --no-nanny --no-dashboard --host 127.0.0.1"
    options += " --dashboard-address 127.0.0.1:0"
    command = [sys.executable, "-m", "dask", "worker", scheduler, *options.split()]

    def warning(text, *values):
        said.append(text % values)
        processes.append(subprocess.Popen(command, stderr=subprocess.DEVNULL))

    monkeypatch.setattr(workers, "SILENT_SECONDS", 0.05)
    monkeypatch.setattr(logging.getLogger("phibench"), "warning", warning)
    yield said
    for process in processes:
        process.kill()
        process.wait()


def test_a_death_is_blamed_on_its_cause_alone_and_each_absence_is_said(scheduler, complaints):
    from phibench.runner.cluster import Cluster

    with Cluster(scheduler) as cluster:
        results = dict(cluster.results(lambda task: task or os._exit(1), range(6)))
    assert isinstance(results.pop(0), workers.WorkerLostError)
    assert results == {task: task for task in range(1, 6)}
    assert 2 <= len(complaints) <= 3  # at the start, and after each death that leaves work to do
    assert all("has no workers" in text for text in complaints)
