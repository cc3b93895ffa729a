"""A working start for a plugin or a suite."""

import keyword
import re
from importlib.resources import files
from pathlib import Path
from string import Template

from phibench.model.errors import require
from phibench.registry.catalogue import installed

_TEMPLATES = files("phibench") / "scaffolds"
_TAKEN_IN_TEMPLATE = {"np", "Phi", "hookimpl", "t", "pytest", "check_phi", "phibench_phis"}


def new_plugin(folder: Path) -> str:
    """Write a package into `folder`, and return the name of its ϕ."""
    name = re.sub(r"[-. ]", "_", folder.resolve().name)
    require(
        re.fullmatch(r"[A-Za-z]\w*", name, re.ASCII)
        and not name.endswith("_")
        and not keyword.iskeyword(name)
        and name not in _TAKEN_IN_TEMPLATE,
        f"the ϕ is named after the folder, and {name!r} cannot name it. Use a name such as my_phi.",
    )
    require(
        not installed().has("phi", name), f"a ϕ called {name} exists already. Use another name."
    )
    require(
        not folder.exists() or (folder.is_dir() and not any(folder.iterdir())),
        f"{folder} is not empty. Give a new folder.",
    )
    module = "phibench_" + name.lower().removeprefix("phibench_")
    values = {"name": name, "module": module, "package": module.replace("_", "-")}
    destinations = {
        "pyproject.toml": "pyproject.toml",
        "README.md": "README.md",
        "module.py": f"{module}/__init__.py",
        "test.py": f"tests/test_{module}.py",
    }
    for template, destination in destinations.items():
        text = (_TEMPLATES / "plugin" / f"{template}.in").read_text("utf-8")
        (folder / destination).parent.mkdir(parents=True, exist_ok=True)
        (folder / destination).write_text(Template(text).substitute(values), "utf-8")
    return name


def new_suite(file: Path) -> None:
    require(not file.exists(), f"{file} exists already. Give a new name.")
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes((_TEMPLATES / "suite.toml").read_bytes())
