"""A name, a call such as `poly(p=4)`, or a formula: how the command line names things."""

import ast
import re
from pathlib import Path
from typing import Any

from phibench.formula.build import from_formula
from phibench.model.errors import InputError, require, unknown
from phibench.model.methods.phi import Phi
from phibench.registry.catalogue import Registry
from phibench.suite.spec import FORMULA


def phi_table(text: str, registry: Registry) -> dict[str, Any]:
    """The table that would stand for `text` among a suite's methods."""
    call = _as_call(text.strip())
    if call is None or call[0] == "t":
        return {FORMULA: text.strip()}
    return {"phi": call[0], **_keywords(registry, "phi", *call)}


def method_table(text: str, registry: Registry) -> dict[str, Any]:
    """As `phi_table`, for an algorithm too."""
    call = _as_call(text.strip())
    if call is None or call[0] == "t" or registry.has("phi", call[0]):
        return phi_table(text, registry)
    names = [entry.name for kind in ("phi", "algorithm") for entry in registry.entries(kind)]
    if call[0] not in names and not registry.broken:  # or else `find` says what failed to load
        raise unknown("method", call[0], names)
    name, values, named = call
    return {"algorithm": name, **_keywords(registry, "algorithm", name, values, named)}


def environment_table(text: str, registry: Registry) -> dict[str, Any]:
    """The table for a name, a call, a Gymnasium id or a file."""
    if registry.has("environment", text) or text.endswith(")"):
        return named_table(text, "environment", registry)
    if re.search(r"-v\d+$", text):
        return {"name": "gymnasium", "id": text}
    return {"name": text} if text.isidentifier() else {"name": "file", "path": text}


def named_table(text: str, kind: str, registry: Registry) -> dict[str, Any]:
    """The table `{ name = ..., parameters }` for a name or a call."""
    call = _as_call(text.strip())
    if call is None:
        raise InputError(f"cannot read {text!r}. Write a name, or a call such as name(size=3).")
    return {"name": call[0], **_keywords(registry, kind, *call)}


def _as_call(text: str) -> tuple[str, list[Any], dict[str, Any]] | None:
    try:
        match ast.parse(text, mode="eval").body:
            case ast.Name(id=name):
                return name, [], {}
            case ast.Call(func=ast.Name(id=name), args=args, keywords=keywords):
                named = {str(word.arg): ast.literal_eval(word.value) for word in keywords}
                return name, [ast.literal_eval(value) for value in args], named
    except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
        pass
    return None


def _keywords(
    registry: Registry, kind: str, name: str, values: list[Any], named: dict[str, Any]
) -> dict[str, Any]:
    parameters = list(registry.find(kind, name).parameters)
    require(len(values) <= len(parameters), f"{name} takes {len(parameters)} parameter(s).")
    return dict(zip(parameters, values, strict=False)) | named


def build_phi(text: str, registry: Registry) -> Phi:
    table = phi_table(text, registry)
    if FORMULA in table:
        return from_formula(table[FORMULA])
    return build_named(text, "phi", registry)


def build_named(text: str, kind: str, registry: Registry, seed: int = 0) -> Any:
    table = named_table(text, kind, registry)
    entry = registry.find(kind, table.pop("name"))
    return entry.build(entry.checked(table, Path.cwd()), seed)
