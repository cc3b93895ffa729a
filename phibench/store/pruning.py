"""Deleting the stored runs that a folder's suite no longer has."""

import re
from pathlib import Path
from typing import NamedTuple

from phibench.store.folder import STORE, Folder
from phibench.store.manifest import read_manifest
from phibench.store.stored_run import file_name

_STORED_RUN = re.compile(r"[0-9a-f]{20}\.parquet")


class Pruned(NamedTuple):
    runs: int
    bytes: int


def prune_folder(path: Path) -> Pruned:
    read_manifest(path)  # before the lock, which would make any folder look like ours
    with Folder(path).locked():
        wanted = {path / file_name(row["key"]) for row in read_manifest(path)["runs"]}
        stored = (file for file in (path / STORE).iterdir() if _STORED_RUN.fullmatch(file.name))
        sizes = {file: file.stat().st_size for file in stored if file not in wanted}
        for file in sizes:
            file.unlink()
    return Pruned(len(sizes), sum(sizes.values()))
