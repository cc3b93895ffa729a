"""The verdicts of the checks, counted."""

from collections import Counter, defaultdict

from phibench.model.runs.outcome import Verdict
from phibench.store.results import Results

OWN_CHECK = "evaluation"  # tests the engine, and is no support for the theory


def verdicts_by_check(results: Results) -> dict[str, Counter[str]]:
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for check, verdict in zip(results.checks.check, results.checks.verdict, strict=True):
        counts[check][verdict] += 1
    return dict(counts)


def applicable(verdicts: Counter[str]) -> int:
    return verdicts.total() - verdicts[Verdict.NOT_APPLICABLE]


def tested_statements(counts: dict[str, Counter[str]]) -> list[Counter[str]]:
    """The verdicts on each statement of the theory that applied to some run."""
    return [found for check, found in counts.items() if check != OWN_CHECK and applicable(found)]
