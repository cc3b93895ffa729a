"""The files that a plugin's behaviour depends on, and the import of a local one."""

import ast
import hashlib
import importlib
import importlib.util
import sys
import threading
from collections.abc import Iterable
from pathlib import Path
from types import ModuleType

_importing = threading.Lock()
_helpers: set[str] = set()  # modules that local plugins have imported from beside them


def digest_of(files: Iterable[Path]) -> str:
    """Of the files' bytes, wherever they lie."""
    hasher = hashlib.sha256()
    for file in files:
        with file.open("rb") as stream:
            hasher.update(hashlib.file_digest(stream, "sha256").digest())
    return hasher.hexdigest()[:16]


def sources_of_installed(module_name: str) -> list[Path]:
    """All of the module's top-level package; for a lone module, it and its own helpers."""
    top = sys.modules[module_name.partition(".")[0]]
    if hasattr(top, "__path__"):
        return sorted(file for folder in top.__path__ for file in Path(folder).rglob("*.py"))
    return _neighbours(Path(top.__file__ or ""), packages=False)[1]


def sources_of_local(path: Path) -> list[Path]:
    """The file, and all that it imports from its own folder, directly or not."""
    return _neighbours(path, packages=True)[1]


def import_local(path: Path) -> ModuleType:
    """Run the file afresh, and its helpers too, since any of them may have been edited."""
    spec = importlib.util.spec_from_file_location(f"phibench_local_{path.stem}", path)
    if spec is None:
        raise ImportError("a plugin file must end in .py")
    module = importlib.util.module_from_spec(spec)
    with _importing:
        names, files = _neighbours(path, packages=True)
        stale = _helpers | {name for name in names if _file_of(name) in files}
        for name in [name for name in sys.modules if name.partition(".")[0] in stale]:
            del sys.modules[name]
        _helpers.update(name for name in names if name not in sys.modules)
        sys.modules[spec.name] = module
        # Stays on the path, for helpers that are imported inside a function.
        folder = str(path.parent)
        sys.path[:] = [folder, *(entry for entry in sys.path if entry != folder)]
        importlib.invalidate_caches()
        # Cached bytecode would hide an edit that kept the size and the second.
        before, sys.dont_write_bytecode = sys.dont_write_bytecode, True
        try:
            exec(compile(path.read_bytes(), path, "exec"), vars(module))
        finally:
            sys.dont_write_bytecode = before
    return module


def _file_of(name: str) -> Path:
    return Path(getattr(sys.modules.get(name), "__file__", None) or "")


def _neighbours(path: Path, packages: bool) -> tuple[set[str], list[Path]]:
    """The names and files of the modules in `path`'s folder that it imports, at any remove."""
    root, files, names = path.parent, [path], set()
    for file in files:  # grows as it is read
        for name in _imported(file):
            module, package = root / f"{name}.py", root / name
            if packages and name != "phibench" and package.is_dir():
                found = sorted(package.rglob("*.py"))
            else:
                found = [module] if module.is_file() else []
            names |= {name} if found else set()
            files += [new for new in found if new not in files]
    return names, files


def _imported(file: Path) -> list[str]:
    """The top-level names in the file's absolute imports."""
    modules = []
    for node in ast.walk(ast.parse(file.read_bytes(), file)):
        if isinstance(node, ast.Import):
            modules += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and not node.level:
            modules.append(node.module or "")
    return [module.partition(".")[0] for module in modules]
