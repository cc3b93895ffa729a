"""What one run leaves in a plugin's module does not reach the next."""

from importlib.metadata import EntryPoint

import numpy as np
import pytest

from phibench.registry import plugin
from tests.suites import run, suite

KIT = """
    import numpy as np
    from phibench import Algorithm, hookimpl

    RNG = np.random.default_rng(0)

    def summing(it, eta, total=[0]):
        total[0] = total[0] + it.advantage
        return eta * total[0]

    def noisy(it, eta):
        return it.log_policy + RNG.normal(size=it.policy.shape)

    @hookimpl
    def phibench_algorithms():
        return {"summing": lambda: Algorithm(summing), "noisy": lambda: Algorithm(noisy)}
"""


@pytest.mark.parametrize("is_installed", [False, True])
def test_each_run_starts_from_a_fresh_module(is_installed, write, monkeypatch):
    plugins = [write("stateful_kit.py", KIT)]
    if is_installed:
        monkeypatch.syspath_prepend(plugins.pop().parent)
        points = [
            EntryPoint("kit", "stateful_kit", "phibench"),
            *plugin.entry_points(group="phibench"),
        ]
        monkeypatch.setattr(plugin, "entry_points", lambda group: points)
    methods = [{"algorithm": ["summing", "noisy", "npg"]}]
    gaps = run(suite(plugins, methods=methods, repeats=3))[0].runs.groupby("method").gap
    assert gaps.nunique().tolist() == [1, 1, 1]
    assert gaps.first()["summing"] == pytest.approx(gaps.first()["npg"])


DROP = """
    from pathlib import Path
    import numpy as np
    import settings
    from phibench import Schedule, hookimpl

    def drop():
        saved, name = np.load(Path(__file__).with_name("n.npz")), "WID" + str("TH")
        return Schedule(lambda it: float(0 < it.step - saved["n"] < getattr(settings, name)))

    @hookimpl
    def phibench_schedules():
        return {"drop": drop}
"""


def test_an_open_archive_counts_by_its_arrays(write):
    write("settings.py", "WIDTH = 3")
    methods = [{"phi": "exp", "eta": 1, "schedule": "drop"}]
    tables = suite([write("kit.py", DROP)], methods=methods, stop={"steps": 1000})
    for n, made in ((310, 1), (310, 0), (490, 1)):
        np.savez("n.npz", n=n)
        assert run(tables)[1] == made
