"""Importing a plugin file, and the helpers beside it, without putting its folder on `sys.path`."""

import importlib
import inspect
import sys
import threading
import traceback
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import CodeType, ModuleType

from phibench.registry.sources import sources_of_local

_PREFIX = "phibench_local_"
_importing = threading.Lock()


def import_local(path: Path) -> ModuleType:
    """Run the file afresh, and its helpers too, since any of them may have been edited."""
    name = _PREFIX + path.stem
    spec = spec_from_file_location(name, path, loader=_Uncached(name, str(path)))
    if spec is None or spec.loader is None or path.suffix != ".py":
        raise ImportError("a plugin file must end in .py")
    spec.loader_state = _Home(path.parent)
    module = module_from_spec(spec)
    with _importing:
        if _HelperFinder not in sys.meta_path:
            sys.meta_path.insert(sys.meta_path.index(PathFinder), _HelperFinder)
        _forget_helpers({str(file) for file in sources_of_local(path)[1:]})
        sys.modules[name] = module
        spec.loader.exec_module(module)
    return module


@dataclass(frozen=True)
class _Home:
    """Marks the spec of a local plugin or helper with the folder that it may import from."""

    folder: Path


class _Uncached(SourceFileLoader):
    """Cached bytecode would hide an edit that kept the size and the second."""

    def get_code(self, fullname: str) -> CodeType:
        return self.source_to_code(self.get_data(self.path), self.path)


class _HelperFinder:
    """Answers only while a local plugin's code runs, be that at its import or in a later call."""

    @staticmethod
    def find_spec(
        name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        home = _callers_home() if path is None else _home_of_module(name.partition(".")[0])
        if home is None:
            return None
        # With the rest of the path, so that a folder of data does not hide a library of its name.
        spec = PathFinder.find_spec(name, path or [str(home.folder), *sys.path])
        if spec is None:
            return None
        if spec.submodule_search_locations:  # a namespace's would be looked up again on sys.path
            spec.submodule_search_locations = list(spec.submodule_search_locations)
        places = spec.submodule_search_locations or [spec.origin or ""]
        if path is None and all(Path(place).parent != home.folder for place in places):
            return None
        if isinstance(spec.loader, SourceFileLoader):
            spec.loader = _Uncached(name, spec.loader.path)
        spec.loader_state = home
        return spec


def _home_of(spec: object) -> _Home | None:
    state = getattr(spec, "loader_state", None)
    return state if isinstance(state, _Home) else None


def _home_of_module(name: str) -> _Home | None:
    return _home_of(_attribute(name, "__spec__"))


def _callers_home() -> _Home | None:
    specs = (frame.f_globals.get("__spec__") for frame, _ in traceback.walk_stack(sys._getframe()))
    return next(filter(None, map(_home_of, specs)), None)


def _forget_helpers(files: set[str]) -> None:
    """Those of any plugin, and these `files` whoever has imported them."""
    names = [name for name in list(sys.modules) if not name.startswith((_PREFIX, "__main__"))]
    stale = {
        name.partition(".")[0]
        for name in names
        if _home_of_module(name) or _attribute(name, "__file__") in files
    }
    for name in names:
        if name.partition(".")[0] in stale:
            del sys.modules[name]
    importlib.invalidate_caches()


def _attribute(module: str, name: str) -> object:
    """Not by `getattr`, which a lazy module would answer with an import."""
    return inspect.getattr_static(sys.modules.get(module), name, None)
