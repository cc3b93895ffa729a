import copy
import pickle

import numpy as np
import pytest
from scipy import sparse

from phibench import MDP, InputError, environment

rng = np.random.default_rng(0)
P = rng.dirichlet(np.ones(3), (3, 2))
PER_TRANSITION = rng.random((3, 2, 3))
R = (P * PER_TRANSITION).sum(axis=2)


@pytest.mark.parametrize(
    "arrange",
    [
        lambda x: x,
        lambda x: x.tolist(),
        lambda x: x.transpose(1, 0, 2),
        lambda x: x.transpose(0, 2, 1),
        lambda x: sparse.csr_matrix(x.reshape(6, 3)),
        lambda x: sparse.coo_array(x),
        lambda x: [sparse.csc_array(x[:, a]) for a in range(2)],
    ],
)
def test_every_layout_is_the_same_model(arrange):
    for r in (R, R.T, arrange(PER_TRANSITION)):
        mdp = MDP(arrange(P), r, 0.9)
        np.testing.assert_allclose(mdp.P, P)
        np.testing.assert_allclose(mdp.r, R)


def test_rewards_per_state():
    assert MDP(P, [1, 2, 3], 0.9).r.tolist() == [[1, 1], [2, 2], [3, 3]]


def test_a_cube_needs_its_layout():
    cube = rng.dirichlet(np.ones(2), (2, 2))
    with pytest.raises(InputError, match='layout = "sas"'):
        MDP(cube, np.zeros((2, 2)), 0.9)
    np.testing.assert_allclose(MDP(cube, [0, 0], 0.9, layout="ass").P, cube.transpose(1, 0, 2))


def changed(array, at, value):
    array = array.copy()
    array[at] = value
    return array


def test_unavailable_actions_and_terminal_states():
    mdp = MDP(changed(changed(P, 2, 0), (0, 1), 0), changed(changed(R, 2, 0), (1, 0), -np.inf), 0.9)
    assert mdp.available.tolist() == [[True, False], [False, True], [True, False]]
    assert (mdp.P[2, 0].tolist(), mdp.r[2, 0]) == ([0, 0, 1], 0)


def test_rounded_rows_are_renormalised_with_a_note_and_the_input_is_left_alone():
    given = P * 0.9999
    mdp = MDP(given, R, 0.9)
    np.testing.assert_allclose(mdp.P, P)
    np.testing.assert_array_equal(given, P * 0.9999)
    assert "Renormalised 6 of 6" in mdp.notes[0]
    np.testing.assert_allclose(MDP(P * 7, R, 0.9, normalize=True).P, P)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ((P, R, 1), "state 0 cannot: no path"),
        ((P, R, 1.01), "gamma must be a number from 0 to 1"),
        ((P, R, float("nan")), "gamma"),
        (
            (changed(P, (1, 1), [0.5, 0.4, 0]), R, 0.9),
            "state 1, action 1 has probabilities that sum to 0.9",
        ),
        ((changed(P, (2, 0), [1.5, -0.5, 0]), R, 0.9), "state 2, action 0 has a negative"),
        ((changed(P, (0, 0, 0), np.nan), R, 0.9), "NaN"),
        ((P, changed(R, (0, 0), np.nan), 0.9), "NaN reward"),
        ((P, changed(R, (0, 0), np.inf), 0.9), "reward beyond"),
        ((changed(P, 2, 0), R, 0.9), "a reward but no transitions"),
        ((P, np.zeros((4, 4)), 0.9), "r has shape"),
        ((P[:2, :, :1], R, 0.9), "r has shape"),
        ((P, R, 0.9, [0.5, 0.2, 0.2]), "mu sums to 0.9"),
        ((P, R, 0.9, [1, 0]), "mu has shape"),
        (([[1], [1, 0]], R, 0.9), "ragged"),
    ],
)
def test_refusals(arguments, words):
    with pytest.raises(InputError, match=words):
        MDP(*arguments)


@pytest.mark.parametrize("name", ["random", "garnet", "forest", "river_swim"])
def test_a_model_too_big_for_memory_is_refused_with_its_size(name):
    with pytest.raises(InputError, match=r"needs about [\d,.]+ GiB"):
        environment(name, states=10**11)


def corridor(states):
    """Stay or step on, for a reward of −1, until the last state ends it."""
    stay, step = np.eye(states), np.eye(states, k=1)
    step[-1, -1] = 1
    return np.stack([stay, step], axis=1), -1.0 * (np.arange(states) < states - 1)


@pytest.mark.parametrize("states", [3, 50])
@pytest.mark.parametrize(
    "remake",
    [
        lambda mdp: mdp,
        lambda mdp: mdp.with_mu(None),
        lambda mdp: mdp.with_gamma(0.5),
        lambda mdp: pickle.loads(pickle.dumps(mdp)),
        copy.copy,
        copy.deepcopy,
    ],
)
def test_a_model_cannot_change(states, remake):
    mdp = remake(MDP(*corridor(states), 1))
    with pytest.raises(AttributeError, match="with_gamma"):
        mdp.gamma = 0.99
    with pytest.raises(AttributeError, match="new model"):
        del mdp.r
    rows, cube = mdp.transitions, mdp.P
    stored = [rows, cube] if states == 3 else [rows.data, rows.indices, rows.indptr, cube.data]
    for array in (mdp.r, mdp.mu, mdp.ends, mdp.available, *stored):
        assert not array.flags.writeable


def test_only_another_start_keeps_what_was_derived():
    mdp = MDP(P, R, 0.9)
    mdp.derived["kept"] = mdp.digest
    assert "kept" in mdp.with_mu([1, 0, 0]).derived
    assert mdp.with_gamma(0.5).derived == {}
    assert mdp.with_gamma(0.5).digest == MDP(P, R, 0.5).digest != mdp.digest
    with pytest.raises(InputError, match="must be able to end"):
        mdp.with_gamma(1)


def test_tie_tolerance():
    assert MDP(P, R, 0.9, tie_tolerance=1e-6).digest != MDP(P, R, 0.9).digest
    for wrong in (-1, np.nan, np.inf, "1e-6"):
        with pytest.raises(InputError, match="tie_tolerance"):
            MDP(P, R, 0.9, tie_tolerance=wrong)


@pytest.mark.parametrize("states", [3, 50])
def test_without_a_discount_every_state_must_be_able_to_end(states):
    cube, rewards = corridor(states)
    assert np.flatnonzero(MDP(cube, rewards, 1).ends).tolist() == [states - 1]
    shortcut = changed(cube, (0, 1), cube[-1, 1])
    with pytest.raises(InputError, match="state 1 cannot"):
        MDP(changed(shortcut, (1, 1), cube[1, 0]), rewards, 1)


def test_a_state_with_no_feasible_action_is_no_refuge_from_costs():
    with pytest.raises(InputError, match="state 2 has no feasible action"):
        MDP(P, changed(-R, 2, -np.inf), 0.9)
    assert MDP(P, changed(R, 2, -np.inf), 0.9).ends.tolist() == [False, False, True]
