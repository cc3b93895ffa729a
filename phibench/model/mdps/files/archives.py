"""Arrays saved by NumPy, SciPy or MATLAB."""

import math
import zipfile
from pathlib import Path
from typing import Any

import numpy as np
from scipy import io, sparse

from phibench.model.arrays import BYTES_PER_TRANSITION, require_bytes
from phibench.model.errors import InputError, require
from phibench.model.mdps.files.limits import opening
from phibench.model.mdps.forms.named import Archive


def open_npy(path: Path) -> Any:
    require_bytes(path.stat().st_size // 8 * BYTES_PER_TRANSITION, "it")
    with opening("a .npy file"), path.open("rb") as stream:
        return _array(stream)


def open_npz(path: Path) -> Any:
    """Its arrays by name, or the one sparse matrix that SciPy saved."""
    with opening("a .npz file"), zipfile.ZipFile(path) as archive:
        members = {item.filename.removesuffix(".npy"): item for item in archive.infolist()}

    def require_room(names: list[str]) -> None:
        size = sum(members[name].file_size for name in names)
        require_bytes(size // 8 * BYTES_PER_TRANSITION, "it")

    def load(name: str) -> Any:
        require_room([name])
        with opening("a .npz file"), zipfile.ZipFile(path) as archive:
            return _array(archive.open(members[name]))

    if {"format", "shape", "data"} <= members.keys():
        require_room(list(members))
        with opening("a sparse matrix"):
            return sparse.load_npz(path)
    return Archive(list(members), load)


def open_mat(path: Path) -> Archive:
    with opening("a .mat file"), path.open("rb") as stream:
        version, _ = io.matlab.matfile_version(stream)
        require(version < 2, "this is a MATLAB 7.3 file. Save it with save(..., '-v7').")
        # One variable at a time, since `whosmat` raises on MATLAB's strings and tables.
        variables: dict[str, Any] = dict(
            io.matlab.varmats_from_mat(stream)
            if version == 1
            else [(name, path) for name, _, _ in io.whosmat(stream)]
        )

    def load(name: str) -> Any:
        with opening("a .mat file"):
            for listed, shape, kind in io.whosmat(variables[name]):
                if listed == name and kind != "sparse":
                    require_bytes(math.prod(shape) * BYTES_PER_TRANSITION, "it")
            return io.loadmat(variables[name], variable_names=[name], spmatrix=False)[name]

    if "None" in variables:  # SciPy cannot read their names
        variables["a MATLAB string, table or other object"] = variables.pop("None")
    return Archive([name for name in variables if name], load, is_matlab=True)


def _array(stream: Any) -> Any:
    try:
        return np.lib.format.read_array(stream, allow_pickle=False)
    except ValueError as error:
        if "allow_pickle" not in str(error):
            raise
    raise InputError("it holds pickled objects, which can run code. Save plain arrays.")
