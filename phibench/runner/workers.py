"""Local workers: this process, or a pool of others."""

import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait
from concurrent.futures.process import BrokenProcessPool
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

import loky
from threadpoolctl import threadpool_limits

SILENT_SECONDS = 3.0
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
# loky would take a large MDP for a leak, and restart the worker that holds it.
_NO_RESTARTS = {"LOKY_MAX_MEMORY_LEAK_SIZE": str(2**60)}


class WorkerLostError(Exception):
    """A task's worker died, again and again."""


class Workers(AbstractContextManager["Workers"]):
    """Runs tasks in this process. Its subclasses run them elsewhere."""

    def share(self, files: Iterable[Path]) -> Callable[[Path], Path]:
        """Make `files` readable by the workers. Return what finds a file's copy there."""
        return Path

    def results(
        self, function: Callable[[Any], Any], tasks: Iterable[Any]
    ) -> Iterator[tuple[Any, Any]]:
        """Each task with its result, or with a WorkerLostError, as it ends."""
        with threadpool_limits(1):
            for task in tasks:
                yield task, function(task)

    def __exit__(self, *exception: object) -> None:
        pass


class Processes(Workers):
    """loky starts fresh interpreters: safe after JAX, and a user's script needs no main guard."""

    def __init__(self, most: int) -> None:
        self._most = most
        self._pool: Any = None

    def results(
        self, function: Callable[[Any], Any], tasks: Iterable[Any]
    ) -> Iterator[tuple[Any, Any]]:
        waiting = deque(tasks)
        count = min(self._most, len(waiting))
        while waiting:
            suspects = []
            for task, future in completed(self._started(count), function, waiting, 4 * count):
                if isinstance(future.exception(), BrokenProcessPool):
                    suspects.append(task)
                else:
                    yield task, future.result()
            if waiting or suspects:
                self.__exit__()
            # A death breaks the whole pool. Alone, only the task that caused it dies again.
            for task in suspects:
                try:
                    yield task, self._started(count).submit(function, task).result()
                except BrokenProcessPool:
                    self.__exit__()
                    yield task, WorkerLostError("its process crashed or ran out of memory, twice")

    def _started(self, count: int) -> Executor:
        if self._pool is None:
            self._pool = loky.ProcessPoolExecutor(
                count, initializer=_serve, initargs=(os.getpid(),), env=_ONE_THREAD | _NO_RESTARTS
            )
        return self._pool

    def __exit__(self, *exception: object) -> None:
        if self._pool is not None:
            self._pool.shutdown(kill_workers=True)
            self._pool = None


def local_workers(jobs: int | None) -> Workers:
    """All cores by default. One job means this very process, where a debugger can follow."""
    return Workers() if jobs == 1 else Processes(jobs or loky.cpu_count())


def completed(
    executor: Executor,
    function: Callable[[Any], Any],
    waiting: deque[Any],
    window: int,
    on_silence: Callable[[], None] = lambda: None,
) -> Iterator[tuple[Any, Future[Any]]]:
    """Take tasks from `waiting`, `window` at a time, until it is empty or the executor breaks.

    `on_silence` is called whenever none has ended for a while.
    """
    running: dict[Future[Any], Any] = {}
    while True:
        try:
            while waiting and len(running) < window:
                running[executor.submit(function, waiting[0])] = waiting[0]
                waiting.popleft()
        except BrokenProcessPool:
            window = 0
        if not running:
            return
        while not (done := wait(running, SILENT_SECONDS, FIRST_COMPLETED).done):
            on_silence()
        for future in done:
            yield running.pop(future), future


def _serve(client: int) -> None:
    """Leave Ctrl-C to the client, and do not outlive it."""

    def watch() -> None:
        while os.getppid() == client:
            time.sleep(0.5)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
