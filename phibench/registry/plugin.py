"""Where plugins come from: installed entry points and local files."""

from dataclasses import dataclass
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path

from phibench.model.errors import blame
from phibench.registry.sources import (
    digest_of,
    import_local,
    sources_of_installed,
    sources_of_local,
)

_PACKAGE = Path(__file__).parents[1]
# What decides the numbers of a run. The command line and the report do not.
_NUMERICS = ("model", "engine", "builtin", "formula", "theory", "tabular", "neural")


@dataclass(frozen=True)
class Plugin:
    name: str  # of its package, or of its file
    version: str
    module: object = None  # None if it is broken
    digest: str = ""  # of its source, as it was when it was imported
    fault: str = ""


def installed_plugins() -> list[Plugin]:
    return [_installed(point) for point in entry_points(group="phibench")]


def local_plugin(path: Path) -> Plugin:
    try:
        return Plugin(path.name, "local", import_local(path), digest_of(sources_of_local(path)))
    except (Exception, SystemExit) as error:
        return Plugin(path.name, "local", fault=blame(error))


@cache
def own_digest() -> str:
    """The engine's version, exactly."""
    return digest_of(sorted(file for part in _NUMERICS for file in (_PACKAGE / part).rglob("*.py")))


@cache
def _imported_digest(module: str) -> str:
    """Python imports a module once, so a later edit must not change its digest."""
    return (
        own_digest() if module.startswith("phibench.") else digest_of(sources_of_installed(module))
    )


def _installed(point: EntryPoint) -> Plugin:
    name, version = (point.dist.name, point.dist.version) if point.dist else (point.name, "")
    try:
        return Plugin(name, version, point.load(), _imported_digest(point.module))
    except (Exception, SystemExit) as error:
        return Plugin(name, version, fault=blame(error))
