import csv

import numpy as np
import pytest

from phibench import MDP, InputError, environment

MODELS = {
    "dense": lambda: environment("random", states=40, actions=3),
    "sparse": lambda: environment("garnet", states=60, branching=3),
    "undiscounted": lambda: environment("gambler", goal=12),
    "named": lambda: environment("deep_sea", size=3),
    "with an end": lambda: environment(
        "gymnasium", id="FrozenLake-v1", gamma=1, tie_tolerance=1e-9
    ),
    "with holes": lambda: MDP(
        np.full((2, 3, 2), 0.5),
        [[-np.inf, -np.inf, 1.234], [1e-300, -np.inf, -0.0]],
        1 / 3,
        [1 / 3, 2 / 3],
        actions=["x", "never", "z"],
    ),
}


@pytest.mark.parametrize("name", ["m.csv", "m.tsv", "m.csv.gz", "m.parquet"])
@pytest.mark.parametrize("model", MODELS)
def test_it_reads_back_the_same(model, name, tmp_path):
    mdp = MODELS[model]()
    mdp.save(tmp_path / name)
    back = environment("file", path=tmp_path / name)
    assert (back.digest, back.notes) == (mdp.digest, [])
    assert (back.states, back.actions) == (list(mdp.states), list(mdp.actions))


@pytest.mark.parametrize(
    "labels",
    [
        ["a", "A"],
        ["1", "1.0", "01"],
        ["2", "1"],
        [2, "b", 1],
        [-1.5, 0, 2],
        ["*", "", " ", " a", "# b", "NA", "```"],
        ["=1+1", "+x", "-x", "@x", "\tx"],
        ['say "so"', "it's", "'a'", "a,b", "a\nb", "a\rb", "50%", "%41", "\0", "\ud800"],
        ["(0, 1)", "(0,1)"],
        ["é", "e\u0301"],
        [";s;a;to;p;r;", "state action to p r"],
    ],
)
def test_any_labels_come_back_and_none_is_a_formula(labels, tmp_path):
    count, rng = len(labels), np.random.default_rng(0)
    P, r = rng.dirichlet(np.ones(count), (count, count)), rng.random((count, count))
    mdp = MDP(P, r, 0.9, layout="sas", states=labels, actions=labels)
    mdp.save(tmp_path / "m.csv")
    back = MDP.load(tmp_path / "m.csv")
    assert (back.digest, back.states, back.actions) == (mdp.digest, labels, labels)
    with (tmp_path / "m.csv").open(encoding="utf-8", newline="") as stream:
        cells = {cell for row in csv.reader(stream) for cell in row} - {"-1.5"}
    assert not [cell for cell in cells if cell[0] in "=+-@\t\r"]


def test_numbers_out_of_order_keep_their_order_as_text(tmp_path):
    MDP(np.eye(2), [1, 2], 0.5, states=[7, 3]).save(tmp_path / "m.csv")
    assert MDP.load(tmp_path / "m.csv").states == ["7", "3"]


@pytest.mark.parametrize(
    ("states", "name", "words"),
    [("aa", "m.csv", "labelled 'a'"), ("ab", "m.npz", "End its name"), ("ab", "no/m.csv", "write")],
)
def test_refusals(states, name, words, tmp_path):
    with pytest.raises(InputError, match=words):
        MDP(np.eye(2), [1, 2], 0.5, states=states).save(tmp_path / name)
