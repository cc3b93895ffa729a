"""What a reader should know first: the answer, what went wrong, the ranking and the rates."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from phibench.analysis.cases import Best, Case
from phibench.analysis.checks import OWN_CHECK, applicable, tested_statements, verdicts_by_check
from phibench.analysis.intervals import unseen_share
from phibench.analysis.records import RunRecord
from phibench.analysis.statistics import MEAN
from phibench.kinds import all_cases
from phibench.model.runs.outcome import Verdict
from phibench.model.runs.stop import Status
from phibench.report.content import wording
from phibench.report.content.answer import answer
from phibench.report.content.wording import counted
from phibench.store.results import Results

MOST_OF_A_KIND = 12
MOST_RANKED = 5


class Finding(NamedTuple):
    tone: str  # answer, bad, caution or plain
    text: str


def findings_of(results: Results) -> list[Finding]:
    cases = all_cases(results)
    runs = [run for case in cases for run in case.runs]
    answers, answered = _answers(cases, results.report_options.get("focus"))
    rankings = [_ranking(case) for case in cases if len(case.series) > 1 and case not in answered]
    groups = {
        "bad": [*_crashes(runs), *_failed_checks(results)],
        "plain": [*_capped(rankings), *_theory(results)],
        "caution": [
            *_thin_means(cases),
            *_early_ends(results, runs),
            *_remarks(runs),
            *_capped(results.notes),
        ],
    }
    return answers + [Finding(tone, text) for tone, texts in groups.items() for text in texts]


def _answers(cases: list[Case], focus: str | None) -> tuple[list[Finding], list[Case]]:
    """For exact runs and for noisy ones; and the cases that they speak of."""
    findings, answered = [], []
    for opening, is_noisy in (("", False), ("Under noise, ", True)):
        group = [c for c in cases if focus in c.by_method and bool(c.noise) == is_noisy]
        if focus and (found := answer(group, focus)):
            findings.append(Finding("answer", opening + found.headline))
            findings += [Finding("plain", reason) for reason in found.reasons]
            answered += [case for case in group if case.runs[0].mdp]
    return findings, answered


def _capped(texts: list[str]) -> list[str]:
    if len(texts) <= MOST_OF_A_KIND:
        return texts
    more = len(texts) - MOST_OF_A_KIND
    return [*texts[:MOST_OF_A_KIND], f"{more:,} more of this kind are in the tables."]


def _ranking(case: Case) -> str:
    def entry(best: Best) -> str:
        series = best.scored
        text = f"{series.method} at {series.step_name}: "
        text += wording.score_of(series.score, case.criterion)
        if case.noise and series.score.least != case.criterion.worst:
            text += f" ({series.wrong_share:.0%} commit wrongly)"
        return text

    entries = [entry(best) for best in case.ranking[:MOST_RANKED]]
    if len(case.ranking) > MOST_RANKED:
        entries.append(f"and {len(case.ranking) - MOST_RANKED} more")
    runs = " on runs that no step was chosen on" if case.tuning_draws else ""
    return f"{case.name}, ranked by {wording.measure_of(case)}{runs}. {'; '.join(entries)}."


def _thin_means(cases: list[Case]) -> Iterator[str]:
    """Rare failures rule a mean, and a few runs show one of them or none."""
    judged = [
        (case, best.scored)
        for case in cases
        if case.noise and case.statistic == MEAN
        for best in case.ranking
        if not best.scored.failed
    ]
    ruled = [(case, series) for case, series in judged if series.largest_share > 0.5]
    unseen = [
        (case, series)
        for case, series in judged
        if not series.wrong_share and unseen_share(len(series.runs)) > 0.05
    ]
    for found, fault in (
        (ruled, "one run makes most of the mean"),
        (unseen, "no run committed wrongly, but a risk of 1 in 20 could have gone unseen"),
    ):
        if found:
            case, series = found[0]
            yield (
                f"Too few repeats for {len(found)} of {counted(len(judged), 'ranked mean')}: "
                f"{fault}. The first is {series.method} at {series.step_name}, on {case.name}."
            )


def _crashes(runs: list[RunRecord]) -> list[str]:
    crashed = (run for run in runs if run.status == Status.ERROR)
    counts = Counter((run.experiment, run.method, run.message) for run in crashed)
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


def _theory(results: Results) -> Iterator[str]:
    counts = verdicts_by_check(results)
    if (rate := counts.get("exact_rate")) and applicable(rate):
        text = (
            f"The measured rate is Theorem 3.4's, to 0.1%, in {rate[Verdict.PASS]:,} of "
            f"{counted(applicable(rate), 'run')}"
        )
        unsettled = rate[Verdict.INCONCLUSIVE]
        yield f"{text}; {unsettled:,} ended too early to tell." if unsettled else f"{text}."
    if not counts or any(verdicts[Verdict.FAIL] for verdicts in counts.values()):
        return
    if tested := tested_statements(counts):
        passed = sum(verdicts[Verdict.PASS] > 0 for verdicts in tested)
        yield (
            f"No check failed. Of {counted(len(tested), 'statement')} of the theory that these "
            f"runs can test, {passed} passed on at least one."
        )
    else:
        own = counts.get(OWN_CHECK, Counter())[Verdict.PASS]
        yield (
            "No statement of the theory applies to these runs, so none was tested. The engine's "
            f"own evaluation passed its check in {counted(own, 'run')}."
        )


def _early_ends(results: Results, runs: list[RunRecord]) -> Iterator[str]:
    if results.unfinished:
        yield f"The suite has {counted(results.unfinished, 'more run')} to do. Run it again."
    by_status = defaultdict(list)
    for run in runs:
        if run.has_failed and run.status != Status.ERROR:
            by_status[run.status].append(run)
    for status, (first, *others) in by_status.items():
        yield (
            f"{counted(1 + len(others), 'run')} ended as {status}. For {first.method} with "
            f"η = {first.eta:.3g}, in {first.experiment}: {first.message}"
        )


def _remarks(runs: list[RunRecord]) -> list[str]:
    """What runs that did not fail have to say, once for each experiment."""
    methods: dict[tuple[str, str], dict[str, None]] = defaultdict(dict)
    for run in runs:
        if run.message and not run.has_failed:
            place = f"{run.experiment} ({run.noise})" if run.noise else run.experiment
            methods[place, run.message][run.method] = None
    return _capped(
        [f"{place}, {wording.listed(own)}: {message}" for (place, message), own in methods.items()]
    )
