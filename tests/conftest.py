import os
import textwrap

import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, settings

from phibench.cli.commands import main

settings.register_profile(
    "quick",
    derandomize=True,
    deadline=None,
    max_examples=40,
    database=None,
    suppress_health_check=[HealthCheck.too_slow, HealthCheck.function_scoped_fixture],
)
settings.load_profile("quick")
os.environ.setdefault("MPLBACKEND", "agg")


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Write a file into the test's own folder, which is also the working directory."""
    monkeypatch.chdir(tmp_path)

    def write(name, text):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(textwrap.dedent(text), encoding="utf-8")
        return tmp_path / name

    return write


@pytest.fixture
def cli(write):
    return lambda *words: CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False)
