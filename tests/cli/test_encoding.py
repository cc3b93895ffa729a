import os
import subprocess

import pytest
from click.testing import CliRunner

from phibench.cli.commands import main
from tests.suites import COMMAND

SUITE = """
    [[experiment]]
    name = "試験"
    env = "bandit"
    stop = { gap = 1e-3 }
    methods = [{ phi = "exp", eta = 1 }]
"""


def test_help_in_a_real_process():
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    assert b"phi-update" in subprocess.check_output([*COMMAND, "--help"], env=environment)


@pytest.mark.parametrize(
    ("command", "status", "words"),
    [
        *((f"{name} --help", 0, "Usage") for name in main.commands),
        ("list", 0, "phi functions"),
        ("check exp", 0, "L = inf"),
        ("inspect bandit", 0, "Delta = 1"),
        ("run s.toml --dry-run", 0, "eta"),
        ("run s.toml --no-report -j 1", 0, r"\u8a66"),
        ("new suite γ.toml", 0, "gamma.toml"),
        ("prune γ", 2, "gamma has no manifest"),
    ],
)
def test_what_the_encoding_lacks_is_spelt_out(command, status, words, write):
    write("s.toml", SUITE)
    result = CliRunner(charset="cp1252").invoke(main, command.split(), catch_exceptions=False)
    assert (result.exit_code, words in result.output) == (status, True), result.output
