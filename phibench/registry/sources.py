"""The files that a plugin's behaviour depends on, and their digests."""

import ast
import hashlib
import sys
from collections.abc import Iterable, Iterator
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple


class Code(NamedTuple):
    digest: str  # the same whatever its comments, docstrings and layout
    imports: frozenset[str]  # absolute ones; `from a import b` gives a.b, which may be no module


def digest_of(contents: Iterable[bytes]) -> str:
    hasher = hashlib.sha256()
    for content in contents:
        hasher.update(hashlib.sha256(content).digest())
    return hasher.hexdigest()[:16]


def digest_of_files(files: Iterable[Path]) -> str:
    """Of the files' bytes, wherever they lie."""
    return digest_of(file.read_bytes() for file in files)


def digest_of_code(sources: Iterable[bytes]) -> str:
    return digest_of(code_of(source).digest.encode() for source in sources)


@lru_cache(maxsize=512)
def code_of(source: bytes) -> Code:
    try:
        tree = ast.parse(source)
    except (SyntaxError, ValueError):  # whoever imports it will hear of that
        return Code(digest_of([source]), frozenset())
    imports = set()
    for block in _blocks(tree):
        block[:] = [statement for statement in block if not _is_docstring(statement)]
        for statement in block:
            match statement:
                case ast.Import(names=names):
                    imports |= {alias.name for alias in names}
                case ast.ImportFrom(module=module, names=names, level=0):
                    imports |= {f"{module}.{alias.name}" for alias in names}
    return Code(digest_of([ast.unparse(tree).encode()]), frozenset(imports))


def sources_of_installed(module_name: str) -> list[Path]:
    """All of the module's top-level package; for a lone module, it and its own helpers."""
    top = sys.modules[module_name.partition(".")[0]]
    if hasattr(top, "__path__"):
        return sorted(file for folder in top.__path__ for file in Path(folder).rglob("*.py"))
    return _neighbours(Path(top.__file__ or ""), packages=False)


def sources_of_local(path: Path) -> list[Path]:
    """The file, and all that it imports from its own folder, directly or not."""
    return _neighbours(path, packages=True)


def _neighbours(path: Path, packages: bool) -> list[Path]:
    root, files = path.parent, [path]
    for file in files:  # grows as it is read
        for name in sorted({name.partition(".")[0] for name in code_of(file.read_bytes()).imports}):
            module, package = root / f"{name}.py", root / name
            if packages and name != "phibench" and package.is_dir():
                found = sorted(package.rglob("*.py"))
            else:
                found = [module] if module.is_file() else []
            files += [new for new in found if new not in files]
    return files


def _blocks(node: ast.AST) -> Iterator[list[ast.AST]]:
    """Each list of statements. `ast.walk` would spend its time in the expressions."""
    for name in ("body", "orelse", "finalbody", "handlers", "cases"):
        if block := getattr(node, name, None):
            yield block
            for inner in block:
                yield from _blocks(inner)


def _is_docstring(statement: ast.AST) -> bool:
    return isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
