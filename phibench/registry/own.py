"""The parts of phibench's own code that can change a result."""

from functools import cache, lru_cache
from pathlib import Path

from phibench.registry.sources import code_of, digest_of_code

_PACKAGE = Path(__file__).parents[1]
# What decides the numbers of a run. The command line, the store and the report do not.
_NUMERICS = ("model", "engine", "builtin", "formula", "theory", "tabular", "neural")
# These act on a run only through its model, and a key has a digest of that.
_READERS = tuple(f"phibench.model.mdps.{part}" for part in ("files", "forms", "lists"))


@cache
def own_sources() -> dict[str, bytes]:
    """By module. They are read once, as Python imports them once."""
    files = sorted(file for part in _NUMERICS for file in (_PACKAGE / part).rglob("*.py"))
    return {_module_of(file): file.read_bytes() for file in files}


@lru_cache(maxsize=64)
def own_code(module: str, without: tuple[str, ...] = ()) -> str:
    """A digest of `module` and all the numerics that it imports, at any remove.

    The readers of models are left out, and so are names that start with one of `without`.
    """
    without = (*_READERS, *without)
    sources, found, waiting = own_sources(), set(), [module]
    while waiting:
        name = waiting.pop()
        if name.startswith("phibench.") and not name.startswith(without) and name not in found:
            found.add(name)
            waiting.append(name.rpartition(".")[0])
            waiting += code_of(sources.get(name, b"")).imports
    return digest_of_code(sources[name] for name in sorted(found & sources.keys()))


def _module_of(file: Path) -> str:
    parts = file.relative_to(_PACKAGE).with_suffix("").parts
    return ".".join(("phibench", *parts)).removesuffix(".__init__")
