"""Is this method really better? One sentence, from the comparisons alone."""

from collections import defaultdict

from phibench.analysis.cases import Case, is_finished
from phibench.analysis.comparison import (
    EQUAL_SLOPE,
    EQUAL_STEP,
    TUNED,
    Contrast,
    Pair,
    Ratio,
    contrasts_of,
    ratio_of,
)
from phibench.report.content.wording import interval, median_ratio

_TIMES = {"1": "the same", "2": "twice the", "0.5": "half the"}


def answer(cases: list[Case], focus: str) -> str | None:
    """About `focus`, against the first other method, over all the cases together."""
    methods = dict.fromkeys(method for case in cases for method in case.by_method)
    rivals = [method for method in methods if method != focus]
    if focus not in methods or not rivals:
        return None
    against = defaultdict(list)
    for contrast in (c for case in cases for c in contrasts_of(case, focus)):
        if contrast.reference.method == focus:
            against[contrast.series.method].append(contrast)
    for rival in rivals:
        if sentence := _as_twin(focus, rival, against[rival]):
            return sentence
    rival, contrasts = rivals[0], against[rivals[0]]
    what = "gap" if cases[0].log10_target != cases[0].log10_target else "steps"
    if by_slope := _pooled(contrasts, EQUAL_SLOPE):
        return _at_equal_slope(
            focus, rival, by_slope, [c for c in contrasts if c.view == TUNED], what
        )
    for eta, ratio in _pooled(contrasts, EQUAL_STEP).items():
        verdict = "ahead of" if ratio.is_better else "no better than"
        return (
            f"{focus} is {verdict} {rival} at η = {eta:g}, with {_times(ratio, what)}, but "
            "there is no view at equal slope, so this may compare step sizes only."
        )
    return None


def _as_twin(focus: str, rival: str, contrasts: list[Contrast]) -> str | None:
    contrasts = [contrast for contrast in contrasts if contrast.view == EQUAL_SLOPE]
    pairs = [pair for contrast in contrasts for pair in contrast.pairs]
    if not any(is_finished(run) for run, _ in pairs) or not all(map(_are_same, pairs)):
        return None
    factor = f"{contrasts[0].series.eta / contrasts[0].reference.eta:.4g}"
    return (
        f"{focus} is {rival} with {_TIMES.get(factor, f'{factor} times the')} step, and no better: "
        f"at equal slope the two make the same {len(pairs):,} runs."
    )


def _are_same(pair: Pair) -> bool:
    a, b = pair
    close = a.log10_gap == b.log10_gap or abs(a.log10_gap - b.log10_gap) < 1e-5
    return (a.status, a.steps) == (b.status, b.steps) and close


def _pooled(contrasts: list[Contrast], view: str) -> dict[float, Ratio]:
    """For each step, the focus's cost over the rival's."""
    pairs: dict[float, list[Pair]] = defaultdict(list)
    for contrast in contrasts:
        if contrast.view == view:
            step = 0.0 if view == TUNED else contrast.series.slope or contrast.series.eta
            pairs[step] += [(own, other) for other, own in contrast.pairs]
    return {step: ratio_of(pairs[step]) for step in sorted(pairs)}


def _at_equal_slope(
    focus: str, rival: str, ratios: dict[float, Ratio], tuned: list[Contrast], what: str
) -> str:
    ahead = {slope: ratio for slope, ratio in ratios.items() if ratio.is_better}
    if not ahead:
        slope, ratio = min(ratios.items(), key=lambda item: item[1].most)
        return (
            f"{focus} is no better than {rival}: at no equal slope is it surely 5% ahead, and at "
            f"its best, cη = {slope:g}, it has {_times(ratio, what)}."
        )
    slope, ratio = min(ahead.items(), key=lambda item: item[1].most)
    lead = f"{focus} is ahead of {rival} at equal slope cη = {slope:g}, with {_times(ratio, what)}"
    if not tuned:
        return f"{lead}; sweep the slope to see whether that survives tuning."
    if edges := dict.fromkeys(method for contrast in tuned for method in contrast.at_edge):
        return (
            f"{lead}, but tuning names no winner, since the best step of "
            f"{' and of '.join(edges)} is at the edge of the grid."
        )
    best = _pooled(tuned, TUNED)[0.0]
    still = "and" if best.is_better else "but not clearly"
    return f"{lead}, {still} with both steps tuned: {_times(best, what)}."


def _times(ratio: Ratio, what: str) -> str:
    spread = f", interval {interval(ratio)}" if ratio.pairs > 1 else ""
    unfinished = f", {ratio.unfinished} of {ratio.pairs} pairs unfinished" * bool(ratio.unfinished)
    return f"{median_ratio(ratio)} times the {what}{spread}{unfinished}"
