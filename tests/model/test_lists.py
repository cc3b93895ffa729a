"""Transition lists, as text and as other tables."""

import io

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from phibench import MDP, InputError, environment
from phibench.model.mdps.files import limits
from tests.model.values import optimal_values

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
    assert optimal_values(mdp) == pytest.approx([3, 1, 0])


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
    "Windows-1252": CLEAN.replace("old", "usé").encode("cp1252"),
    "UTF-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "plural names": CLEAN.replace(HEADER, "states,actions,next_states,probs,rewards"),
    "NumPy's header": "# " + CLEAN.replace(",", " ") + "# a b c d\n",
    "R's row names": "\n".join([HEADER, *(f'"{n}",{row}' for n, row in enumerate(ROWS, 1))]),
    "separators after the rows alone": "\n".join([HEADER, *(f"{row}," for row in ROWS)]),
    "a code fence": f"```csv\n{CLEAN}```\n",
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
        (CLEAN.replace("new,sell", "new,run."), "'run' and 'run.' differ only"),
        ("s,a,to,p,reward,cost\n0,0,0,1,1,1", "both 'reward' and 'cost'"),
        ("s,a,to,p,r\n0,0,0,1,2,5", "line 2 has 6 cells"),
        ("s,a,to,p,r,start_probability\n0,0,0,1,1,1\n0,1,0,1,1,0", "two values"),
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
    assert optimal_values(
        read(tmp_path / "m.csv", "s,a,to,p,cost,done\n0,0,0,1,2,True")
    ).tolist() == [-2, 0]


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("s,a,to,p,r,Is terminal?\n0,x,1,1,2,no\n1,x,0,1,6,yes", [5, 6, 0]),
        ("s,a,to,p,r\n0.5,x,2.0,1,0\n2,x,0.50,1,3", [2, 4]),
        ("s,a,to,p,r\nin,x,2.0,1,0\n2,x,in,1,3", [2, 4]),
        ("s,a,to,p,r\n0e+00,x,1.000000e+00,1,0\n1,x,0,1,3", [2, 4]),
        ('s,a,to,p,r\n"(0, 1)",x,"[1,1]",1,0\n"(np.int64(1), 1.0)",x,"( 0,1 )",1,3', [2, 4]),
        ("s,a,to,p,r\né,x,한,1,0\n\u1112\u1161\u11ab,x,e\u0301,1,3", [2, 4]),
        ("s,a,to,r\n0,x,1,0\n1,x,0,3", [2, 4]),
        ("s,a,to,p,r\ngood,stay,good,1,4\nbad,stay,bad,1,0\n*,mend,good,1,-1", [8, 3]),
        ("s,a,to,p,r\n0,x,0,1,0\n0,y,1,1,0\n1,*,1,1,1", [1, 2]),
        ("s,a,to,p,r\n0,x,*,0.5,0\n1,x,1,1,3", [2, 6]),
        ("s,a,to,p,r,idoutcome\n0,x,0,0.5,1,0\n0,x,0,0.5,3,1", [4]),
    ],
)
def test_what_a_list_means(text, values, tmp_path):
    assert optimal_values(read(tmp_path / "m.csv", text)) == pytest.approx(values)


def test_other_names_are_said_once_and_the_rest_are_named(tmp_path):
    text = "Été,選択,après,odds,reward,cost,state\n" + "\n".join(f"{row},9,x" for row in ROWS)
    names = {"state": "été", "action": "選択", "next_state": "après", "probability": "odds"}
    mdp = read(tmp_path / "m.csv", text, columns=names | {"reward": "reward"})
    assert mdp.digest == read(tmp_path / "clean.csv", CLEAN).digest
    assert mdp.notes[0] == "Ignored these columns: cost, state."
    with pytest.raises(InputError, match=r"unknown column 'odd'\. Did you mean 'odds'"):
        read(tmp_path / "m.csv", text, columns=names | {"probability": "odd"})
    with pytest.raises(InputError, match="unknown role"):
        read(tmp_path / "m.csv", text, columns={"next": "après"})


def test_several_models_in_one_list(tmp_path):
    text = "s,a,to,idoutcome,p,r\n0,x,0,0,1,1\n0,x,0,1,1,2\n0,y,0,0,1,0"
    assert read(tmp_path / "m.csv", text, outcome=0).r.tolist() == [[1, 0]]
    assert read(tmp_path / "m.csv", text, outcome="mean").r.tolist() == [[1.5, 0]]
    with pytest.raises(InputError, match="column idoutcome tells 2 models apart"):
        read(tmp_path / "m.csv", text, normalize=True)
    with pytest.raises(InputError, match="action y has no outcome 1"):
        read(tmp_path / "m.csv", text, outcome=1)
    with pytest.raises(InputError, match=r"sum to 2.*Ignored these columns: fit"):
        read(tmp_path / "m.csv", text.replace("idoutcome", "fit"))


MOVES = "s,a,to,p\nnew,run,new,0.75\nnew,run,old,0.25\nnew,sell,gone,1\nold,run,old,1"


def with_rewards(folder, text, **options):
    (folder / "r.csv").write_text(text)
    return read(folder / "m.csv", MOVES, rewards=folder / "r.csv", **options)


@pytest.mark.parametrize(
    ("text", "options", "rewards"),
    [
        ("state,action,reward\nold,run,3\nnew,sell,2\nnew,run,1", {}, [1, 2, 3]),
        ("state;cost\nold;0,5\nnew;2", {}, [-2, -2, -0.5]),
        ("action reward\nrun 1\nsell 2", {}, [1, 2, 1]),
        ("next_state,reward\nold,4\ngone,2", {}, [1, 2, 4]),
        ("state,reward\nold,4\ngone,2", {"rewards_by": "next_state"}, [1, 2, 4]),
        ("s,a,to,r\nnew,run,old,8\nnew,run,gone,99", {}, [2, 0, 0]),
        ("s,a,to,r\n*,*,gone,5\n*,*,*,-1", {}, [-1, 5, -1]),
        ("state,pay\nold,3", {"columns": {"reward": "pay"}}, [0, 0, 3]),
    ],
)
def test_rewards_in_a_file_of_their_own(text, options, rewards, tmp_path):
    assert with_rewards(tmp_path, text, **options).r.ravel()[:3].tolist() == rewards


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("state,reward\nnew,1\nodl,2", "line 3 has 'odl', which is not among the states"),
        ("state,reward\nnew,1\nnew,2", "line 2 and line 3 give one transition two rewards"),
        ("s,a,r\nnew,*,1\n*,run,2", "two rewards"),
        ("state,reward\ngone,5", "line 2 has a reward but no transitions"),
        ("1,2\n3,4", "as a list too"),
    ],
)
def test_bad_rewards(text, words, tmp_path):
    with pytest.raises(InputError, match=words):
        with_rewards(tmp_path, text)


FRAME = pd.read_csv(io.StringIO(CLEAN))


@pytest.mark.parametrize(
    ("name", "write"),
    [
        ("m.csv.gz", lambda path: FRAME.to_csv(path, index=False)),
        ("m.csv", FRAME.to_csv),
        ("m.parquet", FRAME.set_index(["state", "action"]).to_parquet),
        ("m.arrow", FRAME.astype({"state": "category"}).to_feather),
        ("m.xlsx", lambda path: FRAME.to_excel(path, startrow=2, startcol=1, index=False)),
        ("m.json", lambda path: FRAME.to_json(path, orient="records")),
        ("m.json", FRAME.to_json),
    ],
)
def test_other_tables(name, write, tmp_path):
    write(tmp_path / name)
    assert MDP.load(tmp_path / name, 0.5).digest == read(tmp_path / "clean.csv", CLEAN).digest


def test_frames(tmp_path):
    clean = read(tmp_path / "clean.csv", CLEAN)
    for frame in (FRAME, FRAME.convert_dtypes(), FRAME.astype(object), pa.table(FRAME)):
        assert MDP(frame, gamma=0.5).digest == clean.digest
    for orient in ("list", "records"):
        assert MDP(FRAME.to_dict(orient), gamma=0.5).digest == clean.digest
    paid = pd.DataFrame({"action": ["run", "sell"], "reward": [1, 2]})
    assert MDP(FRAME.drop(columns="reward"), paid, 0.5).r[0].tolist() == [1, 2]
    with pytest.raises(InputError, match="row 2 has no next_state"):
        MDP(FRAME.replace("gone", None), gamma=0.5)


def test_the_sheets_of_a_workbook(tmp_path):
    path = tmp_path / "m.xlsx"
    with pd.ExcelWriter(path) as book:
        pd.DataFrame({"action": ["run", "sell"], "reward": [1, 2]}).to_excel(book, sheet_name="pay")
        FRAME.drop(columns="reward").to_excel(book, sheet_name="moves", index=False)
    mdp = MDP.load(path, 0.5, rewards=path)
    assert (mdp.r[0].tolist(), mdp.notes[0]) == ([1, 2], "Read the sheet moves, and not pay.")
    with pd.ExcelWriter(path) as book:
        FRAME.to_excel(book, sheet_name="low")
        FRAME.assign(reward=7).to_excel(book, sheet_name="high")
    assert MDP.load(path, 0.5, sheet="high").r[0].tolist() == [7, 7]
    with pytest.raises(InputError, match="low, high could each be meant"):
        MDP.load(path, 0.5)


@pytest.mark.parametrize("suffix", ["npy", "npz", "mat", "xlsx", "parquet", "arrow", "csv.gz"])
def test_damaged_files(suffix, tmp_path):
    with pytest.raises(InputError, match="damaged"):
        read(tmp_path / f"m.{suffix}", b"not what it claims to be" * 20)


@pytest.mark.parametrize("suffix", ["npz", "mat", "xlsx"])
def test_empty_files(suffix, tmp_path):
    with pytest.raises(InputError, match="damaged"):
        read(tmp_path / f"m.{suffix}", b"")


def test_files_that_unpack_too_far(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MOST_UNPACKED", 100)
    FRAME.to_csv(tmp_path / "m.csv.gz")
    FRAME.to_excel(tmp_path / "m.xlsx")
    for path in tmp_path.iterdir():
        with pytest.raises(InputError, match="unpacks to more than"):
            MDP.load(path, 0.5)
