"""The `file` environment: one reader for each kind of file."""

from pathlib import Path

from phibench.model.errors import InputError, located, require
from phibench.model.mdps.mdp import MDP

ARRAYS = (".npz", ".mat")
LISTS = (".csv", ".tsv", ".txt", ".tab", ".dat")


def file(
    path: Path,
    gamma: float | None = None,
    layout: str | None = None,
    normalize: bool = False,
    match_case: bool | None = None,
    tie_tolerance: float = 0,
) -> MDP:
    """Your own model: a transition list (.csv, .tsv) or arrays P and r (.npz, .mat).

    `layout` names the axes of P where its shape cannot. `normalize` rescales rows that do not sum
    to 1. `match_case` says whether labels that differ only in letter case are different.
    """
    path = Path(path)
    suffix = path.suffix.lower()
    require(path.is_file(), f"there is no file {path}.")
    with located(path.name):
        if suffix in ARRAYS:
            from phibench.builtin.files.arrays import read_arrays

            return read_arrays(path, gamma, layout, normalize, tie_tolerance)
        if suffix not in LISTS:
            raise InputError(
                f"cannot read {suffix or 'such'} files. Save it as .csv, .npz or .mat."
            )
        if gamma is None:
            raise InputError("a transition list has no discount. Give gamma.")
        from phibench.builtin.files.transitions import read_transitions

        return read_transitions(path, gamma, normalize, match_case, tie_tolerance)
