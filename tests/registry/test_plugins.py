from importlib.metadata import EntryPoint

import pytest

from phibench import InputError
from phibench.registry import plugin
from phibench.registry.catalogue import Registry
from tests.suites import run, suite

PLUGIN = """
    import numpy as np
    from phibench import Phi, hookimpl
    from scaling import scaled

    def mine(width: float = 1.0):
        "A bounded ϕ."
        return Phi(lambda t: 2 + np.arctan(scaled(t) / width))

    @hookimpl
    def phibench_phis():
        return {"mine": mine}
"""
HELPER = "def scaled(t):\n    return 1.0 * t\n"
MINE = [{"phi": "mine", "eta": 1}]


def test_a_local_file_with_a_helper_and_an_edit_to_that_helper(write):
    tables, _ = suite([write("p.py", PLUGIN)], methods=MINE), write("scaling.py", HELPER)
    first, _ = run(tables)
    assert first.runs[["status", "message", "phi_width"]].values.tolist() == [["max_steps", "", 1]]
    assert run(tables)[1] == 0
    write("scaling.py", HELPER.replace("1.0", "2.0"))
    second, made = run(tables)
    assert made == 1
    assert second.runs.gap[0] < first.runs.gap[0]


def test_an_exception_is_reported_with_its_line_and_spares_the_other_runs(write):
    write(
        "scaling.py",
        "def scaled(t):\n    if t < -0.1:\n        raise KeyError('low')\n    return t\n",
    )
    results, _ = run(suite([write("p.py", PLUGIN)], methods=[*MINE, {"phi": "exp", "eta": 1}]))
    assert results.runs.status.tolist() == ["error", "max_steps"]
    assert "scaling.py, line 3" in results.runs.message[0]
    assert not results.ok


def test_a_broken_installed_plugin_is_listed_and_breaks_nothing_else(cli, monkeypatch):
    points = [
        EntryPoint("lost", "no_such_module", "phibench"),
        *plugin.entry_points(group="phibench"),
    ]
    monkeypatch.setattr(plugin, "entry_points", lambda group: points)
    listed = cli("list")
    assert listed.exit_code == 0
    assert "lost: ModuleNotFoundError" in listed.output
    assert cli("check", "exp").exit_code == 0
    assert "lost failed to load" in cli("check", "absent").output


def test_a_name_claimed_twice_is_an_error_only_when_it_is_used(write):
    write("scaling.py", HELPER)
    registry = Registry([write("p.py", PLUGIN.replace('"mine"', '"exp"'))])
    assert registry.find("phi", "tan").name == "tan"
    with pytest.raises(InputError, match=r"claimed by phibench and p\.py"):
        registry.find("phi", "exp")


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("import numpy", "import numpyy", "ModuleNotFoundError.*line 2"),
        ("def mine(", "def mine((", "SyntaxError"),
        ("phibench_phis", "phibench_phi", "unknown hook"),
        ("@hookimpl", "", "no hook"),
        ("width: float", "eta: float", "a key of suites"),
        ('"mine": mine', '"mine": mine()', "must be a function"),
    ],
)
def test_a_faulty_plugin_is_refused_with_its_reason(old, new, words, write):
    write("scaling.py", HELPER)
    with pytest.raises(InputError, match=rf"p\.py is broken.*{words}"):
        Registry([write("p.py", PLUGIN.replace(old, new))])
