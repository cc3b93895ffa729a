"""Where plugins come from: installed entry points and local files."""

import sys
from dataclasses import dataclass, field
from functools import cache, cached_property
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path

from phibench.model.errors import blame
from phibench.registry.local import import_local
from phibench.registry.own import own_sources
from phibench.registry.sources import digest_of, sources_of_installed, sources_of_local


@dataclass(frozen=True)
class Plugin:
    name: str  # of its package, or of its file
    version: str
    module: object = None  # None if it is broken
    sources: tuple[bytes, ...] = field(default=(), repr=False)  # as they were when it was imported
    fault: str = ""

    @property
    def is_own(self) -> bool:
        """Whether it is one of phibench's, which do what their source says and no more."""
        return getattr(self.module, "__name__", "").startswith("phibench.")

    @cached_property
    def digest(self) -> str:
        """Its version, exactly."""
        return digest_of(self.sources)

    def unload(self) -> None:
        """Have an installed plugin's package imported anew. A local file always is."""
        package = getattr(self.module, "__name__", "").partition(".")[0]
        for name in [name for name in sys.modules if name.partition(".")[0] == package]:
            if str(getattr(sys.modules[name], "__file__", "")).endswith(".py"):
                del sys.modules[name]


def installed_plugins() -> list[Plugin]:
    return [_installed(point) for point in entry_points(group="phibench")]


def local_plugin(path: Path) -> Plugin:
    try:
        sources = tuple(file.read_bytes() for file in sources_of_local(path))
        return Plugin(path.name, "local", import_local(path), sources)
    except (Exception, SystemExit) as error:
        return Plugin(path.name, "local", fault=blame(error))


@cache  # one for each entry point
def _imported_sources(module: str) -> tuple[bytes, ...]:
    """Python imports a module once, so a later edit must not count."""
    if module.startswith("phibench."):
        return tuple(own_sources().values())
    return tuple(file.read_bytes() for file in sources_of_installed(module))


def _installed(point: EntryPoint) -> Plugin:
    name, version = (point.dist.name, point.dist.version) if point.dist else (point.name, "")
    try:
        return Plugin(name, version, point.load(), _imported_sources(point.module))
    except (Exception, SystemExit) as error:
        return Plugin(name, version, fault=blame(error))
