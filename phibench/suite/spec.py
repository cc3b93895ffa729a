"""A suite after its sweeps are expanded: plain data, which can travel to a worker."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from phibench.formula.build import from_formula
from phibench.model.runs.stop import Stop
from phibench.registry.catalogue import Registry

FORMULA = "expression"


@dataclass(frozen=True)
class Choice:
    """A registered factory, or a formula, with values for its parameters."""

    kind: str  # of the registry, or FORMULA
    name: str
    values: dict[str, Any] = field(default_factory=dict)
    defaults: dict[str, Any] = field(default_factory=dict)  # of the parameters not in `values`
    source: str = ""  # a digest of the plugin's code and of the files among the values

    def build(self, registry: Registry, seed: int = 0) -> Any:
        if self.kind == FORMULA:
            return from_formula(self.name, **self.values)
        return registry.find(self.kind, self.name).build(self.values, seed)

    @property
    def files(self) -> list[Path]:
        return [value for value in self.values.values() if isinstance(value, Path)]

    @property
    def identity(self) -> list[Any]:
        """All that decides what it builds. A file counts by its bytes and suffix, not its name."""
        values = (self.defaults | self.values).items()
        plain = {name: v.suffix if isinstance(v, Path) else v for name, v in values}
        return [self.kind, self.name, plain, self.source]

    def __str__(self) -> str:
        if not self.values:
            return self.name
        return f"{self.name}{' ' * (self.kind == FORMULA)}({listing(self.values)})"


@dataclass(frozen=True)
class Method:
    label: str
    latex: str | None
    phi: Choice | None
    algorithm: Choice | None
    schedule: Choice | None
    eta: float
    slope: float | None = None  # c·η, where the suite gave that in place of η
    estimator: Choice | None = None

    @property
    def choices(self) -> dict[str, Choice]:
        """By the prefix that their parameters get in runs.csv."""
        named = {"phi": self.phi, "algorithm": self.algorithm, "schedule": self.schedule}
        named["estimator"] = self.estimator
        return {owner: choice for owner, choice in named.items() if choice}

    @property
    def definition(self) -> list[Any]:
        """What its label stands for. The estimator is the conditions that it works under."""
        return [choice.identity for choice in (self.phi, self.algorithm, self.schedule) if choice]


@dataclass(frozen=True)
class Run:
    experiment: str
    kind: str
    env: Choice
    setting: str  # the environment's swept parameters, which tell its variants apart
    seed: int
    method: Method
    stop: Stop
    mu: Any = None
    initial_policy: Any = None
    repeat: int = 0  # which draw of the noise


@dataclass(frozen=True)
class Suite:
    name: str
    origin: str  # for messages: the file's name
    title: str
    text: str
    registry: Registry
    runs: list[Run]
    report: dict[str, Any]  # the [report] table


def listing(values: dict[str, Any]) -> str:
    """`p=2, q=3`."""
    return ", ".join(f"{name}={shown(value)}" for name, value in values.items())


def shown(value: Any) -> str:
    """A value in few characters, but never so few that two different numbers look alike."""
    if isinstance(value, float):
        return f"{value:g}" if float(f"{value:g}") == value else repr(value)
    return value.name if isinstance(value, Path) else str(value)
