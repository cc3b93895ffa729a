"""What a plugin's functions return, at points that are always the same."""

from collections.abc import Callable, Iterator
from functools import singledispatch
from typing import Any

import numpy as np

from phibench.model.mdps.mdp import MDP
from phibench.model.methods.algorithm import Algorithm, Init, Limit
from phibench.model.methods.estimator import Estimator
from phibench.model.methods.iterate import Iterate, Own
from phibench.model.methods.phi import Phi
from phibench.model.methods.schedule import Schedule

# Spelt as decimals: a power computed here might differ in its last bit from one CPU to the next.
_RADII = [float(f"{digits}e{power}") for power in range(-6, 7) for digits in (1, 1.7, 3.1, 5.3)]
_POINTS = np.array([*(-r for r in reversed(_RADII)), 0, *_RADII])
# No later ones: a function may take time or memory in proportion to the step, as 2**step does.
_STEPS = [0, *(digit * 10**power for power in range(6) for digit in (1, 2, 3, 5)), 10**6]
_ADVANTAGE_SCALES = 1.0, 1e-3, 30.0
_ETA = 0.7


@singledispatch
def behaviour_of(product: object, model: Callable[[], MDP], steps: int) -> Iterator[Any]:
    """Its answers, in a run of at most `steps` on `model()`. Plain data has none.

    The model is built at once if it is needed. The functions are called as the answers are read.
    """
    return iter(())


@behaviour_of.register
def _(phi: Phi, model: Callable[[], MDP], steps: int) -> Iterator[Any]:
    return (_answer(f, t) for f in (phi.f, phi.given_log) if f for t in _POINTS)


@behaviour_of.register
def _(algorithm: Algorithm, model: Callable[[], MDP], steps: int) -> Iterator[Any]:
    if algorithm.phi:
        return behaviour_of(algorithm.phi, model, steps)

    def ask(iterate: Iterate) -> Any:
        regret = np.minimum(iterate.advantage, 0)
        limit = Limit(regret, iterate.visitation, delta=0.1, gamma=iterate.gamma)
        predicted = algorithm.prediction and _answer(algorithm.prediction, limit, _ETA)
        return _answer(algorithm.ratio or algorithm.update, iterate, _ETA), predicted

    return _along_a_run(ask, algorithm.init, model(), steps)


@behaviour_of.register
def _(schedule: Schedule, model: Callable[[], MDP], steps: int) -> Iterator[Any]:
    return _along_a_run(lambda iterate: _answer(schedule.f, iterate), schedule.init, model(), steps)


@behaviour_of.register
def _(estimator: Estimator, model: Callable[[], MDP], steps: int) -> Iterator[Any]:
    mdp = model()

    def ask(iterate: Iterate) -> Any:
        noise = [estimator.draw(iterate.rng, mdp, 1)[0]] if estimator.draw else []
        return noise, _answer(estimator.estimate, iterate, *noise)

    return _along_a_run(ask, estimator.init, mdp, steps)


def _along_a_run(
    ask: Callable[[Iterate], Any], init: Init | None, mdp: MDP, steps: int
) -> Iterator[Any]:
    own = Own(init(mdp) if init else None, np.random.default_rng(0))
    yield own.memory
    last = min(steps - 1, _STEPS[-1])
    for number, step in enumerate([*(step for step in _STEPS if step < last), max(last, 0)]):
        scale = _ADVANTAGE_SCALES[number % len(_ADVANTAGE_SCALES)]
        yield _answer(ask, _made_up(step, scale, mdp, own))


def _made_up(step: int, scale: float, mdp: MDP, own: Own) -> Iterate:
    """It has the shapes and signs of a true one. To evaluate a policy would take too long."""
    rng = np.random.default_rng(step)
    weights = mdp.available * (0.01 + rng.random(mdp.shape))
    policy = weights / weights.sum(axis=1, keepdims=True)
    with np.errstate(divide="ignore"):
        log_policy = np.log(policy)
    advantage = scale * mdp.available * (rng.random(mdp.shape) - 0.5)
    value, visitation = rng.random((2, mdp.shape[0]))
    return Iterate(step, policy, log_policy, advantage, value, mdp, own, lambda _: visitation)


def _answer(function: Callable[..., Any], *arguments: Any) -> Any:
    """To raise is an answer too, and the later points are still asked."""
    plain = getattr(function, "py_func", function)  # to compile it would take seconds
    try:
        return plain(*arguments)
    except (Exception, SystemExit) as error:
        return type(error).__name__
