"""The engine builds on A*, so its early iterates are compared with a definition that does not."""

import numpy as np

from phibench.model.runs.outcome import Verdict
from phibench.theory.evidence import Evidence, Judgement

AUDITED = 3  # snapshots
TOLERANCE = 1e-10  # relative to the largest reward or value


def evaluation(run: Evidence) -> Judgement:
    """V = V* − e satisfies V = r_π + γP_πV, and the engine's A is r + γPV − V."""
    mdp, shots, worst = run.mdp, run.trace.snapshots, 0.0
    available = np.flatnonzero(mdp.available)
    whole = np.flatnonzero(np.diff(shots.first_pair) == len(available))[:AUDITED]
    reward, state = mdp.r.flat[available], available // mdp.shape[1]
    for index in whole:
        pairs, states = (
            slice(*first[index : index + 2]) for first in (shots.first_pair, shots.first_state)
        )
        scale = np.exp(shots.log_scale[index])
        value = run.optimum.value - scale * shots.error[states]
        advantage = reward + mdp.gamma * (mdp.transitions @ value)[available] - value[state]
        engine = scale * shots.shift[pairs] - run.optimum.regret.flat[available]
        residual = np.bincount(state, np.exp(shots.log_policy[pairs]) * advantage)
        miss = max(np.abs(advantage - engine).max(), np.abs(residual).max())
        size = max(np.abs(reward).max(), np.abs(value).max(), np.abs(run.optimum.value).max())
        worst = np.maximum(worst, miss / size if size else miss)
    detail = f"The first {len(whole)} iterates meet Bellman's equation to {worst:.1e}, relatively."
    return Verdict.PASS if worst <= TOLERANCE else Verdict.FAIL, detail
