"""Output folders on real file systems, and after other releases."""

import errno
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import phibench
from phibench import InputError
from phibench.runner.plan import jobs_of
from phibench.store.folder import Folder
from phibench.store.stored_run import rows_of
from phibench.suite.loader import load_suite
from tests.suites import experiment, run, suite

RELEASED = Path(__file__).with_name("format_1")
RANGED = """
    [[experiment]]
    name = "a"
    env = "bandit"
    seeds = 2
    stop = {{ steps = 5 }}
    methods = [{{ phi = "exp", eta = {} }}]
"""


def snapshot(folder):
    return {path: path.is_file() and path.read_bytes() for path in Path(folder).rglob("*")}


def test_prune_deletes_what_the_suite_no_longer_has_and_nothing_else(cli, write):
    run(suite(seeds=3))
    run(suite(seeds=[1]))
    write("out/store/mine.parquet", "mine")
    before = snapshot("out")
    assert "Deleted 2 stored runs" in cli("prune", "out").output
    assert len(before.keys() - snapshot("out").keys()) == 2
    assert Path("out/store/mine.parquet").exists()
    assert phibench.prune("out") == (0, 0)
    assert (run(suite(seeds=[1]))[1], run(suite(seeds=3))[1]) == (0, 2)


def test_prune_keeps_the_experiments_that_only_passed_over(write):
    tables = {"experiment": [experiment(), experiment(name="b", seeds=[1])]}
    run(tables)
    run(tables, only="b")
    assert phibench.prune("out").runs == 0


def test_prune_refuses_a_folder_without_a_sound_manifest(cli, write):
    write("other/notes.txt", "")
    run(suite())
    write("out/manifest.json", "{")
    before = snapshot(".")
    assert [cli("prune", folder).exit_code for folder in ("other", "absent", "out")] == [2, 2, 2]
    assert snapshot(".") == before


@pytest.mark.parametrize(
    "command",
    [
        "run s.toml --out newer",
        "run s.toml --out newer --no-report --force",
        "tune t.toml --out newer",
        "report newer",
        "report released --out newer",
        "prune newer",
    ],
)
def test_a_folder_of_a_newer_format_is_not_touched(command, cli, write):
    if "tune" in command:
        pytest.importorskip("optuna")
    write("s.toml", RANGED.format(1))
    write("t.toml", RANGED.format("{ low = 1, high = 2 }"))
    shutil.copytree(RELEASED, "released")
    manifest = shutil.copytree(RELEASED, Path("newer")) / "manifest.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_bytes()) | {"format_version": 99}))
    before = snapshot("newer")
    result = cli(*command.split())
    assert (result.exit_code, "has format 99" in result.output) == (2, True)
    assert snapshot("newer") == before


def test_a_released_folder_shares_experiments_with_a_new_one(write):
    noisy = {"env": {"name": "random", "states": 3, "actions": 2}, "stop": {"steps": 20}}
    exact = {"env": {"name": "grid_world", "size": 3}, "stop": {"gap": 1e-16}}
    run({"experiment": [experiment(name="x", **noisy), experiment(name="y", **exact)]}, "new")
    runs = phibench.load(shutil.copytree(RELEASED, "old"), "new").runs
    assert runs[runs.run_id.str.startswith("new/")].experiment.tolist() == ["noisy", "exact"]


# What release 0.1.0 wrote. A new parameter with a default must not change them.
RELEASED_TASKS = {
    "random": "4ecef195cddc5ed6e9a0",
    "garnet": "86ce0dc116701fc070f8",
    "bandit": "efbc1efb76cf5172f71c",
    "chain": "ec7d697fdeef81257d2d",
    "river_swim": "d1c23a803afd4029e858",
    "forest": "cc368c12f49fe02d11f0",
    "deep_sea": "8538d2ea74fb89d9bd19",
    "grid_world": "524bbc0ba623ac558ff0",
    "four_rooms": "96225e15e255fdf082f8",
    "cliff": "0515588ce1d9c74c2d61",
    "teleport_grid": "01dd28082f96794fc9c9",
    "file": "c60d15fa401618cd8383",
    "gymnasium": "17c26951f694e77b780b",
}


@pytest.mark.parametrize(("name", "task"), RELEASED_TASKS.items())
def test_each_environment_is_the_task_that_it_was(name, task, write):
    write("m.csv", "s,a,to,p,r\nx,stay,x,1,1\nx,go,x,1,0")
    values = {
        "file": {"path": "m.csv", "gamma": 0.5},
        "gymnasium": {"id": "FrozenLake-v1", "gamma": 0.5},
    }
    jobs = jobs_of(load_suite(suite(env={"name": name, **values.get(name, {})})))
    assert rows_of(jobs)[0]["task"] == task


@pytest.mark.parametrize("code", [errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP])
def test_without_flock_a_free_folder_is_free_and_a_used_one_is_not(code, tmp_path, monkeypatch):
    def flock(descriptor, operation):
        raise OSError(code, os.strerror(code))

    with Folder(tmp_path).locked():  # which leaves its file behind
        pass
    monkeypatch.setattr(pytest.importorskip("fcntl"), "flock", flock)
    for _ in range(2):
        with Folder(tmp_path).locked(), pytest.raises(InputError, match=r"in use.*delete"):
            Folder(tmp_path).locked().__enter__()


def test_without_flock_a_killed_run_does_not_lock_the_folder_for_good(tmp_path):
    pytest.importorskip("fcntl")
    script = """if True:
        import errno, fcntl, os, pathlib, sys
        from phibench.store.lock import acquired_lock

        def flock(descriptor, operation):
            raise OSError(errno.ENOLCK, "No locks available")

        fcntl.flock = flock
        lock = acquired_lock(pathlib.Path(sys.argv[1]))
        os._exit(0)
    """
    for _ in range(2):
        subprocess.run([sys.executable, "-c", script, tmp_path], check=True)
        assert (tmp_path / "phibench.marker").exists()


def test_figures_may_be_a_link_to_another_file_system(tmp_path, monkeypatch):
    elsewhere, folder, rename = tmp_path / "elsewhere", Folder(tmp_path / "out"), Path.replace

    def replace(source, target):
        if len({elsewhere in path.resolve().parents for path in (source, target)}) > 1:
            raise OSError(errno.EXDEV, "Invalid cross-device link")
        return rename(source, target)

    monkeypatch.setattr(Path, "replace", replace)
    folder.path.mkdir()
    (folder.path / "figures").symlink_to(elsewhere)
    with pytest.raises(InputError, match="figures was not written by phibench"):
        folder.require_free(["figures/a.png"])
    elsewhere.mkdir()
    (elsewhere / "phibench-b.png.partial").touch()
    with folder.locked():
        folder.add("figures/a.png", b"picture")
    assert snapshot(elsewhere) == {elsewhere / "a.png": b"picture"}
