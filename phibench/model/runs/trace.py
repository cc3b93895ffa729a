"""What one run leaves behind."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from phibench.model.arrays import Floats, Ints
from phibench.model.runs.stop import Status

if TYPE_CHECKING:
    import pandas as pd

COLUMNS = ("step", "log10_gap", "log10_sup_gap", "policy_distance", "log_rate")


@dataclass(frozen=True)
class Snapshots:
    """Whole policies at some recorded steps, laid end to end, with only the pairs then live.

    With e = V* − V^π, the advantage is A* + exp(log_scale)·shift. The scale keeps e within the
    range of a float however far the run has gone.
    """

    row: Ints  # per snapshot: its row of the trace
    log_scale: Floats  # per snapshot
    first_pair: Ints  # per snapshot, and one more: where its pairs begin
    first_state: Ints  # likewise for states
    pair: Ints  # per pair: s·A + a
    log_policy: Floats  # per pair
    shift: Floats  # per pair: e(s) − γ(Pe)(s, a), scaled
    error: Floats  # per state: e(s), scaled
    eta: Floats  # per state: the step size of the update that follows


@dataclass(frozen=True)
class Trace:
    """A run at a few hundred of its steps, dense at the start and always with the last."""

    status: Status
    message: str
    seconds: float  # without compiling, and without finding V*
    step: Ints
    log10_gap: Floats  # of V*(μ) − V^π(μ)
    log10_sup_gap: Floats  # of ‖V* − V^π‖∞
    policy_distance: Floats  # ‖π − π_last‖₁; NaN at steps without a snapshot
    log_rate: Floats  # log(gap / the gap one step earlier)
    policy: Floats = field(repr=False)  # the last, (S, A); 0 where a negligible pair was dropped
    tied_pairs: Ints = field(repr=False)  # (n, 2): a state and one of its optimal actions
    tied_paths: Floats = field(repr=False)  # (steps, n): their probabilities
    eta_range: tuple[float, float] = field(repr=False)  # over all steps and states
    snapshots: Snapshots = field(repr=False)

    @property
    def steps(self) -> int:
        """The number of updates made."""
        return int(self.step[-1])

    @property
    def gap(self) -> float:
        """The last gap, or 0 if it is too small for a float: `log10_gap` has it then."""
        return 10.0 ** float(self.log10_gap[-1])

    def __getitem__(self, column: str) -> Floats:
        return {name: getattr(self, name) for name in COLUMNS}[column]

    def to_frame(self) -> "pd.DataFrame":
        """One row per recorded step."""
        import pandas as pd

        return pd.DataFrame({name: self[name] for name in COLUMNS})

    def __repr__(self) -> str:
        ending = f"{self.status} after {self.steps:,} steps, log10 gap {self.log10_gap[-1]:.6g}"
        return f"Trace({ending}{'; ' if self.message else ''}{self.message})"

    def _repr_html_(self) -> str:
        return self.to_frame().to_html(index=False, max_rows=12)
