"""A model as a transition list that reads back to the same numbers."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from scipy import sparse

from phibench.model.errors import InputError, require
from phibench.model.mdps.forms.labels import labelled, plain, quoted

if TYPE_CHECKING:
    from phibench.model.mdps.mdp import MDP


def save(mdp: "MDP", path: Path) -> None:
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    require(
        suffix in (".csv", ".tsv", ".txt") or path.suffix.lower() == ".parquet",
        f"cannot write {path.name}. End its name in .csv, .tsv, .csv.gz or .parquet.",
    )
    frame = _listed(mdp)
    try:
        if suffix == ".parquet":
            frame.to_parquet(path, index=False)
        else:
            frame.to_csv(path, sep="\t" if suffix == ".tsv" else ",", index=False)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror or error}.") from None


def _listed(mdp: "MDP") -> pd.DataFrame:
    entries = sparse.coo_array(mdp.transitions)
    pair, successor, probability = entries.row, entries.col, entries.data
    first_seen = pd.unique(pair % mdp.shape[1])
    if first_seen.tolist() != list(range(mdp.shape[1])):
        # Actions are read in the order in which they come, so the first state lists them all.
        lacking = np.flatnonzero(~mdp.available[0])
        at = np.searchsorted(pair, lacking)
        pair, successor = np.insert(pair, at, lacking), np.insert(successor, at, 0)
        probability = np.insert(probability, at, 0)
    state, action = np.divmod(pair, mdp.shape[1])
    states, actions = _cells(mdp.states, "states"), _cells(mdp.actions, "actions")
    columns = {
        "state": states[state],
        "action": actions[action],
        "next_state": states[successor],
        "probability": probability,
        "reward": np.where(probability > 0, mdp.r[state, action], 0),
        "gamma": mdp.gamma,
    }
    if (mdp.mu != 1 / len(states)).any():
        columns["start_probability"] = mdp.mu[state]
    if mdp.tie_tolerance:
        columns["tie_tolerance"] = mdp.tie_tolerance
    return pd.DataFrame(columns)


def _cells(labels: Sequence[Any], kind: str) -> Any:
    """The labels as they are, if they read back so and stay text in a spreadsheet; else quoted."""
    given = [plain(label) for label in labels]
    texts = [str(label) for label in given]
    ((commonest, times),) = Counter(texts).most_common(1)
    require(times == 1, f"two {kind} are labelled {commonest!r}. Give each a label of its own.")
    wanted = [label if type(label) in (int, float) else str(label) for label in given]
    names = [label for label in wanted if isinstance(label, str)]
    if all(map(_is_harmless, names)) and _read_back(texts) == wanted:
        return np.array(wanted if all(type(label) is int for label in wanted) else texts, object)
    cells = [quoted(label) if isinstance(label, str) else str(label) for label in wanted]
    # Numbers alone would come back sorted.
    return np.array(cells if _read_back(cells) == wanted else list(map(quoted, texts)), object)


def _is_harmless(text: str) -> bool:
    return quoted(text.strip()) == f"'{text}'" and text[:1] not in "=+-@#*'`"


def _read_back(texts: list[str]) -> list[Any] | None:
    try:
        return labelled(texts, "labels", match_case=None)[0]
    except InputError:
        return None
