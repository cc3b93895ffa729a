"""What a reader should know first: the answer, what went wrong, the ranking and the rates."""

import math
from collections import Counter
from collections.abc import Iterator
from statistics import median
from typing import NamedTuple

from phibench.analysis.cases import Case, Series, cases_of, is_finished
from phibench.model.runs.outcome import Verdict
from phibench.model.runs.stop import Status
from phibench.report.content.answer import answer
from phibench.report.content.wording import counted, power
from phibench.store.results import Results

MOST_OF_A_KIND = 12
MOST_RANKED = 5


class Finding(NamedTuple):
    tone: str  # answer, bad, caution or plain
    text: str


def findings_of(results: Results) -> list[Finding]:
    cases, focus = cases_of(results), results.report_options.get("focus")
    exact, noisy = ([case for case in cases if bool(case.noise) == flag] for flag in (False, True))
    sentences = [answer(group, focus) if focus else None for group in (exact, noisy)]
    sentences[1] = sentences[1] and f"Under noise, {sentences[1]}"
    sentence = any(sentences)
    rankings = [_ranking(case) for case in cases if len(case.by_method) > 1 and not sentence]
    rankings += [_neural_ranking(case) for case in cases_of(results, "neural")]
    groups = {
        "answer": [text for text in sentences if text],
        "bad": [*_crashes(results), *_failed_checks(results)],
        "plain": [*_capped(rankings), *_rates(results)],
        "caution": [*_early_ends(results), *_capped(results.notes)],
    }
    return [Finding(tone, text) for tone, texts in groups.items() for text in texts]


def _capped(texts: list[str]) -> list[str]:
    more = len(texts) - MOST_OF_A_KIND
    return texts[:MOST_OF_A_KIND] + [f"{more:,} more of this kind are in the tables."] * (more > 0)


def _ranking(case: Case) -> str:
    def entry(series: Series) -> str:
        cost = series.median_cost
        steps = median(run.steps if is_finished(run) else math.inf for run in series.runs)
        value = "unfinished" if cost == math.inf else power(cost) if by_gap else f"{steps:,.0f}"
        return f"{series.method} at {series.step_name}: {value}"

    by_gap = math.isnan(case.log10_target)
    measure = "last gap" if by_gap else f"steps to a gap of {power(case.log10_target)}"
    rest = len(case.ranking) - MOST_RANKED
    entries = "; ".join(map(entry, case.ranking[:MOST_RANKED])) + f"; and {rest} more" * (rest > 0)
    return f"{case.name}, ranked by median {measure}. {entries}."


def _neural_ranking(case: Case) -> str:
    top = case.ranking[:MOST_RANKED]
    entries = (
        f"{s.method} ({f'{-s.median_cost:,.0f}' if s.median_cost < math.inf else 'unfinished'})"
        for s in top
    )
    return f"{case.name}, ranked by median return: {', '.join(entries)}."


def _crashes(results: Results) -> list[str]:
    rows = (row for row in results.rows if row["status"] == Status.ERROR)
    counts = Counter((row["experiment"], row["method"], row["message"]) for row in rows)
    return _capped(
        [
            f"{experiment}: {counted(count, 'run')} of {method} crashed. {message}"
            for (experiment, method, message), count in counts.items()
        ]
    )


def _failed_checks(results: Results) -> Iterator[str]:
    failed = results.checks[results.checks.verdict == Verdict.FAIL]
    for check, rows in failed.groupby("check", sort=False):
        first = rows.iloc[0]
        runs = counted(len(rows), "run")
        yield f"The check {check} failed in {runs}. In {first.run_id}: {first.detail}"


def _rates(results: Results) -> Iterator[str]:
    checks = results.checks
    verdicts = Counter(checks.verdict[checks.check == "exact_rate"])
    if applicable := verdicts.total() - verdicts[Verdict.NOT_APPLICABLE]:
        unsettled = verdicts[Verdict.INCONCLUSIVE]
        yield (
            f"The measured rate is Theorem 3.4's, to 0.1%, in {verdicts[Verdict.PASS]:,} of "
            f"{counted(applicable, 'run')}"
            + f"; {unsettled:,} ended too early to tell" * bool(unsettled)
            + "."
        )
    if len(checks) and not (checks.verdict == Verdict.FAIL).any():
        yield f"No check failed, and {(checks.verdict == Verdict.PASS).sum():,} passed."


def _early_ends(results: Results) -> Iterator[str]:
    if results.unfinished:
        yield f"The suite has {counted(results.unfinished, 'more run')} to do. Run it again."
    for status in (Status.LEFT_DOMAIN, Status.NONFINITE):
        if rows := [row for row in results.rows if row["status"] == status]:
            first = rows[0]
            yield (
                f"{counted(len(rows), 'run')} ended as {status}. For {first['method']} with "
                f"η = {first['eta']:.3g}, in {first['experiment']}: {first['message']}"
            )
    sound = (row for row in results.rows if row["status"] in (Status.CONVERGED, Status.MAX_STEPS))
    remarks = dict.fromkeys(f"{row['method']}: {row['message']}" for row in sound if row["message"])
    yield from _capped(list(remarks))
