"""The look of every figure, and of each method in it."""

import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import matplotlib as mpl
import seaborn as sns
from matplotlib.font_manager import fontManager
from matplotlib.mathtext import MathTextParser

from phibench.analysis.series import Series
from phibench.store.results import Results
from phibench.suite.schema import ReportTable

# Okabe and Ito's colours, then three of Tol's, which colour-blind readers tell apart. Dashes do
# that in greyscale.
COLOURS = (
    *("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#444444"),
    *("#882255", "#999933", "#332288"),
)
DASHES = (
    (),
    (4, 1.4),
    (1, 1.2),
    (5, 1.2, 1, 1.2),
    (2.2, 1.2),
    (8, 1.6),
    (4, 1, 1, 1, 1, 1),
    (1, 2.4),
)
MARKERS = "osD^vPX<>"
THEORY: dict[str, Any] = {"color": "black", "linewidth": 0.7, "zorder": 4}
FAINT = "#b5b5b5"
LONGEST_LABEL = 48
_FONTS = {"serif": ("STIXGeneral", "stix"), "sans-serif": ("DejaVu Sans", "dejavusans")}
_WIDE_FONTS = (
    "Noto Sans CJK SC",
    "Noto Sans CJK JP",
    "WenQuanYi Zen Hei",
    "PingFang SC",
    "Microsoft YaHei",
)


@contextmanager
def styled(options: ReportTable) -> Iterator[None]:
    family, mathematics = _FONTS[options.font]
    installed = {font.name for font in fontManager.ttflist}
    small = 0.9 * options.font_size
    settings = sns.axes_style(options.style) | {
        "font.family": list(
            dict.fromkeys([family, "DejaVu Sans", *(f for f in _WIDE_FONTS if f in installed)])
        ),
        "mathtext.fontset": mathematics,
        "text.usetex": False,
        "text.parse_math": True,
        **dict.fromkeys(("font.size", "axes.labelsize", "axes.titlesize"), options.font_size),
        **dict.fromkeys(("xtick.labelsize", "ytick.labelsize", "legend.fontsize"), small),
        **dict.fromkeys(("axes.linewidth", "xtick.major.width", "ytick.major.width"), 0.6),
        **dict.fromkeys(("xtick.major.size", "ytick.major.size"), 2.5),
        **dict.fromkeys(("axes.spines.top", "axes.spines.right", "legend.frameon"), False),
        "axes.titley": 1.0,  # placing it by measurement takes a third of the drawing
        "grid.linewidth": 0.4,
        "legend.handlelength": 2.6,
        "lines.linewidth": 1.4,
        "lines.markersize": 3.5,
        "lines.solid_capstyle": "butt",
        "pdf.fonttype": 42,  # TrueType: publishers refuse Type 3
        "svg.hashsalt": "phibench",
    }
    with mpl.rc_context(settings), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        yield


def line_of(results: Results, method: str, **more: Any) -> dict[str, Any]:
    """The same for a method in every figure of these results."""
    index = list(results.methods).index(method)
    return {
        "color": COLOURS[index % len(COLOURS)],
        "linestyle": (0, DASHES[index % len(DASHES)]),
        **more,
    }


def marker_of(results: Results, method: str) -> str:
    return MARKERS[list(results.methods).index(method) % len(MARKERS)]


def as_text(text: str) -> str:
    """A user's text, such that Matplotlib neither typesets it nor leaves it out of a legend."""
    text = " ".join(text.split())
    if len(text) > LONGEST_LABEL:
        text = f"{text[: LONGEST_LABEL // 2]}…{text[-LONGEST_LABEL // 2 :]}"
    text = text.replace("$", r"\$")
    return f" {text}" if text.startswith("_") else text


def with_symbols(text: str) -> str:
    """`gamma=0.9` with its Greek letter."""
    return re.sub(r"\b(gamma|sigma|delta)=", r"$\\\1$ = ", text)


def method_label(results: Results, method: str) -> str:
    """Its formula, where that can be typeset and is not another method's too."""
    latex = results.methods[method]
    is_unique = list(results.methods.values()).count(latex) == 1
    return latex if latex and is_unique and len(latex) < 120 and _parses(latex) else as_text(method)


def series_label(
    results: Results, among: list[Series], series: Series, separator: str = ", "
) -> str:
    """With its step size, unless all of those that it stands among are the same."""
    label = method_label(results, series.method)
    if len({other.step_name for other in among}) == 1:
        return label
    return f"{label}{separator}${series.step_name.replace('η', chr(92) + 'eta')}$"


@cache
def _parses(latex: str) -> bool:
    try:
        MathTextParser("path").parse(latex)
    except ValueError:
        return False
    return True
