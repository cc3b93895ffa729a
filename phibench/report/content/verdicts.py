"""The tables of the checks."""

from phibench.analysis.checks import verdicts_by_check
from phibench.model.runs.outcome import Verdict
from phibench.report.content.cells import Cells, Table, number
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


def verdict_table(results: Results) -> Table:
    counts = verdicts_by_check(results)
    rows: list[Cells] = [
        {"Statement": title, "Check": check}
        | {v.replace("_", " ").capitalize(): number(counts[check][v], ",d") for v in Verdict}
        for check, title in STATEMENTS.items()
        if check in counts
    ]
    return Table("verdicts", "The number of runs with each verdict.", rows)


def reasons_table(results: Results, most: int) -> Table:
    """Failures first, then what is unsettled."""
    order = [Verdict.FAIL, Verdict.INCONCLUSIVE, Verdict.PASS, Verdict.NOT_APPLICABLE]
    checks = results.checks.sort_values("verdict", key=lambda v: v.map(order.index), kind="stable")
    rows: list[Cells] = []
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
