"""The `file` environment: `MDP.load`, with the annotations that a suite needs."""

from collections.abc import Mapping
from pathlib import Path

from phibench.model.mdps.mdp import MDP


def file(
    path: Path,
    gamma: float | None = None,
    layout: str | None = None,
    normalize: bool = False,
    match_case: bool | None = None,
    tie_tolerance: float = 0,
    rewards: Path | None = None,
    rewards_by: str | None = None,
    mu: Path | None = None,
    columns: Mapping[str, str] | None = None,
    keys: Mapping[str, str] | None = None,
    outcome: int | str | None = None,
    sheet: str | None = None,
) -> MDP:
    """Your own model: a transition list (.csv, .xlsx, .parquet), arrays (.npz, .mat) or JSON.

    `rewards` and `mu` are files of their own. `MDP` explains the other parameters.
    """
    return MDP.load(
        path,
        gamma,
        rewards=rewards,
        mu=mu,
        layout=layout,
        normalize=normalize,
        match_case=match_case,
        tie_tolerance=tie_tolerance,
        rewards_by=rewards_by,
        columns=columns,
        keys=keys,
        outcome=outcome,
        sheet=sheet,
    )
