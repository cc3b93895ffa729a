import tomllib
from pathlib import Path

import pytest

import phibench
from tests.suites import run, suite

RANGE = {"low": 0.01, "high": 100, "log": True}
NOISE = {"name": "gaussian", "sigma": 0.5}


def tables(**method):
    return suite(seeds=6, methods=[{"phi": "sigmoid", "eta": RANGE, "estimator": NOISE} | method])


def test_it_tunes_beside_npg_scores_on_other_seeds_and_resumes(write):
    tuned = phibench.tune(tables(), "out", trials=12, jobs=1)
    runs = tuned.results.runs
    assert (set(runs.method), set(runs.seed)) == ({"npg", "sigmoid"}, {3, 4, 5})
    files = {path: path.stat().st_mtime_ns for path in Path("out/store").glob("*.parquet")}
    assert len(files) == 2 * (12 * 3 + 3)
    phibench.tune(tables(), "out", trials=12, jobs=1)
    assert files == {path: path.stat().st_mtime_ns for path in Path("out/store").glob("*.parquet")}
    assert run(tuned.suite, "again")[0].runs.log10_gap.tolist() == runs.log10_gap.tolist()
    winner = tomllib.loads(tuned.suite.read_text("utf-8"))["experiment"][0]["methods"][1]
    means = [
        run(suite(seeds=3, methods=[winner | {"eta": eta}]), "probe")[0].runs.log10_gap.mean()
        for eta in (winner["eta"], 0.01, 1, 10)
    ]
    assert means[0] < min(means[1:])


@pytest.mark.parametrize(
    ("method", "words"),
    [
        ({"eta": {"low": 2, "high": 1}}, "is empty"),
        ({"eta": {"low": 0, "high": 1}}, "eta must be a positive"),
        ({"eta": {"low": 0, "high": 1, "log": True}}, "above 0"),
        ({"eta": 1}, "no method has a range"),
        ({"phi": ["exp", "tan"]}, "has a list"),
    ],
)
def test_bad_ranges(method, words, write):
    with pytest.raises(phibench.InputError, match=words):
        phibench.tune(tables(**method), "out", jobs=1)
    assert not Path("out").exists()
