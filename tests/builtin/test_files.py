import numpy as np
import pytest
from scipy import io, sparse

from phibench import InputError, environment
from phibench.engine.optimum import optimum_of

HEADER = "state,action,next_state,probability,reward"
ROWS = [
    "new,run,new,0.75,2.5",
    "new,run,old,0.25,-1.5",
    "new,sell,gone,1,3",
    "old,run,old,0.5,1",
    "old,run,old,0.5,0",
]
CLEAN = "\n".join([HEADER, *ROWS]) + "\n"


def read(path, content, **options):
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return environment("file", path=path, gamma=0.5, **options)


def test_a_transition_list(tmp_path):
    mdp = read(tmp_path / "m.csv", CLEAN)
    assert (mdp.states, mdp.actions) == (["new", "old", "gone"], ["run", "sell"])
    assert mdp.r.tolist() == [[1.5, 3], [0.5, -np.inf], [0, -np.inf]]
    assert optimum_of(mdp).value == pytest.approx([3, 1, 0])


def columns(order):
    return "\n".join(
        ",".join([*line.split(","), "x"][i] for i in order) for line in [HEADER, *ROWS]
    )


VARIANTS = {
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "semicolons": CLEAN.replace(",", ";"),
    "quoted decimal commas": CLEAN.replace(",", '","')
    .replace(".", ",")
    .replace("\n", '"\n"')
    .join('""')[:-2],
    "tabs": CLEAN.replace(",", "\t"),
    "aligned with spaces": CLEAN.replace(",", "   "),
    "byte-order mark and CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "upper case": CLEAN.upper(),
    "spaces": CLEAN.replace(",", " , "),
    "blank lines": "\n" + CLEAN.replace("\n", "\n\n,,,,\n  \n"),
    "a title": "My model: state, action and reward\nsaved today,,,,\n\n" + CLEAN,
    "a comment": CLEAN + "# checked, twice\n",
    "other order, and another column": columns([4, 5, 2, 0, 3, 1]),
    "short names": CLEAN.replace(HEADER, "s,a,s',p,r"),
    "CRAAM's names": CLEAN.replace(
        HEADER, '"idstatefrom","idaction","idstateto","probability","reward"'
    ),
    "worded names": CLEAN.replace(HEADER, "From,Action,To,Prob.,Reward (€)"),
    "fractions and percentages": CLEAN.replace("0.75", "3/4")
    .replace("0.25", "25%")
    .replace("-", "−"),
    "trailing separators": CLEAN.replace("\n", ",\n"),
}


@pytest.mark.parametrize("variant", VARIANTS)
def test_as_people_save_it(variant, tmp_path):
    assert (
        read(tmp_path / "m.CSV", VARIANTS[variant]).digest
        == read(tmp_path / "clean.csv", CLEAN).digest
    )


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("\n".join(ROWS), "no header"),
        ("", "no header"),
        (HEADER, "no transitions"),
        (CLEAN.replace("probability", "weight"), "is the probability"),
        (columns([0, 1, 2, 3, 4, 4]), "could each be the reward"),
        (CLEAN.replace("0.25", "0.15"), "state new, action run has probabilities that sum to 0.9"),
        (CLEAN.replace("0.5,1", "1.5,1").replace("0.5,0", "-0.5,0"), "negative"),
        (CLEAN.replace("-1.5", "nan"), "NaN"),
        ("\n\n" + CLEAN.replace("-1.5", "n/a"), "line 5 has 'n/a'"),
        (CLEAN.replace("-1.5", ""), "line 3 has no reward"),
        (CLEAN.replace("-1.5", "-1,5"), "line 3 has 6 cells.*semicolons"),
        (CLEAN.replace("run,old,0.25", "run,Old,0.25"), "differ only in letter case"),
        (CLEAN.replace(",", ";").replace("0.75", "0,75"), "one decimal mark"),
        ("s;a;to;p;r\n0;0;0;1;1.000\n", "line 2 has 1.000"),
        (CLEAN.encode("utf-16"), "not UTF-8"),
    ],
)
def test_what_is_wrong_or_ambiguous_is_named(content, words, tmp_path):
    with pytest.raises(InputError, match=rf"m\.csv.*{words}"):
        read(tmp_path / "m.csv", content)


@pytest.mark.parametrize(
    ("rows", "reward"),
    [("0;0;0;1,0;1.234", 1234), ("0;0;0;1,0;1,234", 1.234), ("0;0;0;1;1,234.5", 1234.5)],
)
def test_the_file_settles_its_own_decimal_mark(rows, reward, tmp_path):
    assert read(tmp_path / "m.csv", f"s;a;to;p;r\n{rows}").r[0, 0] == reward


def test_numbers_are_labels_in_their_own_order(tmp_path):
    assert read(tmp_path / "m.csv", "s,a,to,p,r\n10,0,2.0,1,0\n2,0,1,1,1").states == [1, 2, 10]


@pytest.mark.parametrize(("match_case", "states"), [(True, ["a", "A"]), (False, ["a"])])
def test_letter_case_as_the_user_says(match_case, states, tmp_path):
    assert read(tmp_path / "m.csv", "s,a,to,p,r\na,x,A,1,1", match_case=match_case).states == states


def test_costs_and_a_column_that_ends_episodes(tmp_path):
    assert optimum_of(
        read(tmp_path / "m.csv", "s,a,to,p,cost,done\n0,0,0,1,2,True")
    ).value.tolist() == [-2, 0]


FOREST = environment("forest")


def test_numpy_and_matlab_files(tmp_path):
    by_action = FOREST.P.transpose(1, 0, 2)
    cells = np.empty(2, object)
    cells[:] = [sparse.csc_array(matrix) for matrix in by_action]
    np.savez(tmp_path / "a.npz", P=by_action, R=FOREST.r, gamma=0.9, mu=FOREST.mu)
    io.savemat(
        tmp_path / "b.mat", {"P": FOREST.P.transpose(0, 2, 1), "R": FOREST.r, "discount": 0.9}
    )
    io.savemat(tmp_path / "c.mat", {"P": cells, "r": FOREST.r, "gamma": 0.9, "mu": FOREST.mu})
    for name in ("a.npz", "b.mat", "c.mat"):
        assert environment("file", path=tmp_path / name).digest == FOREST.digest
    assert environment("file", path=tmp_path / "a.npz", gamma=0.5).gamma == 0.5


@pytest.mark.parametrize(
    ("arrays", "words"),
    [
        ({"P": np.array([{}]), "r": FOREST.r, "gamma": 0.9}, "pickled"),
        ({"T": FOREST.P, "r": FOREST.r}, "no array P, only T, r"),
        ({"P": FOREST.P, "r": FOREST.r}, "Give gamma"),
    ],
)
def test_bad_array_files(arrays, words, tmp_path):
    np.savez(tmp_path / "m.npz", **arrays)
    with pytest.raises(InputError, match=words):
        environment("file", path=tmp_path / "m.npz")


@pytest.mark.parametrize("name", ["m.npz", "m.mat"])
@pytest.mark.parametrize("content", [b"", b"not what it claims to be" * 20])
def test_damaged_array_files(name, content, tmp_path):
    with pytest.raises(InputError, match="damaged"):
        read(tmp_path / name, content)
