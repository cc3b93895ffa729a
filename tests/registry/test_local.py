import importlib
import sys

import pytest

from phibench.registry.local import import_local

LAZY = """
    import importlib
    from outer import relay

    def stated():
        import inner
        return inner.K

    def dynamic():
        return importlib.import_module("space.deep").K
"""


def test_helpers_are_imported_late_and_afresh_though_the_path_is_as_it_was(write):
    before = list(sys.path)
    write("kit/outer.py", "def relay():\n    from last import K\n    return K")
    for value in (1, 2):
        for name in ("inner", "space/deep", "last"):
            write(f"kit/{name}.py", f"K = {value}")
        plugin = import_local(write("kit/p.py", LAZY))
        assert sys.path == before
        assert (plugin.stated(), plugin.dynamic(), plugin.relay()) == (value, value, value)


def test_no_other_code_sees_the_plugins_folder(write):
    write("kit/private.py", "")
    import_local(write("kit/p.py", ""))
    with pytest.raises(ModuleNotFoundError):
        importlib.import_module("private")


def test_a_folder_of_data_does_not_hide_a_library(write, monkeypatch):
    monkeypatch.delitem(sys.modules, "colorsys", raising=False)
    write("kit/colorsys/data.csv", "")
    assert import_local(write("kit/p.py", "from colorsys import ONE_THIRD")).ONE_THIRD == 1 / 3


def test_each_plugin_gets_the_helper_beside_it(write):
    for folder in "ab":
        write(f"{folder}/helper.py", f"K = {folder!r}")
    plugins = [import_local(write(f"{f}/{f}.py", "from helper import K")) for f in "ab"]
    assert [plugin.K for plugin in plugins] == ["a", "b"]
