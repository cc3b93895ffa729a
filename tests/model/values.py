"""V* by plain value iteration, so that tests of readers need no engine."""

import numpy as np


def optimal_values(mdp, sweeps=600):
    value = np.zeros(mdp.shape[0])
    for _ in range(sweeps):
        value = (mdp.r + mdp.gamma * (mdp.transitions @ value).reshape(mdp.shape)).max(axis=1)
    return value
