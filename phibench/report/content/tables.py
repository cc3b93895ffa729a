"""The report's tables, as plain cells that the page, LaTeX and the terminal each set."""

import math
from collections import Counter
from dataclasses import dataclass
from typing import Any, NamedTuple

from phibench.analysis.cases import Case, Series
from phibench.analysis.comparison import AS_GIVEN, TUNED, contrasts_of
from phibench.model.runs.outcome import Verdict
from phibench.report.content.wording import interval, median_ratio, power
from phibench.store.results import Results

STATEMENTS = {
    "evaluation": "Evaluation meets Bellman's equation",
    "ascent": "Ascent (Proposition 3.1, H.1)",
    "global_convergence": "Global convergence (Theorem 3.1, H.1)",
    "local_linear": "Local linear convergence (Theorem 3.2, H.2)",
    "policy_convergence": "Policy convergence (Theorem 3.3, H.3)",
    "exact_rate": "Exact rate (Theorem 3.4, H.4)",
    "improvement_bound": "Improvement bound (Lemma 3.2, H.3)",
    "dynamic_bound": "Dynamic bound (Theorem 3.5, H.5)",
    "global_linear": "Global linear convergence (Theorem 3.6, H.6)",
    "nonoptimal_ratio": "Ratio of non-optimal actions (Lemma B.1, H.1)",
    "optimal_ratio": "Ratio of optimal actions (Lemma B.2, H.2)",
    "concentration": "Concentration on the slowest actions (Lemma D.1)",
    "own_prediction": "A baseline's own rate or slope",
}


class Number(NamedTuple):
    """A cell that is shown as text and sorted by value."""

    text: str
    value: float

    def __str__(self) -> str:
        return self.text


Cell = str | Number


@dataclass(frozen=True)
class Table:
    name: str  # of its file
    caption: str
    rows: list[dict[str, Cell]]

    @property
    def columns(self) -> list[str]:
        """Those that have something to show."""
        names = dict.fromkeys(name for row in self.rows[:1] for name in row)
        return [name for name in names if any(str(row[name]) for row in self.rows)]

    def is_numeric(self, column: str) -> bool:
        return isinstance(self.rows[0][column], Number)


def number(value: Any, form: str = ".4g") -> Number:
    if value is None or math.isnan(value):
        return Number("", math.nan)
    return Number(format(value, form), value)


def from_log10(value: float) -> Number:
    return Number(power(value), value)


def summary_table(name: str, cases: list[Case]) -> Table:
    rows = [_identity(case, series) | _summary(series) for case in cases for series in case.series]
    return Table(
        name, "Medians over seeds. Log-rates are natural logs of the gap's ratio per step.", rows
    )


def _identity(case: Case, series: Series) -> dict[str, Cell]:
    steps = {"η": number(series.eta), "cη": number(series.slope)}
    return {"Setting": case.conditions, "Method": series.method, **steps}


def _summary(series: Series) -> dict[str, Cell]:
    return {
        "Runs": series.endings,
        "Steps": number(series.median("steps"), ",.0f"),
        "Gap": from_log10(series.median("log10_gap")),
        "Committed wrongly": number(series.wrong_share if series.runs[0].noise else None, ".0%"),
        "Predicted log-rate": number(series.median("log_rate_predicted")),
        "Measured log-rate": number(series.median("log_rate_measured")),
    }


def neural_table(name: str, cases: list[Case]) -> Table:
    rows = []
    for case in cases:
        for series in case.series:
            mean, spread = series.final_return
            returns: dict[str, Cell] = {
                "Mean return": number(mean, ",.0f"),
                "Standard deviation": number(spread, ",.0f"),
            }
            steps: dict[str, Cell] = {
                "Runs": series.endings,
                "Steps": number(series.median("steps"), ",.0f"),
            }
            rows.append(_identity(case, series) | steps | returns)
    return Table(
        name, "The final policy's return over ten episodes: mean and spread over seeds.", rows
    )


def comparison_table(name: str, cases: list[Case], reference: str | None) -> Table:
    rows: list[dict[str, Cell]] = []
    for case in cases:
        for contrast in contrasts_of(case, reference):
            ratio, base = contrast.ratio, contrast.reference
            rows.append(
                {
                    "Setting": case.conditions,
                    "View": contrast.view,
                    "Step": contrast.series.step_name,
                    "Method": contrast.series.method,
                    "Against": base.method
                    + f", {base.step_name}" * (contrast.view in (TUNED, AS_GIVEN)),
                    "Ratio": Number(median_ratio(ratio), ratio.least),
                    "Interval": interval(ratio),
                    "Pairs": number(ratio.pairs, "d"),
                    "Unfinished": number(ratio.unfinished or None, "d"),
                    "Verdict": contrast.verdict,
                }
            )
    what = "last gap" if math.isnan(cases[0].log10_target) else "steps"
    caption = (
        f"The ratio of the {what}, paired by MDP: the median, with a sign-test interval. Below 1 "
        "is better. A tuned step is chosen on half of the MDPs and scored on the others."
    )
    return Table(name, caption, rows)


def bounds_table(name: str, cases: list[Case]) -> Table:
    rows = [
        _identity(case, series)
        | {
            "Δ": number(series.median("delta"), ".3g"),
            "ε": number(series.median("epsilon"), ".3g"),
            "T(ε)": number(series.median("t_epsilon"), ",.0f"),
            "Smallest D_t": Number("below rounding", least)
            if least == -math.inf
            else from_log10(least),
        }
        for case in cases
        for series in case.series
        if not math.isnan(least := series.median("log10_least_d"))
    ]
    return Table(name, "The terms of Theorems 3.2, 3.5 and 3.6; medians over seeds.", rows)


def verdict_table(results: Results) -> Table:
    counts = Counter(zip(results.checks.check, results.checks.verdict, strict=True))
    rows: list[dict[str, Cell]] = [
        {"Statement": title, "Check": check}
        | {v.replace("_", " ").capitalize(): number(counts[check, v], ",d") for v in Verdict}
        for check, title in STATEMENTS.items()
        if any(counts[check, verdict] for verdict in Verdict)
    ]
    return Table("verdicts", "The number of runs with each verdict.", rows)


def reasons_table(results: Results, most: int) -> Table:
    """Failures first, then what is unsettled."""
    order = [Verdict.FAIL, Verdict.INCONCLUSIVE, Verdict.PASS, Verdict.NOT_APPLICABLE]
    checks = results.checks.sort_values("verdict", key=lambda v: v.map(order.index), kind="stable")
    rows: list[dict[str, Cell]] = []
    for run_id, check, verdict, detail in checks.head(most).itertuples(index=False):
        row = results.records[run_id].row
        where = {"Experiment": row["experiment"], "Method": row["method"]}
        run = {"η": number(row["eta"]), "Seed": number(row["seed"], "d")}
        rows.append({**where, **run, "Check": check, "Verdict": verdict, "Why": detail})
    shown = (
        f"The first {most:,} of {len(checks):,}; checks.csv has"
        if len(checks) > most
        else "As in checks.csv:"
    )
    return Table("reasons", f"{shown} every verdict, with its reason.", rows)
