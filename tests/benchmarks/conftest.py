import os
import time
from pathlib import Path

import jax
import pytest
from threadpoolctl import threadpool_limits

LINES = []


def pytest_terminal_summary(terminalreporter):
    if LINES:
        terminalreporter.section("side by side")
        terminalreporter.write("\n".join(LINES) + "\n")


@pytest.fixture
def one_core():
    """For every thread, JAX's too. Where there is no affinity, only BLAS is held to one thread."""
    cores = os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else None

    def pin(chosen):
        for thread in Path("/proc/self/task").iterdir() if cores else ():
            os.sched_setaffinity(int(thread.name), chosen)

    pin(cores and {min(cores)})
    with threadpool_limits(1), jax.enable_x64():
        yield
    pin(cores)


@pytest.fixture
def seconds():
    """The best of several timings, and the result."""

    def measure(function, rounds=3):
        timings = []
        for _ in range(rounds):
            began, result = time.perf_counter(), function()
            timings.append(time.perf_counter() - began)
        return min(timings), result

    return measure


@pytest.fixture
def publish(benchmark, request):
    """Show a figure after the run. With `peers`, it is the fastest one's time over ours."""

    def publish(text="", peers=None):
        own = benchmark.stats.stats.min
        if peers:
            benchmark.extra_info["peers"] = peers
            times = ", ".join(f"{name} {time:.3g} s" for name, time in peers.items())
            text = f"{min(peers.values()) / own:.3g} × ({times}) {text}"
        LINES.append(f"{request.node.name}: {own:.3g} s; {text}")

    return publish
