"""Workers on a Dask cluster."""

import logging
import uuid
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from shutil import rmtree
from typing import Any

from threadpoolctl import threadpool_limits

from phibench.model.errors import InputError, missing_extra
from phibench.runner.workers import WorkerLostError, Workers, completed

try:
    import distributed
except ImportError:
    raise missing_extra("cluster", "--scheduler") from None

CONNECT_SECONDS = 10
WINDOW = 2000  # tasks that the scheduler knows of; more than any cluster has cores


class Cluster(Workers):
    """The workers need phibench and the installed plugins. Local files are sent to them."""

    def __init__(self, address: str) -> None:
        try:
            self._client = distributed.Client(
                address, timeout=CONNECT_SECONDS, set_as_default=False
            )
        except (OSError, ValueError) as error:
            raise InputError(
                f"no Dask scheduler answers at {address} ({error}). Check the address."
            ) from None
        self._name = f"phibench-{uuid.uuid4().hex}"
        self._address, self._had_workers = address, True

    def share(self, files: Iterable[Path]) -> Callable[[Path], Path]:
        copies = _Copies(self._name)
        contents = {file: file.read_bytes() for file in files}
        self._client.register_plugin(_Delivery(copies, contents), name=self._name)
        return copies

    def results(
        self, function: Callable[[Any], Any], tasks: Iterable[Any]
    ) -> Iterator[tuple[Any, Any]]:
        suspects = []
        for task, future in self._completed(function, tasks, WINDOW):
            if isinstance(future.exception(), distributed.KilledWorker):
                suspects.append(task)
            else:
                yield task, _result(future)
        # Dask blames a death on all that the worker held. Alone, only the cause dies again.
        for task, future in self._completed(function, suspects, 1):
            yield task, _result(future)

    def _completed(
        self, function: Callable[[Any], Any], tasks: Iterable[Any], window: int
    ) -> Iterator[tuple[Any, Future[Any]]]:
        executor = self._client.get_executor(pure=False)
        for task, future in completed(
            executor, function, deque(tasks), window, self._count_workers
        ):
            if future.cancelled():
                raise ConnectionError("the Dask scheduler has gone away")
            self._had_workers = True
            yield task, future

    def _count_workers(self) -> None:
        """To wait is right, since a batch queue may yet start some, but not to do it in silence."""
        has_workers = bool(self._client.nthreads())
        if self._had_workers and not has_workers:
            logging.getLogger("phibench").warning(
                "The Dask scheduler at %s has no workers. Waiting for one; Ctrl-C keeps what has "
                "finished.",
                self._address,
            )
        self._had_workers = has_workers

    def __exit__(self, *exception: object) -> None:
        with suppress(Exception):  # the scheduler may be what has failed
            if not any(exception):
                self._client.unregister_worker_plugin(self._name)
        with suppress(Exception):
            self._client.close(timeout=1)


def _result(future: Future[Any]) -> Any:
    error = future.exception()
    return WorkerLostError(str(error)) if error else future.result()


@dataclass(frozen=True)
class _Copies:
    """The client's paths, rooted in a worker's scratch folder, so that neighbours stay so."""

    name: str

    def root(self, worker: Any) -> Path:
        return Path(worker.local_directory, self.name)

    def __call__(self, path: Path, worker: Any = None) -> Path:
        return self.root(worker or distributed.get_worker()).joinpath(*path.parts[1:])


class _Delivery(distributed.WorkerPlugin):
    """As a plugin, it also reaches the workers that join later."""

    def __init__(self, copies: _Copies, contents: dict[Path, bytes]) -> None:
        self._copies, self._contents = copies, contents

    def setup(self, worker: Any) -> None:
        threadpool_limits(1)
        for path, content in self._contents.items():
            copy = self._copies(path, worker)
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_bytes(content)

    def teardown(self, worker: Any) -> None:
        rmtree(self._copies.root(worker), ignore_errors=True)
