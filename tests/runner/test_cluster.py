"""Deaths and absences on a Dask cluster of the test's own, on loopback."""

import logging
import os

import pytest

from phibench.runner import workers
from phibench.runner.workers import WorkerLostError

distributed = pytest.importorskip("distributed")
dask = pytest.importorskip("dask")

LOCAL = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 1}


def results_on(local, function, tasks):
    from phibench.runner.cluster import Cluster

    with Cluster(local.scheduler_address) as cluster:
        return dict(cluster.results(function, tasks))


def test_a_death_is_blamed_on_its_cause_alone():
    def work(task):
        return os._exit(1) if task == 1 else task

    # The worker is handed all the tasks, and one death is enough for Dask to blame them.
    scheduler = {"allowed-failures": 0, "worker-saturation": float("inf")}
    settings = {f"distributed.scheduler.{name}": value for name, value in scheduler.items()}
    with dask.config.set(settings), distributed.LocalCluster(n_workers=1, **LOCAL) as local:
        results = results_on(local, work, range(6))
    assert isinstance(results.pop(1), WorkerLostError)
    assert results == {task: task for task in (0, 2, 3, 4, 5)}


def test_with_no_worker_it_says_so_and_goes_on_when_one_comes(monkeypatch):
    monkeypatch.setattr(workers, "SILENT_SECONDS", 0.05)
    said = []
    with distributed.LocalCluster(n_workers=0, processes=False, protocol="tcp", **LOCAL) as local:

        def warning(text, *values):
            said.append(text % values)
            local.scale(1)

        monkeypatch.setattr(logging.getLogger("phibench"), "warning", warning)
        assert results_on(local, abs, [-1]) == {-1: 1}
    assert len(said) == 1
    assert "has no workers" in said[0]
