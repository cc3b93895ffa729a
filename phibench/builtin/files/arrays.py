"""MDPs saved as arrays, by NumPy or MATLAB. Nothing is ever unpickled."""

import zipfile
import zlib
from pathlib import Path
from typing import Any

import numpy as np
from scipy import io, sparse

from phibench.model.arrays import require_bytes
from phibench.model.errors import InputError, require
from phibench.model.mdps.mdp import MDP

_NAMES = {"P": ("P", "p"), "r": ("r", "R"), "gamma": ("gamma", "discount"), "mu": ("mu",)}
_BYTES_PER_NUMBER = 32


def read_arrays(
    path: Path, gamma: float | None, layout: str | None, normalize: bool, tie_tolerance: float
) -> MDP:
    """A given `gamma` overrides the file's."""
    try:
        found = _from_npz(path) if path.suffix.lower() == ".npz" else _from_mat(path)
    except InputError:
        raise
    except NotImplementedError:
        raise InputError("this is a MATLAB 7.3 file. Save it with save(..., '-v7').") from None
    except (ValueError, OSError, EOFError, IndexError, zipfile.BadZipFile, zlib.error) as error:
        if "allow_pickle" in str(error):
            raise InputError(
                "it holds pickled objects, which can run code. Save plain arrays."
            ) from None
        raise InputError(f"it is damaged, or not a {path.suffix} file ({error}).") from None
    except io.matlab.MatReadError as error:
        raise InputError(f"it is damaged, or not a .mat file ({error}).") from None
    if gamma is None:
        require("gamma" in found, "it has no array gamma. Give gamma.")
        require(np.size(found["gamma"]) == 1, "its gamma must be a single number.")
        gamma = np.asarray(found["gamma"]).item()
    mu = found.get("mu")
    mu = None if mu is None else np.ravel(mu.toarray() if sparse.issparse(mu) else mu)
    return MDP(
        found["P"],
        found["r"],
        gamma,
        mu,
        layout=layout,
        normalize=normalize,
        tie_tolerance=tie_tolerance,
    )


def _wanted(present: list[str]) -> dict[str, str]:
    """For each role, the name that it has in the file."""
    chosen = {}
    for role, spellings in _NAMES.items():
        names = [name for name in present if name in spellings]
        if role == "P" and len(names) > 1:  # p is then something else, as in the forest example
            names = ["P"]
        names = names or [name for name in present if name.lower() in spellings]
        require(len(names) < 2, f"it has both {' and '.join(names)}. Keep one.")
        require(
            names or role in ("gamma", "mu"),
            f"it has no array {role}, only {', '.join(present) or 'nothing'}. Name them P and r.",
        )
        if names:
            chosen[role] = names[0]
    return chosen


def _from_npz(path: Path) -> dict[str, Any]:
    with zipfile.ZipFile(path) as archive:
        sizes = {item.filename.removesuffix(".npy"): item.file_size for item in archive.infolist()}
    names = _wanted(list(sizes))
    require_bytes(sum(sizes[name] for name in names.values()) // 8 * _BYTES_PER_NUMBER, "it")
    with np.load(path, allow_pickle=False) as arrays:
        try:
            return {role: arrays[name] for role, name in names.items()}
        except MemoryError as error:
            raise InputError(f"it does not fit in memory: {error}.") from None


def _from_mat(path: Path) -> dict[str, Any]:
    listed = {name: (shape, kind) for name, shape, kind in io.whosmat(path)}
    names = _wanted(list(listed))
    dense = [listed[name][0] for name in names.values() if listed[name][1] != "sparse"]
    require_bytes(sum(int(np.prod(shape)) for shape in dense) * _BYTES_PER_NUMBER, "it")
    arrays = io.loadmat(path, variable_names=list(names.values()), spmatrix=False)
    return {role: _without_cells(arrays[name]) for role, name in names.items()}


def _without_cells(value: Any) -> Any:
    """A cell array holds one matrix per action."""
    return [sparse.csr_array(cell) for cell in value.ravel()] if value.dtype == object else value
