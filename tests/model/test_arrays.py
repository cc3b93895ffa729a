"""Arrays in every form, from Python and from files."""

import json
import struct
from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy import io, sparse

from phibench import MDP, InputError, environment
from phibench.model.mdps.mdp import as_mdp
from tests.model.values import optimal_values

FOREST = environment("forest")


def cells(matrices):
    array = np.empty(len(matrices), object)
    for at, matrix in enumerate(matrices):
        array[at] = matrix
    return array


# For each form: how to make it from an array (S, A, S), and the layout that describes it.
FORMS = {
    "sas": (lambda x: x, "sas"),
    "lists": (lambda x: x.tolist(), "sas"),
    "sparse sas": (sparse.coo_array, "sas"),
    "ass": (lambda x: x.transpose(1, 0, 2), "ass"),
    "ssa": (lambda x: x.transpose(0, 2, 1), "ssa"),
    "matrix": (lambda x: x.reshape(-1, len(x)), "sas"),
    "sparse matrix": (lambda x: sparse.csr_matrix(x.reshape(-1, len(x))), "sas"),
    "sparse list": (lambda x: [sparse.csc_array(m) for m in x.transpose(1, 0, 2)], None),
    "dense cells": (lambda x: cells(x.transpose(1, 0, 2)), None),
}


def pair_up(p_form, r_form, actions, layout=None):
    rng = np.random.default_rng(0)
    P, rewards = rng.dirichlet(np.ones(3), (3, actions)), rng.random((3, actions, 3))
    mdp = MDP(FORMS[p_form][0](P), FORMS[r_form][0](rewards), 0.9, layout=layout)
    np.testing.assert_allclose(mdp.P, P)
    np.testing.assert_allclose(mdp.r, (P * rewards).sum(axis=2))


@pytest.mark.parametrize(("p_form", "r_form"), list(product(FORMS, FORMS)))
def test_every_pairing_of_forms(p_form, r_form):
    if "matrix" in r_form and FORMS[p_form][1] != "sas":
        with pytest.raises(InputError, match="order of its pairs"):
            pair_up(p_form, r_form, 2)
    else:
        pair_up(p_form, r_form, 2)


@pytest.mark.parametrize(
    ("p_form", "r_form", "layout"),
    [
        (p_form, r_form, layout)
        for p_form, r_form, layout in product(FORMS, FORMS, ["sas", "ass", "ssa"])
        if {FORMS[p_form][1], FORMS[r_form][1]} <= {None, layout}
    ],
)
def test_every_pairing_that_a_layout_can_describe_with_as_many_actions_as_states(
    p_form, r_form, layout
):
    pair_up(p_form, r_form, 3, layout)


def test_a_cube_of_rewards_beside_a_list_needs_its_layout():
    with pytest.raises(InputError, match=r"r has shape .* cannot be told apart"):
        MDP([sparse.eye_array(2)] * 2, np.zeros((2, 2, 2)), 0.9)


def test_a_reward_that_does_not_depend_on_the_successor_is_exact():
    P = np.random.default_rng(0).dirichlet(np.ones(7), (7, 2))
    assert (MDP(P, np.full((7, 2, 7), 0.1), 0.9).r == 0.1).all()


def test_flat_rewards_follow_the_order_of_the_rows():
    by_action = FOREST.P.transpose(1, 0, 2)
    assert MDP(FOREST.transitions, FOREST.r.ravel(), 0.9).digest == FOREST.digest
    assert MDP(by_action, FOREST.r.T.ravel(), 0.9, layout="ass").digest == FOREST.digest
    with pytest.raises(InputError, match="order of its pairs"):
        MDP(by_action, FOREST.r.ravel(), 0.9)


def test_frames_without_a_header_are_matrices():
    mdp = MDP(pd.DataFrame(FOREST.transitions), pd.DataFrame(FOREST.r), 0.9)
    assert mdp.digest == FOREST.digest


@pytest.mark.parametrize("arrange", [np.array, sparse.coo_array])
def test_rewards_by_next_state(arrange):
    mdp = MDP(arrange(FOREST.P), [0, 10, 100], 0.9, rewards_by="next_state")
    np.testing.assert_allclose(mdp.r, [[9, 0], [90, 0], [90, 0]])


NEXT, PAID = np.array([[0, 1], [0, 2], [2, 2]]), np.array([[0, 1], [0, 2], [1, 0]])


def test_a_table_of_next_states(tmp_path):
    np.savez(tmp_path / "m.npz", next_state=NEXT, r=PAID)
    io.savemat(tmp_path / "m.mat", {"next_state": NEXT + 1.0, "R": PAID})
    for mdp in (
        MDP(NEXT, PAID, 0.5),
        MDP(NEXT * 1.0, PAID, 0.5, layout="next"),
        MDP.load(tmp_path / "m.npz", 0.5),
        MDP.load(tmp_path / "m.mat", 0.5),
    ):
        assert optimal_values(mdp) == pytest.approx([2.5, 3, 2])


def test_counts_are_not_taken_for_next_states():
    mdp = MDP([[1, 3], [2, 2], [0, 1], [1, 0]], [1, 2, 3, 4], 0.5, normalize=True)
    assert mdp.P[0].tolist() == [[0.25, 0.75], [0.5, 0.5]]


PAIRS = {"s_indices": [1, 0, 0], "a_indices": [0, 0, 2]}
Q, R = np.array([[0, 1], [0.5, 0.5], [0, 1]]), np.array([-1, 5, 10])
PUTERMAN = pytest.approx([-60 / 7, -20])


def test_quantecon_s_pair_form(tmp_path):
    np.savez(tmp_path / "m.npz", Q=Q, R=R, beta=0.95, **PAIRS)
    from_one = {name: np.add(values, 1.0) for name, values in PAIRS.items()}
    io.savemat(tmp_path / "m.mat", {"Q": sparse.csc_array(Q), "R": R, "beta": 0.95, **from_one})
    for mdp in (
        MDP(Q, R, 0.95, **PAIRS),
        as_mdp({"Q": Q, "R": R, "beta": 0.95, **PAIRS}),
        as_mdp(tmp_path / "m.npz"),
        as_mdp(tmp_path / "m.mat"),
    ):
        assert optimal_values(mdp) == PUTERMAN
        assert mdp.available.tolist() == [[True, False, True], [True, False, False]]


def test_a_discrete_dp():
    from quantecon.markov import DiscreteDP

    square = DiscreteDP(
        [[5, 10], [-1, -np.inf]], [[[0.5, 0.5], [0, 1]], [[0, 1], [0.5, 0.5]]], 0.95
    )
    for ddp in (square, DiscreteDP(R, sparse.csr_matrix(Q), 0.95, **PAIRS)):
        assert optimal_values(as_mdp(ddp)) == PUTERMAN
    assert MDP(square, gamma=0.5).gamma == 0.5


@pytest.mark.parametrize(
    ("P", "r", "options", "words"),
    [
        (Q, R, PAIRS | {"a_indices": [0, 2, 2]}, "state 0, action 2 more than once"),
        (Q, R, PAIRS | {"s_indices": [2, 1, 1]}, "s_indices holds 2"),
        (Q, R, {"s_indices": [1, 0, 0]}, "both s_indices and a_indices"),
        (Q, R[:2], PAIRS, "must each have 3 entries"),
        (NEXT + 1, PAID, {"layout": "next"}, "holds 3, but must hold whole numbers from 0 to 2"),
        ([[0, 1], [1, 0]], [[1, 2], [3, 4]], {}, "next states or probabilities"),
        (FOREST.P, FOREST.r, {"rewards_by": "next_state"}, "one for each of 3 states"),
        (FOREST.P, FOREST.r, {"layot": "sas"}, "Did you mean 'layout'"),
        (FOREST.P, None, {}, "Give rewards r"),
        (FOREST.P, 0.9, {}, "say gamma=0.9"),
        (FOREST, None, {}, "with_gamma"),
        ("model.csv", None, {}, "MDP.load"),
    ],
)
def test_refusals(P, r, options, words):
    with pytest.raises(InputError, match=words):
        MDP(P, r, 0.9, **options)


def test_numpy_matlab_and_json_files(tmp_path):
    by_action, matlab = FOREST.P.transpose(1, 0, 2), FOREST.P.transpose(0, 2, 1)
    per_action = cells([sparse.csc_array(matrix) for matrix in by_action])
    np.savez(tmp_path / "a.npz", P=by_action, R=FOREST.r, gamma=0.9, mu=FOREST.mu)
    np.savez(tmp_path / "b.npz", P=by_action, cost=-FOREST.r, gamma=0.9)
    io.savemat(tmp_path / "c.mat", {"P": matlab, "R": FOREST.r, "discount": 0.9})
    io.savemat(tmp_path / "d.mat", {"P": per_action, "r": FOREST.r, "gamma": 0.9, "mu": FOREST.mu})
    io.savemat(
        tmp_path / "e.mat", {"P": FOREST.transitions, "r": FOREST.r, "gamma": 0.9}, format="4"
    )
    document = {"P": FOREST.P.tolist(), "R": FOREST.r.tolist(), "gamma": 0.9}
    (tmp_path / "f.json").write_text(json.dumps(document))
    for path in tmp_path.iterdir():
        mdp = environment("file", path=path)
        assert (mdp.digest, mdp.notes) == (FOREST.digest, [])
    assert environment("file", path=tmp_path / "a.npz", gamma=0.5).gamma == 0.5


def test_other_keys_are_said_once_and_the_rest_are_named(tmp_path):
    arrays = {"moves": FOREST.P, "pay": FOREST.r, "first": [0, 1, 0], "Q": FOREST.r}
    np.savez(tmp_path / "m.npz", **arrays, policy=np.array([{}]))
    keys = {"P": "moves", "r": "pay", "mu": "first"}
    mdp = environment("file", path=tmp_path / "m.npz", gamma=0.9, keys=keys)
    assert mdp.digest == FOREST.with_mu([0, 1, 0]).digest
    assert mdp.notes == ["Ignored these keys: Q, policy."]


def test_arrays_in_several_files(tmp_path):
    np.save(tmp_path / "P.npy", FOREST.P)
    np.savez(tmp_path / "P.npz", P=FOREST.P)
    sparse.save_npz(tmp_path / "sparse.npz", sparse.csr_array(FOREST.transitions))
    np.savetxt(tmp_path / "P.csv", FOREST.transitions, delimiter=",")
    np.save(tmp_path / "r.npy", FOREST.r)
    np.savez(tmp_path / "r.npz", R=FOREST.r)
    np.savetxt(tmp_path / "r.txt", FOREST.r)
    np.savetxt(tmp_path / "mu.csv", [[0, 1, 0]], delimiter=",")
    for P, r in product(["P.npy", "P.npz", "sparse.npz", "P.csv"], ["r.npy", "r.npz", "r.txt"]):
        files = {"path": tmp_path / P, "rewards": tmp_path / r, "mu": tmp_path / "mu.csv"}
        assert environment("file", gamma=0.9, **files).digest == FOREST.with_mu([0, 1, 0]).digest


def test_a_matlab_file_that_also_holds_a_string(tmp_path):
    def element(kind, content):
        return struct.pack("<II", kind, len(content)) + content + bytes(-len(content) % 8)

    # MATLAB's opaque class, 17: its flags, three names, and a matrix of references.
    references = element(6, struct.pack("<II", 13, 0)) + element(5, struct.pack("<ii", 1, 1))
    references += element(1, b"") + element(6, bytes(4))
    names = b"".join(element(1, name) for name in (b"title", b"MCOS", b"string"))
    opaque = element(14, element(6, struct.pack("<II", 17, 0)) + names + element(14, references))
    path = tmp_path / "m.mat"
    io.savemat(path, {"P": FOREST.P, "R": FOREST.r})
    content = path.read_bytes()
    path.write_bytes(content[:128] + opaque + content[128:])
    mdp = MDP.load(path, 0.9)
    assert mdp.digest == FOREST.digest
    assert mdp.notes[0].startswith("Ignored these keys")


@pytest.mark.parametrize(
    ("arrays", "words"),
    [
        ({"P": np.array([{}]), "r": FOREST.r, "gamma": 0.9}, "pickled"),
        ({"T": FOREST.P, "r": FOREST.r}, "no array P, only T, r. .* keys ="),
        ({"P": FOREST.P, "pay": FOREST.r}, "no array r, only P, pay"),
        ({"P": FOREST.P, "r": FOREST.r}, "Give gamma"),
        ({"P": FOREST.P, "r": FOREST.r, "R": FOREST.r}, "both r and R"),
        ({"P": FOREST.P, "r": FOREST.r, "cost": FOREST.r}, "both cost and r"),
    ],
)
def test_bad_array_files(arrays, words, tmp_path):
    np.savez(tmp_path / "m.npz", **arrays)
    with pytest.raises(InputError, match=words):
        MDP.load(tmp_path / "m.npz")
