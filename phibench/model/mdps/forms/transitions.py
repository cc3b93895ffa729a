"""A model from its transitions: state, action, next state, probability, reward."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from scipy import sparse

from phibench.model.arrays import Bools, Floats, Ints, require_memory
from phibench.model.errors import InputError
from phibench.model.mdps.forms.parts import Parts
from phibench.model.mdps.forms.rewards import pair_means


@dataclass(frozen=True)
class Transitions:
    """Labels, and arrays with one entry per transition. Repeated transitions add up."""

    states: Sequence[Any]
    actions: Sequence[Any]
    state: Ints
    action: Ints
    successor: Ints
    probability: Floats
    reward: Floats
    has_added_end: bool = field(default=False, kw_only=True)

    @property
    def pair(self) -> Ints:
        return self.state * len(self.actions) + self.action

    def name_of(self, at: Any) -> str:
        return f"state {self.states[self.state[at]]}, action {self.actions[self.action[at]]}"

    def cut_short(self, terminated: Bools) -> Bools:
        """Those of the `terminated` whose successor would not simply absorb with reward 0."""
        matters = (self.probability > 0) & ((self.successor != self.state) | (self.reward != 0))
        return terminated & (np.bincount(self.state, matters, len(self.states)) > 0)[self.successor]

    def ending(self, terminated: Bools, label: str) -> "Transitions":
        """With the `terminated`, if there are any, led to one more state that absorbs."""
        if not terminated.any():
            return self
        while label in self.states:
            label = f"({label})"
        end = len(self.states)
        return replace(
            self,
            states=[*self.states, label],
            state=np.append(self.state, end),
            action=np.append(self.action, 0),
            successor=np.append(np.where(terminated, end, self.successor), end),
            probability=np.append(self.probability, 1),
            reward=np.append(self.reward, 0),
            has_added_end=True,
        )

    def parts(self) -> Parts:
        states, actions = len(self.states), len(self.actions)
        require_memory(states, actions, len(self.state))
        if (negative := self.probability < 0).any():  # now, before a repeat can hide it
            raise InputError(f"{self.name_of(negative.argmax())} has a negative probability.")
        pair = self.pair
        rows = sparse.csr_array(
            (self.probability, (pair, self.successor)), (states * actions, states)
        )
        r = pair_means(pair, self.probability, self.reward, states * actions).reshape(states, -1)
        return Parts(rows, r, self.states, self.actions, has_added_end=self.has_added_end)
