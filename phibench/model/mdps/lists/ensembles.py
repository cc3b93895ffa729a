"""Lists that hold several models, told apart by a column."""

from dataclasses import replace

import numpy as np

from phibench.model.arrays import Ints
from phibench.model.errors import InputError, require, unknown
from phibench.model.mdps.forms.transitions import Transitions
from phibench.model.mdps.lists.coding import coded
from phibench.model.mdps.lists.columns import Columns
from phibench.model.mdps.rows import ROW_TOLERANCE, listed

MEAN = "mean"


def one_model(
    transitions: Transitions, table: Columns, origin: Ints, outcome: int | str | None
) -> Transitions:
    """The model `outcome`, or their mean. `origin` has each transition's row in the table."""
    if outcome is None and "outcome" not in table:
        return transitions
    pair, probability = transitions.pair, transitions.probability
    if outcome is None and np.bincount(pair, probability).max() <= 1 + ROW_TOLERANCE:
        return transitions  # the column only numbers the outcomes of one model
    labels, (model,) = coded([table.text("outcome")], "outcomes", match_case=True)
    names, model = [str(label) for label in labels], model[origin]
    if outcome is None:
        require(
            len(names) == 1,
            f"its column {table.name('outcome')} tells {len(names)} models apart "
            f"({listed(names, 5)}). Pick one, as in outcome = {labels[0]!r}, or take "
            f'their mean with outcome = "{MEAN}".',
        )
        return transitions
    if str(outcome) in names:
        weight = 1.0 * (model == names.index(str(outcome)))
        if (lacking := np.bincount(pair, weight)[pair] == 0).any():
            raise InputError(f"{transitions.name_of(lacking.argmax())} has no outcome {outcome}.")
    elif outcome == MEAN:
        pairs_of_models = np.unique(np.stack([pair, model]), axis=1)[0]
        weight = 1 / np.bincount(pairs_of_models)[pair]
    else:
        raise unknown("outcome", str(outcome), [*names, MEAN])
    return replace(transitions, probability=probability * weight)
