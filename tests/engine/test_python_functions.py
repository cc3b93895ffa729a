"""Updates, schedules and estimators give the result that Python would give."""

import random
import signal

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from phibench import MDP, Algorithm, Estimator, Phi, Schedule, environment, solve
from phibench.model.errors import blame
from tests.models import mdps
from tests.plain import plain_policy

MODEL = environment("random", states=5, actions=3)


def npg(it, eta):
    return it.log_policy + eta * it.advantage


def aliasing():
    def update(it, eta):
        z = it.q * eta
        z -= z[:, :1]
        return it.log_policy + z

    return update, None


def default_argument():
    def update(it, eta, seen=[]):  # noqa: B006
        seen.append(it.advantage)
        return eta * sum(seen)

    return update, None


class Optimistic:
    previous = 0

    def __call__(self, it, eta):
        change, self.previous = 2 * it.advantage - self.previous, it.advantage
        return it.log_policy + eta * change


def keeping_the_iterate():
    def update(it, eta):
        old, it.memory = it.memory[0] or it, [it]
        return it.log_policy + eta * old.visitation[:, None] * old.q

    return update, lambda mdp: [None]


def heavy_ball():
    def update(it, eta):
        it.memory[:] = 0.5 * it.memory + it.advantage
        return it.log_policy + eta * it.memory

    return update, lambda mdp: np.zeros(mdp.shape)


def critic():
    def update(it, eta):
        q = it.backup(it.memory["v"])
        it.memory["v"] = (it.policy * q).sum(axis=1)
        return it.log_policy + eta * (q + it.reward + it.tau)

    return update, lambda mdp: {"v": np.zeros(mdp.shape[0])}


def counting():
    def multiplier(it):
        it.memory += 1
        return 1 / it.memory

    return multiplier, lambda mdp: 0


def averaging():
    def estimate(it):
        it.memory.append(it.advantage)
        return np.mean(it.memory, axis=0)

    return estimate, lambda mdp: []


UPDATES = [aliasing, default_argument, keeping_the_iterate, heavy_ball, critic]
UPDATES += [lambda: (Optimistic(), None), lambda: (npg, None)]
SCHEDULES = [counting, lambda: (lambda it: it.visitation / 9, None), lambda: (None, None)]
SCHEDULES += [lambda: (lambda it: (it.step + 1) ** -1, None)]
SCHEDULES += [lambda: (lambda it: 2 ** (9 * it.step) / (1 + 512**it.step), None)]
ESTIMATES = [averaging, lambda: (None, None)]


@settings(max_examples=150)
@given(mdps(), *map(st.sampled_from, (UPDATES, SCHEDULES, ESTIMATES)))
def test_every_style_gives_the_plain_loop_s_policy(mdp, update, schedule, estimate):
    styles = update, schedule, estimate
    (update, init), (schedule, schedule_init), (estimate, estimate_init) = (s() for s in styles)
    options = {
        "schedule": Schedule(schedule, init=schedule_init) if schedule else "constant",
        "estimator": estimate and Estimator(estimate=estimate, init=estimate_init),
    }
    trace = solve(mdp, Algorithm(update, init), 0.2, steps=12, **options)
    parts = [style() for style in styles]
    memories = {function: init(mdp) for function, init in parts if init}
    update, schedule, estimate = (function for function, _ in parts)
    expected = plain_policy(mdp, update, 0.2, 12, schedule, estimate, memories)
    assert trace.steps == 12
    np.testing.assert_allclose(trace.policy, expected, atol=1e-10)


def test_each_component_s_memory_comes_back():
    schedule, estimator = counting(), averaging()
    trace = solve(
        MODEL,
        Algorithm(*critic()),
        steps=4,
        schedule=Schedule(schedule[0], init=schedule[1]),
        estimator=Estimator(estimate=estimator[0], init=estimator[1]),
    )
    assert trace.memory["v"].shape == (5,)
    assert (trace.schedule_memory, len(trace.estimator_memory)) == (4, 4)


def test_a_backup_is_right_under_a_maximum_though_an_action_is_missing():
    mdp, seen = MDP(np.ones((3, 1)), [[-2, -np.inf, -1]], 0.5), []
    solve(mdp, Algorithm(lambda it, eta: seen.append(it.backup([4])) or it.log_policy), steps=1)
    assert seen[0].tolist() == [[0, 0, 1]]


DRAWS = {
    "iterate.rng": lambda it: it.rng.random(),
    "np.random": lambda it: np.random.random(),  # noqa: NPY002
    "random": lambda it: random.random(),
}


@pytest.mark.parametrize("source", DRAWS)
def test_randomness_follows_the_seed_and_the_repeat_and_spares_the_caller_s(source):
    def gap(**options):
        return solve(MODEL, "exp", steps=5, schedule=Schedule(DRAWS[source]), **options).gap

    before = np.random.get_state()[1].tolist(), random.getstate()  # noqa: NPY002
    assert gap() == gap()
    assert len({gap(), gap(seed=1), gap(repeat=1)}) == 3
    assert before == (np.random.get_state()[1].tolist(), random.getstate())  # noqa: NPY002


def test_an_algorithm_s_draws_do_not_shift_the_estimator_s():
    wasteful = Algorithm(lambda it, eta: npg(it, eta) + 0 * it.rng.random())
    a, b = (solve(MODEL, m, steps=9, estimator="sampled(2)").gap for m in (wasteful, "npg"))
    assert a == pytest.approx(b, rel=1e-12)


def test_an_exception_names_the_user_s_line():
    def update(it, eta):
        if it.step == 7:
            raise RuntimeError("no")
        return it.log_policy

    with pytest.raises(RuntimeError) as caught:
        solve(MODEL, Algorithm(update), steps=30)
    assert blame(caught.value).endswith('raise RuntimeError("no"))')


@pytest.mark.parametrize("delay", np.linspace(0.02, 0.03, 12))
def test_ctrl_c_during_a_phi_in_python_stays_ctrl_c(delay):
    solve(MODEL, "exp", steps=1, estimator="gaussian(1)")
    phi, before = Phi(lambda t: np.logaddexp(t, 0)), signal.getsignal(signal.SIGALRM)
    signal.signal(signal.SIGALRM, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            signal.setitimer(signal.ITIMER_REAL, delay)
            solve(MODEL, phi, steps=10**7, estimator="gaussian(1)")
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, before)


def overwrite(it, eta):
    it.log_policy[0, 0] = 0.0
    return it.log_policy


@pytest.mark.parametrize(
    ("update", "error", "words"),
    [
        (overwrite, ValueError, "read-only"),
        (lambda it, eta: it.value, ValueError, "shape"),
        (lambda it, eta: None, TypeError, "real numbers, not None"),
        (lambda it, eta: it.policy * 1j, TypeError, "real numbers"),
        (lambda it, eta: it.backup(it.policy), ValueError, "one value per state"),
        (lambda it, eta: it.log_policy + it.value[9], IndexError, "out of bounds"),
    ],
)
def test_misuse_of_the_iterate_is_an_error(update, error, words):
    with pytest.raises(error, match=words):
        solve(MODEL, Algorithm(update), steps=3)
