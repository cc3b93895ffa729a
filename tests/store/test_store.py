import json

import numpy as np
import pandas as pd
import pytest

import phibench
from phibench import InputError
from phibench.store.folder import Folder
from tests.suites import TINY, experiment, run, suite

DESIGNED = "run_id experiment env seed method eta status steps gap log10_gap v_star delta "
DESIGNED += "log_rate_predicted log_rate_measured seconds"


def test_what_is_stored_is_what_was_run(write):
    methods = [{"phi": "exp_power", "eta": 1}, {"algorithm": "escort_pg", "p": 4, "eta": 0.1}]
    ran, _ = run(suite(methods=methods, seeds=2, stop={"log10_gap": -400, "steps": 100_000}))
    loaded = phibench.load("out")
    for name in ("runs", "traces", "checks"):
        pd.testing.assert_frame_equal(getattr(loaded, name), getattr(ran, name))
    pd.testing.assert_frame_equal(pd.read_parquet("out/traces.parquet"), ran.traces)
    runs = pd.read_csv("out/runs.csv")
    assert list(runs.columns[:15]) == DESIGNED.split()
    np.testing.assert_allclose(runs.log10_gap, ran.runs.log10_gap, rtol=1e-15)
    assert runs.loc[0, ["env_gamma", "phi_delta", "gap"]].tolist() == [0.8, 0.01, 0]
    assert runs.algorithm_p[1] == 4
    alone = phibench.solve(
        phibench.environment("random", states=4, actions=3, gamma=0.8), "exp_power", log10_gap=-400
    )
    np.testing.assert_array_equal(loaded.policy(runs.run_id[0]), alone.policy)


def test_a_file_s_labels_and_its_renormalising_are_kept(write):
    write("m.csv", "s,a,to,p,r\nfit,rest,fit,0.9999,1\nfit,toil,ill,1,2\n")
    results, _ = run(suite(env={"name": "file", "path": "m.csv", "gamma": 0.9}))
    assert results.policy(results.runs.run_id[0]).loc["fit", "rest"] == pytest.approx(1)
    manifest = json.loads(write("x", "").with_name("out").joinpath("manifest.json").read_text())
    assert "Renormalised" in manifest["notes"][0]


def test_files_of_others_are_never_overwritten_or_deleted(write):
    mine = write("out/runs.csv", "mine")
    with pytest.raises(InputError, match=r"runs\.csv was not written by phibench"):
        run(suite())
    assert [path.name for path in mine.parent.iterdir()] == ["runs.csv"]
    mine.rename("out/notes.csv")
    figure = write("out/figures/own.png", "mine")
    run(suite(), report=True)
    run(suite(name="b"), report=True)
    assert figure.read_text() == "mine"
    assert not list(figure.parent.glob("a_*"))
    clash = write("out/figures/c_gap.png", "mine")
    with pytest.raises(InputError, match="not written by phibench"):
        run(suite(name="c"), report=True)
    assert clash.read_text() == "mine"


def test_a_folder_in_use_is_refused(tmp_path):
    with Folder(tmp_path).locked(), pytest.raises(InputError, match="in use"):
        run(suite(), tmp_path)


def test_a_newer_format_is_refused(write):
    write("out/manifest.json", '{"format_version": 99}')
    with pytest.raises(InputError, match="Upgrade"):
        phibench.load("out")


def test_joined_folders_share_an_experiment_only_where_the_task_is_the_same(write):
    mine = {"expression": "exp(t)", "eta": 1, "label": "mine"}
    run(suite(seeds=3, methods=[mine, {"phi": "exp", "eta": 1}]), "old")
    changed = [mine | {"expression": "exp(2*t)"}, {"phi": "exp", "eta": 1}]
    theirs = [
        experiment(name="b", seeds=[1, 2, 3], methods=changed),
        experiment(env=TINY | {"gamma": 0.5}),
    ]
    run({"experiment": theirs}, "new")
    counts = phibench.load("old", "new").runs.groupby(["experiment", "method"]).size().to_dict()
    assert counts == {
        ("a", "exp"): 4,
        ("a", "mine [old]"): 3,
        ("a", "mine [new]"): 3,
        ("a [new]", "exp"): 1,
    }
